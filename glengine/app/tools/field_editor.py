"""The inspector's list of an entity's fields."""

import ast
import os
import reprlib
from collections.abc import Callable
from functools import partial
from typing import Any

from glengine import ui
from glengine._ext.vec2 import Vec2
from glengine.assets.color import Color
from glengine.ecs.columns import BUILT_IN
from glengine.ecs.entity import Entity, schema_of
from glengine.ui.text_field import MAX_LENGTH

LONGEST = 1000  # characters of a value that can be edited


class FieldEditor(ui.ListView):
    """It tells `report` why an edit was refused, or gives it "" after one that worked."""

    def __init__(self, report: Callable[[str], object], *, is_editable: bool) -> None:
        super().__init__([], self._field_row, row_height=34, grow=True)
        self._report, self._is_editable = report, is_editable
        self._entity: Any = None

    def show(self, entity: Entity | None) -> None:
        """The game's own fields and attributes come first."""
        self._entity, names = entity, []
        if entity is not None:
            schema = schema_of(type(entity))
            own = (*schema.fields, *getattr(entity, "__dict__", ()), *sorted(schema.attributes))
            names = [name for name in own if name[0] != "_" and not name.isupper()]
            names = [name for name in dict.fromkeys(names) if hasattr(entity, name)]
        self.items = sorted(names, key=lambda name: name in BUILT_IN)

    def _field_row(self, name: str) -> ui.Widget:
        value = getattr(self._entity, name)
        text, editor = as_text(value), ui.Widget()
        if isinstance(value, bool):
            editor = ui.Toggle("", value, on_change=partial(self._assign, name), grow=True)
        elif text is not None:
            editor = ui.TextField(text, max_length=MAX_LENGTH, width=60, grow=True)
            editor.on_submit = partial(self._submit, name, editor)
        else:
            editor = ui.Label(reprlib.repr(value), color="#aab2c8", tooltip=f"{value!r:.300}")
        editor.enabled = self._is_editable or isinstance(editor, ui.Label)
        return ui.Row(ui.Label(name if len(name) < 18 else f"{name[:15]}...", width=115), editor)

    def _submit(self, name: str, field: ui.Widget, text: str) -> None:
        try:
            value = from_text(text, old := getattr(self._entity, name))
        except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            self._report(f"{name} needs a value like {as_text(old):.30}, not {text!r:.30}")
        else:
            if self._assign(name, value):
                return
        field.focus()  # for the correction

    def _assign(self, name: str, value: object) -> bool:
        try:
            setattr(self._entity, name, value)
        except Exception as error:  # a game's own setter can raise anything
            self._report(str(error))
            return False
        self._report("")
        return True


def as_text(value: object) -> str | None:
    """None unless `from_text` can read it back."""
    if isinstance(value, Vec2 | Color):
        return ", ".join(f"{each:.7g}" for each in value)
    if isinstance(value, str | os.PathLike):
        text = str(value)
        return text if len(text) <= LONGEST else None
    if isinstance(value, float):
        return f"{value:.10g}"
    try:
        text = repr(value)
        return (
            text if len(text) <= LONGEST and type(ast.literal_eval(text)) is type(value) else None
        )
    except (ValueError, TypeError, SyntaxError, RecursionError):
        return None


def from_text(text: str, old: object) -> object:
    """A value like the `old` one. Text is only ever read as a literal, and never run."""
    if isinstance(old, str | os.PathLike):
        return None if text == "None" else text
    if isinstance(old, float):
        return None if text == "None" else float(text)
    try:
        value = ast.literal_eval(text.strip())
    except (ValueError, SyntaxError):
        if old is None or isinstance(old, Color):
            return text  # a name, such as a file's or a colour's
        raise
    return Vec2(*value) if isinstance(old, Vec2) and isinstance(value, tuple) else value

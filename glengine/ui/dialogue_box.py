"""Shows what scripts say."""

from collections.abc import Callable
from functools import partial
from typing import Any

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.scripts.dialogue import Dialogue, Line
from glengine.ui.controls import Button
from glengine.ui.displays import Label
from glengine.ui.events import Activate, Event, Tick
from glengine.ui.layout import Column, Panel, Row
from glengine.ui.node import Traits
from glengine.ui.style import Style
from glengine.ui.widget import Widget, node_of

LINES = 2  # of text that it always has room for


class DialogueBox(Column):
    """Types out the line of a `ge.scripts.Dialogue`, and takes no room while there is none.

    `dialogue` is a function that returns it, as in `lambda: self.talk`, since loading a game
    replaces that object. A click, Enter, Space or a gamepad's A goes on, or picks a choice.
    With `on_answer` it only calls that, with the choice's number or else None.
    """

    _widget_traits = Traits(ticks=True, axis=1)

    def __init__(
        self,
        dialogue: Callable[[], Dialogue],
        *,
        width: float = 560,
        on_answer: Callable[[int | None], object] | None = None,
        **options: Any,
    ) -> None:
        if not callable(dialogue):
            raise TypeError(f"expected a function such as `lambda: self.talk`, not {dialogue!r}")
        super().__init__(width=width, **options)
        self._dialogue, self._on_answer = dialogue, on_answer
        self._shown: tuple[Line | None, Style | None] = None, None
        self._text = Label(reveal=0)
        self._choices: Widget = Row()

    def _handle_input(self, event: Event) -> bool:
        if isinstance(event, Tick):
            self._follow()
        return False

    def _follow(self) -> None:
        dialogue, style = self._dialogue(), self._widget_node.style
        if (line := dialogue.line) != self._shown[0] or style is not self._shown[1]:
            self._shown = line, style
            for child in self.children:
                self.remove(child)
            if line is not None:
                self.add(self._page(line, style)).focus()
        if line is not None:
            self._text.reveal = dialogue.reveal
            is_whole, page = dialogue.reveal >= len(str(line.text)), self.children[0]
            was_asking, self._choices.enabled = self._choices.enabled, is_whole
            node_of(page).set_traits(takes_focus=not (is_whole and line.choices))
            if line.choices and is_whole and not was_asking:
                self._choices.focus()

    def _page(self, line: Line, style: Style) -> Widget:
        padding = round(0.8 * style.size)
        width = max((self.width or 1) - 2 * padding, 1)
        height = max(style.measure(line.text, None, width).y, LINES * style.measure("").y)
        self._text = Label(line.text, width=width, reveal=0)
        buttons = (
            Button(c, partial(self._answer, line, n), grow=True) for n, c in enumerate(line.choices)
        )
        wide = sum(style.measure(each).x + 2 * style.size + style.gap for each in line.choices)
        self._choices = (Row if wide <= width else Column)(
            *buttons, enabled=False, visible=bool(line.choices)
        )
        speaker = Label(line.speaker, color=style.accent, visible=line.speaker is not None)
        body = Column(self._text, height=height)
        return Page(
            speaker,
            body,
            self._choices,
            advance=partial(self._answer, line, None),
            padding=padding,
            spacing=style.gap / 2,
        )

    def _answer(self, line: Line, number: int | None) -> None:
        if (dialogue := self._dialogue()).line != line:
            return
        if self._on_answer is not None:
            self._on_answer(number)
        elif number is None:
            dialogue.advance()
        else:
            dialogue.choose(number)


class Page(Panel):
    _widget_traits = Traits(part="panel", takes_focus=True, blocks_pointer=True, axis=1)

    def __init__(self, *children: Widget, advance: Callable[[], None], **options: Any) -> None:
        super().__init__(*children, **options)
        self._advance = advance

    def _focus_rect(self, style: Style) -> Rect:
        """A small mark in the corner, in place of a ring around the whole."""
        corner = Vec2(self._rect.right, self._rect.bottom) - Vec2(0.7, 0.7) * style.size
        return style.mirror(Rect.from_center(corner, Vec2(0.4, 0.4) * style.size), self._rect)

    def _handle_input(self, event: Event) -> bool:
        if isinstance(event, Activate):
            self._advance()
        return isinstance(event, Activate)

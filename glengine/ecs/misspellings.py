"""Warns of an attribute whose name is nearly that of a built-in field."""

from functools import cache
from typing import Any

from glengine._core.annotations import annotations_of
from glengine._core.slips import warn_once
from glengine._ext.ecs.assignment_hook import make_hook
from glengine._ext.ecs.columns import PRIVATE
from glengine.ecs.columns import BUILT_IN

# Any `__setattr__` slows assignments down. So a class loses its hook after this many of the hook's
# windows have each begun and ended within one tick.
BUSY_WINDOWS = 256
# English words that are as near to a field's name as a misspelling is.
WORDS = frozenset({
    "damming", "destiny", "draping", "dumping", "fiction", "flip", "fore", "fraction", "fruition",
    "lawyer", "masks", "masts", "positron", "potion", "sale", "snores", "toque",
})  # fmt: skip


def check_class_body(cls: type, body: dict[str, Any]) -> None:
    """An annotation says that the name is meant."""
    annotated = {name for base in cls.__mro__ for name in annotations_of(base)}
    for name, value in body.items():
        if name not in annotated and not hasattr(value, "__get__"):
            _check(cls, name)


def watch_assignments(cls: type) -> None:
    """From now on, unless the game has a `__setattr__` of its own there."""
    setters = (vars(base).get("__setattr__") for base in cls.__mro__[:-1])
    if "__setattr__" in vars(cls) or not all(each is None or _is_hook(each) for each in setters):
        return
    busy, last_tick = 0, -1

    def on_window(entity: Any) -> None:
        nonlocal busy, last_tick
        tick = entity.world.tick if entity.alive else -1
        busy, last_tick = busy + (tick == last_tick), tick
        if busy >= BUSY_WINDOWS:
            for base in type(entity).__mro__:
                if _is_hook(vars(base).get("__setattr__")):
                    type.__delattr__(base, "__setattr__")

    type.__setattr__(cls, "__setattr__", make_hook(cls, _check_assigned, on_window))


def _is_hook(setter: object) -> bool:
    return getattr(setter, "__module__", None) == make_hook.__module__


def _check_assigned(cls: type, name: str) -> None:
    if not hasattr(cls, name) and not any(name in annotations_of(base) for base in cls.__mro__):
        _check(cls, name)


def _check(cls: type, name: str) -> None:
    if not (name.startswith("_") or name.isupper() or name in BUILT_IN) and (meant := _meant(name)):
        warn_once(
            ("misspelt", cls.__name__, name),
            f"{cls.__name__}.{name} is not a field, so the engine ignores it (did you mean "
            f"{meant!r}?). If the name is right, annotate it in the class",
        )


@cache
def _meant(name: str) -> str | None:
    """It is strict, since `player`, `shade` and `images` are not slips for fields."""
    if (word := name.casefold().replace("_", "")) in WORDS:
        return None
    for field in (each for each, spec in BUILT_IN.items() if not spec.flags & PRIVATE):
        right = field.replace("_", "")
        if word[:1] != right[0] or abs(len(word) - len(right)) > 2:
            continue
        if word in (right, right + right[-1]) or (len(word) > 3 and sorted(word) == sorted(right)):
            return field
        if len(word) > 3 and right not in word:
            from difflib import SequenceMatcher

            if SequenceMatcher(None, word, right).ratio() >= (0.85 if len(right) < 12 else 0.9):
                return field
    return None

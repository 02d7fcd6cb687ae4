"""Checks the {placeholders} of text that `str.format` will be given."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import count
from string import Formatter
from typing import NamedTuple

MAX_PLACEHOLDERS = 100
UNBOUNDED = re.compile(r"\{|\d{4}")  # in a format specification


class Placeholder(NamedTuple):
    name: str
    conversion: str | None = None
    specification: str | None = ""


@lru_cache(4096)
def mismatch(translation: str, sources: tuple[str, ...]) -> str:
    """Why a translation cannot be formatted as its sources can. It is empty if it can be."""
    try:
        allowed = {each for source in sources for each in _placeholders(source)}
    except ValueError:  # so the game does not format it, and its braces are only text
        return ""
    allowed |= {Placeholder(each.name) for each in allowed}
    try:
        used = _placeholders(translation)
    except ValueError as error:
        return f"its braces are wrong: {error}"
    if unknown := [each for each in used if each not in allowed]:
        return f"its placeholder {{{unknown[0].name:.40}}} is not as the source text has it"
    return f"it has over {MAX_PLACEHOLDERS} placeholders" if len(used) > MAX_PLACEHOLDERS else ""


def check_source(text: str, names: Collection[str]) -> None:
    """Each placeholder has to be one of `names`, with no attribute, index or huge width."""
    try:
        used = _placeholders(text)
    except ValueError as error:
        raise ValueError(f"{text!r:.80} cannot be filled in: {error}") from None
    for name, _, specification in used:
        if name not in names or not name.isidentifier():
            raise ValueError(
                f"{text!r:.80} has the placeholder {{{name:.40}}}, which is not the name of one of "
                f"its values: {', '.join(names)}"
            )
        if UNBOUNDED.search(specification or ""):
            raise ValueError(f"{text!r:.80} needs a fixed width below 1,000 for {{{name}}}")


def _placeholders(text: str) -> list[Placeholder]:
    """Each `{}` gets its number. Raises ValueError."""
    found, numbers, is_manual = [], count(), False
    for _, name, specification, conversion in Formatter().parse(text):
        if name is not None:
            is_manual |= name[:1].isdigit()
            name = f"{next(numbers)}{name}" if name[:1] in ("", ".", "[") else name
            found.append(Placeholder(name, conversion, specification))
    if is_manual and next(numbers):
        raise ValueError("it has both {} and numbered placeholders")
    return found

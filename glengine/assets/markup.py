"""Reads the markup of rich text. Values are put in after it is parsed, so none can be a tag."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from glengine._core.validation import check_range
from glengine.assets.color import pack_color
from glengine.errors import suggestion

SLOT = "\uffff"  # where a value goes. Unicode keeps this code for a program's own use
IMAGE = "\ufffc"  # the character that an image counts as
MAX_DEPTH, MAX_SIZE = 32, 4096
TOKEN = re.compile(r"\[\[|\]\]|\[([^\[\]\n]{0,1000})\]|\[")
RIGHT_TO_LEFT = re.compile(
    "[\u0590-\u08ff\u200f\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
BIDI_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")


class Look(NamedTuple):
    """What the tags around some text ask for. None leaves a thing as it would be without them."""

    weight: float | None = None
    italic: bool = False
    underline: bool = False
    color: int | None = None
    size: float | None = None
    link: str | None = None
    image: str | None = None


class Span(NamedTuple):
    start: int
    end: int
    look: Look


class Token(NamedTuple):
    name: str  # "" for text, and with a slash for a closing tag
    text: str  # or a tag's argument
    place: int


# What each tag changes. Those of one letter take no argument.
TAGS: dict[str, Callable[[str], dict[str, Any]]] = {
    "b": lambda _: {"weight": 700},
    "i": lambda _: {"italic": True},
    "u": lambda _: {"underline": True},
    "color": lambda value: {"color": pack_color(value)},
    "weight": lambda value: {"weight": check_range(float(value), "weight", 1, 1000)},
    "size": lambda value: {"size": check_range(float(value), "size", 1, MAX_SIZE)},
    "link": lambda value: {"link": value, "underline": True},
    "img": lambda value: {"image": value},
}


def parse(template: str, values: Sequence[str]) -> tuple[str, tuple[Span, ...]]:
    """The plain text and its spans. The template has a SLOT for each of the values."""
    tokens, given = _tokens(template), iter(values)
    is_one_value = "".join(token.text for token in tokens if not token.name) == SLOT
    isolates = not is_one_value and any(map(RIGHT_TO_LEFT.search, (template, *values)))

    def next_text(_: object) -> str:
        # So that it can neither turn the sentence around it nor be turned by it.
        value = BIDI_CONTROLS.sub("", next(given))
        return f"\u2068{value}\u2069" if isolates else value

    looks, parts, spans, length = [Look()], [], [], 0
    for name, text, place in tokens:
        if name.startswith("/"):
            looks.pop()
            continue
        look = looks[-1]
        text = re.sub(SLOT, (lambda _: next(given)) if name else next_text, text)
        if name:
            try:
                look = look._replace(**TAGS[name](text))
            except ValueError as error:
                raise _mistake(template, place, f"[{name}={text:.40}]: {error}") from None
            if name != "img":
                looks.append(look)
                continue
            text = IMAGE
        if text:
            parts.append(text)
            spans.append(Span(length, length := length + len(text), look))
    return "".join(parts), tuple(spans)


def _tokens(template: str) -> tuple[Token, ...]:
    return (_balanced_tokens if len(template) > 2000 else _short_tokens)(template)


def _balanced_tokens(template: str) -> tuple[Token, ...]:
    tokens, opened = tuple(_split(template)), list[Token]()
    for token in tokens:
        if token.name.startswith("/"):
            last = opened.pop().name if opened else ""
            if token.name != f"/{last}":
                what = f"[{last}] has to be closed first" if last else "nothing is open"
                raise _mistake(template, token.place, f"[{token.name}] is out of place: {what}")
        elif token.name not in ("", "img"):
            opened.append(token)
            if len(opened) > MAX_DEPTH:
                raise _mistake(template, token.place, f"tags can be nested {MAX_DEPTH} deep")
    if opened:
        raise _mistake(template, opened[-1].place, f"[{opened[-1].name}] is never closed")
    return tokens


_short_tokens = lru_cache(maxsize=256)(_balanced_tokens)


def _split(template: str) -> Iterator[Token]:
    text, at = list[str](), 0
    for found in TOKEN.finditer(template):
        text.append(template[at : found.start()])
        at = found.end()
        if found[0] in ("[[", "]]"):
            text.append(found[0][0])
            continue
        yield Token("", "".join(text), found.start())
        text.clear()
        yield _tag(template, found)
    yield Token("", "".join(text) + template[at:], at)


def _tag(template: str, found: re.Match[str]) -> Token:
    name, _, argument = (found[1] or "").partition("=")
    if found[1] is None:
        problem = "this [ is never closed. Write [[ for a bracket"
    elif name.removeprefix("/") not in TAGS:
        hint = suggestion(name.removeprefix("/"), TAGS) or ". Write [[ for a bracket"
        problem = f"there is no tag [{name:.40}]{hint}"
    elif name == "/img":
        problem = "[img=file] needs no closing tag"
    elif bool(argument) != (len(name) > 1 and name in TAGS):
        problem = f"[{name}] takes no value" if argument else f"[{name}] needs a value, after ="
    else:
        return Token(name, argument, found.start())
    raise _mistake(template, found.start(), problem)


def _mistake(template: str, place: int, problem: str) -> ValueError:
    near = template[max(place - 15, 0) : place + 25]
    return ValueError(
        f"broken markup near {near!r}: {problem}".replace(SLOT, "{}").replace("\\uffff", "{}")
    )

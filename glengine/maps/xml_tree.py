"""XML read within limits, into elements that can say where they came from."""

import math
from collections.abc import Iterator
from pathlib import Path
from xml.parsers import expat

from glengine.errors import FileError

MAX_DEPTH = 64
MAX_ELEMENTS = 2_000_000


class Element:
    __slots__ = ("attributes", "children", "path", "place", "tag", "text_parts")

    def __init__(self, tag: str, attributes: dict[str, str], path: Path, place: int | str) -> None:
        self.tag = tag
        self.attributes = attributes
        self.path = path
        self.place = place  # a line, or the way to it in JSON
        self.children: list[Element] = []
        self.text_parts: list[str] = []

    @property
    def source(self) -> str:
        return f"{self.path}, {'line ' * isinstance(self.place, int)}{self.place}"

    def error(self, problem: str) -> FileError:
        return FileError(f"{self.source}: {problem}")

    def all(self, tag: str) -> Iterator["Element"]:
        return (child for child in self.children if child.tag == tag)

    def first(self, tag: str) -> "Element | None":
        return next(self.all(tag), None)

    def text(self, name: str, default: str | None = None) -> str:
        """An attribute, which is required if there is no default."""
        value = self.attributes.get(name, default)
        if value is None:
            raise self.error(f"<{self.tag}> needs a {name}")
        return value

    def number(self, name: str, default: float | None = None) -> float:
        value = self.text(name, None if default is None else str(default))
        try:
            number = float(value)
        except ValueError:
            number = math.nan
        if not abs(number) < 1e10:
            raise self.error(f"<{self.tag}> {name} must be a number, not {value[:40]!r}")
        return number

    def whole(self, name: str, low: int, high: int, default: int | None = None) -> int:
        number = self.number(name, default)
        if not (number.is_integer() and low <= number <= high):
            raise self.error(
                f"<{self.tag}> {name} must be a whole number from {low} to {high:,}, "
                f"not {self.text(name, str(default))[:40]}"
            )
        return int(number)


def parse_xml(path: Path, data: bytes, root_tag: str) -> Element:
    parser = expat.ParserCreate()
    parser.buffer_text = True
    top = Element("", {}, path, 1)
    stack = [top]
    count = 0

    def refuse(problem: str) -> FileError:
        return FileError(f"{path}, line {parser.CurrentLineNumber}: {problem}")

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal count
        count += 1
        if len(stack) > MAX_DEPTH:
            raise refuse(f"elements are nested more than {MAX_DEPTH} deep")
        if count > MAX_ELEMENTS:
            raise refuse(f"more than {MAX_ELEMENTS:,} elements: save layers as CSV or Base64")
        element = Element(tag, attributes, path, parser.CurrentLineNumber)
        stack[-1].children.append(element)
        stack.append(element)

    def declare(*_: object) -> None:
        # Either one lets a small file expand without bound.
        raise refuse("XML entities and attribute defaults are not allowed")

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: stack.pop()
    parser.CharacterDataHandler = lambda text: stack[-1].text_parts.append(text)
    parser.EntityDeclHandler = parser.AttlistDeclHandler = declare
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code) if data else "the file is empty"
        raise FileError(f"{path}, line {error.lineno}: not valid XML: {cause}") from None
    except (LookupError, ValueError) as error:
        raise FileError(f"{path}: its encoding cannot be read ({error}): use UTF-8") from None
    root = top.children[0]
    if root.tag != root_tag:
        raise root.error(f"expected a Tiled <{root_tag}>, but found <{root.tag}>")
    return root

"""Tiled's colours and custom properties."""

from pathlib import Path
from typing import Any

from glengine.assets.color import Color, as_color
from glengine.maps.objects import Reference
from glengine.maps.xml_tree import Element


def read_color(element: Element, name: str) -> Color | None:
    """Tiled writes RRGGBB or AARRGGBB, with or without a #."""
    digits = element.text(name, "").removeprefix("#")
    if not digits:
        return None
    try:
        return as_color(f"#{digits[2:]}{digits[:2]}" if len(digits) == 8 else f"#{digits}", name)
    except ValueError:
        raise element.error(f"{name} must be a colour, not {digits[:40]!r}") from None


def read_class(element: Element) -> str:
    """Tiled 1.9 called it `class`, and all others `type`."""
    return element.text("class", "") or element.text("type", "")


def read_properties(element: Element) -> dict[str, Any]:
    items = (item for holder in element.all("properties") for item in holder.all("property"))
    return {item.text("name", ""): _value(item) for item in items}


def _value(item: Element) -> Any:
    kind, text = item.text("type", "string"), item.text("value", "".join(item.text_parts))
    if kind == "class":
        return read_properties(item)
    if kind == "list":
        return [_value(each) for each in item.all("item")]
    if kind == "bool":
        return text in ("true", "1")
    if kind == "color":
        return read_color(item, "value")
    if kind == "file":
        return item.path.parent / Path(text.replace("\\", "/")) if text else None
    if kind not in ("int", "float", "object"):
        return text
    try:
        number = float(text or 0) if kind == "float" else int(text or 0)
    except ValueError:
        name = item.text("name", "a list's item")
        raise item.error(f"{name} is of type {kind}, so it cannot be {text[:40]!r}") from None
    return number if kind != "object" else Reference(str(number)) if number else None

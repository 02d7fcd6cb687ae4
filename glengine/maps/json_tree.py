"""JSON read within limits, and Tiled's JSON as the elements that its XML would have."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from glengine._core.files import read_file
from glengine.errors import FileError
from glengine.maps.xml_tree import MAX_DEPTH, MAX_ELEMENTS, Element, parse_xml

LAYERS = {
    "tilelayer": "layer",
    "objectgroup": "objectgroup",
    "imagelayer": "imagelayer",
    "group": "group",
}
LISTS = {
    "tilesets": "tileset",
    "tiles": "tile",
    "objects": "object",
    "chunks": "chunk",
    "layers": "",
}
SINGLES = ("tileoffset", "grid", "objectgroup", "tileset", "object", "text", "transformations")
TERRAIN_GROUPS = ("wangsets", "terraintypes")
TERRAIN_KEYS = ("name", "type", "tileid", "wangid")
PLAIN = {bool: "bool", int: "int", float: "float", str: "string", dict: "class", list: "list"}


def parse_json(path: Path, data: bytes) -> dict[str, Any]:
    try:
        tree = json.loads(data)
    except json.JSONDecodeError as error:
        cause = error.msg if data else "the file is empty"
        raise FileError(f"{path}, line {error.lineno}: not valid JSON: {cause}") from None
    except RecursionError:
        raise FileError(f"{path} is nested more than {MAX_DEPTH} deep") from None
    except ValueError as error:
        raise FileError(f"{path} cannot be read as JSON: {error}") from None
    if not isinstance(tree, dict):
        raise FileError(f"{path} is JSON, but not an object")
    return tree


def is_json(data: bytes) -> bool:
    return data[:4096].lstrip(b"\xef\xbb\xbf\xfe\xff\0 \t\r\n").startswith((b"{", b"["))


def read_tree(path: Path, root_tag: str) -> Element:
    """A Tiled file in either syntax, whatever its name ends in."""
    data = read_file(path)
    return (
        from_json(path, parse_json(path, data), root_tag)
        if is_json(data)
        else parse_xml(path, data, root_tag)
    )


def from_json(path: Path, tree: dict[str, Any], root_tag: str) -> Element:
    if (kind := tree.get("type", root_tag)) != root_tag:
        raise FileError(f"{path}: expected a Tiled <{root_tag}>, but found <{kind!s:.40}>")
    return Converter(path).convert(root_tag, tree, "", 0)


class Converter:
    def __init__(self, path: Path) -> None:
        self._path, self._count = path, 0

    def convert(self, tag: str, tree: Any, place: str, depth: int) -> Element:
        element = self._new(tag, tree, place, depth)
        prefix, add = place and f"{place}.", element.children.append
        for key, value in tree.items():
            if key in LISTS and not (key == "tiles" and isinstance(value, dict)):
                for number, item in enumerate(self._list(element, key, value)):
                    kind = str(item.get("type")) if isinstance(item, dict) else ""
                    inner = LISTS[key] or LAYERS.get(kind, f"layer of type {kind:.40}")
                    add(self.convert(inner, item, f"{prefix}{key}[{number}]", depth + 1))
            elif key in SINGLES and isinstance(value, dict):
                add(self.convert(key, value, prefix + key, depth + 1))
            elif key == "properties":
                add(self._properties(value, prefix + key, depth + 1))
            elif key in ("ellipse", "capsule", "point") and value:
                add(self._new(key, {}, place, depth))
            elif key in ("polygon", "polyline"):
                points = (
                    self._new(key, each, place, depth) for each in self._list(element, key, value)
                )
                text = " ".join(f"{each.text('x')},{each.text('y')}" for each in points)
                add(self._new(key, {"points": text}, prefix + key, depth))
            elif key == "animation":
                add(frames := self._new(key, {}, prefix + key, depth))
                for frame in self._list(element, key, value):
                    frames.children.append(self._new("frame", frame, prefix + key, depth))
            elif key == "image" and value:
                about = {"source": value, "trans": tree.get("transparentcolor")}
                add(self._new("image", about, prefix + key, depth))
        if tag == "tileset":
            element.children += self._terrain_sets(tree, prefix)
        elif tag == "tile" and "terrain" in tree:
            element.attributes["terrain"] = _joined(tree["terrain"])
        elif tag == "text":
            element.text_parts = [element.text("text", "")]
        elif tag == "chunk":
            element.text_parts = _cells(tree.get("data"))
        elif tag == "layer":
            data = self._new("data", {"encoding": "csv"} | element.attributes, place, depth)
            data.text_parts, data.children = _cells(tree.get("data")), list(element.all("chunk"))
            element.children += [data] if "data" in tree or "chunks" in tree else []
        return element

    def _terrain_sets(self, tileset: dict[str, Any], prefix: str) -> list[Element]:
        """This never raises: a terrain set is checked when it is used."""

        def parts(tag: str, tree: Any, key: str, place: str) -> Iterator[tuple[Element, Any]]:
            items = tree.get(key) if isinstance(tree, dict) else None
            for number, item in enumerate(items[:MAX_ELEMENTS] if isinstance(items, list) else ()):
                given = item if isinstance(item, dict) else {}
                attributes = {name: _joined(given[name]) for name in TERRAIN_KEYS if name in given}
                yield Element(tag, attributes, self._path, f"{place}{key}[{number}]"), item

        sets, old = (Element(tag, {}, self._path, prefix + tag) for tag in TERRAIN_GROUPS)
        for wang_set, tree in parts("wangset", tileset, "wangsets", prefix):
            sets.children.append(wang_set)
            for tag, key in (("wangcolor", "colors"), ("wangtile", "wangtiles")):
                wang_set.children += (e for e, _ in parts(tag, tree, key, f"{wang_set.place}."))
        old.children += (each for each, _ in parts("terrain", tileset, "terrains", prefix))
        return [group for group in (sets, old) if group.children]

    def _new(self, tag: str, tree: Any, place: str, depth: int) -> Element:
        element = Element(tag, {}, self._path, place or "at its top")
        self._count += 1
        if not isinstance(tree, dict):
            raise element.error(f"expected an object, not {tree!r:.40}")
        if depth > MAX_DEPTH or self._count > MAX_ELEMENTS:
            raise element.error(
                f"it is nested more than {MAX_DEPTH} deep, or has over {MAX_ELEMENTS:,} parts"
            )
        for key, value in tree.items():
            if isinstance(value, str | int | float) and key != "data":
                element.attributes[key] = str(int(value) if isinstance(value, bool) else value)
        return element

    def _list(self, parent: Element, key: str, value: Any) -> list[Any]:
        if not isinstance(value, list):
            raise parent.error(f"{key} must be a list, not {value!r:.40}")
        return value

    def _properties(self, items: Any, place: str, depth: int) -> Element:
        holder = self._new("properties", {}, place, depth)
        if isinstance(items, dict):  # a class's members, or a file from before Tiled 1.2
            items = [{"name": name, "value": value} for name, value in items.items()]
        for item in self._list(holder, "properties", items):
            holder.children.append(self._property("property", item, place, depth))
        return holder

    def _property(self, tag: str, item: Any, place: str, depth: int) -> Element:
        element = self._new(tag, item, place, depth)
        value = item.get("value")
        element.attributes.setdefault("type", PLAIN.get(type(value), "string"))
        if isinstance(value, dict):
            element.children.append(self._properties(value, place, depth + 1))
        for each in value if isinstance(value, list) else ():
            typed = each if isinstance(each, dict) and "value" in each else {"value": each}
            element.children.append(self._property("item", typed, place, depth + 1))
        return element


def _joined(value: Any) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def _cells(data: Any) -> list[str]:
    return [
        data if isinstance(data, str) else json.dumps(data)[1:-1] if isinstance(data, list) else ""
    ]

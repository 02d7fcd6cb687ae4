"""The text, XML and binary forms of a BMFont file, each read as the same flat list of records."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path

from glengine.errors import FileError
from glengine.maps.xml_tree import Element, parse_xml

MAX_BYTES = 32 << 20
MAX_RECORDS = 400_000

BINARY = re.compile(rb"BMF[\x00-\x08]")
TEXT = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:#.*+\s*+)*+(?:info|common)[ \t]+\w+=")
XML = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:(?><\?.*?\?>|<!--.*?-->)\s*+)*+<(?:!DOCTYPE\s+)?font[\s>]", re.S
)
ATTRIBUTE = re.compile(r'\b(\w++)=(?:"([^"]*)"|(\S*))')

# By a binary block's type: the tag, the layout and the attributes of its records.
BLOCKS = {
    1: ("info", "<hBB9xB", "size flags charset outline"),
    2: ("common", "<HH6xB4B", "lineHeight base flags alphaChnl redChnl greenChnl blueChnl"),
    4: ("char", "<i4H3h2B", "id x y width height xoffset yoffset xadvance page chnl"),
    5: ("kerning", "<iih", "first second amount"),
}
PAGES_BLOCK = 3
# AngelCode's tool counts the bits of `flags` from the top, and SnowB from the bottom.
FLAGS = {"info": {"smooth": 0x81, "unicode": 0x42}, "common": {"packed": 0x81, "xFpBits": 0x06}}


def has_records(data: bytes) -> bool:
    return any(form.match(data, 0, 4096) for form in (BINARY, TEXT, XML))


def read_records(path: Path, data: bytes) -> list[Element]:
    if len(data) > MAX_BYTES:
        raise FileError(f"{path} is larger than a BMFont file's limit of {MAX_BYTES >> 20} MB")
    if not has_records(data):
        raise FileError(f"{path} is not a BMFont file in the text, XML or binary form")
    if BINARY.match(data):
        return list(_from_binary(path, data))
    if TEXT.match(data):
        _check_count(path, max(data.count(b"\n"), data.count(b"\r")))
        return list(_from_text(path, data))
    _check_count(path, data.count(b"<"))
    groups = parse_xml(path, data, "font").children
    return [record for group in groups for record in (group, *group.children)]


def _check_count(path: Path, count: int) -> None:
    if count > MAX_RECORDS:
        raise FileError(
            f"{path} has more than the limit of {MAX_RECORDS:,} glyphs, kerning pairs and other "
            "records: export fewer characters"
        )


def _from_text(path: Path, data: bytes) -> Iterator[Element]:
    for number, raw in enumerate(data.splitlines(), 1):
        line = raw.decode("utf-8-sig", "replace")
        if words := line.split(None, 1):
            attributes = {name: quoted or bare for name, quoted, bare in ATTRIBUTE.findall(line)}
            yield Element(words[0], attributes, path, number)


def _from_binary(path: Path, data: bytes) -> Iterator[Element]:
    if data[3] != 3:
        raise FileError(f"{path} is a binary BMFont of version {data[3]}: export it as version 3")
    start, seen = 4, set[int]()
    while start < len(data):
        where = f"{path}, byte {start}"
        kind, size = data[start], int.from_bytes(data[start + 1 : start + 5], "little")
        if kind in seen:
            raise FileError(f"{where}: a second block of type {kind}")
        seen.add(kind)
        start += 5
        if start + size > len(data):
            raise FileError(f"{where}: the file is cut short")
        block = data[start : start + size]
        if kind == PAGES_BLOCK:
            _check_count(path, block.count(0))
            for index, name in enumerate(filter(None, block.split(b"\0"))):
                page = {"id": str(index), "file": name.decode("utf-8", "replace")}
                yield Element("page", page, path, f"byte {start}")
        elif kind in BLOCKS:
            yield from _from_block(path, start, block, *BLOCKS[kind])
        start += size


def _from_block(
    path: Path, start: int, block: bytes, tag: str, layout: str, names: str
) -> Iterator[Element]:
    size = struct.calcsize(layout)
    if tag in FLAGS:  # one record, which the font's name may follow
        block = block[:size]
    if len(block) % size:
        raise FileError(f"{path}, byte {start}: the block of <{tag}> ends within a record")
    _check_count(path, len(block) // size)
    for index, values in enumerate(struct.iter_unpack(layout, block)):
        attributes = dict(zip(names.split(), map(str, values), strict=True))
        for name, bits in FLAGS.get(tag, {}).items():
            attributes[name] = "1" if int(attributes["flags"]) & bits else "0"
        yield Element(tag, attributes, path, f"byte {start + index * size}")

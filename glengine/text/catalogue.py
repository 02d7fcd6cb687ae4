"""Reads one gettext catalogue, a .po or a .mo file, within limits."""

import gettext
import re
import struct
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polib

from glengine._core.files import read_file
from glengine._core.slips import warn_once
from glengine.errors import FileError

MAX_BYTES = 8 << 20
MAX_MESSAGES = 100_000
MAX_STRING_BYTES = 100_000  # polib joins a string's lines in quadratic time
TOO_LONG = f"a string is longer than the limit of {MAX_STRING_BYTES:,} bytes"

BYTE_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}
COMMENT = re.compile(r"#(?!,|~\s*(msg|\"))")  # neither flags nor an obsolete entry
STRING = re.compile(r'(?:#~\s*+)?(msg[a-z_]++(?:\[\d\])?\s++)?"(?:[^"\\]|\\.)*+"')
OTHER_BREAKS = re.compile("[\v\f\x1c-\x1e\x85\u2028\u2029]")  # where polib would split a line
PLURAL_FORMS = re.compile(r"nplurals\s*=\s*(\d{1,2})\s*;\s*plural\s*=([^;]+);?")
TRIED_COUNTS = (*range(200), 1000, 1_000_000)


class Catalogue:
    """Its finished translations. Raises FileError."""

    def __init__(self, path: Path) -> None:
        self.path, data = path, read_file(path)
        try:
            if len(data) > MAX_BYTES:
                raise ValueError(f"it is larger than the limit of {MAX_BYTES >> 20} MB")
            entries = _read_po(data) if path.suffix.lower() == ".po" else _read_mo(data)
            header = {name.lower(): value for name, value in entries.metadata.items()}
            self._form_of = _plural_rule(header.get("plural-forms", ""))
        except UnicodeDecodeError as error:
            near = error.object[max(error.start - 20, 0) : error.end]
            raise FileError(f"{path} is not UTF-8, at {near!r}: save it as UTF-8") from None
        except (OSError, ValueError) as error:
            raise FileError(f"{path} cannot be read as a catalogue: {error}") from None
        self._forms: dict[tuple[str | None, str], dict[int, str]] = {
            (each.msgctxt or None, each.msgid): each.msgstr_plural or {0: each.msgstr}
            for each in entries
            if not (each.obsolete or "fuzzy" in each.flags)
        }

    def find(self, context: str | None, message: str, count: int | None) -> str:
        """The translation, in the form for `count` if there is one. It is empty if it has none."""
        if (forms := self._forms.get((context or None, message))) is None:
            return ""
        if count is None:
            return forms.get(self._form_of(1) if len(forms) > 1 else 0, "")
        try:  # rules go by the last digits, so a huge count need not make them slow
            return forms.get(self._form_of(min(count, count % 10**6 + 10**6)), "")
        except ZeroDivisionError:
            warn_once(self.path, f"{self.path}: its Plural-Forms divides by zero for {count}")
            return ""


def _read_po(data: bytes) -> Any:
    """polib takes a string that lacks a quote as if it had one, so each line is checked first."""
    lines, run, messages = [], 0, 0
    for number, raw in enumerate(data.splitlines(), 1):
        line = raw.decode("utf-8-sig").strip()
        if not line or COMMENT.match(line):
            lines.append("")
            continue
        string = STRING.fullmatch(line)
        if not (string or line.startswith("#,")):
            raise ValueError(f"line {number} is not a keyword and a quoted string: {line[:60]!r}")
        run = len(raw) + (0 if string and string[1] else run)
        if run > MAX_STRING_BYTES:
            raise ValueError(f"line {number}: {TOO_LONG}")
        _check_count(messages := messages + bool(string and (string[1] or "").strip() == "msgid"))
        lines.append(OTHER_BREAKS.sub(r"\\n", line))
    return polib.pofile("\n".join(lines) + "\n", encoding="utf-8")


def _read_mo(data: bytes) -> Any:
    """polib trusts the tables of lengths and offsets, so they are checked first."""
    if len(data) < 28 or (order := BYTE_ORDERS.get(data[:4])) is None:
        raise ValueError("it does not start as a .mo file does")
    count, *tables = struct.unpack_from(f"{order}3I", data, 8)
    _check_count(count)
    if max(tables) + 8 * count > len(data):
        raise ValueError("it is cut short")
    for table in tables:
        strings = list(struct.iter_unpack(f"{order}2I", data[table : table + 8 * count]))
        if any(length + start > len(data) for length, start in strings):
            raise ValueError("it is cut short")
        if any(length > MAX_STRING_BYTES for length, _ in strings):
            raise ValueError(TOO_LONG)
        if sum(length for length, _ in strings) > len(data):
            raise ValueError("its strings overlap")
    return polib.mofile(data, encoding="utf-8")


def _check_count(messages: int) -> None:
    if messages > MAX_MESSAGES:
        raise ValueError(f"it has more than the limit of {MAX_MESSAGES:,} messages")


def _plural_rule(header: str) -> Callable[[int], int]:
    """From a count to the number of its form. With no header, it is the rule of English."""
    if not header or header.startswith("nplurals=INTEGER"):  # as a template has it
        return lambda count: int(count != 1)
    where = f"its Plural-Forms, {header[:60]!r},"
    if not (found := PLURAL_FORMS.match(header)):
        raise ValueError(f"{where} should be like 'nplurals=2; plural=n != 1;'")
    try:
        rule: Callable[[int], int] = gettext.c2py(found[2].replace("\n", " "))
        forms = set(map(rule, TRIED_COUNTS))
    except (ValueError, SyntaxError, ZeroDivisionError, MemoryError) as error:
        raise ValueError(f"{where} cannot be worked out: {error!s:.100}") from None
    if not forms <= set(range(int(found[1]))):
        raise ValueError(f"{where} chooses a form that is not among its {found[1]}")
    return rule

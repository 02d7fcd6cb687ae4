"""Finds a font of this machine's that has a character."""

import locale
import os
import sys
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import uharfbuzz

MAX_FILES = 5000
OUTLINES = {"glyf", "CFF ", "CFF2"}
PICTURES = {"CBDT", "sbix", "COLR"}
# The starts of file names, likeliest to suit the default font first.
PREFERRED = (
    "notosans-regular", "liberationsans-regular", "arial.", "helvetica.", "segoeui.",
    "nimbussans-regular", "dejavusans.", "notosanscjk-regular", "notosanscjk", "sourcehansans",
    "msyh.", "pingfang", "hiragino sans gb", "wqy-microhei", "droidsansfallback", "malgun.",
)  # fmt: skip
STYLED = ("bold", "italic", "oblique", "light", "thin", "black", "condensed", "mono", "serif")
# Han characters are drawn differently in each of these places.
REGIONS = {"ja": "JP", "ko": "KR", "zh_TW": "TC", "zh_HK": "HK"}


def folders() -> list[Path]:
    home = Path(os.path.expanduser("~"))
    if sys.platform == "win32":
        own = Path(os.environ.get("LOCALAPPDATA", home)) / "Microsoft/Windows/Fonts"
        return [Path(os.environ.get("WINDIR", "C:/Windows")) / "Fonts", own]
    if sys.platform == "darwin":
        return [Path("/System/Library/Fonts"), Path("/Library/Fonts"), home / "Library/Fonts"]
    shared = (os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
    data = [*map(Path, shared), Path(os.environ.get("XDG_DATA_HOME") or home / ".local/share")]
    return [*(each / "fonts" for each in data), home / ".fonts"]


def having(character: str) -> Iterator[tuple[Path, int]]:
    """Files and the numbers of their faces, best first."""
    for path in _files():
        index, font = _peek(path)
        if font is not None and font.get_nominal_glyph(ord(character)):
            yield path, index


@cache
def _files() -> list[Path]:
    found = (
        Path(folder, name)
        for root in folders()
        for folder, _, names in os.walk(root)
        for name in names
        if name.lower().endswith((".ttf", ".otf", ".ttc", ".otc"))
    )
    return sorted(islice(found, MAX_FILES), key=_rank)


def _rank(path: Path) -> tuple[int, int, str]:
    name = path.name.lower()
    place = next((n for n, start in enumerate(PREFERRED) if name.startswith(start)), len(PREFERRED))
    return sum(word in name for word in STYLED), place, name


@cache
def _peek(path: Path) -> tuple[int, "uharfbuzz.Font | None"]:
    """The file is mapped, not read, so this is quick even for a large one."""
    try:
        blob = uharfbuzz.Blob.from_file_path(path) if path.is_file() else b""
        language = locale.getlocale()[0] or ""
    except (uharfbuzz.HarfBuzzError, OSError, ValueError):
        return 0, None
    region = next((code for start, code in REGIONS.items() if language.startswith(start)), "SC")
    faces = [uharfbuzz.Face(blob, n) for n in range(min(uharfbuzz.Face(blob).count, 64))]
    suited = [face for face in faces if region in (face.get_name(1) or "").split()] or faces
    tables = set(suited[0].table_tags) if suited else set()
    if not tables & OUTLINES or tables & PICTURES:
        return 0, None
    return suited[0].index, uharfbuzz.Font(suited[0])

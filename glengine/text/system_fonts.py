"""Finds a font of this machine's that has a character."""

import os
import sys
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import uharfbuzz

from glengine.text.han_region import han_region

MAX_FILES = 5000
OUTLINE_TABLES = {"glyf", "CFF ", "CFF2"}
COLOR_TABLES = {"CBDT", "sbix", "COLR"}
# The starts of file names, likeliest to suit the default font first.
PREFERRED = (
    "notosans-regular", "liberationsans-regular", "arial.", "helvetica.", "segoeui.",
    "nimbussans-regular", "dejavusans.",
)  # fmt: skip
# Han characters are drawn differently in each of these places. The first file has all of them.
PAN_CJK = ("notosanscjk-regular", "sourcehansans-regular", "sourcehansans.")
TRADITIONAL = ("msjh.", "pingfang", "stheiti medium", "mingliu.", "uming.")
REGIONAL = {
    "JP": (
        "notosanscjkjp", "notosansjp", "sourcehansansjp", "yugothm.", "yugothr.", "meiryo.",
        "msgothic.", "ヒラギノ角ゴシック w3", "ヒラギノ角ゴ", "ipaexg.", "ipagp.", "ipag.",
        "takaopgothic", "vl-pgothic",
    ),
    "KR": (
        "notosanscjkkr", "notosanskr", "sourcehansansk", "malgun.", "gulim.", "applesdgothicneo",
        "applegothic", "nanumgothic.", "undotum.",
    ),
    "TC": ("notosanscjktc", "notosanstc", "sourcehansanstc", "sourcehansanstw", *TRADITIONAL),
    "HK": ("notosanscjkhk", "notosanshk", "sourcehansansh", "notosanscjktc", *TRADITIONAL),
    "SC": ("notosanscjksc", "notosanssc", "sourcehansanssc", "sourcehansanscn"),
}  # fmt: skip
CJK_FALLBACKS = (
    "notosanscjk", "sourcehansans", "msyh.", "pingfang", "hiragino sans gb", "wqy-microhei",
    "droidsansfallback", "malgun.",
)  # fmt: skip
STYLED = ("bold", "italic", "oblique", "light", "thin", "black", "condensed", "mono", "serif")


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


def having(character: str, *, colored: bool = False) -> Iterator[tuple[Path, int]]:
    """Files and the numbers of their faces, best first. They are all in colour, or none is."""
    region = _region()
    for path in _files(region):
        index, font, has_color = _peek(path, region)
        if font is not None and has_color == colored and font.get_nominal_glyph(ord(character)):
            yield path, index


def mapped(path: Path) -> "uharfbuzz.Blob":
    """The file is mapped, not read, so this is quick even for a large one. It is empty on error."""
    try:
        return uharfbuzz.Blob.from_file_path(path) if path.is_file() else uharfbuzz.Blob(b"")
    except (uharfbuzz.HarfBuzzError, OSError, ValueError):
        return uharfbuzz.Blob(b"")


_region = cache(han_region)


@cache
def _files(region: str) -> list[Path]:
    found = (
        Path(folder, name)
        for root in folders()
        for folder, _, names in os.walk(root)
        for name in names
        if name.lower().endswith((".ttf", ".otf", ".ttc", ".otc"))
    )
    starts = (*PREFERRED, *PAN_CJK, *REGIONAL[region], *CJK_FALLBACKS)
    return sorted(islice(found, MAX_FILES), key=lambda path: _rank(path, starts))


def _rank(path: Path, starts: tuple[str, ...]) -> tuple[int, int, str]:
    name = unicodedata.normalize("NFC", path.name).lower()  # macOS keeps kana decomposed
    place = next((n for n, start in enumerate(starts) if name.startswith(start)), len(starts))
    return sum(word in name for word in STYLED), place, name


@cache
def _peek(path: Path, region: str) -> tuple[int, "uharfbuzz.Font | None", bool]:
    """The number of its face that suits the region, that face, and whether it is in colour."""
    blob = mapped(path)
    faces = [uharfbuzz.Face(blob, n) for n in range(min(uharfbuzz.Face(blob).count, 64))]
    suited = [
        face
        for word in (region, "TC" if region == "HK" else region)
        for face in faces
        if word in (face.get_name(1) or "").split()
    ] or faces
    tables = set(suited[0].table_tags) if suited else set()
    if not tables & (OUTLINE_TABLES | COLOR_TABLES):
        return 0, None, False
    return suited[0].index, uharfbuzz.Font(suited[0]), bool(tables & COLOR_TABLES)

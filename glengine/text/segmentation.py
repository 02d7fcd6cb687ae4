"""Unicode's rules for graphemes, words, line breaks and direction, from libraries.

Text here must have no lone surrogates: `clean` replaces them.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

import uharfbuzz
import unicode_segmentation_rs as rules

from glengine._core.slips import warn_once
from glengine.assets.markup import BIDI_CONTROLS, RIGHT_TO_LEFT

SURROGATES = re.compile("[\ud800-\udfff]")
# Thai, Lao, Burmese and Khmer have no spaces between words.
NEEDS_DICTIONARY = re.compile("[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]")
LONGEST_KEPT, ZEROS = 256, str.maketrans("123456789", "0" * 9)


def clean(text: str) -> str:
    return text if text.isascii() else SURROGATES.sub("\ufffd", text)


def graphemes(text: str) -> list[str]:
    """What a reader takes for single characters."""
    return rules.graphemes(text, True)


def grapheme_edges(text: str) -> list[int]:
    """Where each starts, and where the last ends."""
    return [0, *accumulate(map(len, graphemes(text)))]


def word_edges(text: str) -> list[int]:
    """The same for words, and for what lies between them."""
    return [0, *accumulate(map(len, rules.split_word_bounds(text)))]


def line_breaks(text: str) -> list[int]:
    """Where a line may end, in order."""
    if NEEDS_DICTIONARY.search(text):
        try:
            from icu4py.breakers import LineBreaker
        except ImportError:
            warn_once(
                "dictionary",
                "Thai, Lao, Burmese and Khmer wrap between words only with a dictionary: "
                "pip install 'glengine[thai]'",
            )
        else:
            return list(accumulate(map(len, LineBreaker(text, "th"))))  # its offsets are in UTF-16
    return list(accumulate(map(len, rules.line_break_units(text))))


def bidi_levels(text: str) -> tuple[int, Sequence[int]]:
    """A paragraph's own level, and each character's. Odd levels run from right to left."""
    if not (RIGHT_TO_LEFT.search(text) or BIDI_CONTROLS.search(text)):
        return 0, bytes(len(text))
    if len(text) > LONGEST_KEPT:
        return _levels(text)
    return _kept_levels(text.translate(ZEROS))  # so that a changing number costs nothing


def _levels(text: str) -> tuple[int, bytes]:
    from bidi import get_display

    # The library gives levels only in this report, with one for each byte of UTF-8.
    text = re.sub("[\x1c-\x1e\x85]", " ", text)  # which would start another paragraph
    report = get_display(text, debug=True).partition("\n    levels: [")[2]
    *levels, base = map(int, re.findall(r"Level\(\s+(\d+)", report))
    firsts = (byte & 0xC0 != 0x80 for byte in text.encode())
    return base, bytes(level for level, is_first in zip(levels, firsts, strict=True) if is_first)


_kept_levels = lru_cache(maxsize=1024)(_levels)


@lru_cache(maxsize=1 << 14)
def script_of(character: str) -> str | None:
    """Its ISO 15924 tag, or None for one that any script uses."""
    buffer = uharfbuzz.Buffer()
    buffer.add_str(character)
    buffer.guess_segment_properties()
    script: str | None = buffer.script
    return script


def is_invisible(character: str) -> bool:
    """A joiner, a selector or the like, which needs no glyph."""
    return (
        (unicodedata.category(character) == "Cf" and not "\u0600" <= character <= "\u08ff")
        or character == "\u034f"
        or "VARIATION SELECTOR" in unicodedata.name(character, "")
    )


def is_emoji(cluster: str) -> bool:
    """Whether it is meant to be in colour. Unicode makes those that are so by default wide."""
    if "\ufe0e" in cluster or "\ufe0f" in cluster:
        return "\ufe0f" in cluster
    first = cluster[0]
    is_wide = unicodedata.east_asian_width(first) == "W" and unicodedata.category(first) == "So"
    return (
        is_wide
        or "\U0001f1e6" <= first <= "\U0001faff"
        or cluster[-1] >= "\U0001f3fb" > first >= "\u2600"
    )

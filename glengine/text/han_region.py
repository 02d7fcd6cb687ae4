"""Whose forms of the Han characters the player reads."""

import re

from glengine.text.player_languages import player_languages

# Language tags, POSIX locales and the C library's names on Windows. The first match counts.
REGIONS = {
    "JP": r"ja\b|japanese",
    "KR": r"ko\b|korean",
    "SC": r"zh-hans|chinese \(simplified",
    "HK": r"(zh|chinese)\b.*\b(hk|mo|hong kong|macao)\b|yue\b",
    "TC": r"(zh|chinese)\b.*\b(tw|hant|cht|taiwan|traditional)\b",
}


def han_region() -> str:
    """One of REGIONS, by the first of the player's languages that is written with them."""
    for language in player_languages():
        name = language.lower().replace("_", "-")
        for region, pattern in REGIONS.items():
            if re.match(pattern, name):
                return region
        if re.match(r"(zh|chinese)\b", name):
            break
    return "SC"

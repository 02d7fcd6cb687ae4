"""Whose forms of the Han characters the player reads."""

import ctypes
import locale
import os
import plistlib
import re
import sys
from collections.abc import Iterator
from contextlib import suppress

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
    for language in _languages():
        name = language.lower().replace("_", "-")
        for region, pattern in REGIONS.items():
            if re.match(pattern, name):
                return region
        if re.match(r"(zh|chinese)\b", name):
            break
    return "SC"


def _languages() -> Iterator[str]:
    """Most preferred first. A program that is started by a click on a Mac has no locale."""
    if sys.platform == "win32":
        yield locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    if sys.platform == "darwin":
        preferences = os.path.expanduser("~/Library/Preferences/.GlobalPreferences.plist")
        with suppress(Exception), open(preferences, "rb") as file:  # plistlib raises many kinds
            yield from map(str, plistlib.load(file)["AppleLanguages"])
    with suppress(ValueError):
        yield locale.getlocale()[0] or ""
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):  # even of a locale not installed
        yield from os.environ.get(name, "").split(":")

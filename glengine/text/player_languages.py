"""The languages that the player's system is set to."""

import ctypes
import locale
import os
import plistlib
import sys
from collections.abc import Iterator
from contextlib import suppress


def player_languages() -> Iterator[str]:
    """Most preferred first. A program that is started by a click on a Mac has no locale."""
    if sys.platform == "win32":
        yield locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    if sys.platform == "darwin":
        preferences = os.path.expanduser("~/Library/Preferences/.GlobalPreferences.plist")
        with suppress(Exception), open(preferences, "rb") as file:  # plistlib raises many kinds
            yield from map(str, plistlib.load(file)["AppleLanguages"])
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):  # even of a locale not installed
        yield from os.environ.get(name, "").split(":")
    with suppress(ValueError):
        yield locale.getlocale()[0] or ""

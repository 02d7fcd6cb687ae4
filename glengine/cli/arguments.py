"""Argument checks that the subcommands share."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from glengine.errors import FileError

AddParser = Callable[..., argparse.ArgumentParser]


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"expected a whole number, 0 or more, not {text!r}")
    return int(text)


def png_path(text: str) -> Path:
    """Where to write a picture. Checked before the work, not after it."""
    path = Path(text).absolute()
    if path.suffix.lower() != ".png":
        raise FileError(f"{text} cannot be written: pictures are PNG, so its name must end in .png")
    if not os.path.isdir(path.parent):
        raise FileError(f"{text} cannot be written: the folder {path.parent} does not exist")
    return path

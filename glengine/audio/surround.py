"""Ogg Vorbis with more than two channels, through libsndfile.

miniaudio's decoder turns the usual encodings of four and six channels into noise.
"""

import os
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from glengine.errors import FileError

# Each channel's place, from the Vorbis specification: front, side or rear, centre, and the bass.
PLACES = {3: "LCR", 4: "LRlr", 5: "LCRlr", 6: "LCRlr-", 7: "LCRlrc-", 8: "LCRlrlr-"}
SHARES = {
    "L": (1, 0), "R": (0, 1), "C": (0.5, 0.5), "l": (0.5, 0), "r": (0, 0.5), "c": (0.25, 0.25),
    "-": (0, 0),
}  # fmt: skip


class Surround:
    def __init__(self, path: Path, channels: int) -> None:
        places = PLACES.get(channels, "c" * channels)
        self._shares = np.array([SHARES[place] for place in places], np.float32)
        with open(path, "rb") as file:  # libsndfile cannot open every name by itself
            try:
                self._file = soundfile.SoundFile(os.dup(file.fileno()))
            except soundfile.SoundFileError:
                raise FileError(f"{path} is a broken OGG file") from None

    def read(self, frames: int) -> NDArray[np.float32]:
        """(frames, 2)."""
        try:
            mixed: NDArray[np.float32] = self._file.read(frames, "float32") @ self._shares
        except soundfile.SoundFileError:
            return np.zeros((0, 2), np.float32)
        return mixed

    def seek(self, frame: int) -> bool:
        try:
            self._file.seek(frame)
        except soundfile.SoundFileError:
            return False
        return True

    def close(self) -> None:
        self._file.close()

"""Decodes with libsndfile."""

from contextlib import suppress
from typing import BinaryIO

import numpy as np
import soundfile
from numpy.typing import NDArray

from glengine.audio.formats import wav_fact

UNKNOWN = 1 << 40  # frames or more, where a file does not say
PRE_ROLL = 1 << 14  # frames in which Opus settles after a jump
LAST_PAGE = 255 * 4096  # frames at most. libsndfile 1.2 misses its mark in Vorbis's last page


class _File(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        """Or else soundfile seeks after every read, which MP3 and Opus do not take cleanly."""
        return False

    def flush(self) -> None:
        """Or else closing makes Windows write a temporary copy to the disk."""


class Sndfile:
    """Reads an unbuffered file by its descriptor, so it needs neither a name nor the GIL.

    Raises ValueError for a file that libsndfile refuses.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._raw = file
        self._file = self._open()
        self.rate, self.channels = int(self._file.samplerate), int(self._file.channels)
        self._codec: str = self._file.subtype
        self._frames: int = self._file.frames if self._file.frames < UNKNOWN else 0
        if self._codec == "MS_ADPCM":
            file.seek(0)
            self._frames = min(wav_fact(file) or self._frames, self._frames)
            self._rewind()
        self.position = 0

    def length(self) -> int:
        """In frames, or 0 if the file does not say."""
        return self._frames

    def read(self, frames: int) -> NDArray[np.float32]:
        if self._frames:  # a tag may follow the last one
            frames = max(min(frames, self._frames - self.position), 0)
        out, count = np.empty((frames, self.channels), np.float32), 0
        try:
            count = len(self._file.read(frames, out=out))
        except soundfile.SoundFileError:  # keep what came before the damage
            with suppress(soundfile.SoundFileError):
                count = min(max(self._file.tell() - self.position, 0), frames)
        self.position += count
        return out[:count]

    def seek_before(self, frame: int) -> None:
        """Go to a frame, or to one before it from which decoding reaches it exactly."""
        start = frame
        if self._codec == "VORBIS":
            start = min(frame, self._frames - LAST_PAGE) - PRE_ROLL
        elif self._codec == "OPUS":
            start = frame - PRE_ROLL
        elif self._codec.startswith("MPEG"):  # a jump loses the bit reservoir, and prints errors
            start = 0
        if start <= self.position <= frame:
            return
        with suppress(soundfile.SoundFileError):
            if start > 0 and self._file.seek(start) == start:
                self.position = start
                return
        self._rewind()

    def close(self) -> None:
        self._file.close()

    def _rewind(self) -> None:
        self._file.close()
        self.position = 0
        with suppress(ValueError):  # it was overwritten, and now reads as empty
            self._file = self._open()

    def _open(self) -> _File:
        self._raw.seek(0)
        try:
            return _File(self._raw.fileno(), closefd=False)
        except soundfile.LibsndfileError as error:
            raise ValueError(error.error_string) from None

"""Reads samples from a file, through miniaudio."""

import os
import sys
import weakref
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from miniaudio import ffi, lib
from numpy.typing import NDArray

from glengine.errors import FileError

if TYPE_CHECKING:
    from glengine.audio.surround import Surround

LOWEST_RATE, HIGHEST_RATE = 1000, 384_000
LOUDEST = 16.0  # a float file may go past 1, but not to infinity
ENCODINGS = {"WAV": "wav", "OGG": "vorbis", "MP3": "mp3", "FLAC": "flac"}

Samples = NDArray[np.float32]


class Decoder:
    """At the file's own rate. More than two channels are mixed down to two."""

    def __init__(self, path: Path, kind: str) -> None:
        self._path = path
        self._surround: Surround | None = None
        self._open(kind, 0)
        channels: int = self._native.outputChannels
        self.channels, self.rate = min(channels, 2), int(self._native.outputSampleRate)
        if channels > 2 and kind == "OGG":
            from glengine.audio import surround

            self.close()
            self._surround = surround.Surround(path, channels)
        elif channels > 2:
            self.close()
            self._open(kind, 2)
        if not LOWEST_RATE <= self.rate <= HIGHEST_RATE:
            self.close()
            raise FileError(
                f"{path} has {self.rate:,} samples a second, and must have from {LOWEST_RATE:,} "
                f"to {HIGHEST_RATE:,}"
            )

    def read(self, frames: int) -> Samples:
        """(channels, frames), with fewer frames at the end, or where the file is broken."""
        if self._surround is None:
            samples, count = np.empty((frames, self.channels), np.float32), ffi.new("ma_uint64 *")
            lib.ma_decoder_read_pcm_frames(self._native, ffi.from_buffer(samples), frames, count)
            samples = samples[: count[0]]
        else:
            samples = self._surround.read(frames)
        return np.nan_to_num(samples.T, copy=False).clip(-LOUDEST, LOUDEST)

    def seek(self, frame: int) -> bool:
        if self._surround is not None:
            return self._surround.seek(frame)
        return bool(lib.ma_decoder_seek_to_pcm_frame(self._native, frame) == lib.MA_SUCCESS)

    def close(self) -> None:
        self._closer()
        if self._surround is not None:
            self._surround.close()

    def _open(self, kind: str, channels: int) -> None:
        config = lib.ma_decoder_config_init(lib.ma_format_f32, channels, 0)
        config.encodingFormat = getattr(lib, f"ma_encoding_format_{ENCODINGS[kind]}")
        self._native = ffi.new("ma_decoder *")
        start, name = native_call("ma_decoder_init_file", self._path)
        if start(name, ffi.addressof(config), self._native) != lib.MA_SUCCESS:
            raise FileError(f"{self._path} is a broken {kind} file, or of a kind that is not read")
        self._closer = weakref.finalize(self, lib.ma_decoder_uninit, self._native)
        self._closer.atexit = False  # the feeder's thread may still be reading then


def native_call(function: str, path: Path) -> tuple[Any, str | bytes]:
    """One of miniaudio's functions that take a file name, and the name as it wants it."""
    if sys.platform == "win32":
        return getattr(lib, f"{function}_w"), str(path)
    return getattr(lib, function), os.fsencode(path)

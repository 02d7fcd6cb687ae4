"""Reads samples from a file."""

import sys
import weakref
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, cast

import numpy as np
from numpy.typing import NDArray

from glengine.audio.downmix import downmix
from glengine.audio.formats import Container
from glengine.audio.legacy import Legacy
from glengine.errors import FileError

if TYPE_CHECKING:
    from glengine.audio.sndfile import Sndfile

LOWEST_RATE, HIGHEST_RATE = 1000, 384_000
MAX_AMPLITUDE = 16.0  # a float file may go past 1, but not to infinity
MAX_CHANNELS = 255
CHUNK = 1 << 16  # frames
# Windows does not replace a file that is open, whatever sharing it was opened with.
LOCKS_OPEN_FILES = sys.platform == "win32"

Samples = NDArray[np.float32]


class Decoder:
    """At the file's own rate. More than two channels are mixed down to two.

    One that is `streaming` leaves the file free to be replaced or deleted meanwhile.
    """

    def __init__(self, path: Path, container: Container, *, streaming: bool = False) -> None:
        with ExitStack() as opened:
            try:
                self._codec = codec = _open(path, container, streaming, opened)
            except OSError as error:
                raise FileError(f"{path} cannot be read: {error.strerror}") from None
            except ValueError:
                raise FileError(
                    f"{path} is a broken {container.kind} file, or of a kind that is not read"
                ) from None
            if not LOWEST_RATE <= codec.rate <= HIGHEST_RATE:
                raise FileError(
                    f"{path} has {codec.rate:,} samples a second, and must have from "
                    f"{LOWEST_RATE:,} to {HIGHEST_RATE:,}"
                )
            if codec.channels > MAX_CHANNELS:
                raise FileError(f"{path} has more than the limit of {MAX_CHANNELS} channels")
            self._closer = weakref.finalize(self, opened.pop_all().close)
        self._closer.atexit = False  # the streamer's thread may still be reading then
        self.rate, self.channels = codec.rate, min(codec.channels, 2)
        self._downmix = downmix(container.kind, codec.channels) if codec.channels > 2 else None

    def stated_length(self) -> int:
        """In frames, or 0 if the file does not say."""
        return self._codec.length()

    def read(self, frames: int) -> Samples:
        """(channels, frames), with fewer frames at the end, or where the file is broken."""
        samples = np.nan_to_num(self._codec.read(frames), copy=False).clip(
            -MAX_AMPLITUDE, MAX_AMPLITUDE
        )
        if self._downmix is not None:
            samples = (samples @ self._downmix).clip(-MAX_AMPLITUDE, MAX_AMPLITUDE)
        return samples.T

    def seek(self, frame: int) -> bool:
        """To the sample. False if the file ends, or is broken, before that."""
        codec = self._codec
        if codec.position != frame:
            codec.seek_before(frame)
        while codec.position < frame and len(codec.read(min(frame - codec.position, CHUNK))):
            pass
        return codec.position == frame

    def close(self) -> None:
        self._closer()


def _open(
    path: Path, container: Container, streaming: bool, opened: ExitStack
) -> "Sndfile | Legacy":
    from glengine.audio.sndfile import Sndfile  # which loads the library

    def private_copy() -> BinaryIO:
        import shutil
        import tempfile

        copy = opened.enter_context(tempfile.TemporaryFile(buffering=0))  # noqa: SIM115
        with open(path, "rb") as file, open(copy.fileno(), "wb", closefd=False) as writer:
            shutil.copyfileobj(file, writer)
        return cast("BinaryIO", copy)  # on Windows it is a wrapper

    if container.states_length:
        if streaming and LOCKS_OPEN_FILES:
            file = private_copy()
        else:
            file = opened.enter_context(open(path, "rb", buffering=0))  # noqa: SIM115
        with suppress(ValueError):
            return opened.enter_context(closing(Sndfile(file)))
    return opened.enter_context(closing(Legacy(private_copy(), container.kind)))

"""What can be played."""

from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from glengine.audio.decoder import HIGHEST_RATE, LOUDEST, LOWEST_RATE, Decoder, Samples
from glengine.audio.formats import cut_short, identify
from glengine.audio.lengths import stated_length
from glengine.checked import whole_number
from glengine.errors import FileError
from glengine.files import PathLike, calling_folder, locate

MAX_SAMPLES = 1 << 26  # in all of a sound's channels: 256 MB, or 11 minutes of stereo at 48 kHz
CHUNK = 1 << 16  # frames
SHORT = 2000


class Source:
    _name: str
    _frames: int
    _rate: int

    @property
    def rate(self) -> int:
        """Frames a second."""
        return self._rate

    @property
    def duration(self) -> float:
        """In seconds."""
        return self._frames / self._rate

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.duration:.2f} s: {self._name}>"


class Sound(Source):
    """Samples in memory, for effects: an array of (frames,) or (frames, 1 or 2), from -1 to 1."""

    def __init__(self, samples: ArrayLike, rate: int) -> None:
        array = np.asarray(samples)
        if array.dtype.kind != "f":
            raise TypeError(f"samples must be floats from -1 to 1, not {array.dtype}")
        if array.shape[1:] not in ((), (1,), (2,)) or not 0 < array.size <= MAX_SAMPLES:
            raise ValueError(
                f"samples must be 1 to {MAX_SAMPLES:,} numbers in the shape (frames,) or "
                f"(frames, 2), not {array.shape}"
            )
        if not np.abs(array).max() <= LOUDEST:
            raise ValueError(f"samples must be from -1 to 1, not up to {np.abs(array).max()}")
        self._samples: Samples = np.array(np.atleast_2d(array.T), np.float32, order="C")
        self._samples.setflags(write=False)
        self._name, self._frames = "samples", self._samples.shape[1]
        self._rate = whole_number(rate, "rate", LOWEST_RATE, HIGHEST_RATE)

    @staticmethod
    def load(path: PathLike) -> "Sound":
        """Read a WAV, OGG, MP3 or FLAC file of up to 67 million samples.

        A relative path is looked for beside the calling file, then in the working directory.
        Raises FileError.
        """
        return read_sound(locate(path, calling_folder(), Path.cwd()))

    @property
    def samples(self) -> Samples:
        """A read-only (frames, 1 or 2) array."""
        return self._samples.T


class Music(Source):
    """A file that is decoded as it plays, so that its length costs no memory. See `load`."""

    def __init__(self, path: Path) -> None:
        self._samples: Samples | None = None  # only if it is too short to be worth streaming
        self._path, self._name, self._kind = path.absolute(), str(path), identify(path)
        with closing(self._open()) as decoder:
            self._rate = decoder.rate
            self._frames = stated_length(path, self._kind) or _count(decoder)
            if not self._frames:
                raise FileError(f"{path} has no samples")
            if self._kind == "FLAC" and not (
                decoder.seek(self._frames - 1) and decoder.read(1).size
            ):
                raise cut_short(path)
        if self._frames < SHORT:
            self._samples = read_sound(path)._samples
            self._frames = self._samples.shape[1]

    @staticmethod
    def load(path: PathLike) -> "Music":
        """Open a WAV, OGG, MP3 or FLAC file of any length. It is found as by `Sound.load`."""
        return Music(locate(path, calling_folder(), Path.cwd()))

    def _open(self) -> Decoder:
        return Decoder(self._path, self._kind)


def check_source(source: object) -> Sound | Music:
    if not isinstance(source, Sound | Music):
        raise TypeError(f"only a Sound or Music can be played, not {source!r}: load it first")
    return source


def read_sound(path: Path) -> Sound:
    kind = identify(path)
    chunks: list[Samples] = []
    with closing(Decoder(path, kind)) as decoder:
        while (chunk := decoder.read(CHUNK)).size:
            chunks.append(chunk)
            if (len(chunks) - 1) * CHUNK * decoder.channels + chunk.size > MAX_SAMPLES:
                raise FileError(
                    f"{path} has more than the limit of {MAX_SAMPLES:,} samples for a Sound: "
                    "open it as Music"
                )
    frames = sum(chunk.shape[1] for chunk in chunks)
    if kind == "FLAC" and frames < stated_length(path, kind):
        raise cut_short(path)
    if not frames:
        raise FileError(f"{path} has no samples")
    sound = Sound(np.hstack(chunks).T, decoder.rate)
    sound._name = str(path)
    return sound


def _count(decoder: Decoder) -> int:
    return sum(iter(lambda: decoder.read(CHUNK).shape[1], 0))

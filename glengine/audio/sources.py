"""What can be played."""

import copy
import warnings
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from glengine._core.file_tracking import stamp_of
from glengine._core.files import PathLike, find_file
from glengine._core.validation import whole_number
from glengine._ext.vec2 import non_negative_number
from glengine.audio.decoder import CHUNK, HIGHEST_RATE, LOUDEST, LOWEST_RATE, Decoder, Samples
from glengine.audio.formats import cut_short, identify
from glengine.audio.loop_points import read_loop
from glengine.audio.timeline import Timeline
from glengine.errors import FileError

MAX_SAMPLES = 1 << 26  # in all of a sound's channels: 256 MB, or 11 minutes of stereo at 48 kHz
SHORT = 2000  # frames, under which music is not worth streaming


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

    def _timeline(self, times: float) -> Timeline:
        return Timeline(self._rate, self._frames, 0, self._frames, times)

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
        """Read a WAV, Ogg Vorbis, Opus, MP3 or FLAC file of up to 67 million samples.

        A relative path is looked for beside the calling file, then in the working directory.
        Raises FileError.
        """
        return read_sound(find_file(path))

    @property
    def samples(self) -> Samples:
        """A read-only (frames, 1 or 2) array."""
        return self._samples.T


class Music(Source):
    """A file that is decoded as it plays, so that its length costs no memory. See `load`."""

    def __init__(self, path: Path) -> None:
        self._path, self._name = path.absolute(), str(path)
        self._chosen: tuple[float, float | None] | None = None  # the game's loop, in seconds
        self._read(path)

    @staticmethod
    def load(path: PathLike) -> "Music":
        """Open a file of any length, of the kinds that `Sound.load` reads and found as it does."""
        return Music(find_file(path))

    @property
    def loop(self) -> tuple[float, float] | None:
        """The seconds between which it repeats, from its file or `with_loop`. None is all of it."""
        return self._loop and (self._loop[0] / self._rate, self._loop[1] / self._rate)

    def with_loop(self, start: float, end: float | None = None) -> "Music":
        """The same music, repeating from `start` seconds to `end`, or else to its own end.

        What comes before the loop plays once, and the last pass plays on to the end. Both points
        are rounded to a sample, so `n / music.rate` is exactly sample n.
        """
        start = non_negative_number(start, "start")
        return _with_loop(self, start, None if end is None else non_negative_number(end, "end"))

    def _fitted(self, start: float, end: float | None) -> tuple[int, int]:
        first, stop = (
            self._frames if at is None else round(min(at * self._rate, self._frames + 1))
            for at in (start, end)
        )
        if not first < stop <= self._frames:
            raise ValueError(
                f"a loop must start before it ends, within the {self.duration:g} s of "
                f"{self._name}, and not be from {start:g} to {'the end' if end is None else end}"
            )
        return first, stop

    def _read(self, path: Path) -> None:
        stamp, container = stamp_of(path), identify(path)
        with closing(Decoder(path, container)) as decoder:
            if not (frames := decoder.stated_length() or _count(decoder)):
                raise FileError(f"{path} has no samples")
            if container.kind == "FLAC" and not (decoder.seek(frames - 1) and decoder.read(1).size):
                raise cut_short(path)
        samples = read_sound(path)._samples if frames < SHORT else None
        self._stamp, self._container, self._rate = stamp, container, decoder.rate
        self._frames = frames if samples is None else samples.shape[1]
        self._loop: tuple[int, int] | None = None
        self._samples: Samples | None = samples
        try:
            if self._chosen:
                self._loop = self._fitted(*self._chosen)
            else:
                self._loop = read_loop(path, container, self._rate, self._frames)
        except ValueError as error:
            warnings.warn(f"the loop of {path} is ignored: {error}", RuntimeWarning, stacklevel=1)
        if self._loop:
            self._samples = None

    def _timeline(self, times: float) -> Timeline:
        if stamp_of(self._path) != self._stamp:
            with suppress(FileError):  # which its stream will tell of
                self._read(self._path)
        return Timeline(self._rate, self._frames, *(self._loop or (0, self._frames)), times)

    def _open(self) -> Decoder:
        if stamp_of(self._path) != self._stamp:
            raise FileError(f"{self._name} has been removed or broken since it was loaded")
        return Decoder(self._path, self._container, lasting=True)


@lru_cache(maxsize=256)  # so that a tick that runs again asks for the same music
def _with_loop(whole: Music, start: float, end: float | None) -> Music:
    music = copy.copy(whole)
    music._chosen, music._loop, music._samples = (start, end), whole._fitted(start, end), None
    return music


def check_source(source: object) -> Sound | Music:
    if not isinstance(source, Sound | Music):
        raise TypeError(f"only a Sound or Music can be played, not {source!r}: load it first")
    return source


def read_sound(path: Path) -> Sound:
    container = identify(path)
    chunks: list[Samples] = []
    with closing(Decoder(path, container)) as decoder:
        least = decoder.stated_length() if container.kind == "FLAC" else 0
        while (chunk := decoder.read(CHUNK)).size:
            chunks.append(chunk)
            if (len(chunks) - 1) * CHUNK * decoder.channels + chunk.size > MAX_SAMPLES:
                raise FileError(
                    f"{path} has more than the limit of {MAX_SAMPLES:,} samples for a Sound: "
                    "open it as Music"
                )
    frames = sum(chunk.shape[1] for chunk in chunks)
    if frames < least:
        raise cut_short(path)
    if not frames:
        raise FileError(f"{path} has no samples")
    sound = Sound(np.hstack(chunks).T, decoder.rate)
    sound._name = str(path)
    return sound


def _count(decoder: Decoder) -> int:
    return sum(iter(lambda: decoder.read(CHUNK).shape[1], 0))

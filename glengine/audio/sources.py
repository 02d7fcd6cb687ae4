"""Sounds, which are held in memory, and music, which is streamed."""

import copy
import warnings
from collections.abc import Callable
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from glengine._core.file_tracking import stamp_of
from glengine._core.files import PathLike, find_file
from glengine._core.validation import whole_number
from glengine._ext.vec2 import non_negative_number
from glengine.audio.decoder import CHUNK, HIGHEST_RATE, LOWEST_RATE, MAX_AMPLITUDE, Decoder, Samples
from glengine.audio.formats import identify, truncated_error
from glengine.audio.loop_points import read_loop
from glengine.audio.timeline import Timeline
from glengine.errors import FileError

MAX_SAMPLES = 1 << 26  # in all of a sound's channels: 256 MB, or 11 minutes of stereo at 48 kHz
MIN_STREAMED_FRAMES = 2000  # shorter music is held in memory


class PreparedSource(NamedTuple):
    """What one voice needs of a source: its samples, or else a way to stream them."""

    name: str
    timeline: Timeline
    samples: Samples | None
    open_decoder: Callable[[], Decoder] | None = None


class Source:
    _name: str
    _frames: int
    _rate: int

    @property
    def rate(self) -> int:
        """The sample rate, in Hz."""
        return self._rate

    @property
    def duration(self) -> float:
        """Its length, in seconds."""
        return self._frames / self._rate

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.duration:.2f} s: {self._name}>"


class Sound(Source):
    """A sound effect, held in memory.

    `samples` are floats from -1 to 1, in an array of shape (frames,), (frames, 1) or (frames, 2).
    """

    def __init__(self, samples: ArrayLike, rate: int) -> None:
        array = np.asarray(samples)
        if array.dtype.kind != "f":
            raise TypeError(f"samples must be floats from -1 to 1, not {array.dtype}")
        if array.shape[1:] not in ((), (1,), (2,)) or not 0 < array.size <= MAX_SAMPLES:
            raise ValueError(
                f"samples must be 1 to {MAX_SAMPLES:,} numbers in the shape (frames,) or "
                f"(frames, 2), not {array.shape}"
            )
        if not np.abs(array).max() <= MAX_AMPLITUDE:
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

    def _prepare(self, times: float) -> PreparedSource:
        timeline = Timeline(self._rate, self._frames, 0, self._frames, times)
        return PreparedSource(self._name, timeline, self._samples)


class Music(Source):
    """Audio that is streamed from its file, so a long track takes no more memory. See `load`."""

    def __init__(self, path: Path) -> None:
        self._path, self._name = path.absolute(), str(path)
        self._chosen_loop: tuple[float, float | None] | None = None  # the game's loop, in seconds
        self._read(path)

    @staticmethod
    def load(path: PathLike) -> "Music":
        """Open a file of any length. The formats and the search for the file are as for a Sound."""
        return Music(find_file(path))

    @property
    def loop(self) -> tuple[float, float] | None:
        """The loop's start and end in seconds, from the file or `with_loop`. None loops it all."""
        return self._loop and (self._loop[0] / self._rate, self._loop[1] / self._rate)

    def with_loop(self, start: float, end: float | None = None) -> "Music":
        """The same music, repeating from `start` seconds to `end`, or else to its own end.

        What comes before the loop plays once, and the last pass plays on to the end. Both points
        are rounded to a sample, so `n / music.rate` is exactly sample n.
        """
        start = non_negative_number(start, "start")
        return _with_loop(self, start, None if end is None else non_negative_number(end, "end"))

    def _loop_frames(self, start: float, end: float | None) -> tuple[int, int]:
        first, stop = (
            self._frames if at is None else round(min(at * self._rate, self._frames + 1))
            for at in (start, end)
        )
        if not first < stop <= self._frames:
            raise ValueError(
                f"a loop must start before it ends, within the {self.duration:g} s of "
                f"{self._name}, but this one is from {start:g} s to "
                f"{'the end' if end is None else f'{end:g} s'}"
            )
        return first, stop

    def _read(self, path: Path) -> None:
        stamp, container = stamp_of(path), identify(path)
        with closing(Decoder(path, container)) as decoder:
            if not (frames := decoder.stated_length() or _count_frames(decoder)):
                raise FileError(f"{path} has no samples")
            if container.kind == "FLAC" and not (decoder.seek(frames - 1) and decoder.read(1).size):
                raise truncated_error(path)
        samples = read_sound(path)._samples if frames < MIN_STREAMED_FRAMES else None
        self._stamp, self._container, self._rate = stamp, container, decoder.rate
        self._frames = frames if samples is None else samples.shape[1]
        self._loop: tuple[int, int] | None = None
        self._samples: Samples | None = samples
        try:
            if self._chosen_loop:
                self._loop = self._loop_frames(*self._chosen_loop)
            else:
                self._loop = read_loop(path, container, self._rate, self._frames)
        except ValueError as error:
            warnings.warn(f"the loop of {path} is ignored: {error}", RuntimeWarning, stacklevel=1)
        if self._loop:
            self._samples = None

    def _prepare(self, times: float) -> PreparedSource:
        if stamp_of(self._path) != self._stamp:
            with suppress(FileError):  # its stream reports the error
                self._read(self._path)
        timeline = Timeline(self._rate, self._frames, *(self._loop or (0, self._frames)), times)
        return PreparedSource(self._name, timeline, self._samples, self._open)

    def _open(self) -> Decoder:
        if stamp_of(self._path) != self._stamp:
            raise FileError(f"{self._name} has been removed or broken since it was loaded")
        return Decoder(self._path, self._container, streaming=True)


@lru_cache(maxsize=256)  # so that a tick that runs again asks for the same music
def _with_loop(whole: Music, start: float, end: float | None) -> Music:
    music = copy.copy(whole)
    music._chosen_loop, music._loop, music._samples = (
        (start, end),
        whole._loop_frames(start, end),
        None,
    )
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
        raise truncated_error(path)
    if not frames:
        raise FileError(f"{path} has no samples")
    sound = Sound(np.hstack(chunks).T, decoder.rate)
    sound._name = str(path)
    return sound


def _count_frames(decoder: Decoder) -> int:
    return sum(iter(lambda: decoder.read(CHUNK).shape[1], 0))

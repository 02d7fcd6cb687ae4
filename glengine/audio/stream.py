"""Keeps a ring of decoded music ahead of its voice."""

import math
import threading
import warnings
import weakref

import numpy as np

from glengine._ext.audio.mixer import Desk
from glengine.audio.decoder import Decoder, Samples
from glengine.audio.sources import Music
from glengine.audio.timeline import Timeline
from glengine.errors import FileError

AHEAD = 3.0  # seconds that the game can keep the GIL before the music runs dry
CHUNK = 1 << 14  # frames
BEHIND = 4  # frames that the resampler may still look back at
KEPT = 1 << 17  # frames: a loop that is no longer is decoded once, and not for each pass
WAKE = 0.1  # seconds between the feeder's rounds


class Stream:
    """Frames count on through the loops, as the desk's do. `fill` may run on any thread."""

    def __init__(self, music: Music, timeline: Timeline, desk: Desk, slot: int) -> None:
        self._name, self._timeline, self._desk, self._slot = music._name, timeline, desk, slot
        self._working = threading.Lock()  # around the decoder, which can take long
        self._telling = threading.Lock()  # around calls to the desk, whose slot may be let go
        self._closed = False
        self._passes = self._position = 0  # of the next frame to decode
        self._kept: Samples | None = None
        self._problem: str | None = None
        self._decoder: Decoder | None = None
        self.wanted: tuple[int, int] | None = None  # the passes and position of a seek to be made
        self.end = timeline.end
        try:
            self._decoder = music._open()
        except FileError as error:
            self.end, self._problem = 0, str(error)
        channels = self._decoder.channels if self._decoder else 1
        self.ring = np.zeros((channels, int(AHEAD * timeline.rate) + CHUNK), np.float32)

    def fill(self, chunks: int = 1 << 30) -> None:
        with self._working:
            for _ in range(chunks):
                if (wanted := self.wanted) is not None:
                    self._seek(wanted)
                with self._telling:
                    if self._closed or self._decoder is None:
                        break
                    ahead = self._ready - self._desk.cursor(self._slot)
                if self._ready >= self.end or ahead + CHUNK + BEHIND > self.ring.shape[1]:
                    break
                self._decode(self._decoder)

    def hold(self, held: bool) -> None:
        """Stay in the loop, or leave it at the first end that is not yet decoded."""
        timeline = self._timeline
        with self._working:
            passes, position = self.wanted or (self._passes, self._position)
            if self._problem or (held and position >= timeline.stop):
                return
            timeline.times = math.inf if held else passes + 1
            self.end = timeline.end
            self._tell()

    def close(self) -> None:
        """The file closes when the feeder has let go of it too."""
        with self._telling:
            self._closed = True

    def after_fork(self) -> None:
        """The feeder's thread is gone with what it held, and the file's position is shared."""
        self._working, self._telling, self._decoder = threading.Lock(), threading.Lock(), None

    def warn(self) -> None:
        if self._problem:
            warnings.warn(self._problem, RuntimeWarning, stacklevel=2)

    @property
    def _ready(self) -> int:
        return self._timeline.frame(self._passes, self._position)

    def _seek(self, wanted: tuple[int, int]) -> None:
        self._passes, self._position = wanted
        with self._telling:
            if not self._closed:
                self._desk.seek(self._slot, self._ready, True)
            if self.wanted == wanted:
                self.wanted = None

    def _decode(self, decoder: Decoder) -> None:
        timeline, at = self._timeline, self._ready % self.ring.shape[1]
        most = min(CHUNK, self.ring.shape[1] - at)
        samples = self._repeated(decoder, most)
        if samples is None:
            most = min(most, timeline.limit(self._passes) - self._position)
            samples = decoder.read(most) if decoder.seek(self._position) else self.ring[:, :0]
        count = samples.shape[1]
        self.ring[:, at : at + count] = samples
        self._position += count
        if count == 0:
            self._run_out()
        if self._position >= timeline.stop:
            span = timeline.stop - timeline.start
            left = timeline.times - 1 - self._passes
            passes = int(min((self._position - timeline.start) // span, left))
            self._passes, self._position = self._passes + passes, self._position - passes * span
        self._tell()

    def _repeated(self, decoder: Decoder, most: int) -> Samples | None:
        """Many passes at once, if it is in a short loop that has been heard."""
        timeline = self._timeline
        span, into = timeline.stop - timeline.start, self._position - timeline.start
        if not (self._passes and 0 <= into < span <= KEPT):
            return None
        if self._kept is None:
            self._kept = decoder.read(span) if decoder.seek(timeline.start) else self.ring[:, :0]
        if self._kept.shape[1] != span:
            return None
        count = int(min(most, (timeline.times - self._passes) * span - into))
        return self._kept[:, np.arange(into, into + count) % span]

    def _run_out(self) -> None:
        """The file is shorter than it said."""
        timeline, position = self._timeline, self._position
        missing = (timeline.length - position) / timeline.rate
        keeps_count = position >= timeline.stop or (position > timeline.start and not self._passes)
        if keeps_count and missing < 0.2:  # only an encoder's padding
            timeline.length, timeline.stop = position, min(timeline.stop, position)
            self.end = timeline.end
        else:
            self.end = self._ready
            self._problem = f"{self._name} is broken {missing:.1f} s before its end"

    def _tell(self) -> None:
        with self._telling:
            if not self._closed:
                self._desk.feed(self._slot, self._ready, self.end)


class Feeder:
    """The thread that fills the streams of a mixer with a device."""

    def __init__(self) -> None:
        self.streams: tuple[Stream, ...] = ()
        self.wake = threading.Event()
        self._thread = threading.Thread(
            target=_feed, args=(weakref.ref(self), self.wake), name="glengine music", daemon=True
        )
        self._thread.start()


def _feed(reference: "weakref.ref[Feeder]", wake: threading.Event) -> None:
    while _feed_once(reference()):
        wake.wait(WAKE)
        wake.clear()


def _feed_once(feeder: Feeder | None) -> bool:
    if feeder is None:
        return False
    for chunks in (2, 1 << 30):  # a little for each first, so that none waits for the others
        for stream in feeder.streams:
            stream.fill(chunks)
    return True

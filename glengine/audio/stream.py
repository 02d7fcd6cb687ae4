"""Keeps a ring of decoded music ahead of its voice."""

import threading
import warnings
import weakref

import numpy as np

from glengine._ext.desk import ENDLESS, Desk
from glengine.audio.sources import Music

AHEAD = 3.0  # seconds that the game can keep the GIL before the music runs dry
CHUNK = 1 << 14  # frames
BEHIND = 4  # frames that the resampler may still look back at
WAKE = 0.1  # seconds between the feeder's rounds


class Stream:
    """Frames count on through the loops, as the desk's do. `fill` may run on any thread."""

    def __init__(self, music: Music, times: float, desk: Desk, slot: int) -> None:
        self._music, self._times, self._desk, self._slot = music, times, desk, slot
        self._decoder = music._open()
        self._working = threading.Lock()  # around the decoder, which can take long
        self._telling = threading.Lock()  # around calls to the desk, whose slot may be let go
        self._closed = False
        self._ready = self._in_play = 0
        self.length = music._frames
        self.end = frames_in(self.length, times)
        self._problem: str | None = None
        self.wanted: int | None = None  # a seek that is still to be made
        self.ring = np.zeros((self._decoder.channels, int(AHEAD * music.rate) + CHUNK), np.float32)

    def fill(self, chunks: int = 1 << 30) -> None:
        with self._working:
            for _ in range(chunks):
                if self.wanted is not None:
                    self._seek(self.wanted)
                with self._telling:
                    if self._closed:
                        break
                    ahead = self._ready - self._desk.cursor(self._slot)
                if self._ready >= self.end or ahead + CHUNK + BEHIND > self.ring.shape[1]:
                    break
                self._decode()

    def close(self) -> None:
        """The file closes when the feeder has let go of it too."""
        with self._telling:
            self._closed = True

    def _seek(self, frame: int) -> None:
        with self._telling:
            if not self._closed:
                self._desk.seek(self._slot, frame, True)
            if self.wanted == frame:
                self.wanted = None
        self._ready, self._in_play = frame, frame % self.length
        self._decoder.seek(self._in_play)

    def _decode(self) -> None:
        at = self._ready % self.ring.shape[1]
        samples = self._decoder.read(
            min(CHUNK, self.ring.shape[1] - at, self.length - self._in_play)
        )
        count = samples.shape[1]
        self.ring[:, at : at + count] = samples
        self._ready += count
        self._in_play += count
        if count == 0:
            self._run_out()
        elif self._in_play == self.length:
            self._in_play = 0
            self._decoder.seek(0)
        with self._telling:
            if not self._closed:
                self._desk.feed(self._slot, self._ready, self.end)

    def _run_out(self) -> None:
        """The file is shorter than it said."""
        missing = (self.length - self._in_play) / self._music.rate
        if self._ready == self._in_play > 0 and missing < 0.2:  # only an encoder's padding
            self.length, self._in_play = self._in_play, 0
            self.end = frames_in(self.length, self._times)
            self._decoder.seek(0)
        else:
            self.end = self._ready
            self._problem = f"{self._music._name} is broken {missing:.1f} s before its end"

    def warn(self) -> None:
        if self._problem:
            warnings.warn(self._problem, RuntimeWarning, stacklevel=2)


def frames_in(length: int, times: float) -> int:
    return int(min(length * times, ENDLESS))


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

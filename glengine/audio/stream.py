"""Streams music: decodes it into a ring buffer, ahead of the voice that plays it."""

import math
import threading
import warnings
import weakref

import numpy as np

from glengine._ext.audio.mixer import NativeMixer
from glengine.audio.decoder import Decoder, Samples
from glengine.audio.sources import PreparedSource
from glengine.errors import FileError

BUFFER_SECONDS = 3.0  # seconds that the game can keep the GIL before the music runs dry
CHUNK = 1 << 14  # frames
RESAMPLER_HISTORY = 4  # frames that the resampler may still look back at
MAX_CACHED_LOOP = 1 << 17  # frames: a shorter loop is decoded once, and not for each pass
REFILL_INTERVAL = 0.1  # seconds


class Stream:
    """Frames are numbered as in its `Timeline`. `fill` may run on any thread."""

    def __init__(self, source: PreparedSource, native: NativeMixer, slot: int) -> None:
        assert source.open_decoder is not None
        timeline = source.timeline
        self._name, self._timeline, self._native, self._slot = source.name, timeline, native, slot
        self._decode_lock = threading.Lock()  # around the decoder, which can take long
        self._slot_lock = threading.Lock()  # around native calls, since the slot may be released
        self._closed = False
        self._passes = self._position = 0  # of the next frame to decode
        self._cached_loop: Samples | None = None
        self._problem: str | None = None
        self._decoder: Decoder | None = None
        self.pending_seek: tuple[int, int] | None = (
            None  # the passes and position of a seek to be made
        )
        self.end = timeline.end
        try:
            self._decoder = source.open_decoder()
        except FileError as error:
            self.end, self._problem = 0, str(error)
        channels = self._decoder.channels if self._decoder else 1
        self.ring = np.zeros((channels, int(BUFFER_SECONDS * timeline.rate) + CHUNK), np.float32)

    def fill(self, chunks: int = 1 << 30) -> None:
        with self._decode_lock:
            for _ in range(chunks):
                if (pending_seek := self.pending_seek) is not None:
                    self._seek(pending_seek)
                with self._slot_lock:
                    if self._closed or self._decoder is None:
                        break
                    ahead = self._decoded - self._native.cursor(self._slot)
                if (
                    self._decoded >= self.end
                    or ahead + CHUNK + RESAMPLER_HISTORY > self.ring.shape[1]
                ):
                    break
                self._decode(self._decoder)

    def set_looping(self, looping: bool) -> None:
        """Stay in the loop, or leave it at the first end that is not yet decoded."""
        timeline = self._timeline
        with self._decode_lock:
            passes, position = self.pending_seek or (self._passes, self._position)
            if self._problem or (looping and position >= timeline.stop):
                return
            timeline.times = math.inf if looping else passes + 1
            self.end = timeline.end
            self._publish()

    def close(self) -> None:
        """The file closes when the streamer's thread has dropped it too."""
        with self._slot_lock:
            self._closed = True

    def after_fork(self) -> None:
        """The streamer's thread may have held a lock, and the parent shares the file position."""
        self._decode_lock, self._slot_lock, self._decoder = threading.Lock(), threading.Lock(), None

    def warn(self) -> None:
        if self._problem:
            warnings.warn(self._problem, RuntimeWarning, stacklevel=2)

    @property
    def _decoded(self) -> int:
        return self._timeline.frame(self._passes, self._position)

    def _seek(self, pending_seek: tuple[int, int]) -> None:
        self._passes, self._position = pending_seek
        with self._slot_lock:
            if not self._closed:
                self._native.seek(self._slot, self._decoded, True)
            if self.pending_seek == pending_seek:
                self.pending_seek = None

    def _decode(self, decoder: Decoder) -> None:
        timeline, at = self._timeline, self._decoded % self.ring.shape[1]
        limit = min(CHUNK, self.ring.shape[1] - at)
        samples = self._repeated(decoder, limit)
        if samples is None:
            limit = min(limit, timeline.limit(self._passes) - self._position)
            samples = decoder.read(limit) if decoder.seek(self._position) else self.ring[:, :0]
        count = samples.shape[1]
        self.ring[:, at : at + count] = samples
        self._position += count
        if count == 0:
            self._end_early()
        if self._position >= timeline.stop:
            span = timeline.stop - timeline.start
            left = timeline.times - 1 - self._passes
            passes = int(min((self._position - timeline.start) // span, left))
            self._passes, self._position = self._passes + passes, self._position - passes * span
        self._publish()

    def _repeated(self, decoder: Decoder, limit: int) -> Samples | None:
        """Many passes at once, if it is in a short loop that has been heard."""
        timeline = self._timeline
        span, into = timeline.stop - timeline.start, self._position - timeline.start
        if not (self._passes and 0 <= into < span <= MAX_CACHED_LOOP):
            return None
        if self._cached_loop is None:
            self._cached_loop = (
                decoder.read(span) if decoder.seek(timeline.start) else self.ring[:, :0]
            )
        if self._cached_loop.shape[1] != span:
            return None
        count = int(min(limit, (timeline.times - self._passes) * span - into))
        return self._cached_loop[:, np.arange(into, into + count) % span]

    def _end_early(self) -> None:
        """The file is shorter than it said."""
        timeline, position = self._timeline, self._position
        missing = (timeline.length - position) / timeline.rate
        keeps_count = position >= timeline.stop or (position > timeline.start and not self._passes)
        if keeps_count and missing < 0.2:  # only an encoder's padding
            timeline.length, timeline.stop = position, min(timeline.stop, position)
            self.end = timeline.end
        else:
            self.end = self._decoded
            self._problem = f"{self._name} is broken {missing:.1f} s before its end"

    def _publish(self) -> None:
        with self._slot_lock:
            if not self._closed:
                self._native.feed(self._slot, self._decoded, self.end)


class Streamer:
    """Keeps a mixer's streams filled: on a thread, or else in each call of `refill`."""

    def __init__(self, *, threaded: bool) -> None:
        self._threaded, self._closed = threaded, False
        self._streams: tuple[Stream, ...] = ()
        self._wake: threading.Event | None = None  # once the thread has started

    def add(self, stream: Stream) -> None:
        self._streams = (*self._streams, stream)
        self.refill()

    def remove(self, stream: Stream) -> None:
        self._streams = tuple(each for each in self._streams if each is not stream)

    def refill(self) -> None:
        if not self._threaded:
            for stream in self._streams:
                stream.fill()
            return
        if self._wake is None:
            self._wake = threading.Event()
            arguments = weakref.ref(self), self._wake
            threading.Thread(
                target=_run_streamer, args=arguments, name="glengine music", daemon=True
            ).start()
        self._wake.set()

    def close(self) -> None:
        self._closed = True


def _run_streamer(reference: "weakref.ref[Streamer]", wake: threading.Event) -> None:
    while _fill_streams(reference()):
        wake.wait(REFILL_INTERVAL)
        wake.clear()


def _fill_streams(streamer: Streamer | None) -> bool:
    if streamer is None or streamer._closed:
        return False
    for chunks in (2, 1 << 30):  # a little for each first, so that none waits for the others
        for stream in streamer._streams:
            stream.fill(chunks)
    return True

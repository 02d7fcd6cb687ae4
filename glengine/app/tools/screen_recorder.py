"""Records frames, and saves them as an animated GIF or WebP."""

import threading
import zlib
from collections import deque
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from glengine._core.files import writing
from glengine.errors import FileError

RATES = {".gif": 20, ".webp": 30}  # frames a second
LONGEST = 20  # seconds; the latest are kept
WIDEST = 960  # a larger picture is scaled down to this


class Frames(PIL.Image.Image):
    """Shows Pillow one frame at a time, since all of them at once can take a gigabyte."""

    def __init__(self, size: tuple[int, int], packed: list[bytes]) -> None:
        super().__init__()
        self._size, self._mode, self._packed, self.n_frames = size, "RGB", packed, len(packed)
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame >= self.n_frames:
            raise EOFError
        self._at = frame
        self.im = PIL.Image.frombytes("RGB", self.size, zlib.decompress(self._packed[frame])).im

    def tell(self) -> int:
        return self._at


class ScreenRecorder:
    """It lets `skip` frames go by first."""

    def __init__(self, path: Path, skip: int = 0) -> None:
        self.path, self._skip, self._rate = path, skip, RATES[path.suffix.lower()]
        self.error: FileError | None = None
        self.is_from_key = False  # so that no command is there to report its error
        self._frames: deque[tuple[float, bytes]] = deque(maxlen=LONGEST * self._rate)
        self._size, self._due = (0, 0), -np.inf
        self._saver = threading.Thread(target=self._write, name="glengine recorder")

    @property
    def is_done(self) -> bool:
        return self._saver.ident is not None and not self._saver.is_alive()

    def offer(self, now: float, take: Callable[[], NDArray[np.uint8]]) -> None:
        self._skip -= 1
        if self._skip >= 0 or now < self._due - 0.004:
            return
        self._due = max(self._due, now - 0.004) + 1 / self._rate
        picture = PIL.Image.fromarray(take()).convert("RGB")
        if not self._frames:
            scale = min(WIDEST / max(picture.size), 1)
            self._size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
        picture = picture.resize(self._size, PIL.Image.Resampling.BOX)
        self._frames.append((now, zlib.compress(picture.tobytes(), 1)))

    def save(self) -> None:
        """In the background."""
        self._saver.start()

    def wait(self) -> None:
        self._saver.join()

    def _write(self) -> None:
        try:
            if not self._frames:
                raise FileError(f"{self.path} was not written: no frame was recorded")
            times, packed = zip(*self._frames, strict=True)
            unit = 10 if self.path.suffix.lower() == ".gif" else 1  # milliseconds
            starts = [
                round((t - times[0]) * 1000 / unit) for t in (*times, times[-1] + 1 / self._rate)
            ]
            lengths = [min(max(b - a, 2) * unit, 60_000) for a, b in pairwise(starts)]
            with writing(self.path) as file:
                Frames(self._size, list(packed)).save(
                    file, self.path.suffix[1:], save_all=True, duration=lengths, loop=0, quality=80
                )
        except FileError as error:
            self.error = error
        self._frames.clear()

"""Where in its source each frame of a voice is."""

from dataclasses import dataclass

from glengine._ext.audio.mixer import ENDLESS


@dataclass(slots=True)
class Timeline:
    """An intro, `times` passes of the loop from `start` to `stop`, and the rest up to `length`.

    A voice's frame number keeps rising through all of that, here and in the native mixer. With no
    loop points, the loop is the whole source.
    """

    rate: int
    length: int
    start: int
    stop: int
    times: float
    seek_pass: int = 0  # the pass of the last seek, which may have gone back to the intro

    @property
    def end(self) -> int:
        return int(min(self.length + (self.times - 1) * (self.stop - self.start), ENDLESS))

    def limit(self, passes: int) -> int:
        """Where the pass ends that has that many before it. The last plays on to the end."""
        return self.length if passes + 1 >= self.times else self.stop

    def frame(self, passes: int, position: int) -> int:
        return passes * (self.stop - self.start) + position

    def locate(self, frame: int) -> tuple[int, int]:
        """How many passes came before a frame, and its position in the source."""
        passes = max((frame - self.start) // (self.stop - self.start), self.seek_pass)
        passes = int(min(passes, self.times - 1))
        return passes, max(frame - self.frame(passes, 0), 0)

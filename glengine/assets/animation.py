"""Frame-by-frame animation."""

import math
import zlib
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate, islice
from pathlib import Path
from typing import Any, NamedTuple

from glengine._core.files import PathLike
from glengine._core.kinds import (
    Kind,
    Source,
    expect,
    kind_for,
)
from glengine._core.validation import repeats
from glengine._ext.vec2 import finite_number, positive_number
from glengine._lazy import np
from glengine.assets.image import Image, as_image, name_of

MAX_FRAMES = 1 << 16
MIN_FRAME_SECONDS = 1e-4  # seconds that a frame can last
TIME_EPSILON = 1e-6  # as in ext/ecs/clips.pxd


class Clip(NamedTuple):
    """One cycle, when each of its frames ends, and how long it all plays."""

    frames: tuple[Image, ...]
    ends: tuple[float, ...]
    seconds: float


Reel = Clip  # its name in pickles from earlier releases


class Animation:
    """Frames to give an entity as its `image`. It is immutable, so entities can share one.

    `frames` are images, or file names relative to the calling file. They last 1 / `fps` each, or
    else `seconds` has a time for each. After playing `times` it stays on its last frame. With
    `yoyo`, every second play runs backwards, and a frame at which it turns is shown once.
    """

    def __init__(
        self,
        frames: Iterable[Image | PathLike],
        *,
        fps: float = 10,
        seconds: Iterable[float] | None = None,
        times: float = math.inf,
        yoyo: bool = False,
    ) -> None:
        if isinstance(frames, str | Path | Image):
            raise TypeError("an animation takes a list of frames: for a sheet, use ge.SpriteSheet")
        self._frames = tuple(as_image(each) for each in islice(frames, MAX_FRAMES + 1))
        count = len(self._frames)
        if not 0 < count <= MAX_FRAMES:
            raise ValueError(f"an animation needs from 1 to {MAX_FRAMES:,} frames")
        if isinstance(seconds, int | float):
            raise TypeError("seconds is a list, with a time for each frame: for one pace, use fps")
        given = [1 / positive_number(fps, "fps")] * count if seconds is None else seconds
        self._seconds = tuple(
            max(positive_number(each, "a frame's time"), MIN_FRAME_SECONDS)
            for each in islice(given, count + 1)
        )
        if len(self._seconds) != count:
            raise ValueError(f"seconds needs a time for each of the {count} frames")
        self._times, self._yoyo = repeats(times), bool(yoyo)
        self._clip = self._make_clip()
        self._key = tuple(each._digest for each in self._frames), self._seconds, self._times
        self._digest = zlib.crc32(repr((self._key, self._yoyo)).encode())

    @property
    def frames(self) -> tuple[Image, ...]:
        return self._frames

    @property
    def duration(self) -> float:
        """How long it plays, in seconds. It is `math.inf` if it loops for ever."""
        return self._clip.seconds

    def frame_at(self, time: float) -> Image:
        """The frame that it shows `time` seconds after its start."""
        frames, ends, seconds = self._clip
        time = finite_number(time, "time") + TIME_EPSILON
        if seconds < math.inf:
            time = min(max(time, 0), seconds - TIME_EPSILON)
        return frames[min(bisect_right(ends, time % ends[-1]), len(frames) - 1)]

    def _make_clip(self) -> Clip:
        frames, seconds, once = self._frames, self._seconds, math.fsum(self._seconds)
        total = once * self._times
        if self._yoyo and len(frames) > 1:
            if self._times < math.inf:
                total -= self._times // 2 * seconds[-1] + (self._times - 1) // 2 * seconds[0]
            frames, seconds = frames + frames[-2:0:-1], seconds + seconds[-2:0:-1]
        return Clip(frames, tuple(accumulate(seconds)), total)

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Animation)
            and (self._digest, self._key) == (other._digest, other._key)
            and all(
                mine is its or np.array_equal(mine.pixels, its.pixels)
                for mine, its in zip(self._frames, other._frames, strict=True)
            )
        )

    def __hash__(self) -> int:
        return self._digest

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if "_reel" in state:  # pickled by an earlier release
            self._clip = vars(self).pop("_reel")

    def __repr__(self) -> str:
        return f"<Animation of {len(self._frames)} frames: {name_of(self._frames[0])}>"


@kind_for(Animation)
class AnimationKind(Kind):
    name, fixed = "animation", True

    def label(self, thing: Animation) -> object:
        return thing._digest

    def plain(self, state: Animation) -> tuple[Any, ...]:
        return state._frames, state._seconds, state._times, state._yoyo

    def build(self, values: list[Any], source: Source) -> Animation:
        frames, seconds, count, yoyo = map(source.value, values)
        images = [expect(Image, frame) for frame in frames]  # and so never the name of a file
        return Animation(images, seconds=seconds, times=count, yoyo=yoyo)

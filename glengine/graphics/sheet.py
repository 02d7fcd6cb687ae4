"""Many frames in one file."""

import math
from collections.abc import Iterable
from itertools import islice, product
from typing import Any

from glengine._core.files import PathLike, find_file
from glengine._core.validation import whole_number, whole_size
from glengine.assets.animation import MAX_FRAMES, Animation
from glengine.assets.image import MAX_DRAWN_SIDE, Image, as_image, name_of
from glengine.errors import suggestion
from glengine.graphics.sheet_files import Contents, TagFrames, read_sheet


class SpriteSheet:
    """An image cut into a grid of frames, row by row. For a sheet with a description, use `load`.

    `margin` is around the grid, and `spacing` between its frames. A file name is relative to the
    calling file. `sheet[n]` is a frame as an Image, and so is `sheet[name]`.
    """

    def __init__(
        self,
        image: PathLike | Image,
        frame_size: tuple[int, int],
        *,
        margin: int = 0,
        spacing: int = 0,
    ) -> None:
        image = as_image(image)
        width, height = whole_size(frame_size, "frame_size", MAX_DRAWN_SIDE)
        margin, spacing = whole_number(margin, "margin"), whole_number(spacing, "spacing")
        columns = range(margin, image.size[0] - width + 1, width + spacing)
        rows = range(margin, image.size[1] - height + 1, height + spacing)
        if not 0 < len(rows) * len(columns) <= MAX_FRAMES:
            raise ValueError(
                f"{image!r} has room for {len(rows) * len(columns):,} frames of {width} by "
                f"{height} px, and a sheet needs from 1 to {MAX_FRAMES:,}"
            )
        frames = [image.crop(x, y, width, height) for y, x in product(rows, columns)]
        self._keep(Contents(frames, [0.1] * len(frames), {}, {}), name_of(image))

    @staticmethod
    def load(path: PathLike, *, pivots: bool = False) -> "SpriteSheet":
        """Read an Aseprite file, the JSON of Aseprite or TexturePacker, or an animated picture.

        That can be a GIF, APNG, WebP, AVIF, FLIC or TIFF. With `pivots`, each frame has the pivot
        that the file gives it. Raises FileError.
        """
        found, sheet = find_file(path), object.__new__(SpriteSheet)
        sheet._keep(read_sheet(found, pivots=bool(pivots)), str(found))
        return sheet

    @property
    def tags(self) -> tuple[str, ...]:
        """The names of its animations."""
        return tuple(self._contents.tags)

    def animation(
        self,
        frames: str | Iterable[int | str] | None = None,
        *,
        fps: float | None = None,
        times: float | None = None,
        yoyo: bool | None = None,
    ) -> Animation:
        """A tag, or some frames, or all of them. The keywords override what the file says."""
        tags = self._contents.tags
        if isinstance(frames, str):
            if frames not in tags:
                hint = suggestion(frames, tags) or f": it has {', '.join(tags) or 'none'}"
                raise ValueError(f"{self._name} has no tag {frames!r}{hint:.300}")
            chosen = tags[frames]
        elif frames is None:
            chosen = TagFrames(range(len(self)), times=self._contents.times)
        else:
            chosen = TagFrames(tuple(map(self._number_of, islice(frames, MAX_FRAMES + 1))))
        timing: dict[str, Any] = {"fps": fps}
        if fps is None:
            timing = {"seconds": [self._contents.seconds[number] for number in chosen.frames]}
        return Animation(
            [self._contents.frames[number] for number in chosen.frames],
            times=(chosen.times or math.inf) if times is None else times,
            yoyo=chosen.yoyo if yoyo is None else yoyo,
            **timing,
        )

    def __len__(self) -> int:
        return len(self._contents.frames)

    def __getitem__(self, frame: int | str) -> Image:
        return self._contents.frames[self._number_of(frame)]

    def _keep(self, contents: Contents, name: str) -> None:
        self._contents, self._name = contents, name

    def _number_of(self, frame: int | str) -> int:
        names = self._contents.names
        if not isinstance(frame, str):
            if not -len(self) <= frame < len(self):
                raise IndexError(f"{self._name} has {len(self)} frames, and no frame {frame}")
            return frame
        if frame not in names:
            raise ValueError(f"{self._name} has no frame {frame!r}{suggestion(frame, names)}")
        return names[frame]

    def __repr__(self) -> str:
        return f"<SpriteSheet of {len(self)} frames: {self._name}>"

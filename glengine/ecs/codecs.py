"""How fields that are not plain numbers are kept in columns."""

import math
import os
import zlib
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from glengine._ext.vec2 import finite_number, non_negative_number, positive_number
from glengine.assets.animation import Animation
from glengine.assets.color import Color, pack_color, unpack_color
from glengine.assets.image import Image
from glengine.assets.render_target import RenderTarget
from glengine.errors import suggestion
from glengine.geometry.shapes import Box, Circle, Shape, Sizes, sizes_of

MAIN_LAYER = "main"

Drawable = Image | Animation | RenderTarget


class Codec(Protocol):
    def encode(self, value: Any, label: str) -> Any: ...

    def decode(self, raw: Any) -> Any: ...


class Choice:
    """One of a few words. Their order is that of the matching enum in ext/ecs/columns.pxd."""

    def __init__(self, *options: str) -> None:
        self._options = (None, *options)

    def __len__(self) -> int:
        return len(self._options)

    def encode(self, value: object, label: str) -> int:
        if not (value is None or isinstance(value, str)):
            raise TypeError(f"{label} must be one of {self._options}, not {value!r}")
        if value not in self._options:
            hint = suggestion(value, filter(None, self._options))
            raise ValueError(f"{label} must be one of {self._options}, not {value!r}{hint}")
        return self._options.index(value)

    def decode(self, raw: int) -> str | None:
        return self._options[raw]


class Lifetime:
    def encode(self, value: float | None, label: str) -> float:
        if value is None or (isinstance(value, float) and value == math.inf):
            return math.inf
        return non_negative_number(value, label)

    def decode(self, raw: float) -> float | None:
        return None if raw == math.inf else raw


class SortOrigin:
    """Infinity stands for "at the bottom edge"."""

    def encode(self, value: float | None, label: str) -> float:
        if value is None or (isinstance(value, float) and value == math.inf):
            return math.inf
        return finite_number(value, label)

    def decode(self, raw: float) -> float | None:
        return None if raw == math.inf else raw


class Mass:
    """A mass or an inertia. 0 stands for "from the shape", so a game cannot ask for it."""

    def encode(self, value: float | None, label: str) -> float:
        return 0.0 if value is None else max(positive_number(value, label), 1e-30)

    def decode(self, raw: float) -> float:
        return raw


class Scale:
    def encode(self, value: Any, label: str) -> Any:
        return (value, value) if isinstance(value, Real) else value

    def decode(self, raw: Any) -> Any:
        return raw


class Outline:
    def encode(self, value: object, label: str) -> Sizes:
        return (0, 0, 0, None) if value is None else sizes_of(value, label)

    def decode(self, raw: Sizes) -> Shape | None:
        half_width, half_height, radius, compound = raw
        if compound is not None:
            return compound
        if radius:
            return Circle(radius)
        return Box(2 * half_width, 2 * half_height) if half_width else None


class Tint:
    def encode(self, value: Any, label: str) -> int:
        return pack_color(value, label)

    def decode(self, raw: int) -> Color:
        return unpack_color(raw)


class LayerName:
    def encode(self, value: object, label: str) -> str:
        if not isinstance(value, str):
            raise TypeError(f"{label} must be a layer's name, not {value!r}")
        return str(value)

    def decode(self, raw: str) -> str:
        return raw


class ImageFile(NamedTuple):
    """A file name as the game wrote it, and the folders to look in. A world never opens it."""

    name: str
    folders: tuple[Path, ...]


class Picture:
    def __init__(self, folders: tuple[Path, ...]) -> None:
        self._folders = folders

    def encode(self, value: object, label: str) -> ImageFile | Drawable | None:
        if isinstance(value, str | os.PathLike):
            return ImageFile(str(os.fspath(value)), self._folders)
        if value is None or isinstance(value, Drawable):
            return value
        raise TypeError(
            f"{label} must be a file name, an image, an animation or None, not {value!r}"
        )

    def decode(self, raw: ImageFile | Drawable | None) -> str | Drawable | None:
        return raw.name if isinstance(raw, ImageFile) else raw


def digest_name(name: ImageFile | Drawable | str | None) -> int:
    """What a checksum counts an image or layer as. It is the same wherever the game is kept."""
    if isinstance(name, Drawable):
        return name._digest
    if isinstance(name, ImageFile):
        name = name.name.replace("\\", "/").rpartition("/")[2]
    return zlib.crc32((name or "").encode(errors="backslashreplace"))

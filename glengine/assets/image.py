"""Pictures in memory. Nothing here needs OpenGL."""

from __future__ import annotations

import io
import struct
import threading
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

from glengine._core import file_tracking
from glengine._core.file_tracking import traced
from glengine._core.files import PathLike, find_file, read_file, write_file
from glengine._core.kinds import (
    Kind,
    Source,
    kind_for,
)
from glengine._core.validation import whole_number
from glengine._lazy import np
from glengine.errors import FileError

if TYPE_CHECKING:
    import PIL.Image
    from numpy.typing import ArrayLike, NDArray

    from glengine.assets import aseprite

MAX_PIXELS = 1 << 26
MAX_DRAWN_SIDE = 4096  # the largest texture on a Raspberry Pi
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "WEBP", "AVIF", "TIFF", "FLI", "TGA")  # TGA has no magic
MIDDLE = (0.5, 0.5)
MAX_PIVOT = 1e4
ORIENTATION = 0x0112  # EXIF's tag
# What Pillow's readers raise for a damaged file.
DECODE_ERRORS = (
    OSError, SyntaxError, ValueError, EOFError, LookupError, TypeError, RuntimeError,
    ArithmeticError, struct.error,
)  # fmt: skip


class TooLarge(FileError):
    """A picture is past MAX_PIXELS."""


class Image:
    """An immutable image, made from a (height, width, 3 or 4) uint8 array.

    You can give a file name wherever an image is expected. Use this class for a part of a sprite
    sheet, or for pixels that your program generates.
    """

    _pivot = MIDDLE

    def __init__(self, pixels: ArrayLike) -> None:
        array = np.asarray(pixels)
        if array.dtype != np.uint8:
            raise TypeError(f"pixels must be uint8, not {array.dtype}")
        if array.ndim != 3 or array.shape[2] not in (3, 4) or array.size == 0:
            raise ValueError(f"pixels must have shape (height, width, 3 or 4), not {array.shape}")
        self._pixels = np.full((*array.shape[:2], 4), 255, np.uint8)
        self._pixels[..., : array.shape[2]] = array
        self._pixels.setflags(write=False)
        self._name = "an image"
        self._file: Path | None = None
        self._part_of: tuple[Path, int, int, int] | None = None  # a file, its width, and x and y
        self._parts: WeakValueDictionary[tuple[int, ...], Image] = WeakValueDictionary()

    @staticmethod
    def load(path: PathLike) -> Image:
        """Read an image of up to 67 million pixels, and apply its EXIF orientation.

        It can be PNG, JPEG, BMP, GIF, WebP, AVIF, TIFF, FLIC, TGA or an Aseprite file.

        A relative path is looked for beside the calling file, then in the working directory.
        Raises FileError.
        """
        return read_image(find_file(path))

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """A read-only (height, width, 4) array: RGBA, not premultiplied."""
        return self._pixels

    @property
    def size(self) -> tuple[int, int]:
        """(width, height)."""
        return self._pixels.shape[1], self._pixels.shape[0]

    @property
    def pivot(self) -> tuple[float, float]:
        """The point that is at an entity's position, in parts of its size from the top left.

        It is (0.5, 0.5), except in a frame from `SpriteSheet.load(path, pivots=True)`.
        """
        return self._pivot

    def crop(self, x: int, y: int, width: int, height: int) -> Image:
        """A part of the image, which must lie inside it. The same part is the same Image."""
        x = whole_number(x, "x", 0, self.size[0] - 1)
        y = whole_number(y, "y", 0, self.size[1] - 1)
        width = whole_number(width, "width", 1, self.size[0] - x)
        height = whole_number(height, "height", 1, self.size[1] - y)
        area = (x, y, width, height)
        part = self._parts.get(area)
        if part is None:  # so that cropping in every tick does not fill the atlas
            part = self._parts[area] = Image(self._pixels[y : y + height, x : x + width])
            part._name = f"a part of {self._name}"
            if (whole := place_in_file(self)) is not None:
                part._part_of = *whole[:2], whole[2] + x, whole[3] + y
        return part

    def save(self, path: PathLike) -> None:
        """Write a PNG file. A failure raises FileError and leaves an older file whole."""
        import PIL.Image

        data = io.BytesIO()
        PIL.Image.fromarray(self._pixels).save(data, "PNG")
        write_file(Path(path), data.getvalue())

    @cached_property
    def _digest(self) -> int:
        digest = zlib.crc32(self._pixels.data, self.size[0])
        return digest if self._pivot == MIDDLE else zlib.crc32(repr(self._pivot).encode(), digest)

    def __reduce__(self) -> tuple[object, ...]:
        return Image, (self._pixels,), None if self._pivot == MIDDLE else {"_pivot": self._pivot}

    def __repr__(self) -> str:
        return f"<Image {self.size[0]}x{self.size[1]}: {self._name}>"


_in_use: WeakValueDictionary[tuple[Path, int, int, bool], Image] = WeakValueDictionary()


def name_of(image: Image) -> str:
    """What messages call it."""
    return image._name


def file_of(image: Image) -> Path | None:
    """The file that `read_image` would give it from."""
    return image._file


def place_in_file(image: Image) -> tuple[Path, int, int, int] | None:
    """The file that it is or was cropped from, that file's width, and its own x and y there."""
    if image.pivot != MIDDLE:
        return None
    return image._part_of if image._file is None else (image._file, image.size[0], 0, 0)


def named_image(pixels: ArrayLike, name: str) -> Image:
    image = Image(pixels)
    image._name = name
    return image


def with_pivot(image: Image, x: float, y: float) -> Image:
    """Another image of the same pixels. Raises ValueError."""
    if not (abs(x) <= MAX_PIVOT and abs(y) <= MAX_PIVOT):
        raise ValueError(f"the pivot ({x}, {y}) is too far outside {image._name}")
    other = named_image(image.pixels, image._name)
    other._pivot = float(x), float(y)
    return other


def has_crop(image: Image, area: tuple[int, int, int, int]) -> bool:
    """Whether `crop` would return an image that exists, and so take no memory."""
    return area in image._parts


def replace_pixels(old: Image, new: Image) -> bool:
    """For a file that has changed. False if it has been cropped, and its size would change."""
    if new.size != old.size and old._parts:
        return False
    old._pixels = (new if max(old.size) > MAX_DRAWN_SIDE else check_drawable(new))._pixels
    for (x, y, width, height), part in list(old._parts.items()):
        replace_pixels(part, Image(new.pixels[y : y + height, x : x + width]))
    return True


def check_drawable(image: Image) -> Image:
    if max(image.size) > MAX_DRAWN_SIDE:
        raise FileError(
            f"{image._name} is {image.size[0]} by {image.size[1]} px, and at most "
            f"{MAX_DRAWN_SIDE} a side can be drawn: split it or scale it down"
        )
    return image


@traced
def read_image(path: Path, *, upright: bool = True) -> Image:
    """Unless `upright`, it is as it is stored, whatever its EXIF orientation."""
    data = read_file(path)
    if file_tracking.log is not None:  # reloading changes images in place
        image = decode_image(data, path, upright=upright)
    else:  # A level that starts again then shares its pictures, and their places in the atlas.
        key = path, len(data), hash(data), upright
        image = _in_use.get(key) or decode_image(data, path, upright=upright)
        image = _in_use.setdefault(key, image)
    image._file = path if upright else None
    return image


def read_aseprite(data: bytes, path: Path | str, most: int) -> tuple[list[Image], aseprite.Sprite]:
    """Its first few frames."""
    from glengine.assets import aseprite

    try:
        sprite = aseprite.read(data, MAX_PIXELS, most)
    except ValueError as error:
        raise FileError(f"{path} is an Aseprite file that cannot be read: {error}") from None
    return [named_image(frame, str(path)) for frame in sprite.frames], sprite


def decode_image(data: bytes, path: Path | str, *, upright: bool = True) -> Image:
    """`path` is what messages call it."""
    from glengine.assets import aseprite

    if aseprite.is_aseprite(data):
        return read_aseprite(data, path, 1)[0][0]
    with open_picture(data, path) as file:
        file.load()
        return from_picture(file, path, orientation_of(file) if upright else 1)


@contextmanager
def open_picture(data: bytes, path: Path | str) -> Iterator[PIL.Image.Image]:
    """Whatever goes wrong with it is a FileError."""
    import PIL.Image

    too_large = f"{path} has more than the limit of {MAX_PIXELS:,} pixels"
    # Naming a format makes Pillow import every plug-in, unless it is a common one.
    formats: tuple[str, ...] = FORMATS[:1]
    if not data.startswith(b"\x89PNG"):
        formats = tuple(n for n in FORMATS if n != "AVIF" or find_spec("PIL.AvifImagePlugin"))
    # Filters are shared, so only the main thread may change them.
    main = threading.current_thread() is threading.main_thread()
    try:
        with warnings.catch_warnings(action="ignore") if main else nullcontext():
            file = PIL.Image.open(io.BytesIO(data), formats=formats)
            if file.width * file.height > MAX_PIXELS:
                raise TooLarge(too_large)
            yield file
    except (PIL.Image.DecompressionBombError, PIL.Image.DecompressionBombWarning):
        raise TooLarge(too_large) from None
    except PIL.UnidentifiedImageError:
        cause = f"not an image in a known format ({', '.join(FORMATS)})" if data else "empty"
        raise FileError(f"{path} is {cause}") from None
    except DECODE_ERRORS as error:
        raise FileError(f"{path} is a broken image: {error}") from None


def orientation_of(file: PIL.Image.Image) -> int:
    """From 1 to 8, of a picture that has been loaded. By then Pillow has turned a TIFF itself."""
    with suppress(*DECODE_ERRORS, Warning):  # a damaged tag is no reason to refuse a picture
        if (orientation := file.getexif().get(ORIENTATION, 1)) in range(1, 9):
            return int(orientation)
    return 1


def from_picture(picture: PIL.Image.Image, path: Path | str, orientation: int = 1) -> Image:
    if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        pixels = np.dstack([(np.asarray(picture) >> 8).astype(np.uint8)] * 3)
    else:
        pixels = np.asarray(picture.convert("RGBA"))
    # Not ImageOps.exif_transpose: that rewrites the EXIF data, and raises if it is damaged.
    if orientation > 4:
        pixels = pixels.swapaxes(0, 1)
    down = -1 if orientation in (3, 4, 7, 8) else 1
    across = -1 if orientation in (2, 3, 6, 7) else 1
    return named_image(pixels[::down, ::across], str(path))


def as_image(image: PathLike | Image) -> Image:
    return image if isinstance(image, Image) else read_image(find_file(image))


@kind_for(Image)
class ImageKind(Kind):
    name, fixed = "image", True

    def label(self, thing: Image) -> object:
        return thing._digest

    def plain(self, state: Image) -> tuple[Any, ...]:
        return *state.size, state.pixels.tobytes(), *(() if state.pivot == MIDDLE else state.pivot)

    def build(self, values: list[Any], source: Source) -> Image:
        width, height, data, *pivot = values
        image = Image(np.frombuffer(data, np.uint8).reshape(height, width, 4))
        if pivot:
            image = with_pivot(image, *pivot)
        known = (each for each in source.owner.store.names if isinstance(each, Image))
        alike = (each for each in known if each._digest == image._digest)
        return next((each for each in alike if np.array_equal(each.pixels, image.pixels)), image)

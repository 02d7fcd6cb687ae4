"""The files that an app's scenes name, each found and read once."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from glengine import outside
from glengine.errors import FileError
from glengine.files import PathLike, locate
from glengine.image import Image, check_drawable, read_image
from glengine.maps.map import Map
from glengine.world.codecs import ImageFile

if TYPE_CHECKING:
    from glengine.audio import Music, Sound

T = TypeVar("T")

IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".tga", ".ase", ".aseprite")
MAPS = (".tmx", ".tmj", ".json", ".world", ".ldtk")
SOUNDS = (".wav", ".wave", ".ogg", ".oga", ".mp3", ".flac")


def _read_image(path: Path) -> Image:
    return check_drawable(read_image(path))


def _read_sound(path: Path) -> "Sound":
    from glengine.audio.sources import read_sound

    return read_sound(path)


def _read_music(path: Path) -> "Music":
    from glengine.audio.sources import Music

    return Music(path)


class Cache:
    """One for the whole app. Any thread may use it."""

    def __init__(self, *, background: bool) -> None:
        self.background = background
        self.closed = False
        self._paths: dict[tuple[str, tuple[Path, ...]], Path] = {}
        self._loaded: dict[tuple[object, str], Any] = {}
        self._images: dict[ImageFile, Image] = {}

    def find(self, name: str, folders: tuple[Path, ...]) -> Path:
        """A file in one of the game's `folders`, or else in the working directory."""
        if (name, folders) not in self._paths:
            self._paths[name, folders] = locate(name, *folders, Path.cwd())
        return self._paths[name, folders]

    def get(self, read: Callable[[Path], T], path: Path, *, keep: bool = True) -> T:
        key = (read, os.path.realpath(path))
        found: T = (
            self._loaded[key] if key in self._loaded else self._loaded.setdefault(key, read(path))
        )
        if not keep:
            self._loaded.pop(key, None)
        return found

    def image(self, source: ImageFile | Image) -> Image:
        if isinstance(source, Image):
            return check_drawable(source)
        if source not in self._images:
            self._images[source] = self.get(_read_image, self.find(*source))
        return self._images[source]


class Assets:
    """A scene's `assets`. Names are relative to the file that defines the scene.

    Each file is read once for the whole app. A missing or broken one raises FileError.
    """

    def __init__(self, cache: Cache, folders: tuple[Path, ...]) -> None:
        self._cache, self._folders = cache, folders

    def path(self, name: PathLike) -> Path:
        """Where a file is, for a game to read by itself."""
        return self._cache.find(os.fspath(name), self._folders)

    def image(self, name: PathLike) -> Image:
        return self._cache.image(ImageFile(os.fspath(name), self._folders))

    def sound(self, name: PathLike) -> "Sound":
        return self._cache.get(_read_sound, self.path(name))

    def music(self, name: PathLike) -> "Music":
        return self._cache.get(_read_music, self.path(name))

    def preload(self, names: Iterable[PathLike], *, music: Iterable[PathLike] = ()) -> "Loading":
        """Read images, sounds and maps, told by their endings, and `music`, in the background.

        A map is kept for the next `load_map` of it. A headless app reads them all at once, so
        that its ticks do not depend on the disk.
        """
        if isinstance(names, str | os.PathLike) or isinstance(music, str | os.PathLike):
            raise TypeError("preload takes lists of file names, not one name")
        paths = [self.path(name) for name in names]
        jobs = [(_reader_for(path), path) for path in paths]
        return Loading(self._cache, jobs + [(_read_music, self.path(name)) for name in music])

    def _map(self, name: PathLike, level: str | None) -> Map:
        if level is not None:
            return Map.load(self.path(name), level)
        return self._cache.get(Map.load, self.path(name), keep=False)  # a game changes its tiles


def _reader_for(path: Path) -> Callable[[Path], object]:
    ending = path.suffix.lower()
    if ending not in (*IMAGES, *SOUNDS, *MAPS):
        raise FileError(
            f"{path} cannot be preloaded: it is not named as an image, a sound or a map"
        )
    return _read_image if ending in IMAGES else _read_sound if ending in SOUNDS else Map.load


class Loading:
    """What `Assets.preload` returns."""

    def __init__(self, cache: Cache, jobs: list[tuple[Callable[[Path], object], Path]]) -> None:
        self._sizes = [os.path.getsize(path) + 1 for _, path in jobs]
        self._finished = 0
        self._error: Exception | None = None
        if cache.background:
            threading.Thread(target=self._work, args=(cache, jobs), name="glengine assets").start()
        else:
            self._work(cache, jobs)

    @property
    def progress(self) -> float:
        """From 0 to 1, by the files' sizes."""
        return sum(self._sizes[: self._count()]) / sum(self._sizes) if self._sizes else 1.0

    @property
    def done(self) -> bool:
        """Whether all are ready. If one could not be read, asking raises its FileError."""
        return self._count(strict=True) == len(self._sizes)

    def _count(self, *, strict: bool = False) -> int:
        def look() -> int:
            if strict and self._error is not None:
                raise self._error
            return self._finished

        return outside.ask("loading", look, int, len(self._sizes))

    def _work(self, cache: Cache, jobs: list[tuple[Callable[[Path], object], Path]]) -> None:
        try:
            for read, path in jobs:
                if not cache.closed:
                    cache.get(read, path)
                    self._finished += 1
        except Exception as error:
            self._error = error

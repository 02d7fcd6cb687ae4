"""The files that an app's scenes name, each found and read once."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from weakref import WeakValueDictionary

from glengine._core import side_effects
from glengine._core.files import IMAGES, MAPS, SOUNDS, PathLike, locate
from glengine.assets.image import Image, check_drawable, read_image
from glengine.ecs.codecs import Drawable, ImageFile
from glengine.errors import FileError
from glengine.maps.map import Map

if TYPE_CHECKING:
    from glengine.audio import Music, Sound

T = TypeVar("T")
Key = tuple[object, str]  # how a file is read, and its real path

ENGINE_CLASSES = [Path(__file__).absolute().parents[1] / name for name in ("ecs", "world")]
SPARE_BYTES, SPARE_FILES = 32 << 20, 256  # of what no scene uses any more

_lock = threading.RLock()  # of every cache
if hasattr(os, "register_at_fork"):  # so that no child finds it held by a thread that it lacks
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


def _read_image(path: Path) -> Image:
    return check_drawable(read_image(path))


def _read_sound(path: Path) -> "Sound":
    from glengine.audio.sources import read_sound

    return read_sound(path)


def _read_music(path: Path) -> "Music":
    from glengine.audio.sources import Music

    return Music(path)


class Cache:
    """One for the whole app. Any thread may use it.

    It has whatever is still in use, what was preloaded and not yet used, and the latest others.
    """

    def __init__(self, *, background: bool) -> None:
        self.background = background
        self.closed = False
        self._in_use: WeakValueDictionary[Key, Any] = WeakValueDictionary()
        self._preloaded: dict[Key, Any] = {}
        self._recent: dict[Key, tuple[Any, int]] = {}  # with their bytes, the stalest first
        self._bytes = 0

    def preload(self, read: Callable[[Path], object], path: Path) -> None:
        key = (read, os.path.realpath(path))
        found = self._preloaded.get(key) or self._in_use.get(key) or read(path)
        with _lock:
            self._preloaded[key] = (
                found if read is Map.load else self._in_use.setdefault(key, found)
            )

    def get(self, read: Callable[[Path], T], path: Path) -> T:
        key = (read, os.path.realpath(path))
        found: T = self._preloaded.pop(key, None) or self._in_use.get(key) or read(path)
        if isinstance(found, Map):  # a game changes its tiles
            return found
        with _lock:
            found = self._in_use.setdefault(key, found)
            array = found.pixels if isinstance(found, Image) else getattr(found, "_samples", None)
            size = 0 if array is None else array.nbytes
            self._bytes += size - self._recent.pop(key, (None, 0))[1]
            self._recent[key] = found, size
            while self._bytes > SPARE_BYTES or len(self._recent) > SPARE_FILES:
                self._bytes -= self._recent.pop(next(iter(self._recent)))[1]
        return found


class Loader:
    """Finds one scene's files, and holds what it has read for as long as the scene lives."""

    def __init__(self, cache: Cache, folders: tuple[Path, ...]) -> None:
        self.cache, self._folders = cache, folders
        self._paths: dict[PathLike, Path] = {}
        self._held: dict[tuple[object, ...], Any] = {}

    def path(self, name: PathLike) -> Path:
        if name not in self._paths:
            self._paths[name] = locate(name, *self._folders, Path.cwd())
        return self._paths[name]

    def get(self, read: Callable[[Path], T], name: PathLike) -> T:
        return self._get(read, os.fspath(name), self._folders)

    def image(self, name: PathLike) -> Image:
        return self._get(_read_image, os.fspath(name), self._folders)

    def map(self, name: PathLike, level: str | None) -> Map:
        if level is not None:
            return Map.load(self.path(name), level)
        return self.cache.get(Map.load, self.path(name))

    def drawable(self, source: ImageFile | Drawable) -> Drawable:
        """What an entity's image stands for."""
        if isinstance(source, ImageFile):
            # The engine's own classes have no folder of the game's, so the scene's come next.
            own = [folder for folder in source.folders if folder not in ENGINE_CLASSES]
            return self._get(_read_image, source.name, (*own, *self._folders))
        return check_drawable(source) if isinstance(source, Image) else source

    def _get(self, read: Callable[[Path], T], name: str, folders: tuple[Path, ...]) -> T:
        found: T | None = self._held.get(key := (read, name, folders))
        if found is None:
            found = self._held[key] = self.cache.get(read, locate(name, *folders, Path.cwd()))
        return found


class Assets:
    """A scene's `assets`. Names are relative to the file that defines the scene.

    Scenes share what they read, and it is let go some time after the last of them has ended. A
    missing or broken file raises FileError.
    """

    def __init__(self, loader: Loader) -> None:
        self._loader = loader

    def path(self, name: PathLike) -> Path:
        """Where a file is, for a game to read by itself."""
        return self._loader.path(name)

    def image(self, name: PathLike) -> Image:
        return self._loader.image(name)

    def sound(self, name: PathLike) -> "Sound":
        return self._loader.get(_read_sound, name)

    def music(self, name: PathLike) -> "Music":
        return self._loader.get(_read_music, name)

    def preload(self, names: Iterable[PathLike], *, music: Iterable[PathLike] = ()) -> "Loading":
        """Read images, sounds and maps, told by their endings, and `music`, in the background.

        A map is kept for the next `load_map` of it. A headless app reads them all at once, so
        that its ticks do not depend on the disk.
        """
        if isinstance(names, str | os.PathLike) or isinstance(music, str | os.PathLike):
            raise TypeError("preload takes lists of file names, not one name")
        paths = [self.path(name) for name in names]
        jobs = [(_reader_for(path), path) for path in paths]
        jobs += [(_read_music, self.path(name)) for name in music]
        return Loading(self._loader.cache, jobs)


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

        return side_effects.ask("loading", look, int, len(self._sizes))

    def _work(self, cache: Cache, jobs: list[tuple[Callable[[Path], object], Path]]) -> None:
        try:
            for read, path in jobs:
                if not cache.closed:
                    cache.preload(read, path)
                    self._finished += 1
        except Exception as error:
            self._error = error

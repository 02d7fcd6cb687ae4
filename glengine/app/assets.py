"""The files that an app's scenes name, each found and read once."""

from pathlib import Path

from glengine.files import locate
from glengine.image import Image, check_drawable, read_image
from glengine.world.codecs import ImageFile


class Assets:
    def __init__(self) -> None:
        self._paths: dict[tuple[str, tuple[Path, ...]], Path] = {}
        self._images: dict[Path, Image] = {}

    def find(self, name: str, folders: tuple[Path, ...]) -> Path:
        """A file in one of the game's `folders`, or else in the working directory."""
        if (name, folders) not in self._paths:
            self._paths[name, folders] = locate(name, *folders, Path.cwd())
        return self._paths[name, folders]

    def image(self, source: ImageFile | Image) -> Image:
        if isinstance(source, Image):
            return check_drawable(source)
        path = self.find(*source)
        if path not in self._images:
            self._images[path] = check_drawable(read_image(path))
        return self._images[path]

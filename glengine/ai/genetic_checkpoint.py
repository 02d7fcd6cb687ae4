"""The file from which a run of the genetic algorithm resumes."""

import os
from pathlib import Path

import msgspec

from glengine._core import side_effects
from glengine._core.files import PathLike, read_file
from glengine._ext.ai.genomes import Numbers
from glengine.ai.file_format import FileFormat
from glengine.ai.genetic_settings import Settings
from glengine.errors import FileError

Dump = tuple[bytes, bytes, bytes, bytes, bytes]  # as `Population.dump` describes


class Stored(msgspec.Struct):
    settings: Settings
    population: Dump


CHECKPOINT = FileFormat("checkpoint", b"GLEEVOL\n", 1, Stored)


class CheckpointFile:
    def __init__(self, path: PathLike, settings: Settings) -> None:
        self._path, self._settings = Path(path).absolute(), settings

    def resume(self, population: Numbers) -> bool:
        """Load the file into a population, if there is one."""
        data = side_effects.read(self._look)
        if data is None:
            return False
        stored = CHECKPOINT.decode(self._path, data)
        for name in Settings.__struct_fields__:
            then, now = getattr(stored.settings, name), getattr(self._settings, name)
            if then != now:
                what = "other bounds" if name == "bounds" else f"{name}={then!r}, not {now!r}"
                raise FileError(
                    f"{self._path} is from a run with {what}: use the same settings, or name "
                    "another file"
                )
        try:
            population.load(*stored.population)
        except ValueError as error:
            raise FileError(f"{self._path} is corrupt: {error}") from None
        return True

    def save(self, dump: Dump) -> None:
        CHECKPOINT.write(self._path, Stored(self._settings, dump))

    def _look(self, waiting: dict[object, bytes]) -> bytes | None:
        unwritten = waiting.get((CHECKPOINT.noun, self._path))
        return unwritten or side_effects.ask("resume", self._read, bytes | None, None)

    def _read(self) -> bytes | None:
        if os.path.exists(self._path):
            return read_file(self._path, watched=False)
        if not os.path.isdir(self._path.parent):  # better now than after a long generation
            raise FileError(f"{self._path} cannot be written: its folder does not exist")
        return None

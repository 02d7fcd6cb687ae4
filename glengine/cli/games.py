"""Finding a sample or a game's file, and running it as `__main__`."""

import ast
import runpy
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from glengine._core.files import locate
from glengine.errors import FileError, suggestion

if TYPE_CHECKING:
    from glengine.app.launch import Overrides, Started

HEADLESS_FRAMES = 600


def samples_folder() -> Path:
    spec = find_spec("glengine.samples")
    assert spec is not None and spec.origin is not None
    return Path(spec.origin).parent


def samples() -> dict[str, Path]:
    """Each sample's main file: NAME.py, or NAME/__main__.py."""
    found = {path.stem: path for path in samples_folder().glob("[!_]*.py")}
    found |= {path.parent.name: path for path in samples_folder().glob("*/__main__.py")}
    return dict(sorted(found.items()))


def summary_of(sample: Path) -> str:
    return (ast.get_docstring(ast.parse(sample.read_bytes())) or "").splitlines()[0]


def find_game(name: str) -> Path:
    known = samples()
    if name in known:
        return known[name]
    if not name.lower().endswith(".py"):
        hint = suggestion(name, known) or ": see glengine play --list"
        raise FileError(f"{name!r} is neither a sample nor a .py file{hint}")
    path = locate(name, Path.cwd())
    if not path.is_file():
        raise FileError(f"{path} is not a file")
    return path


@contextmanager
def overridden(requested: "Overrides") -> Iterator[None]:
    from glengine.app.launch import overrides

    token = overrides.set(requested)
    try:
        yield
    finally:
        overrides.reset(token)


def run_game(name: str, requested: "Overrides") -> None:
    path, before = find_game(name), (sys.argv, sys.path[:])
    sys.argv = [str(path)]
    try:
        with overridden(requested):
            if name in samples():
                runpy.run_module(f"glengine.samples.{name}", run_name="__main__")
            else:
                sys.path.insert(0, str(path.parent))  # as `python FILE.py` does
                runpy.run_path(str(path), run_name="__main__")
    finally:
        sys.argv, sys.path[:] = before


def start_of(game: str) -> "Started":
    from glengine.app.launch import Overrides, Started

    try:
        run_game(game, Overrides(stops=True))
    except Started as started:
        return started
    raise FileError(f"{find_game(game)} no longer calls ge.run")

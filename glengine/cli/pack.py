"""`glengine pack`: a folder that runs a game with no Python installed, through PyInstaller."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path

from glengine._core.files import IMAGES, MAPS, SOUNDS
from glengine.cli.arguments import AddParser
from glengine.cli.games import find_game, samples, samples_folder
from glengine.cli.trimming import trim_libraries, unused_modules
from glengine.errors import DeviceError, FileError

FONTS = (".ttf", ".otf", ".ttc", ".fnt")
ASSETS = (
    *IMAGES,
    *MAPS,
    *SOUNDS,
    ".tsx",
    ".tsj",
    ".tx",
    ".tj",
    ".ldtkl",
    ".map",
    ".frag",
    ".glsl",
    ".po",
    ".mo",
    *FONTS,
)
SKIPPED = ("build", "dist", "__pycache__", "node_modules")
TOOL_OUTPUT = ("screenshot-2*.png", "recording-2*.webp", "*.trace.json")
MAX_FILES = 50_000  # in the game's folder


def register(add_parser: AddParser) -> None:
    parser = add_parser("pack", help="make a folder that runs without Python")
    parser.add_argument("game", metavar="SAMPLE|FILE.py")
    parser.add_argument("--output", metavar="DIR", help="the folder to make (default: dist/NAME)")
    parser.add_argument(
        "--include", action="append", default=[], metavar="PATTERN", help="more files, as '*.csv'"
    )
    parser.set_defaults(run=pack)


def pack(options: argparse.Namespace) -> int:
    main, is_sample = find_game(options.game).absolute(), options.game in samples()
    name = options.game if is_sample else main.stem
    name = (main.parent.name or "game") if name in ("main", "__main__") else name
    output = Path(options.output or f"dist/{name}").absolute()
    if os.path.lexists(output):
        raise FileError(f"{output} exists already: remove it, or give another --output")
    if find_spec("PyInstaller") is None:
        raise DeviceError("packing needs PyInstaller: pip install pyinstaller")
    try:
        compile(main.read_bytes(), main, "exec")
        output.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".pack-", dir=output.parent) as work:
            script = _stage_sample(name, Path(work)) if is_sample else main
            assets = find_assets(
                script.parent, list(filter(None, options.include)), leave=Path(work)
            )
            print(f"Packing {name}, with {len(assets)} files beside its code. It takes a minute.")
            _freeze(script, name, assets, Path(work)).rename(output)
    except SyntaxError as error:
        raise FileError(f"{main}, line {error.lineno}: {error.msg}") from None
    except OSError as error:
        raise FileError(f"{output} cannot be made: {error.strerror}") from None
    print(f"Made {output}. Its program is {name}{'.exe' * (sys.platform == 'win32')}.")
    return 0


def find_assets(root: Path, patterns: list[str], leave: Path | None = None) -> list[Path]:
    """Only known kinds are taken, so that notes and keys are not shipped by mistake."""
    found, seen = [], 0
    for at, folders, names in os.walk(root, followlinks=True):
        here = Path(at)
        folders[:] = sorted(each for each in folders if _may_have_assets(here / each, leave))
        if (seen := seen + len(names) + 1) > MAX_FILES:
            raise FileError(
                f"{root} has over {MAX_FILES:,} files: give the game a folder of its own"
            )
        for name in sorted(names):
            path = (here / name).relative_to(root)
            is_usual = name.lower().endswith(ASSETS) and not name.startswith(".")
            is_usual &= not any(fnmatch(name, each) for each in TOOL_OUTPUT)
            is_usual = is_usual or (name.endswith(".py") and _has_scripts(root / path))
            if (is_usual or any(map(path.match, patterns))) and (root / path).is_file():
                found.append(path)
    if unused := [each for each in patterns if not any(path.match(each) for path in found)]:
        raise FileError(f"nothing in {root} matches --include {unused[0]}")
    return found


def _has_scripts(path: Path) -> bool:
    """They are compiled from their source while the game runs."""
    return path.is_file() and b"async def" in path.read_bytes()


def _may_have_assets(folder: Path, leave: Path | None) -> bool:
    is_foreign = any(
        (folder / mark).exists() for mark in ("pyvenv.cfg", "_internal/base_library.zip")
    )
    is_loop = folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve())
    return not (
        folder.name[0] == "." or folder.name in SKIPPED or folder == leave or is_foreign or is_loop
    )


def _stage_sample(name: str, work: Path) -> Path:
    """Samples import each other relatively, so they work under another name."""
    source, copy = samples_folder(), work / "game/samples"
    is_package = (source / name).is_dir()
    for part in ("art", "sound", *[name] * is_package):
        ignore = shutil.ignore_patterns("pictures", "__pycache__")
        shutil.copytree(source / part, copy / part, ignore=ignore, copy_function=shutil.copyfile)
    for part in ("__init__.py", *[f"{name}.py"] * (not is_package)):
        shutil.copy(source / part, copy)
    module = f"samples.{name}{'.__main__' * is_package}"
    (script := copy.with_name("main.py")).write_text(
        f"import runpy\n\n\ndef found_by_pyinstaller():\n    import {module}\n\n\n"
        f"runpy.run_module({module!r}, run_name='__main__')\n"
    )
    return script


def _freeze(script: Path, name: str, assets: list[Path], work: Path) -> Path:
    engine, unused = Path(__file__).parents[1], unused_modules(assets)
    # A spec is Python, so each value goes in as a literal. As an option, ":" would split paths.
    (work / "game.spec").write_text(
        f"from glob import escape\n"
        f"datas = [(escape(file), folder) for file, folder in "
        f"{[(str(script.parent / each), str(each.parent)) for each in assets]!a}]\n"
        f"a = Analysis([{str(script)!a}], pathex={[str(script.parent), str(engine.parent)]!a},\n"
        f"    hookspath=[{str(engine / 'cli/hooks')!a}], datas=datas, excludes={unused!a})\n"
        f"program = EXE(PYZ(a.pure), a.scripts, exclude_binaries=True, name={name!a},\n"
        f"    console={sys.platform != 'win32'})\n"
        f"COLLECT(program, a.binaries, a.datas, name='game')\n"
    )
    command = [sys.executable, "-m", "PyInstaller", "--distpath", "out", "game.spec"]
    done = subprocess.run(command, cwd=work, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise FileError(f"{script} cannot be packed: {done.stderr.strip().splitlines()[-1]}")
    if sys.platform == "linux":
        trim_libraries(work / "out/game/_internal")
    return work / "out/game"

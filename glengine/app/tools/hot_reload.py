"""`play --watch`: takes up changed files, and keeps the game up when they are broken."""

import os
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import invalidate_caches
from importlib.util import cache_from_source
from pathlib import Path
from typing import TYPE_CHECKING

import glengine
from glengine._core import file_tracking
from glengine._core.callers import INSTALLED
from glengine._core.validation import whole_size
from glengine.app.app import App, parts_of
from glengine.app.assets import Cache
from glengine.app.scene import Scene, remake
from glengine.app.tools.asset_reload import refresh
from glengine.assets.image import MAX_DRAWN_SIDE
from glengine.errors import DeviceError, FileError
from glengine.world.snapshots.code import descendants

if TYPE_CHECKING:
    from glengine.app.launch import Options, Started
    from glengine.graphics.compositor import Target
    from glengine.graphics.renderer import Renderer

PERIOD = 0.15  # seconds between looks. A file must hold still for one, in case it is half saved
ENGINE = Path(glengine.__file__).parent


class Watcher:
    """`load` runs the game's file again, as far as its call of `ge.run`."""

    def __init__(self, main: Path, load: Callable[[], "Started"]) -> None:
        self._main, self._load = main.absolute(), load
        self._log = file_tracking.log = file_tracking.Log()
        self._seen: dict[Path, file_tracking.Stamp] = {}
        self._broken: set[Path] = set()  # changes that could not be taken up
        self._looked, self._modules, self._halted = 0.0, 0, False
        file_tracking.note(self._main)

    def close(self) -> None:
        file_tracking.log = None

    def run(self, app: App, options: "Options", frames: int | None) -> None:
        """A game that raises stands still, with its error shown, until a file changes."""
        self._app, self._parts, self._options = app, parts_of(app), options
        self._tools, window = self._parts.get_tools(), self._parts.screen.window
        self._unmet: list[str] = []  # options that have changed, and cannot
        self._tools.each_frame = self.look
        while True:
            try:
                app.run(frames)
                return
            except DeviceError:
                raise
            except Exception as error:
                if window is None:
                    raise
                self._report(error)
                self._halted = True
            while self._halted and not window.closing:
                window.poll(PERIOD)
                self._parts.inputs.forget()
                self._show_halted()
                self.look()
            if self._halted:
                return

    def look(self) -> None:
        if time.perf_counter() < self._looked + PERIOD:
            return
        self._looked = time.perf_counter()
        if len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            for path in self._own_modules().values():
                file_tracking.note(path)
        before, known = self._seen, dict(self._log.stamps)
        self._seen = now = {path: file_tracking.stamp_of(path) for path in known}
        changed = {path for path in known if now[path] != known[path]}
        if changed and all(now[path] == before.get(path, 0) for path in changed):
            self._log.stamps |= {path: now[path] for path in changed}
            self._take_up(changed | self._broken)

    def _take_up(self, changed: set[Path]) -> None:
        self._broken = changed
        touched = [origin for origin in self._log.origins if origin.files & changed]
        try:
            is_explained = changed <= {path for origin in touched for path in origin.files}
            if (
                self._halted
                or not is_explained
                or not all([refresh(self._parts.screen, o) for o in touched])
            ):
                self._restart(changed)
        except (Exception, SystemExit) as error:
            self._report(error)
        else:
            self._broken, self._tools.problem = set(), ""
            rest = f". Start again for {', '.join(self._unmet)}" if self._unmet else ""
            self._tools.say(f"Reloaded {', '.join(sorted(path.name for path in changed))}{rest}")

    def _restart(self, changed: set[Path]) -> None:
        from glengine.text.typesetter import forget_fonts

        parts, known, earlier = self._parts, set(descendants(Scene)), len(self._log.origins)
        self._forget_code(changed)
        started = self._load()
        fresh = {(c.__module__, c.__qualname__): c for c in descendants(Scene) if c not in known}
        runners = parts.stack.runners
        wanted = [each.scene for each in runners[: runners.index(parts.stack.visible()[0]) + 1]]
        try:  # as they were made, unless their classes have changed too much
            scenes: list[Scene | type[Scene]] = [
                remake(s, fresh[type(s).__module__, type(s).__qualname__]) for s in wanted
            ]
        except (KeyError, TypeError):
            scenes = [started.scene]
        self._take_options(started.options)
        del self._log.origins[:earlier]
        parts.assets = Cache(background=parts.assets.background)
        forget_fonts()
        self._halted = True
        parts.stack.start_over()
        if parts.audio.mixer is not None:
            for voice in parts.audio.mixer.voices:
                voice.stop()
        for scene in scenes:
            self._app.push(scene)
        self._halted = False

    def _take_options(self, new: "Options") -> None:
        app, screen, old = self._app, self._parts.screen, self._options
        usual: Options = dict(type(app).__init__.__kwdefaults__ or {})  # type: ignore[assignment]
        wanted = usual | new
        shown: Options = {"size": wanted["size"], "title": wanted["title"]}
        if shown["size"] != (usual | old)["size"]:
            screen.size = whole_size(shown["size"], "size", MAX_DRAWN_SIDE)
            if screen.window is not None:
                screen.window.fit()
        if shown["title"] != (usual | old)["title"]:
            self._parts.window.title = str(shown["title"])
            if screen.window is not None:
                screen.window.rename(self._parts.window.title)
        self._options = old | shown
        self._unmet = sorted(n for n in {*old, *new} - {*shown} if old.get(n) != new.get(n))

    def _own_modules(self) -> dict[str, Path]:
        folder = self._main.parent
        files = {
            name: getattr(module, "__dict__", {}).get("__file__")
            for name, module in list(sys.modules.items())
        }
        paths = {name: Path(file) for name, file in files.items() if isinstance(file, str)}
        return {
            name: path
            for name, path in paths.items()
            if path.suffix == ".py"
            and path.is_relative_to(folder)
            and not INSTALLED.search(f"/{path.relative_to(folder)}")
            and not path.is_relative_to(ENGINE)
            and name != "__main__"
            and name.partition(".")[0] not in sys.stdlib_module_names
        }

    def _forget_code(self, changed: set[Path]) -> None:
        for name in self._own_modules():
            del sys.modules[name]
        for path in changed:  # a cached file is dated only to the second
            if path.suffix == ".py":
                with suppress(OSError):
                    os.unlink(cache_from_source(path))
        invalidate_caches()
        self._modules = 0

    def _report(self, error: BaseException) -> None:
        if isinstance(error, FileError):
            print(f"glengine: {error}", file=sys.stderr)
            self._tools.problem = str(error)
            return
        traceback.print_exception(error)
        places = [(f.filename, f.lineno) for f in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno))
        paths = [
            (Path(file), line) for file, line in places if not Path(file).is_relative_to(ENGINE)
        ]
        own = [(path, line) for path, line in paths if path.is_relative_to(self._main.parent)]
        for path, _ in own:  # a module that fails to load is in no list of Python's
            file_tracking.note(path)
        where = f"{own[-1][0].name}, line {own[-1][1]}: " if own else ""
        cause = error.msg if isinstance(error, SyntaxError) else error
        self._tools.problem = f"{where}{type(error).__name__}: {cause!s:.600}"

    def _show_halted(self) -> None:
        screen = self._parts.screen

        def blank(renderer: "Renderer", target: "Target") -> None:
            renderer.begin(target, "#171c2e")

        for paint in (partial(screen.paint, 0.0), blank):
            with suppress(Exception):  # it may be the drawing that is broken
                return screen.open_display().show(screen.size, partial(self._tools.paint, paint))

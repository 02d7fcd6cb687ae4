"""The main loop: it polls the window, runs the ticks that are due, and shows a frame."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from glengine._core.jobs import run_jobs
from glengine._ext.core.profiler import enter
from glengine.app.pacing import Pacer
from glengine.app.parts import Parts

if TYPE_CHECKING:
    from glengine.app.tools.inspector import Inspector

INSPECTOR_KEY = "shift+f3"
IDLE_WAIT = 0.05  # seconds between frames while paused


class MainLoop:
    """With `expand`, the screen's size follows the window's."""

    def __init__(self, parts: Parts, *, expand: bool, hotkeys: bool) -> None:
        self.frame_time = 0.0  # a running mean, in seconds
        self._parts, self._expand, self._hotkeys = parts, expand, hotkeys
        self._quitting = self._paused_by_game = self._minimized = False
        self.inspector: Inspector | None = None

    @property
    def is_over(self) -> bool:
        parts = self._parts
        closing = parts.screen.window is not None and parts.screen.window.closing
        return self._quitting or parts.stack.finished or closing or parts.replay.is_over

    def quit(self) -> None:
        self._quitting = True

    def run(self, frames: float, step: Callable[[int], object]) -> None:
        """`step` is the App's, which a game may have overridden."""
        parts = self._parts
        last, window, stack = time.perf_counter(), parts.screen.window, parts.stack
        pacer = Pacer(parts.start.tick_rate, last)

        def frame() -> None:
            nonlocal frames, last
            now = time.perf_counter()
            if stack.paused and self.inspector is None:
                pacer.skip_to(now)
            if stack.paused or self.inspector is not None:
                run_jobs(parts.gate.jobs.while_paused)
            step(1 if window is None else pacer.ticks_due(now))
            if window is None or not window.minimized:
                self.show(0.0 if window is None or self.inspector else pacer.lag)
                frames -= 1
            took, last = time.perf_counter() - last, time.perf_counter()
            self.frame_time += (took - self.frame_time) * (0.1 if self.frame_time else 1)

        def meanwhile() -> None:
            if frames > 1 and not self.is_over:
                frame()

        while frames > 0 and not self.is_over:
            self.poll(IDLE_WAIT if stack.paused or (window and window.minimized) else 0, meanwhile)
            frame()

    def step(self, ticks: int) -> None:
        parts = self._parts
        stack, replay, inputs, gate = parts.stack, parts.replay, parts.inputs, parts.gate
        for _ in range(ticks):
            if self.inspector is not None and not self._inspect(self.inspector):
                continue
            if gate.replaying:
                self._follow_replay()
            if stack.paused or self.is_over:
                break
            try:
                with stack:
                    parts.driver.tick()
                    parts.screen.tick()
                    parts.audio.tick()
                if stack.may_be_unsettled:
                    enter("scene changes")
                    stack.settle()
            except BaseException:
                replay.abandon_tick(inputs, gate)
                raise
            enter("recording")
            replay.end_tick(inputs, gate, stack.top.scene.world)
            enter("other")

    def show(self, lag: float) -> None:
        tools = self._parts.tools
        self._parts.screen.show(lag, None if tools is None else tools.paint)
        if tools is not None:
            tools.end_frame()

    def poll(self, wait: float, meanwhile: Callable[[], object] | None = None) -> None:
        """Take the window's events. `meanwhile` runs frames while the system holds up the call."""
        parts = self._parts
        window, replaying = parts.screen.window, parts.gate.replaying
        if window is None:
            if self._expand and parts.window.changes["size"] and not replaying:
                self.resize(parts.window.size)
            return
        enter("input")
        window.poll(wait, meanwhile)
        while window.hotkeys:
            self.press_hotkey(window.hotkeys.pop(0))
        if replaying:
            return
        minimized = window.minimized and parts.driver.match is None  # the others would have to wait
        if minimized != self._minimized:
            self._set_pause(self._paused_by_game, minimized)
        if self._expand and not window.minimized:
            width, height = (max(round(side / window.scale), 1) for side in window.pixels)
            self.resize((width, height))

    def press_hotkey(self, key: str) -> None:
        parts = self._parts
        if not self._hotkeys:
            return
        if key != INSPECTOR_KEY:
            parts.get_tools().press(key.removeprefix("shift+"))
        elif self.inspector is not None:
            self.inspector.close()
            self._set_inspector(None)
        elif parts.driver.match is not None:
            parts.get_tools().say("The inspector cannot stop an online match")
        else:
            from glengine.app.tools.inspector import Inspector

            self._set_inspector(Inspector(parts))

    def set_paused(self, paused: bool) -> None:
        self._set_pause(paused, self._minimized)

    def resize(self, size: tuple[int, int]) -> None:
        parts = self._parts
        if size != parts.screen.size:
            parts.screen.size = size
            parts.replay.note("size", *size)
            parts.stack.resize(size)

    def _set_pause(self, by_game: bool, minimized: bool) -> None:
        parts = self._parts
        if not parts.gate.in_scene:  # a scene will do it again by itself
            parts.replay.note("paused", by_game, minimized)
        self._paused_by_game, self._minimized = by_game, minimized
        parts.audio.set_paused(by_game or minimized or self.inspector is not None)
        parts.stack.paused = by_game or minimized

    def _inspect(self, inspector: "Inspector") -> bool:
        """Returns whether the game is to run a tick."""
        is_stepping = inspector.tick()
        if self._parts.driver.match is not None:  # which a step has begun
            inspector.close()
        if not inspector.is_open:
            self._set_inspector(None)
        return is_stepping

    def _set_inspector(self, inspector: "Inspector | None") -> None:
        self.inspector = inspector
        self._parts.get_tools().draw_more = None if inspector is None else inspector.draw
        self._parts.audio.set_paused(self._parts.stack.paused or inspector is not None)

    def _follow_replay(self) -> None:
        """Do what was done before this tick of the recorded run."""
        parts = self._parts
        for change, first, second in parts.replay.take_changes():
            if change == "paused":
                self._set_pause(bool(first), bool(second))
            else:
                self.resize((first, second))
        has_stopped = parts.stack.paused or self._quitting or parts.stack.finished
        parts.replay.begin_tick(parts.inputs, has_stopped=has_stopped)

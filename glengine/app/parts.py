"""The parts of an app, each with one job, and how they are joined."""

import threading
from typing import TYPE_CHECKING

from glengine._core.side_effects import Gate
from glengine.app.assets import Cache
from glengine.app.audio_output import AudioOutput
from glengine.app.input.state import InputState
from glengine.app.replay.session import ReplaySession
from glengine.app.screen import Screen
from glengine.app.stack import Attach, SceneStack
from glengine.app.tick import TickDriver
from glengine.app.window_state import WindowState
from glengine.errors import Error
from glengine.events.bus import Bus, dispatcher_of

if TYPE_CHECKING:
    from glengine.app.tools import Tools


class Parts:
    """No part knows the App, and none of them opens a device until it is asked to."""

    def __init__(
        self, replay: ReplaySession, attach: Attach, *, headless: bool, pixel_art: bool, check: bool
    ) -> None:
        self.start = start = replay.start
        self.replay = replay
        self.gate = gate = Gate(replaying=replay.is_playing)
        self.events = Bus()
        dispatcher = dispatcher_of(self.events)
        self.inputs = InputState(dispatcher, 1 / start.tick_rate)
        self.inputs.is_replaying = replay.is_playing
        self.assets = Cache(background=not headless and not replay.is_playing)
        self.stack = SceneStack(attach, start.seed, dispatcher, gate)
        self.driver = TickDriver(self.stack, self.inputs, dispatcher, gate, check)
        self.screen = Screen(self.stack, gate, start.size, pixel_art=pixel_art)
        self.window = WindowState(self.screen, gate)
        self.audio = AudioOutput(self.stack, start.tick_rate, offline=bool(headless))
        self.tools: Tools | None = None
        self.is_closed = False
        self._thread = threading.get_ident()
        self.inputs.label_of = self.window.label_of
        self.inputs.paste, self.inputs.copy = self.window.paste, self.window.copy

    def get_tools(self) -> "Tools":
        if self.tools is None:
            from glengine.app.tools import Tools

            self.tools = Tools(self.screen, self.stack, self.start.tick_rate)
        return self.tools

    def check_usable(self) -> None:
        if self.is_closed:
            raise Error("the app is closed")
        if threading.get_ident() != self._thread:
            raise Error("an app can be used only from the thread that made it")

    def check_idle(self, call: str, hint: str = "") -> None:
        if self.stack.busy or self.is_closed or threading.get_ident() != self._thread:
            self.check_usable()
            raise Error(f"app.{call}() cannot be called from inside a scene{hint}")

    def close(self) -> None:
        try:
            self.driver.set_match(None)
            self.stack.close()
        finally:
            self.is_closed = self.assets.closed = True
            if self.tools is not None:
                self.tools.close()
            self.gate.close()
            self.audio.close()
            self.screen.close()
            self.replay.close()

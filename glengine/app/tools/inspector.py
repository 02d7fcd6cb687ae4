"""Holds a game still, and shows and edits the entity that is clicked."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

from glengine import ui
from glengine.app.assets import Assets, Loader
from glengine.app.input.bindings import BUTTONS
from glengine.app.input.input import Input
from glengine.app.input.state import COMMAND, InputState, RawInput
from glengine.app.parts import Parts
from glengine.app.tools.field_editor import FieldEditor
from glengine.app.tools.picking import entities_at, outlines_of
from glengine.ecs.entity import Entity
from glengine.events.bus import Bus, dispatcher_of
from glengine.graphics.canvas import Canvas
from glengine.ui.routing import InputRouter
from glengine.world.world import simulation_of

WIDTH, MARGIN = 310, 8
GOLD, MUTED, RED = "#ffd166", "#aab2c8", "#ff6b6b"
STEP_KEY = "period"


class Inspector:
    """It takes all input while it is open, and passes on only how that leaves the keys and pads."""

    def __init__(self, parts: Parts) -> None:
        self._parts, self.is_open = parts, True
        self.picked: Entity | None = None
        self._steps, self._is_stale = 0, True
        self._for_game: dict[tuple[str, object], RawInput] = {}
        self._inputs = inputs = InputState(dispatcher_of(Bus()), parts.inputs.dt)
        inputs.label_of, inputs.pointer = parts.inputs.label_of, parts.inputs.pointer
        inputs.paste, inputs.copy = parts.inputs.paste, parts.inputs.copy
        self._window = SimpleNamespace(size=parts.screen.size)  # until the first frame says
        assets = Assets(Loader(parts.assets, (Path.cwd(),)))
        host: Any = SimpleNamespace(app=self._window, assets=assets, input=Input(inputs))
        self.router = InputRouter(host, inputs)
        self._build(ui.Interface(self.router.tree))

    def close(self) -> None:
        self.is_open = False
        self._for_game |= {each[:2]: each for each in self._inputs.queue if each[::2] == ("set", 0)}
        self._pass_on()

    def tick(self) -> bool:
        """In place of one of the game's. Returns whether the game is to run one now."""
        inputs, runner = self._inputs, self._parts.stack.top
        if self._is_stale:
            self._refresh()
        self._take_queue()
        inputs.take(runner.scene.camera, (), self.router)
        inputs.send_events()
        for kind, name, value in inputs.taken:
            is_for_game = name in inputs.down and name not in (*BUTTONS, STEP_KEY)
            if kind == "set" and (is_for_game or not value):
                self._for_game[kind, name] = kind, name, value
        inputs.taken.clear()
        if "mouse_left" in inputs.pressed:
            under = entities_at(runner, inputs.pointer / self._scale())
            after = under.index(self.picked) + 1 if self.picked in under else 0
            self.picked, self._is_stale = under[after % len(under)] if under else None, True
            is_on_right = inputs.pointer.x > self._window.size[0] - WIDTH - MARGIN
            is_on_left = inputs.pointer.x < WIDTH + MARGIN
            if under and (is_on_right if self._side == "top_right" else is_on_left):
                self._change_sides()  # or the fields would cover it
        if "escape" in inputs.pressed:
            self._for_game.pop(("set", "escape"), None)
            self.close()
        if not (self._steps or STEP_KEY in inputs.pressed):
            return False
        self._steps, self._is_stale = 0, True
        self._pass_on()
        return True

    def draw(self, canvas: Canvas, size: tuple[float, float]) -> None:
        """Over the whole of the game's screen, which is of that size on this canvas."""
        self._window.size = round(size[0]), round(size[1])
        if self._is_stale or not self._is_alive():
            self._refresh()
        self._panel.height = max(size[1] - 2 * MARGIN, 1) if self.picked else None
        if self.picked is not None:
            for corners in outlines_of(self._parts.stack.top, self.picked):
                points = [tuple(corner * self._scale()) for corner in corners]
                for color, width in (("black", 4), (GOLD, 2)):
                    canvas.line(points, points[1:] + points[:1], color=color, width=width)
        self.router.draw(canvas, live=True)

    def _build(self, interface: ui.Interface) -> None:
        is_editable = not self._parts.replay.is_exact
        self._title, self._name = ui.Label(grow=True), ui.Label(color=GOLD, size=17)
        self._note = ui.Label(width=WIDTH - 24, color=MUTED, size=13)
        self._advice = "Enter sets a value" if is_editable else "An edit would spoil the replay"
        self.fields = FieldEditor(self._report, is_editable=is_editable)
        buttons = (
            ui.Button("Step", self._step, tooltip="Run one tick. The full stop key does too"),
            ui.Button("Resume", self.close, tooltip="Escape and Shift+F3 do too"),
            ui.Button("<>", self._change_sides, tooltip="Move this panel to the other side"),
        )
        rows = ui.Row(self._title, *buttons), self._name, self._note, self.fields
        self._panel = ui.Panel(*rows, width=WIDTH, padding=12, color="#0e111cf4")
        self._interface, self._side = interface, "top_right"
        interface.theme = ui.Theme(size=14, radius=5)
        interface.add(self._panel, self._side, margin=MARGIN, keys=False)

    def _step(self) -> None:
        self._steps += 1

    def _change_sides(self) -> None:
        self._side = "top_left" if self._side == "top_right" else "top_right"
        self._interface.remove(self._panel)
        self._interface.add(self._panel, self._side, margin=MARGIN, keys=False)

    def _report(self, problem: str) -> None:
        self._note.text, self._note.color = problem or self._advice, RED if problem else MUTED
        self._is_stale |= not problem

    def _is_alive(self) -> bool:
        picked = self.picked
        return picked is None or (
            picked.alive and picked.world is self._parts.stack.top.scene.world
        )

    def _refresh(self) -> None:
        world = self._parts.stack.top.scene.world
        self.picked = picked = self.picked if self._is_alive() else None
        self._title.text = f"Tick {world.tick:,}"
        count = len(simulation_of(world).store)
        self._name.text = type(picked).__name__ if picked else f"{count:,} entities"
        self._note.text = self._advice if picked else "Click one. Click again for one beneath it"
        self._note.color, self.fields.visible, self._is_stale = MUTED, picked is not None, False
        self.fields.show(picked)

    def _scale(self) -> float:
        return float(self._window.size[0] / self._parts.screen.size[0])

    def _take_queue(self) -> None:
        queue = self._parts.inputs.queue
        while queue:
            kind, name, value = event = queue.popleft()
            if kind in ("pointer", "stick", "focus", COMMAND):
                self._for_game[kind, name] = event
            elif kind == "pad":
                self._for_game[kind, value] = event
            self._inputs.add(kind, name, value * self._scale() if kind == "pointer" else value)

    def _pass_on(self) -> None:
        self._parts.inputs.queue += self._for_game.values()
        self._for_game.clear()

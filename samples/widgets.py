"""Every widget, for a mouse, a finger, a keyboard or a gamepad."""

from dataclasses import replace
from functools import partial

import glengine as ge
from glengine import ui

SIZE = (960, 600)
GOLD, MUTED = "#ffd166", "#aab2c8"
CARGO = {
    "Apples": ("#ff6b6b", "Sell them before they spoil"),
    "Mail": ("#f4f7ff", "Forty letters and one parcel that ticks"),
    "Gold": (GOLD, "Heavy, and popular with pirates"),
    "Tea": ("#80ed99", "Keep it dry"),
    "Ice": ("#72ddf7", "Fly high, and it will last"),
}


class Compass(ui.CustomWidget):
    """A widget of the game's own: drag it round, or turn it with Left and Right."""

    focusable = True
    heading = 45.0

    def measure(self) -> tuple[float, float]:
        return 92, 92

    def draw(self, canvas: ge.Canvas, rect: ge.Rect, state: str) -> None:
        canvas.circle(rect.center, 40, color=self.theme.control if state == "idle" else "#4a5578")
        tip = rect.center + ge.Vec2.from_angle(self.heading - 90) * 32
        canvas.line(rect.center, tip, color=self.theme.accent, width=5)

    def drag(self, at: ge.Vec2) -> None:
        self.heading = (at - self.rect.size / 2).angle + 90

    def press_key(self, name: str) -> bool:
        self.heading += {"left": -15, "right": 15}.get(name, 0)
        return name in ("left", "right")


class Form(ge.Scene):
    background = "#262e49"

    def start(self) -> None:
        self.input.bind_all({"climb": ["up"], "dive": ["down"], "fire": ["space", "pad_a"]})
        self.news = ui.Label("Ready when you are.", align="center", color=MUTED)
        pages = {
            "Flight": self.flight(),
            "Cargo": self.cargo(),
            "Log": self.log(),
            "Keys": self.keys(),
        }
        title = ui.Label("Flight plan", size=34, color=GOLD, align="center")
        frame = ui.Skin("art/frame.png", 14)
        self.ui.add(ui.Panel(title, ui.Tabs(pages), self.news, skin=frame, padding=28, width=620))
        keys = "Arrows, Tab or D-pad: choose    Enter or A: use    Space or X: pick up    Esc: quit"
        self.ui.add(ui.Label(keys, size=16, color=MUTED), "top_left", margin=10)

    def flight(self) -> ui.Widget:
        self.name = ui.TextField(placeholder="Your name", max_length=30, grow=True)
        self.plane = ui.Dropdown(["Sparrow", "Heron", "Albatross", "Swift", "Old Goose"])
        self.fuel = ui.ProgressBar(0.6, grow=True)
        self.pump = ui.Slider(60, high=100, step=5, on_change=self.fill, grow=True)
        self.launch = ui.Button("Take off", self.ask, grow=True, tooltip="Asks before it does")
        fields = {"Pilot": self.name, "Plane": self.plane, "Pump": self.pump, "Fuel": self.fuel}
        cells = [each for text, field in fields.items() for each in (ui.Label(text), field)]
        return ui.Column(
            ui.Row(
                ui.Grid(*cells, columns=2, grow=True), Compass(tooltip="Heading"), align="center"
            ),
            ui.Toggle("Cleared by the tower", True, on_change=self.clear),
            ui.Row(self.launch, ui.Button("Start over", self.start_over, grow=True)),
        )

    def cargo(self) -> ui.Widget:
        self.hold: list[str | None] = [*CARGO, *[None] * 43]
        self.slots = [
            ui.Button(
                "", width=80, height=80, tooltip=None, drag_data=None, on_drop=partial(self.swap, n)
            )
            for n in range(len(self.hold))
        ]
        self.swap(0, 0)
        return ui.ScrollView(ui.Grid(*self.slots, columns=6), height=280)

    def swap(self, first: int, second: int) -> None:
        self.hold[first], self.hold[second] = self.hold[second], self.hold[first]
        for number, (slot, item) in enumerate(zip(self.slots, self.hold, strict=True)):
            color, slot.tooltip = CARGO[item] if item else (None, None)
            slot.text = ui.Label(item, color=color) if item else ""
            slot.drag_data = number if item else None

    def log(self) -> ui.Widget:
        def row(number: int) -> ui.Widget:
            hours = ui.Label(f"{number * 7 % 11 + 1} h", color=MUTED)
            return ui.Row(ui.Label(f"Flight {number:,}", grow=True), hours)

        flights = ui.ListView(range(1, 10_001), row, on_select=self.recall, height=280)
        self.notes = ui.TextField(placeholder="Notes", lines=10, max_length=2000, grow=True)
        return ui.Row(flights, self.notes)

    def keys(self) -> ui.Widget:
        actions = ("climb", "dive", "fire")
        rows = [ui.Row(ui.Label(name.title(), grow=True), ui.KeyBinder(name)) for name in actions]
        return ui.Column(*rows, ui.Toggle("Right to left", on_change=self.mirror))

    def recall(self, number: int) -> None:
        self.notes.text += f"Flight {number:,} went well.\n"

    def mirror(self, is_mirrored: bool) -> None:
        self.ui.theme = replace(self.ui.theme, right_to_left=is_mirrored)

    def fill(self, litres: float) -> None:
        self.world.tween(self.fuel, 0.3, value=litres / 100)

    def clear(self, is_cleared: bool) -> None:
        self.launch.enabled = is_cleared

    def ask(self) -> None:
        question = ge.RichText("Take off in the [b][color=gold]{}[/color][/b]?", self.plane.value)
        self.ui.add(ui.Dialog(ui.Label(question), buttons={"Go": self.take_off, "Wait": None}))

    def take_off(self) -> None:
        self.news.text = f"Off you go, {self.name.text or 'stranger'}!"
        self.pump.value = 0
        self.world.tween(self.fuel, 3, value=0)

    def start_over(self) -> None:
        self.app.switch(Form, transition="slide_left")

    def update(self, dt: float) -> None:
        if self.input.pressed("escape"):
            self.app.quit()


if __name__ == "__main__":
    ge.run(Form, size=SIZE, title="Widgets")

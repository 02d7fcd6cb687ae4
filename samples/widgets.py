"""Every widget, for a mouse, a finger, a keyboard or a gamepad."""

import glengine as ge
from glengine import ui

SIZE = (960, 600)


class Form(ge.Scene):
    background = "#262e49"

    def start(self) -> None:
        self.name = ui.TextField(placeholder="Your name", max_length=30, grow=True)
        self.fuel = ui.ProgressBar(0.6, grow=True)
        self.pump = ui.Slider(60, high=100, step=5, on_change=self.fill, grow=True)
        self.launch = ui.Button("Take off", self.take_off, grow=True)
        self.news = ui.Label("Ready when you are.", align="center", color="#aab2c8")
        form = ui.Panel(
            ui.Label("Flight plan", size=34, color="#ffd166", align="center"),
            ui.Row(ui.Label("Pilot", width=80), self.name),
            ui.Row(ui.Label("Pump", width=80), self.pump),
            ui.Row(ui.Label("Fuel", width=80), self.fuel),
            ui.Toggle("Cleared by the tower", True, on_change=self.clear),
            ui.Row(self.launch, ui.Button("Start over", self.start_over, grow=True)),
            self.news,
            image="art/frame.png",
            border=14,
            padding=32,
            width=460,
        )
        self.ui.add(form)
        keys = "Arrows, Tab or D-pad: choose    Enter or A: use    Esc: quit"
        self.ui.add(ui.Label(keys, size=16, color="#aab2c8"), "top_left")

    def fill(self, litres: float) -> None:
        self.world.tween(self.fuel, 0.3, value=litres / 100)

    def clear(self, is_cleared: bool) -> None:
        self.launch.enabled = is_cleared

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

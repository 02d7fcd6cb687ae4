"""The menu of the samples."""

from functools import partial

from glengine import ui
from glengine.app import Scene
from glengine.cli.games import samples, samples_folder, summary_of
from glengine.graphics import Canvas

SIZE = (1040, 620)
GAMES = (
    "shooter",
    "platformer",
    "quest",
    "swarm",
    "skirmish",
    "versus",
    "sandbox",
    "maze",
    "balls",
)
PICTURE = (416, 96, 600, 375)
GOLD, MUTED = "#ffd166", "#aab2c8"


class Menu(Scene):
    """It quits once one is `chosen`."""

    background = "#171c2e"

    def __init__(self, last: str | None = None) -> None:
        self._last, self._summaries = last, {n: summary_of(p) for n, p in samples().items()}
        self.chosen: str | None = None

    def start(self) -> None:
        def grid(names: list[str]) -> list[ui.Widget]:
            made = [
                ui.Button(name, partial(self._choose, name), width=179, height=36) for name in names
            ]
            self._buttons += made
            return [ui.Row(*made[n : n + 2], spacing=8) for n in range(0, len(made), 2)]

        self._buttons: list[ui.Button] = []
        self._pointer = self.input.pointer
        self.ui.theme = ui.Theme(size=18)
        topics = [name for name in self._summaries if name not in GAMES]
        headings = (ui.Label(text, size=15, color=MUTED, height=26) for text in ("GAMES", "TOPICS"))
        rows = next(headings), *grid(list(GAMES)), next(headings), *grid(topics)
        self.ui.add(ui.Column(*rows, spacing=7), "top_left", margin=(24, 66))
        for button in self._buttons:
            if button.text == self._last:
                button.focus()

    def _choose(self, name: str) -> None:
        self.chosen = name
        self.app.quit()

    def update(self, dt: float) -> None:
        pointer, self._pointer = self._pointer, self.input.pointer
        for button in self._buttons if pointer != self._pointer else ():
            if button.rect.contains(self._pointer):
                button.focus()
        if self.input.pressed("escape"):
            self.app.quit()

    def draw(self, canvas: Canvas) -> None:
        name = next(str(button.text) for button in self._buttons if button is self.ui.focused)
        x, y, width, height = PICTURE
        canvas.text("glengine", (24, 14), size=34, color=GOLD)
        keys = "Arrows or mouse: choose    Enter or click: play    Esc: quit"
        canvas.text(keys, (SIZE[0] - 24, 38), size=16, anchor="right", color=MUTED)
        canvas.rect(PICTURE, color="#0e111c")
        if (path := samples_folder() / f"art/pictures/{name}.webp").exists():
            canvas.image(path, (x + width / 2, y + height / 2))
        canvas.rect((x - 2, y - 2, width + 4, height + 4), color="#343d5c", outline=2, radius=3)
        canvas.text(self._summaries[name], (x, y + height + 16), width=width)
        hint = (
            f"glengine play {name}        In any game, F3: profile    F9: record    F12: screenshot"
        )
        canvas.text(hint, (x, SIZE[1] - 24), size=14, anchor="bottom_left", color=MUTED)

"""The panels that the screens draw."""

import glengine as ge

from .records import PLACES, Entry
from .things import WIDTH

INK, PAPER, GOLD, MUTED = "#10162a", "#f4f7ff", "#ffd166", "#b4c2de"
MIDDLE = WIDTH / 2


def panel(canvas: ge.Canvas, top: float, height: float) -> None:
    area = (MIDDLE - 230, top, 460, height)
    canvas.rect(area, color=INK + "e0", radius=18)
    canvas.rect(area, color=PAPER + "40", radius=18, outline=2)


def card(canvas: ge.Canvas, top: float, heading: str, lead: str, keys: dict[str, str]) -> None:
    panel(canvas, top, 166 + 30 * len(keys))
    canvas.text(heading, (MIDDLE, top + 56), size=52, color=GOLD, anchor="center")
    canvas.text(lead, (MIDDLE, top + 110), size=23, color=PAPER, anchor="center")
    for row, (key, action) in enumerate(keys.items()):
        y = top + 160 + 30 * row
        canvas.text(key, (MIDDLE + 10, y), size=18, color=PAPER, anchor="right")
        canvas.text(action, (MIDDLE + 30, y), size=18, color=MUTED, anchor="left")


def table(
    canvas: ge.Canvas,
    top: float,
    entries: list[Entry],
    title: str = "HIGH SCORES",
    mine: Entry | None = None,
) -> None:
    panel(canvas, top, 68 + 30 * PLACES)
    canvas.text(title, (MIDDLE, top + 32), size=20, color=GOLD, anchor="center")
    for row in range(PLACES):
        y, entry = top + 70 + 30 * row, entries[row] if row < len(entries) else None
        color = PAPER + "50" if entry is None else GOLD if entry is mine else PAPER
        canvas.text(row + 1, (MIDDLE - 190, y), size=18, color=MUTED, anchor="left")
        name = "-" if entry is None else entry.name + "_" * (entry is mine)
        canvas.text(name, (MIDDLE - 158, y), size=18, color=color, anchor="left")
        if entry is not None:
            canvas.text(f"wave {entry.wave}", (MIDDLE + 20, y), size=18, color=MUTED, anchor="left")
            canvas.text(f"{entry.score:,}", (MIDDLE + 190, y), size=18, color=color, anchor="right")

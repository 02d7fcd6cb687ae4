"""The buttons and the figures round the edge of the screen."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import glengine as ge
from glengine import ui

from .controls import Controls
from .orders import PLANS
from .pieces import COLORS, NAMES, Tank
from .view import INK

if TYPE_CHECKING:
    from .play import Play

SIZE = (1280, 720)
GOLD, MUTED = "#ffd166", "#aab2c8"
THEME = ui.Theme(size=17, panel=INK + "f0")
HELP = (
    "Drag: select    Right click: attack    Shift + right click: run    "
    "Space: whole army    WASD: scroll    Esc: menu"
)
TIPS = {"factory": "Makes troopers or tanks", "turret": "Shells enemies that come near"}


def card(heading: str, lead: str, *widgets: ui.Widget) -> ui.Panel:
    title = ui.Label(heading, size=48, color=GOLD, align="center")
    return ui.Panel(title, ui.Label(lead, color=MUTED, align="center", width=400), *widgets)


def sentence(problem: str) -> str:
    return problem[:1].upper() + problem[1:]


class Card(ge.Scene):
    """It pauses an offline game."""

    overlay = True

    def __init__(self, heading: str, lead: str, stay: str, leave: Callable[[], None]) -> None:
        self._words, self._stay, self._leave = (heading, lead), stay, leave

    def start(self) -> None:
        buttons = ui.Button(self._stay, self.app.pop), ui.Button("Leave", self.leave)
        self.ui.theme = THEME
        self._card = self.ui.add(card(*self._words, *buttons))

    def leave(self) -> None:
        self.app.pop()
        self._leave()

    def update(self, dt: float) -> None:
        if self.input.pressed("escape"):
            self.app.pop()


class Hud:
    def __init__(self, game: "Play", controls: Controls) -> None:
        self.game, self.controls = game, controls
        self.news = self.warning = "", 0.0  # each with when it is stale
        self.plans = {
            plan: ui.Button(
                f"{plan.title()}: {PLANS[plan].COST}",
                partial(controls.choose_plan, plan),
                tooltip=TIPS[plan],
            )
            for plan in ("factory", "turret")
        }
        self.products = ui.Row(
            ui.Button("Make troopers", partial(controls.produce, False), tooltip="They are free"),
            ui.Button(
                f"Make tanks: {Tank.COST}",
                partial(controls.produce, True),
                tooltip="They hit crowds hard, but cannot cross footbridges",
            ),
            visible=False,
        )
        army = ui.Button("Whole army", controls.select_army)
        self.bar = ui.Panel(ui.Row(self.products, *self.plans.values(), army), padding=8)
        game.ui.add(self.bar, "bottom_right", margin=10, keys=False)

    def announce(self, text: str) -> None:
        self.news = text, self.game.world.time + 4

    def refresh(self) -> None:
        team = self.game.team
        self.bar.visible = team is not None
        if team is not None:
            factories = self.controls.factories()
            self.products.visible = bool(factories)
            for tanks, button in enumerate(self.products.children):
                button.enabled = any(each.makes_tanks != tanks for each in factories)
            for plan, button in self.plans.items():
                button.enabled = self.game.gold[team] >= PLANS[plan].COST

    def draw(self, canvas: ge.Canvas, status: str) -> None:
        game, team, width = self.game, self.game.team, SIZE[0]
        canvas.rect((0, 0, width, 36), color=INK + "f0")
        limits, figures = game.limits(), "Watching"
        if team is not None:
            army = f"Army {game.armies()[team]} of {limits[team]}"
            figures = f"Gold {game.gold[team]}  (+{game.income(team)})      {army}"
        canvas.text(figures, (14, 18), size=18, color=GOLD, anchor="left")
        for each, name in enumerate(NAMES):
            who = "you" if each == team else "computer" if game.computers[each] else "player"
            x, color = 400 + 150 * each, COLORS[each] + ("ff" if each in game.standing else "50")
            canvas.text(f"{name}: {who}", (x, 14), size=15, color=color, anchor="left")
            canvas.rect((x, 26, 130, 4), color="#343d5c")
            canvas.rect((x, 26, min(limits[each] / 4, 130), 4), color=color)
        canvas.text(status, (width - 14, 18), size=15, color=MUTED, anchor="right")
        for (text, until), y, size in ((self.news, 84, 24), (self.warning, 120, 17)):
            if game.world.time < until:
                style: dict[str, Any] = {"anchor": "top", "align": "center", "outline": 2}
                canvas.text(text, (width / 2, y), size=size, width=900, **style)
        if team is not None:
            canvas.text(HELP, (width / 2, 52), size=14, anchor="center", outline=1)

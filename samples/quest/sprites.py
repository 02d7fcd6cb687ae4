"""The sprite sheet, and the base of everything that stands in a map."""

from __future__ import annotations

import math
from collections.abc import Awaitable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import glengine as ge
from glengine.scripts import Script, walk

if TYPE_CHECKING:
    from .adventure import Adventure

SHEET = ge.SpriteSheet.load(Path(__file__).parent / "art/sprites.json")
TILES, HERO, PEOPLE, FOES = 1, 2, 4, 8  # collision bits


@cache
def clip(name: str, fps: float = 8, times: float = math.inf) -> ge.Animation:
    return SHEET.animation(name, fps=fps, times=times)


def still(name: str) -> ge.Image:
    return SHEET[f"{name}_0"]


class Sprite(
    ge.Entity, pivot=(0.5, 0.75), sort_origin=0, flash=0, flash_color="white", outline_width=0
):
    """Its position is where it stands."""

    def begin(self, game: Adventure) -> None:
        """The hero has come into its map."""

    def struck(self, game: Adventure) -> None:
        """The sword has hit it."""

    def can_use(self, game: Adventure) -> bool:
        return False

    def use(self, game: Adventure) -> Awaitable[None]:
        """The script for the action button."""
        raise NotImplementedError

    def blink(self, color: str = "white", seconds: float = 0.25) -> None:
        self.flash, self.flash_color = 1, color
        self.world.tween(self, seconds, flash=0)


class Actor(Sprite, ge.Character):
    """It walks, and follows one script at a time. With a `look`, it has a picture for each way."""

    shape: ge.Shape = ge.Circle(5)
    look: str = ""
    pose: str = ""  # in place of standing or walking
    facing: ge.Vec2 = ge.Vec2(0, 1)
    routine: Script | None = None

    def follow(self, routine: Awaitable[None] | None) -> None:
        if self.routine is not None:
            self.routine.cancel()
        self.routine = None if routine is None else self.world.run_script(routine)

    def face(self, point: ge.Vec2) -> None:
        self.facing = (point - self.position).normalize() or self.facing

    def update(self, dt: float) -> None:
        if not self.look:
            return
        if (is_moving := self.velocity.length > 4) and not self.pose:
            self.turn()
        x, y = self.facing
        way = "side" if abs(x) > 0.65 else "down" if y > 0 else "up"
        self.flip_x = x < -0.65
        self.image = clip(f"{self.look}_{self.pose or ('walk' if is_moving else 'stand')}_{way}")

    def turn(self) -> None:
        self.facing = self.velocity.normalize()

    async def go_to(self, game: Adventure, goal: ge.Vec2, speed: float, steps: int = 99) -> None:
        """Round what is in the way, for at most that many straight lines."""
        start, end = game.grid.cell_at(self.position), game.grid.cell_at(goal)
        if start and end and (path := game.grid.find_path(start, end, nearest=True)):
            for cell in path.smooth(radius=6).cells[1 : steps + 1] or path.cells:
                await walk(self, game.grid.center_of(cell), speed)

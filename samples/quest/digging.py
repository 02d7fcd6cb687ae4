"""The spade. The tileset's terrain set mends the edges of each hole."""

from __future__ import annotations

from typing import TYPE_CHECKING

import glengine as ge

from .things import drop

if TYPE_CHECKING:
    from .adventure import Adventure


class Buried(ge.Entity):
    shape = ge.Circle(6)
    visible = False
    item: str = "coins"


def dig(game: Adventure, point: ge.Vec2) -> None:
    ground = game.tiles("Ground")
    cell = ground.cell_at(point)
    if game.place != "village" or cell is None or not is_soft(game, cell):
        game.sound("hit", 0.2)
        return
    is_fresh = ground.terrain_at(cell) == "Grass"
    ground.paint_terrain(cell, "Dug")
    game.tiles("Litter")[cell] = 0
    game.sound("dig")
    game.dirt.burst(middle := ground.center_of(cell), 16)
    for buried in game.world.in_shape(ge.Circle(12), middle, Buried)[:1]:
        game.tell(game.receive(buried.item))
        buried.destroy()
    if is_fresh and game.world.random.random() < 0.15:
        drop(game, middle, "coin")


def is_soft(game: Adventure, cell: tuple[int, int]) -> bool:
    return not any(game.tiles(name)[cell] for name in ("Roads", "Water", "Blocked"))

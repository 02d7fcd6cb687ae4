"""Day and night, and the dark and the fog underground."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import glengine as ge

from .foes import Foe
from .screen import INK

if TYPE_CHECKING:
    from .adventure import Adventure

HOUR = 12  # seconds
NIGHT, DAWN, DAY, DUSK = (70, 80, 150), (255, 200, 190), (255, 255, 255), (255, 170, 130)
SKY = (
    (0, NIGHT),
    (4.5, NIGHT),
    (6, DAWN),
    (8, DAY),
    (17, DAY),
    (19, DUSK),
    (20.5, NIGHT),
    (24, NIGHT),
)
# By a map's property `light`.
INDOORS = {"hearth": (215, 185, 165), "fog": (100, 100, 150), "gloom": (110, 100, 165)}


def daylight(hour: float) -> tuple[int, ...]:
    (start, early), (end, late) = next(pair for pair in pairwise(SKY) if hour < pair[1][0])
    part = (hour - start) / (end - start)
    return tuple(round(a + (b - a) * part) for a, b in zip(early, late, strict=True))


def fit_fog(game: Adventure) -> None:
    """To the map that the hero has just entered."""
    if "fog" in game.layers:
        game.remove_layer("fog")
    if game.here.properties["light"] == "fog":
        game.add_layer(ge.FogLayer(game.sight, color=INK, dim=0.55, fade=0.25))


def light_up(game: Adventure) -> None:
    kind = game.here.properties["light"]
    ambient = INDOORS.get(kind) or daylight(game.hour)
    game.lights.ambient, game.lights.visible = ambient, ambient != DAY
    if isinstance(fog := game.layers.get("fog"), ge.FogLayer):
        game.explored = game.explored | game.seen
        fog.show(game.seen, game.explored)
        for foe in game.world.all(Foe):
            foe.visible = game.is_in_sight(foe)

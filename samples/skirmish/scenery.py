"""The picture of the map. Nothing collides with it, so its layers are local."""

import numpy as np

import glengine as ge

from . import land
from .land import CELL, CELLS

# In tiles.png, after the 16 pieces of shore.
DECK, TREES, TUFTS = 17, (19, 22), (23, 28)
GRASS = np.array([(62, 104, 66), (92, 134, 74)])


def add_scenery(scene: ge.Scene) -> None:
    random, tiles = ge.Random(1), ge.Tileset(scene.assets.image("art/tiles.png"), (CELL, CELL))
    shape = (CELLS, CELLS)
    lushness = random.random((CELLS // 4 + 2, CELLS // 4 + 2, 1))
    grass = ge.Image((GRASS[0] + lushness * (GRASS[1] - GRASS[0])).astype(np.uint8))

    # Marching squares: these tiles lie between the cells, and each corner is wet or dry.
    wet = np.pad(land.WATER, 1, "edge")
    shores = wet[:-1, :-1] + 2 * wet[:-1, 1:] + 4 * wet[1:, :-1] + 8 * wet[1:, 1:]

    things = random.randint(*TUFTS, shape) * (random.random(shape) < 0.16) * ~land.WATER
    things = np.where(land.WOODS, random.randint(*TREES, shape), things)
    upwards = land.UPWARDS | np.rot90(land.SIDEWAYS)
    things = np.where(land.BRIDGES, DECK + (upwards | np.rot90(upwards, 2)), things)

    for layer in (
        ge.ImageLayer("grass", grass, scale=4 * CELL, position=(-4 * CELL,) * 2, local=True),
        ge.TileLayer("water", tiles, shores + (shores > 0), position=(-CELL / 2,) * 2, local=True),
        ge.TileLayer("things", tiles, things, local=True),
    ):
        scene.add_layer(layer, below="wells")


def chart() -> np.ndarray:
    """The map with a pixel for each cell."""
    kinds = [land.BRIDGES[..., None], land.WATER[..., None], land.WOODS[..., None]]
    colors = np.array([(170, 130, 84), (48, 110, 160), (34, 72, 48)])
    return np.array(np.select(kinds, list(colors), GRASS[1]), np.uint8)

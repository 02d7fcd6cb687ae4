"""Tile layers of every orientation, and plain geometry and searches to check grids against."""

import heapq
import itertools
import math

import numpy as np
from support import flat

import glengine as ge
from glengine.maps.orientation import GridLayout
from glengine.maps.tile_layer import data_of

LAYOUTS = {
    "square": GridLayout((16, 16)),
    "oblong": GridLayout((24, 16)),
    "isometric": GridLayout((48, 24), "isometric", rows=9),
    "oblique": GridLayout((24, 20), "oblique", skew=(6, -3)),
    **{
        f"{kind} {'yx'[x]} {('odd', 'even')[even]}": GridLayout(
            size, kind, side=side, staggers_x=x, staggers_even=even
        )
        for kind, size, side in (("staggered", (48, 24), 0), ("hexagonal", (32, 32), 16))
        for x in (False, True)
        for even in (False, True)
    },
}
FEW = ["square", "oblong", "isometric", "staggered y odd", "hexagonal x even", "hexagonal y odd"]


def layer_of(cells, layout="square", **options):
    """Tile 1 is solid, and tile 2 is not."""
    width, height = LAYOUTS[layout].size
    tileset = ge.Tileset(flat(2 * width, height), (width, height))
    layer = ge.TileLayer("walls", tileset, np.asarray(cells, int), **options)
    data_of(layer).set_layout(LAYOUTS[layout])
    layer.solid = [1]
    return layer


def scattered(seed, shape, density, block=1):
    """Walls in blocks, as 0 and 1."""
    coarse = np.random.default_rng(seed).random([-(-side // block) for side in shape]) < density
    return np.kron(coarse, np.ones((block, block), int))[: shape[0], : shape[1]]


def cells_of(layer):
    return [(x, y) for y, x in np.ndindex(data_of(layer).cells.shape)]


def neighbours_of(layer):
    """For each cell: (neighbour, length, the cells beside the step), by shared corners."""
    corners = data_of(layer).layout.corners
    outlines = {
        cell: {tuple(np.round(layer.center_of(cell) + each, 6)) for each in corners}
        for cell in cells_of(layer)
    }
    shared = {cell: {} for cell in outlines}
    for one, other in itertools.permutations(outlines, 2):
        if max(abs(one[0] - other[0]), abs(one[1] - other[1])) <= 2:
            shared[one][other] = len(outlines[one] & outlines[other])
    steps = {cell: [] for cell in outlines}
    for cell, others in shared.items():
        for other, count in others.items():
            beside = [c for c, n in others.items() if n == 2 and shared[c].get(other) == 2]
            if count == 2:
                steps[cell].append((other, 1, []))
            elif count == 1 and len(beside) == 2:
                steps[cell].append((other, math.sqrt(2), beside))
    return steps


def dijkstra(steps, free, costs, goal):
    best, waiting = np.full(free.shape, np.inf), [(0.0, goal)] if free[goal[::-1]] else []
    while waiting:
        cost, cell = heapq.heappop(waiting)
        if best[cell[::-1]] == np.inf:
            best[cell[::-1]] = cost
            for other, length, beside in steps[cell]:
                if all(free[each[::-1]] for each in (other, *beside)):
                    heapq.heappush(waiting, (cost + length * costs[cell[::-1]], other))
    return best


def distances_to_walls(layer, points):
    """From each point to the nearest solid tile; 0 inside one."""
    centres = [layer.center_of(cell) for cell in cells_of(layer) if layer[cell] == 1]
    corners = np.array(data_of(layer).layout.corners)
    starts = np.array(centres).reshape(-1, 1, 2) + corners
    sides = np.roll(corners, -1, axis=0) - corners
    offsets = np.asarray(points, float).reshape(-1, 1, 1, 2) - starts
    along = ((offsets * sides).sum(-1) / (sides**2).sum(-1)).clip(0, 1)
    gaps = np.linalg.norm(offsets - along[..., None] * sides, axis=-1).min(-1)
    turns = sides[:, 0] * offsets[..., 1] - sides[:, 1] * offsets[..., 0]
    inside = (turns > 0).all(-1) | (turns < 0).all(-1)
    return np.where(inside, 0, gaps).min(-1, initial=np.inf)


def along(points, count=9):
    """Points on the lines between those."""
    parts = np.linspace(0, 1, count)[:, None, None]
    return np.concatenate([points, (points[:-1] * parts + points[1:] * (1 - parts)).reshape(-1, 2)])

"""Field of view, against a plain version in exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from lattices import LAYOUTS, cells_of, layer_of

import glengine as ge
from glengine.ai import Grid

HALF = Fraction(1, 2)


def shadowcast(is_open, sectors, low, depths):
    """Places that are seen. `sectors` turn (depth, column) into one."""
    seen = set()

    def scan(place, depth, low, high):
        before = None
        for column in range(math.floor(depth * low + HALF), math.ceil(depth * high - HALF) + 1):
            now, edge = is_open(place(depth, column)), (column - HALF) / depth
            if not now or low <= Fraction(column, depth) <= high:
                seen.add(place(depth, column))
            if now and before is False:
                low = edge
            if before and not now and depth < depths:
                scan(place, depth + 1, low, edge)
            before = now
        if before and depth < depths:
            scan(place, depth + 1, low, high)

    for place in sectors:
        scan(place, 1, Fraction(low), Fraction(1))
    return seen


def plain_view(walkable, viewer, radius):
    height, width = walkable.shape
    x, y = viewer

    def is_inside(cell):
        return 0 <= cell[0] < width and 0 <= cell[1] < height

    sectors = [
        *(lambda depth, column, way=way: (x + column, y + way * depth) for way in (1, -1)),
        *(lambda depth, column, way=way: (x + way * depth, y + column) for way in (1, -1)),
    ]
    cells = shadowcast(lambda c: is_inside(c) and bool(walkable[c[::-1]]), sectors, -1, 99)
    seen = np.zeros_like(walkable)
    for i, j in filter(is_inside, {viewer, *cells}):
        seen[j, i] = (i - x) ** 2 + (j - y) ** 2 <= radius**2
    return seen


@pytest.mark.parametrize("seed", range(24))
def test_each_viewer_sees_what_the_plain_version_does_and_many_see_the_union(seed):
    random = np.random.default_rng(seed)
    shape = (1, 30) if seed == 0 else random.integers(2, 40, 2)
    walkable = random.random(shape) > seed % 4 * 0.1 + 0.02
    grid = Grid(walkable)
    viewers = random.integers(0, grid.size, (12, 2))
    radii = [0, 0.9, 1, 1.5, 2, 5, 7.3, 8, 13, 25, 1e9, math.inf]
    views = [
        plain_view(walkable, tuple(v), r) for v, r in zip(viewers.tolist(), radii, strict=True)
    ]
    for viewer, radius, view in zip(viewers, radii, views, strict=True):
        assert np.array_equal(grid.field_of_view(viewer, radius), view)
    assert np.array_equal(grid.field_of_view(viewers[:8], radii[:8]), np.any(views[:8], axis=0))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_sight_is_symmetric_and_entities_look_from_their_cells_in_every_orientation(layout):
    layer = layer_of(np.random.default_rng(1).random((11, 12)) < 0.2, layout, position=(7, -5))
    grid, world = Grid.from_layer(layer), ge.World()
    cells = [cell for cell in cells_of(layer) if grid[cell]]
    xs, ys = np.transpose(cells)
    sees = np.array([grid.field_of_view(cell, 6)[ys, xs] for cell in cells])
    assert (sees == sees.T).all() and 0.1 < sees.mean() < 0.7
    scout = world.spawn(ge.Entity)
    for point in np.random.default_rng(2).uniform(-60, 400, (300, 2)):
        scout.position, cell = point, grid.cell_at(point)
        assert np.array_equal(grid.field_of_view(scout, 3), grid.field_of_view(cell or [], 3))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_pillar_hides_the_cells_in_line_behind_it_in_every_orientation(layout):
    layer = layer_of(np.zeros((21, 21), int), layout)
    grid, middle = Grid.from_layer(layer), layer.center_of((10, 10))
    near = np.argwhere(grid.field_of_view((10, 10), 1))[:, ::-1].tolist()
    assert len(near) == (7 if "hex" in layout else 5)
    assert grid.field_of_view((10, 10), 3).sum() == (37 if "hex" in layout else 29)
    for cell in map(tuple, near):
        if step := layer.center_of(cell) - middle:
            layer[pillar := layer.cell_at(middle + step * 2)] = 1
            seen = grid.field_of_view((10, 10), 4)
            line = [seen[layer.cell_at(middle + step * i)[::-1]] for i in range(5)]
            assert line == [True, True, True, False, False]
            layer[pillar] = 0


def test_a_group_a_list_and_an_array_give_the_same():
    grid = Grid(np.random.default_rng(0).random((30, 30)) > 0.2, cell_size=16, position=(-40, 8))
    world = ge.World()
    assert not grid.field_of_view(world.all(ge.Entity), 5).any()
    scouts = world.spawn_many(ge.Entity, 3, position=[(0, 50), (300, 400), (1e9, 0)])
    expected = grid.field_of_view(np.array([(2, 2), (21, 24)], np.uint8), [4, 6])
    for viewers in (scouts, list(scouts), world.all(ge.Entity)):
        assert np.array_equal(grid.field_of_view(viewers, [4, 6, 1e9]), expected)


def test_a_long_view_through_a_forest_needs_no_recursion():
    walkable = np.ones((3001, 3001), bool)
    walkable[::97, ::89] = False
    seen = Grid(walkable).field_of_view((1500, 1500), 10**30)
    assert seen[1500].all() and seen[:, 1500].all() and 0.3 < seen.mean() < 0.99


@pytest.mark.parametrize(
    ("viewers", "radius", "error", "message"),
    [
        ((1, 1), -1, ValueError, "radius must be 0 or more, not -1"),
        ([(1, 1), (2, 2)], [3, math.nan], ValueError, "radius must be 0 or more, not nan"),
        ([(1, 1), (2, 2)], [1, 2, 3], ValueError, "one for each of 2 viewers"),
        ((1, 1), "far", TypeError, "radius must be a number of cells"),
        ([(1, 1), (5, 0)], 3, ValueError, r"the viewer \(5, 0\) is outside the grid"),
        ((1, -(2**40)), 3, ValueError, "outside the grid"),
        (ge.Vec2(1.5, 2), 3, TypeError, "cell_at gives the cell at a point"),
        ([(1, 1), None], 3, TypeError, "viewers must be"),
        (None, 3, TypeError, "viewers must be"),
    ],
)
def test_bad_input_is_named(viewers, radius, error, message):
    with pytest.raises(error, match=message):
        Grid(np.ones((5, 5), bool)).field_of_view(viewers, radius)

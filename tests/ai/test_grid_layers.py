"""Grids that follow a tile layer, in every orientation, and slices."""

import itertools

import numpy as np
import pytest
from lattices import (
    LAYOUTS,
    along,
    cells_of,
    dijkstra,
    distances_to_walls,
    layer_of,
    neighbours_of,
    scattered,
)
from support import flat

import glengine as ge
from glengine.ai import Grid
from glengine.world.snapshots.snapshot import forget


@pytest.mark.parametrize("shape", [(9, 8), (4, 11), (1, 5), (6, 1)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_searches_equal_dijkstra_on_the_layers_own_outlines(layout, shape):
    random = np.random.default_rng(len(layout) + shape[0])
    layer = layer_of(random.choice(3, shape, p=[0.65, 0.2, 0.15]), layout, position=(7, -5))
    swamp = 3.5 if shape[0] % 2 else 1
    grid = Grid.from_layer(layer, costs={2: swamp} if swamp > 1 else None)
    steps, cells = neighbours_of(layer), cells_of(layer)
    field = grid.flow_field(cells[0])
    for turn in range(12):
        if turn % 3 == 0:
            field.goal = cells[random.integers(len(cells))]
        layer[cells[random.integers(len(cells))]] = int(random.integers(3))
        layer.position += (3, 1)
        free = layer.cells != 1
        best = dijkstra(steps, free, np.where(layer.cells == 2, swamp, 1), field.goal)
        assert np.allclose(field.distance, best) and np.array_equal(grid.walkable, free)
        for start in cells[turn::12]:
            assert grid.center_of(start) == layer.center_of(start)
            assert grid.cell_at(layer.center_of(start) + ge.Vec2(2, 3)) == start
            assert grid[start] == free[start[::-1]]
            path = grid.find_path(start, field.goal)
            assert (path.cost if path else np.inf) == pytest.approx(best[start[::-1]])
            if path:
                assert np.allclose(path.points, [layer.center_of(cell) for cell in path.cells])
                assert all(b in [s[0] for s in steps[a]] for a, b in itertools.pairwise(path.cells))
                assert distances_to_walls(layer, along(path.smooth().points, 30)).min() > 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_line_of_sight_meets_no_tile(layout):
    cells = np.pad(scattered(2, (9, 9), 0.15), 3)
    layer, random, seen = layer_of(cells, layout), np.random.default_rng(0), 0
    grid = Grid.from_layer(layer)
    for a, b in random.integers(3, 12, (80, 2, 2)).tolist():
        ends = np.array([layer.center_of(a), layer.center_of(b)])
        gap = distances_to_walls(layer, along(ends, 200)).min()
        assert grid.line_of_sight(a, b) == grid.line_of_sight(b, a)
        assert gap > 0 if grid.line_of_sight(a, b) else gap < 1.5
        seen += grid.line_of_sight(a, b)
    assert 10 < seen < 70


def test_a_hexagon_has_six_neighbours_for_every_search():
    grid = Grid.from_layer(layer_of(np.zeros((7, 7)), "hexagonal y odd"))
    for diagonal in (True, False):
        assert (grid.flow_field((3, 3), diagonal=diagonal).distance == 1).sum() == 6
    routes = []
    path = grid.evolve_path((0, 0), (6, 6), cost=lambda cells: routes.append(cells) or len(cells))
    assert (path.cells[0], path.cells[-1]) == ((0, 0), (6, 6))
    assert routes[0][[0, -1]].tolist() == [[0, 0], [6, 6]]


def test_every_way_of_changing_a_layer_shows():
    layer = layer_of(np.zeros((4, 6)))
    grid = Grid.from_layer(layer)
    field, path = grid.flow_field((0, 0)), grid.find_path((0, 0), (1, 0))
    row = layer.cells[1]  # which outlives the array that it is a part of
    assert np.isfinite(field.distance).all()
    row[:] = 1
    assert not grid[2, 1] and not grid.line_of_sight((4, 0), (4, 3))
    assert np.isinf(field.distance[1:]).all()
    row[5] = 2 | ge.TileLayer.FLIP_X
    del row
    assert grid.find_path((0, 0), (0, 3)).length > 10
    layer.solid = [2]
    assert grid.walkable[1].tolist() == [True] * 5 + [False]
    layer.position = (100, 50)
    assert grid.position == (100, 50) and path.points[0].tolist() == [108, 58]


def test_what_is_set_on_the_grid_stays_until_that_tile_changes():
    layer = layer_of(np.zeros((3, 3)))
    grid = Grid.from_layer(layer, costs={2: 5, 1: np.inf})
    grid[0, 0] = False
    layer[1, 0], grid[1, 0] = 1, True  # a secret door
    layer[0, 0], layer[2, 2] = 2, 1  # which is as walkable as it was
    assert grid.walkable.tolist() == [[0, 1, 1], [1, 1, 1], [1, 1, 0]] and layer[0, 0] == 2
    layer[0, 0] = 1
    assert not grid[0, 0]
    layer[0, 0] = 2
    assert grid.find_path((0, 1), (0, 0)).cost == 5


class Keeper(ge.Entity):
    way: object = None


@pytest.mark.parametrize("layout", ["square", "isometric", "hexagonal x odd", "staggered y even"])
@pytest.mark.parametrize("is_stranger", [False, True])
def test_a_restored_grid_goes_on_following_its_layer(layout, is_stranger):
    world, layer = ge.World(), layer_of(np.zeros((8, 8)), layout)
    world.add_tiles(layer)
    grid = Grid.from_layer(layer, costs={2: 4})
    ways = grid, grid.flow_field((4, 4), radius=9), grid.find_path((2, 3), (5, 4), radius=9)
    world.spawn(Keeper, way=ways)
    grid[0, 0], layer[1, 0], layer[7, 7] = False, 1, 1
    grid[1, 0] = True
    data, checksum = world.snapshot(), world.checksum()
    expected = grid.walkable, ways[1].distance, ways[2].points
    layer.cells[3], layer[7, 7], layer[1, 0], layer.position = 1, 0, 0, (9, 9)
    assert not np.array_equal(ways[1].distance, expected[1])
    if is_stranger:
        forget()
    world.restore(bytes(data))
    grid, field, path = world.all(Keeper)[0].way
    assert (grid is not ways[0]) == is_stranger and world.checksum() == checksum
    assert all(map(np.array_equal, (grid.walkable, field.distance, path.points), expected))
    layer[2, 2], layer[6, 6] = 1, 2
    assert not grid[2, 2] and grid.find_path((6, 7), (6, 6)).cost == 4


def test_following_a_layer_adds_nothing_to_a_checksum_and_a_loose_layer_is_no_error():
    layer, worlds = layer_of(np.eye(4)), (ge.World(), ge.World())
    worlds[0].spawn(Keeper, way=Grid.from_layer(layer))
    worlds[1].spawn(Keeper, way=Grid(np.eye(4) == 0, cell_size=16))
    assert worlds[0].checksum() == worlds[1].checksum()
    data = bytes(worlds[0].snapshot())
    forget()
    worlds[1].restore(data)
    assert np.array_equal(worlds[1].all(Keeper)[0].way.walkable, np.eye(4) == 0)


@pytest.mark.parametrize("layout", ["square", "hexagonal x odd", "staggered y even"])
def test_slices_are_as_numpys(layout):
    random, layer = np.random.default_rng(0), layer_of(np.zeros((9, 12)), layout)
    grid, steps = Grid.from_layer(layer), neighbours_of(layer)
    free, costs = np.ones((9, 12), bool), np.ones((9, 12))

    def index():
        ends = [None, *range(-3, 14)]
        step = random.choice([None, None, 2, -1])
        return slice(*random.choice(ends, 2), step) if random.random() < 0.8 else random.integers(9)

    for turn in range(150):
        x, y = index(), index()
        value = random.random(free[y, x].shape) < 0.8 if turn % 2 else random.random() < 0.8
        grid[x, y] = free[y, x] = value
        assert np.array_equal(grid[x, y], free[y, x]) and np.array_equal(grid.walkable, free)
        if turn > 100:
            costs[y, x] = 1 + turn % 3
            grid.set_cost((x, y), 1 + turn % 3)
        path = grid.find_path((0, 0), (8, 8))
        assert (path.cost if path else np.inf) == pytest.approx(
            dijkstra(steps, free, costs, (8, 8))[0, 0]
        )


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda g: g.__setitem__(np.s_[0:3, 0:2], np.ones((3, 2), bool)), ValueError, r"\(2, 3\)"),
        (lambda g: g.__setitem__(np.s_[:, :], "wall"), TypeError, "True and False"),
        (lambda g: g[:, 7], ValueError, "outside the grid"),
        (lambda g: g[0.5:, 1], TypeError, "slice"),
        (lambda g: g.set_cost(np.s_[1:, :], -1), ValueError, r"cost of \(1, 0\)"),
    ],
)
def test_a_bad_slice_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call(Grid(np.ones((4, 4), bool)))


def test_slips_with_layers_and_cells_are_named():
    tileset = ge.Tileset(flat(32, 16), (16, 16))
    layer = ge.TileLayer("ground", tileset, [[1, 1], [1, 1]])
    grid, world = ge.ai.Grid.from_layer(layer), ge.World()
    for slip, message in (
        (lambda: ge.ai.Grid.from_layer("ground"), "needs a ge.TileLayer"),
        (lambda: layer[None], "one cell"),
        (lambda: layer[0:1, 0:1], "slice layer.cells"),
        (lambda: ge.TileLayer("walls", tileset, [[1]], solid=2), r"such as \[2\]"),
        (lambda: grid.find_path((0, 0), grid.cell_at((-9, 0))), "off the grid"),
        (lambda: grid.find_path((0, 0), (20, 20)), "in pixels"),
        (lambda: world.steer(ge.Entity, speed=1, avoid=ge.Entity), "True or a radius"),
    ):
        with pytest.raises((TypeError, ValueError), match=message):
            slip()

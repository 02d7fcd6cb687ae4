"""Paths and flow fields for agents with a size."""

import itertools
import math

import numpy as np
import pytest
from lattices import FEW, along, cells_of, distances_to_walls, layer_of, scattered

from glengine.ai import Grid


def places_that_fit(free, width):
    """The top left corners of the squares of that many cells that are all free."""
    rows, columns = free.shape
    corners = np.ndindex(columns - width + 1, rows - width + 1)
    return {(x, y) for x, y in corners if free[y : y + width, x : x + width].all()}


def flood(places, start):
    found, waiting = {start}, [start]
    while waiting:
        x, y = waiting.pop()
        fresh = {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & places - found
        found |= fresh
        waiting += fresh
    return found


@pytest.mark.parametrize(("radius", "width"), [(8, 1), (8.1, 2), (16, 2), (20, 3), (30, 4)])
@pytest.mark.parametrize("seed", range(4))
def test_a_way_is_found_just_where_a_square_can_slide(seed, radius, width):
    random, free = np.random.default_rng(seed), scattered(seed, (22, 26), 0.3 / width**2) == 0
    grid, reached = Grid(free, cell_size=16), 0
    field = grid.flow_field((0, 0), radius=radius)
    for _ in range(25):
        x, y = random.integers(22, size=2)
        free[y : y + 2, x : x + 3] = grid[x : x + 3, y : y + 2] = random.random() < 0.7
        roomy = sorted(places_that_fit(free, width + 1 - width % 2))
        if not roomy:
            continue
        ends = [roomy[i] for i in random.integers(len(roomy), size=2)]
        start, field.goal = ((x + width // 2, y + width // 2) for x, y in ends)
        is_joined = ends[1] in flood(places_that_fit(free, width), ends[0])
        path = grid.find_path(start, field.goal, radius=radius)
        assert (path is not None) == is_joined == np.isfinite(field.distance[start[::-1]])
        reached += is_joined
    assert reached > 5


@pytest.mark.parametrize("radius", [3, 7, 12, 19, 33])
@pytest.mark.parametrize("layout", FEW)
def test_a_path_keeps_its_distance_smoothed_or_not(layout, radius):
    layer = layer_of(scattered(radius, (36, 24), 0.1, 3), layout)
    grid, cells, random = Grid.from_layer(layer), cells_of(layer), np.random.default_rng(0)
    found = saved = 0
    for start, goal in random.choice(cells, (30, 2)).tolist():
        if (path := grid.find_path(start, goal, radius=radius)) is None:
            continue
        found, smooth = found + 1, path.smooth()
        assert [path.cells[0], path.cells[-1]] == [tuple(start), tuple(goal)]
        assert all(grid[cell] for cell in path.cells) and smooth.length <= path.length + 1e-9
        assert all(a != b and math.dist(a, b) <= 2 for a, b in itertools.pairwise(path.cells))
        for points in (along(path.points, 4), along(smooth.points, 25)):
            assert distances_to_walls(layer, points).min() >= radius - 1e-6
        saved += len(path.cells) - len(smooth.cells)
    assert found >= 4 and saved > found


def test_smoothing_takes_a_radius_of_its_own():
    layer = layer_of(scattered(1, (20, 20), 0.15))
    layer[10, 10] = 0
    grid, gaps = Grid.from_layer(layer), []
    for goal in cells_of(layer)[::7]:
        if path := grid.find_path((10, 10), goal):
            smooth = (path.smooth(), path.smooth(radius=7))
            gaps.append([distances_to_walls(layer, along(p.points, 60)).min() for p in smooth])
    assert np.min(gaps, axis=0)[0] < 3 and np.min(gaps, axis=0)[1] >= 7 - 1e-6


@pytest.mark.parametrize(("door", "most"), [(1, 8), (2, 16), (3, 24), (4, 32)])
def test_a_door_takes_an_agent_as_wide_as_itself(door, most):
    grid = Grid(np.ones((15, 21), bool), cell_size=16)
    grid[10, :] = False
    grid[10, 5 : 5 + door] = True
    assert grid.find_path((3, 11), (17, 3), radius=most)
    assert grid.find_path((3, 11), (17, 3), radius=most + 0.01) is None
    assert np.isfinite(grid.flow_field((17, 3), radius=most).distance[11, 3])


def test_in_the_open_a_wide_agent_goes_by_the_centres():
    grid = Grid(np.ones((9, 9), bool), cell_size=16)
    wide, plain = (grid.find_path((2, 4), (6, 4), radius=radius) for radius in (12, 0))
    assert wide.cells == plain.cells and np.array_equal(wide.points, plain.points)
    assert grid.find_path((2, 4), (0, 0), radius=12).points[-1].tolist() == [16, 16]


def test_a_wide_agent_keeps_out_of_a_swamp():
    grid = Grid(np.ones((12, 12), bool), cell_size=16)
    field = grid.flow_field((10, 10), radius=12)
    before = field.distance[10, 1]
    grid.set_cost(np.s_[4:8, 4:], 30)
    path = grid.find_path((1, 10), (10, 10), radius=12)
    assert path.cost == pytest.approx(path.length) and field.distance[10, 1] > before + 8


@pytest.mark.parametrize("seed", range(8))
def test_the_nearest_cell_stands_in_for_a_goal_that_cannot_be_reached(seed):
    free, random = scattered(seed, (12, 12), 0.4) == 0, np.random.default_rng(seed)
    grid, places = Grid(free), places_that_fit(free, 1)
    for start, goal in random.integers(12, size=(30, 2, 2)).tolist():
        path, field = grid.find_path(start, goal, nearest=True), grid.flow_field(goal, nearest=True)
        assert math.dist(path.cells[0], start) == min(math.dist(start, cell) for cell in places)
        area = flood(places, path.cells[0])
        assert math.dist(path.cells[-1], goal) == min(math.dist(goal, cell) for cell in area)
        ties = {cell for cell in area if math.dist(cell, goal) == math.dist(path.cells[-1], goal)}
        assert {cell for cell in area if field.distance[cell[::-1]] == 0} == ties
        assert np.array_equal(np.isfinite(field.distance), free)


@pytest.mark.parametrize("layout", FEW)
@pytest.mark.parametrize("radius", [200, 1e9, 1e12])
def test_an_agent_that_fits_nowhere_has_no_way(layout, radius):
    grid = Grid.from_layer(layer_of(np.zeros((9, 7)), layout))
    field = grid.flow_field((3, 3), radius=radius, nearest=True)
    grid[2, 2] = False
    assert grid.find_path((1, 1), (3, 3), radius=radius, nearest=True) is None
    assert np.isinf(field.distance).all() and not field.direction.any()
    path = grid.find_path((1, 1), (5, 3))
    assert path.smooth(radius=radius).cells == path.cells


@pytest.mark.parametrize("radius", [-1, math.nan, math.inf, 1e300, "big"])
def test_a_bad_radius_is_named(radius):
    grid = Grid(np.ones((3, 3), bool))
    for call in (
        lambda: grid.find_path((0, 0), (1, 1), radius=radius),
        lambda: grid.flow_field((1, 1), radius=radius),
        lambda: grid.find_path((0, 0), (1, 1)).smooth(radius=radius),
    ):
        with pytest.raises((ValueError, TypeError), match="radius"):
            call()

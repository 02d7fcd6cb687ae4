"""Exact searches, against a plain Dijkstra and the Moving AI benchmarks."""

import contextlib
import heapq
import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from support import DATA, flat, needs_data

import glengine as ge
from glengine.ai import Grid


def moves(free, x, y, diagonal):
    height, width = free.shape
    for dx, dy in itertools.product((-1, 0, 1), repeat=2):
        u, v = x + dx, y + dy
        allowed = (
            (dx or dy) and (diagonal or not (dx and dy)) and 0 <= u < width and 0 <= v < height
        )
        if allowed and free[v, u] and free[y, u] and free[v, x]:
            yield u, v, math.hypot(dx, dy)


def to_goal(free, costs, goals, diagonal):
    best = np.full(free.shape, np.inf)
    waiting = [(0.0, *goal) for goal in goals if free[goal[1], goal[0]]]
    while waiting:
        cost, x, y = heapq.heappop(waiting)
        if best[y, x] == np.inf:
            best[y, x] = cost
            for u, v, length in moves(free, x, y, diagonal):
                heapq.heappush(waiting, (cost + length * costs[y, x], u, v))
    return best


def check_path(path, free, start, goal, diagonal):
    assert path.cells[0] == start and path.cells[-1] == goal
    for a, b in itertools.pairwise(path.cells):
        assert b in [move[:2] for move in moves(free, *a, diagonal)]
    assert path.length == pytest.approx(sum(map(math.dist, path.cells, path.cells[1:])))


def random_cell(random, free):
    return int(random.integers(free.shape[1])), int(random.integers(free.shape[0]))


@pytest.mark.parametrize("diagonal", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_paths_and_fields_equal_dijkstra_as_the_grid_changes(seed, weighted, diagonal):
    random = np.random.default_rng(seed)
    shape = [(12, 12), (5, 140), (130, 6), (1, 63), (30, 30), (62, 1)][seed % 6]
    free = random.random(shape) > (0.03, 0.2, 0.35, 0.1)[seed % 4] * (min(shape) > 1)
    costs = 10 ** random.uniform(-1, 1, shape) if weighted else np.ones(shape)
    grid = Grid(free, costs=costs if weighted else None)
    field = grid.flow_field((0, 0), diagonal=diagonal)
    for _ in range(8):
        field.goal = goal = random_cell(random, free)
        best = to_goal(free, costs, [goal], diagonal)
        assert np.allclose(field.distance, best)
        directions = field.direction
        for _ in range(25):
            x, y = start = random_cell(random, free)
            path = grid.find_path(start, goal, diagonal=diagonal)
            assert (path is None) == (best[y, x] == np.inf)
            if path:
                check_path(path, free, start, goal, diagonal)
                assert path.cost == pytest.approx(best[y, x])
            dx, dy = np.sign(directions[y, x]).astype(int)
            if path and start != goal:
                step = math.hypot(dx, dy) * costs[y + dy, x + dx]
                assert best[y, x] == pytest.approx(best[y + dy, x + dx] + step)
            else:
                assert dx == dy == 0
        for _ in range(4):
            x, y = random_cell(random, free)
            grid[x, y] = free[y, x] = not free[y, x]
            if weighted:
                costs[y, x] = 10 ** random.uniform(-2, 1)
                grid.set_cost((x, y), costs[y, x])
        assert np.array_equal(grid.walkable, free)


def test_reachability_follows_every_single_edit():
    random = np.random.default_rng(1)
    free = random.random((6, 6)) > 0.4
    grid = Grid(free)
    for _ in range(1500):
        x, y = random_cell(random, free)
        grid[x, y] = free[y, x] = random.random() > 0.4
        goal = random_cell(random, free)
        found = [[grid.find_path((x, y), goal) is not None for x in range(6)] for y in range(6)]
        assert np.array_equal(found, to_goal(free, np.ones((6, 6)), [goal], False) < np.inf)


def test_a_field_to_several_goals_or_none():
    free, goals = np.random.default_rng(1).random((20, 20)) > 0.2, [(1, 1), (18, 3), (9, 17)]
    field = Grid(free).flow_field(goals)
    assert np.allclose(field.distance, to_goal(free, np.ones((20, 20)), goals, True))
    field.goal = []
    assert np.isinf(field.distance).all() and not field.direction.any()


@needs_data
@pytest.mark.parametrize(
    "name", ["16room_000", "AR0011SR", "Berlin_0_256", "den520d", "maze512-32-0", "random512-10-0"]
)
def test_every_moving_ai_scenario_is_optimal(name):
    grid = Grid.load(DATA / f"movingai/{name}.map")
    rows = [
        line.split()[4:]
        for line in (DATA / f"movingai/{name}.map.scen").read_text().splitlines()[1:]
        if line
    ]
    assert len(rows) > 800
    for *ends, best in rows:
        x, y, u, v = map(int, ends)
        # The files give six digits, or two decimals.
        assert abs(grid.find_path((x, y), (u, v)).length - float(best)) <= 0.006 + 1e-5 * float(
            best
        )


def touched(start, end):
    """The cells whose closed squares the segment between two middles meets, in exact fractions."""
    for cell in itertools.product(
        *(range(min(p), max(p) + 1) for p in zip(start, end, strict=True))
    ):
        low, high = Fraction(0), Fraction(1)
        for a, b, c in zip(start, end, cell, strict=True):
            if a != b:
                enter, leave = sorted(Fraction(2 * (c - a) + side, 2 * (b - a)) for side in (-1, 1))
                low, high = max(low, enter), min(high, leave)
        if low <= high:
            yield cell


def test_line_of_sight_and_smoothing():
    random = np.random.default_rng(3)
    free = random.random((14, 14)) > 0.12
    grid, seen, saved = Grid(free), 0, 0
    for _ in range(400):
        a, b = random_cell(random, free), random_cell(random, free)
        clear = all(free[y, x] for x, y in touched(a, b))
        assert grid.line_of_sight(a, b) == grid.line_of_sight(b, a) == clear
        seen += clear
        if path := grid.find_path(a, b):
            smooth = path.smooth()
            assert (smooth.cells[0], smooth.cells[-1]) == (
                a,
                b,
            ) and smooth.length <= path.length + 1e-9
            assert all(map(grid.line_of_sight, smooth.cells, smooth.cells[1:]))
            saved += path.length - smooth.length
    assert 50 < seen < 350 and saved > 30


def test_smoothing_keeps_out_of_a_swamp():
    costs = np.ones((7, 7))
    costs[1:, 1:6] = 50
    path = Grid(np.ones((7, 7), bool), costs=costs).find_path((0, 6), (6, 6)).smooth()
    assert all(
        costs[y, x] == 1
        for a, b in itertools.pairwise(path.cells)
        for x, y in touched(a, b)
        if x not in (1, 5)
    )
    assert len(path.cells) >= 4


def test_a_grid_from_a_tile_layer():
    cells = [[0, 1 | ge.TileLayer.FLIP_X, 0], [2, 2, 0], [0, 0, 0]]
    layer = ge.TileLayer("t", ge.Tileset(flat(32, 8), (16, 8)), cells, solid=[1], position=(100, 0))
    grid = Grid.from_layer(layer, costs={2: 9})
    path = grid.find_path(grid.cell_at((101, 1)), (2, 0), diagonal=False)
    assert (
        path.cells == [(0, 0), (0, 1), (0, 2), (1, 2), (2, 2), (2, 1), (2, 0)] and path.cost == 14
    )
    assert path.points[1].tolist() == [108, 12] == list(grid.center_of((0, 1)))
    assert not grid[1, 0] and grid.cell_at((99, 0)) is None and grid.size == (3, 3)


MAP = "type octile\nheight 2\nwidth 3\nmap\n.G@\nTS.\n"


@pytest.mark.parametrize(
    "data",
    [
        MAP.encode(),
        MAP.strip().encode(),
        ("\ufeff" + MAP + "\n").replace("\n", " \r\n").encode(),
        MAP.encode("utf-16"),
    ],
)
def test_map_files_as_people_save_them(tmp_path, data):
    (tmp_path / "città.map").write_bytes(data)
    assert Grid.load(tmp_path / "città.map").walkable.tolist() == [[1, 1, 0], [0, 1, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MAP.replace("TS.", "TS"), "line 6: the row has 2 cells, not 3"),
        (MAP + "...", "has 3 rows, but its height is 2"),
        (MAP.replace("G", "é"), "line 5: 'é' is neither"),
        (MAP.replace("3", "x"), "line 3: width must be"),
        (MAP.replace("height 2\n", ""), "gives no height"),
        (MAP.replace("3", "99999999"), "past the limit"),
        ("", "not a grid map"),
    ],
)
def test_a_bad_map_file_is_named(tmp_path, text, message):
    (tmp_path / "city.map").write_text(text, "utf-8")
    with pytest.raises(ge.FileError, match=f"city.map.*{message}"):
        Grid.load(tmp_path / "city.map")


def test_a_damaged_map_file_opens_or_raises_file_error(tmp_path):
    random, opened = np.random.default_rng(1), 0
    for _ in range(600):
        data = bytearray(MAP.encode())
        data[random.integers(len(data))] = random.integers(256)
        (tmp_path / "a.map").write_bytes(data)
        with contextlib.suppress(ge.FileError):
            opened += Grid.load(tmp_path / "a.map").size == (3, 2)
    assert 50 < opened < 400


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda g: g.find_path((-1, 0), (1, 1)),
            ValueError,
            r"start \(-1, 0\) is outside the grid, which is 3 by 2",
        ),
        (lambda g: g.evolve_path((0, 0), (0, 2)), ValueError, "goal .* outside"),
        (lambda g: g.flow_field([(0, 0), (9, 9)]), ValueError, "outside"),
        (lambda g: g.find_path((0.5, 0), (1, 1)), TypeError, "two whole numbers"),
        (lambda g: g.set_cost((0, 0), math.nan), ValueError, "cost of"),
        (lambda g: Grid([[True], [True, False]]), ValueError, "equal length"),
        (lambda g: Grid([True]), ValueError, "2D"),
        (lambda g: Grid([["."]]), TypeError, "True and False"),
        (lambda g: Grid([[True, True]], costs=[[1, 0]]), ValueError, r"cost of \(1, 0\)"),
        (lambda g: Grid([[True]], costs=[[1, 1]]), ValueError, "shape"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call(Grid(np.ones((2, 3), bool)))


def quarter_blocked(count):
    random = np.random.default_rng(7)
    while count:
        free = random.random((32, 32)) > 0.25
        grid, a, b = Grid(free), random_cell(random, free), random_cell(random, free)
        if a != b and (best := grid.find_path(a, b, diagonal=False)):
            count -= 1
            yield free, grid, a, b, best.length


@pytest.mark.parametrize("selection", ["boltzmann", "roulette"])
def test_evolved_paths_arrive_and_are_short(selection):
    ratios = []
    for free, grid, a, b, best in quarter_blocked(100):
        if path := grid.evolve_path(a, b, selection=selection, seed=1):
            check_path(path, free, a, b, diagonal=False)
            assert len(set(path.cells)) == len(path.cells)
            ratios.append(path.length / best)
    assert len(ratios) >= 95 and min(ratios) >= 1 and np.median(ratios) <= 1.1


def test_the_plain_form_arrives_less_often_and_repeats():
    arrived = 0
    for free, grid, a, b, _ in quarter_blocked(60):
        if path := grid.evolve_path(a, b, plain=True, seed=1):
            check_path(path, free, a, b, diagonal=False)
            assert grid.evolve_path(a, b, plain=True, seed=1).cells == path.cells
            arrived += 1
    assert 15 < arrived < 55


def test_evolving_out_of_a_dead_end():
    free = np.ones((32, 32), bool)
    free[4:28, 20] = free[4, 6:21] = free[27, 6:21] = False
    grid, start, goal = Grid(free), (18, 16), (24, 16)
    paths = [grid.evolve_path(start, goal, seed=seed) for seed in range(10)]
    assert all(
        path.length <= 1.1 * grid.find_path(start, goal, diagonal=False).length for path in paths
    )
    assert grid.evolve_path(start, goal, seed=0).cells == paths[0].cells != paths[1].cells
    assert grid.evolve_path(start, goal, plain=True) is None
    assert grid.evolve_path(start, goal, genes=20) is None


@pytest.mark.parametrize("plain", [False, True])
def test_evolving_with_nothing_to_do(plain):
    grid = Grid([[True, False, True]])
    assert grid.evolve_path((0, 0), (0, 0), plain=plain).cells == [(0, 0)]
    assert grid.evolve_path((0, 0), (2, 0), plain=plain) is None


def test_evolving_around_dear_ground_and_a_moving_hazard():
    costs = np.ones((9, 21))
    costs[1:, 8:13] = 30
    grid = Grid(np.ones((9, 21), bool), costs=costs)
    assert (
        grid.evolve_path((0, 4), (20, 4)).cost
        == grid.find_path((0, 4), (20, 4), diagonal=False).cost
    )

    def cost(cells):  # a guard walks along the straight way, towards the start
        guard = np.column_stack([20 - np.arange(len(cells)), np.full(len(cells), 4)])
        return np.inf if (abs(cells - guard).sum(axis=1) < 3).any() else len(cells)

    grid = Grid(np.ones((9, 21), bool))
    assert cost(np.array(grid.find_path((0, 4), (20, 4)).cells)) == np.inf
    assert cost(np.array(grid.evolve_path((0, 4), (20, 4), cost=cost).cells)) <= 29
    assert grid.evolve_path((0, 4), (20, 4), cost=lambda cells: np.inf) is None
    with pytest.raises(ValueError, match="NaN"):
        grid.evolve_path((0, 4), (20, 4), cost=lambda cells: np.nan)

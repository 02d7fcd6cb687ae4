"""Followers of paths and flow fields, of every shape and every kind of body."""

import numpy as np
import pytest
from lattices import FEW, cells_of, distances_to_walls, layer_of, scattered

import glengine as ge
from glengine.ai import Grid

SHAPES = {  # each with its centre, for a reach of 1
    "circle": lambda r: (ge.Circle(r), (0, 0)),
    "box": lambda r: (ge.Box(2 * r, 2 * r), (0, 0)),
    "feet": lambda r: (ge.Box(2 * r, r).at((0, 20)), (0, 20)),
    "wedge": lambda r: (ge.Polygon([(30, -r), (30 + r, r), (30 - r, r)]), (30, 0)),
}
BODIES = ["character", "dynamic", None]


def spawn(world, body, shape, position):
    if body == "character":
        return world.spawn(ge.Character, shape=shape, position=position)
    return world.spawn(ge.Entity, body=body, shape=shape, position=position, fixed_rotation=True)


def trips(layout, radius, seeds, density, block=1):
    """A world with walls, its grid, and two far cells that are joined."""
    for seed in seeds:
        layer = layer_of(
            np.pad(scattered(seed, (22, 20), density, block), 1, constant_values=1), layout
        )
        grid, world, random = Grid.from_layer(layer), ge.World(), np.random.default_rng(seed)
        world.add_tiles(layer)
        ends = random.choice(cells_of(layer), (40, 2)).tolist()
        if paths := [path for a, b in ends if (path := grid.find_path(a, b, radius=radius))]:
            yield world, layer, grid, max(paths, key=lambda path: path.length)


def walk(world, layer, walker, centre, seconds):
    """Until it arrives. Returns its centre's least distance from a wall, or None if it is stuck."""
    arrivals, trail = [], []
    world.events.subscribe(ge.events.Arrived, arrivals.append)
    while world.time < seconds and not arrivals:
        world.step(3)
        trail.append(walker.position + centre)
    return distances_to_walls(layer, trail).min() if arrivals else None


@pytest.mark.parametrize("form", ["path", "smooth", "field"])
@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("reach", "radius"), [(7.5, 0), (6, 6), (12, 12), (21, 21)])
def test_no_shape_sticks_on_a_corner(reach, radius, shape, body, form):
    outline, centre = SHAPES[shape](reach)
    density, tried = {0: 0.25, 6: 0.25, 12: 0.08, 21: 0.03}[radius], 0
    for world, layer, grid, path in trips("square", radius, range(4), density):
        walker = spawn(world, body, outline, path.points[0] - centre)
        ways = {"path": path, "smooth": path.smooth()}
        way = ways.get(form) or grid.flow_field(path.cells[-1], radius=radius)
        world.steer(walker, speed=100, acceleration=(None, 400)[tried % 2], follow=way)
        gap = walk(world, layer, walker, centre, 30)
        assert gap is not None and grid.cell_at(walker.position + centre) is not None
        assert (walker.position + centre - grid.center_of(path.cells[-1])).length < reach * 2
        if shape in ("circle", "box") and (radius or form == "field"):
            assert gap > reach - 0.2
        tried += 1
    assert tried >= 3


@pytest.mark.parametrize("form", ["smooth", "field"])
@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("radius", [6, 13])
@pytest.mark.parametrize("layout", FEW[1:])
def test_followers_get_through_in_every_orientation(layout, radius, body, form):
    tried = 0
    for world, layer, grid, path in trips(layout, radius, range(4), 1.2 / radius):
        walker = spawn(world, body, ge.Circle(radius), path.points[0])
        way = path.smooth() if form == "smooth" else grid.flow_field(path.cells[-1], radius=radius)
        world.steer(walker, speed=120, follow=way)
        assert walk(world, layer, walker, (0, 0), 40) > radius - 0.2
        tried += 1
    assert tried >= 3


@pytest.mark.parametrize("radius", [0, 12])
@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("shape", [ge.Circle(12), ge.Box(24, 24), ge.Box(31, 31)], ids=str)
def test_a_wide_unit_takes_a_door_of_two_cells(shape, body, radius):
    layer, world = layer_of(np.zeros((16, 21))), ge.World()
    layer.cells[:, 10], layer.cells[10:12, 10] = 1, 0
    world.add_tiles(layer)
    grid = Grid.from_layer(layer)
    walker = spawn(world, body, shape, grid.center_of((3, 3)))
    world.steer(walker, speed=100, follow=grid.flow_field((17, 3), radius=radius))
    world.step(600)
    assert tuple(walker.position) == pytest.approx(grid.center_of((17, 3)), abs=0.01)


@pytest.mark.parametrize("acceleration", [20, 100, 1000])
@pytest.mark.parametrize("body", BODIES)
def test_one_that_swings_wide_finds_its_path_again(body, acceleration):
    for world, layer, _, path in trips("square", 0, range(6), 0.25):
        walker = spawn(world, body, ge.Box(10, 10), path.points[0])
        world.steer(walker, speed=150, acceleration=acceleration, follow=path)
        assert walk(world, layer, walker, (0, 0), 90) is not None


@pytest.mark.parametrize("speed", [60, 400, 3000])
@pytest.mark.parametrize("acceleration", [None, 30, 300, 1e5])
@pytest.mark.parametrize("form", ["path", "field"])
def test_a_follower_brakes_for_its_goal(form, acceleration, speed):
    grid, world = Grid(np.ones((60, 60), bool), cell_size=16), ge.World()
    way = grid.find_path((3, 3), (40, 20)).smooth() if form == "path" else grid.flow_field((40, 20))
    start, goal = grid.center_of((3, 3)), grid.center_of((40, 20))
    walker = world.spawn(ge.Entity, position=start)
    world.steer(walker, speed=speed, acceleration=acceleration, follow=way)
    for _ in range(900):
        before = walker.velocity
        world.step()
        assert (walker.position - start).length <= (goal - start).length + 0.01
        assert (walker.velocity - before).length <= (acceleration or 1e9) / 60 + 1e-6
    assert (*walker.position, *walker.velocity) == pytest.approx((*goal, 0, 0), abs=1e-6)


@pytest.mark.parametrize("layout", FEW)
@pytest.mark.parametrize("radius", [0, 12])
@pytest.mark.parametrize("half", [0, 1, 6])
def test_a_unit_that_is_built_over_walks_out(half, radius, layout):
    grid, world = Grid.from_layer(layer_of(np.zeros((40, 40)), layout)), ge.World()
    walker, lost = (world.spawn(ge.Entity, position=grid.center_of((12, 12))) for _ in range(2))
    world.steer(walker, speed=200, follow=grid.flow_field((30, 30), radius=radius))
    world.steer(lost, speed=200, follow=grid.flow_field((12, 12), radius=radius))
    grid[12 - half : 13 + half, 12 - half : 13 + half] = False
    world.step(600)
    assert grid.cell_at(walker.position) == (30, 30)
    assert grid[grid.cell_at(lost.position)] and lost.velocity == (0, 0)


def test_followers_go_with_a_layer_that_moves_and_round_a_tile_that_is_placed():
    layer, world = layer_of(np.zeros((5, 12))), ge.World()
    grid, walkers = Grid.from_layer(layer), world.spawn_many(ge.Entity, 2, position=(8, 40))
    world.steer(walkers[0], speed=90, follow=grid.flow_field((11, 2)))
    world.steer(walkers[1], speed=90, follow=grid.find_path((0, 2), (11, 2)))
    world.step(5)
    layer.cells[1:, 6] = 1
    for _ in range(300):
        layer.position += (0.1, 0)
        world.step()
        assert layer[layer.cell_at(walkers[0].position)] == 0
    assert np.allclose(world.all(ge.Entity).position, layer.center_of((11, 2)))


def test_one_that_fits_nowhere_or_is_nowhere_stays_defined():
    grid, world = Grid(np.ones((5, 5), bool), cell_size=16), ge.World()
    giant, far = (
        world.spawn(ge.Entity, position=(40, 40)),
        world.spawn(ge.Entity, position=(-1e11, 9)),
    )
    world.steer(giant, speed=50, follow=grid.flow_field((1, 1), radius=1e6), avoid=1e9)
    world.steer(far, speed=1e9, follow=grid.flow_field((1, 1)))
    world.step(20)
    assert giant.position == (40, 40) and -1e11 < far.x < 0

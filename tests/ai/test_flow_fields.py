"""Repairs of flow fields against searches afresh, and their directions."""

import numpy as np
import pytest
from lattices import FEW, cells_of, layer_of, scattered

import glengine as ge
from glengine.ai import Grid


class Keeper(ge.Entity):
    field: object = None


@pytest.mark.parametrize("layout", FEW)
@pytest.mark.parametrize("seed", range(8))
def test_a_repaired_field_has_the_very_bits_of_a_new_one(seed, layout):
    random, layer = np.random.default_rng(seed), layer_of(scattered(seed, (40, 33), 0.1, 2), layout)
    world, grid, cells = ge.World(), Grid.from_layer(layer), cells_of(layer)
    options = {"diagonal": seed % 3 > 0, "radius": (0, 13, 22)[seed // 3], "nearest": seed % 2 > 0}
    goals = random.choice(cells, 3).tolist()
    field = grid.flow_field(goals[: 1 + seed % 3], **options)
    world.add_tiles(layer)
    world.spawn(Keeper, field=field)
    snapshots = [world.snapshot()]
    for turn in range(60):
        for _ in range(random.integers(1, 4)):
            (x, y), (w, h) = random.choice(cells), random.integers(1, 30 if turn % 9 == 0 else 5, 2)
            match random.integers(10):
                case 0 if seed % 4 > 1:
                    grid.set_cost(
                        np.s_[x : x + w, y : y + h], random.choice([1e-6, 0.3, 1, 7, 1e9])
                    )
                case 1:
                    field.goal = [*goals[1:], (x, y)]
                case 2:
                    snapshots.append(world.snapshot())
                case 3:
                    world.restore(snapshots[random.integers(len(snapshots))])
                case 4 | 5:
                    layer.cells[y : y + h, x : x + w] = random.random() < 0.4
                case _:
                    grid[x : x + w, y : y + h] = random.random() < 0.6
        other = ge.World()
        other.add_tiles(layer_of(np.zeros((40, 33)), layout))
        other.restore(world.snapshot())
        afresh = other.all(Keeper)[0].field
        assert afresh._grid is not grid and np.array_equal(field.distance, afresh.distance)
        assert np.array_equal(field.direction, afresh.direction)


@pytest.mark.parametrize("radius", [0, 12])
def test_an_edit_costs_what_it_changes_also_in_a_rollback(radius):
    world, grid = ge.World(), Grid(np.ones((200, 200), bool), cell_size=16)
    field = grid.flow_field((20, 20), radius=radius)
    world.spawn(Keeper, field=field)
    before, data, visits = field.distance, world.snapshot(), field._flow.visits
    grid[120:124, 60:64] = False
    assert 16 <= (field.distance != before).sum() + 4 * bool(radius) * 4 < 100
    world.restore(data)
    assert np.array_equal(field.distance, before)
    assert visits > 39_000 and field._flow.visits - visits < 600


@pytest.mark.parametrize("layout", FEW)
def test_in_the_open_it_points_straight_at_the_goal(layout):
    layer = layer_of(np.zeros((61, 61)), layout)
    field = Grid.from_layer(layer).flow_field((28, 33))
    cells = [(x, y) for x in range(20, 40) for y in range(20, 40)]
    ways = [(layer.center_of((28, 33)) - layer.center_of(cell)).normalize() for cell in cells]
    xs, ys = np.transpose(cells)
    assert np.allclose(field.direction[ys, xs], ways)


def test_behind_a_wall_it_points_at_the_door():
    grid = Grid(np.ones((60, 90), bool))
    grid[40, :] = False
    grid[40, 30] = True
    directions, (ys, xs) = grid.flow_field((85, 45)).direction, np.indices((60, 38))
    ways = np.dstack([39 - xs, 30 - ys])
    assert np.allclose(directions[:, :38], ways / np.linalg.norm(ways, axis=2, keepdims=True))


def test_a_crowd_among_blocks_forms_no_lanes():
    grid = Grid(scattered(3, (90, 90), 0.04, 3) == 0, cell_size=16)
    world, field = ge.World(), grid.flow_field((45, 45), nearest=True)
    world.spawn_many(ge.Entity, 2000, position=world.random.uniform(0, 1440, (2000, 2)))
    world.steer(ge.Entity, speed=60, follow=field)
    world.step(240)
    velocity = world.all(ge.Entity).velocity
    angles = np.degrees(np.arctan2(*velocity[velocity.any(axis=1)].T))
    assert len(angles) > 1500 and (abs((angles + 22.5) % 45 - 22.5) < 2).mean() < 0.35

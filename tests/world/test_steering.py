import numpy as np
import pytest
from support import subsystem

import glengine as ge


class Agent(ge.Entity):
    pass


class Leader(Agent):
    pass


@pytest.fixture
def world():
    return ge.World()


def test_seek_and_flee_follow_a_moving_entity_until_it_is_gone(world):
    target, hunter, prey = (world.spawn(Agent, position=p) for p in ((30, 40), (0, 0), (30, 50)))
    world.steer(hunter, speed=100, seek=target)
    world.steer(prey, speed=60, flee=target, flee_within=20.5)
    world.step()
    assert tuple(hunter.velocity) == pytest.approx((60, 80)) and prey.velocity == (0, 60)
    target.position = (30, 40)
    world.step(30)
    assert prey.position == (30, 61)
    target.position = hunter.position - (50, 0)
    world.step()
    assert tuple(hunter.velocity) == pytest.approx((-100, 0))
    target.destroy()
    prey.destroy()
    world.step(2)
    assert hunter.velocity == (0, 0) and len(subsystem(world, "steering")._entities) == 1


@pytest.mark.parametrize("acceleration", [None, 50, 400, 5000])
def test_arriving_keeps_to_its_limits_and_does_not_overshoot(world, acceleration):
    agent = world.spawn(Agent)
    world.steer(agent, speed=120, acceleration=acceleration, arrive=(400, 0))
    for _ in range(450):
        before = agent.velocity
        world.step()
        assert agent.x <= 400.01 and agent.velocity.length <= 120 + 1e-9
        assert (agent.velocity - before).length <= (acceleration or 1e9) / 60 + 1e-9
    assert (agent.x, agent.velocity.x) == pytest.approx((400, 0), abs=1e-6)


def test_the_nearest_order_wins(world):
    world.steer(Leader, speed=2, seek=(1e6, 0))
    world.steer(Agent, speed=1, seek=(1e6, 0))
    agents = [world.spawn(cls) for cls in (Agent, Leader, Leader, ge.Entity)]
    world.steer(agents[2], speed=3, seek=(1e6, 0))
    world.step()
    assert [a.velocity.x for a in agents] == pytest.approx([1, 2, 3, 0])
    world.stop_steering(agents[2])
    world.stop_steering(Leader)
    world.step()
    assert [a.velocity.x for a in agents] == pytest.approx([1, 1, 1, 0])


def brute_force(xy, room):
    """The velocities, as parts of the top speed."""
    away, room = xy[:, None] - xy, (room[:, None, None] + room[:, None]) / 2
    distance = np.linalg.norm(away, axis=2, keepdims=True) + np.eye(len(xy))[..., None]
    wish = (away / distance * 2 * (1 - distance / room).clip(0)).sum(axis=1)
    return wish / np.linalg.norm(wish, axis=1, keepdims=True).clip(1)


@pytest.mark.parametrize(("count", "leaders"), [(200, 0), (300, 20)])
def test_separation_equals_brute_force(world, count, leaders):
    xy = world.random.uniform(0, 200, (count + leaders, 2))
    world.spawn_many(Agent, count, position=xy[:count])
    world.spawn_many(Leader, leaders, position=xy[count:])
    world.steer(Agent, speed=50, separation=15)
    world.steer(Leader, speed=50, separation=40)
    world.step()
    room = np.repeat([15, 40], [count, leaders])
    assert np.allclose(world.all(Agent).velocity, 50 * brute_force(xy, room))


@pytest.mark.parametrize("seed", range(40))
def test_a_crowd_of_any_outline_equals_brute_force(world, seed):
    chance = np.random.default_rng(seed)
    count, room = int(chance.integers(256, 500)), chance.uniform(0.1, 30)
    outlines = [(18, 18), (6, 6), (90, 90), (300, 0), (0, 300), (2, 150), (150, 2), (9, 30)]
    outline = outlines[seed % len(outlines)]
    xy = (chance.random((count, 2)) ** (1 + seed % 2) * outline + chance.normal(0, 1e6, 2)) * room
    world.spawn_many(Agent, count, position=xy)
    world.spawn_many(Leader, 5, position=xy[:5])
    world.steer(Agent, speed=1, separation=room)
    world.steer(Leader, speed=1)
    world.step()
    velocity = world.all(Agent).velocity
    assert np.allclose(velocity[:count], brute_force(xy, np.full(count, room)), atol=2e-3)
    assert not velocity[count:].any()


@pytest.mark.parametrize("stray", [1e4, 1e5, -1e11])
def test_a_stray_does_not_upset_a_crowd(world, stray):
    xy = world.random.uniform(0, 200, (300, 2))
    world.spawn_many(Agent, 301, position=[*xy, (stray, stray)])
    world.steer(Agent, speed=1, separation=15)
    world.step()
    assert np.allclose(world.all(Agent).velocity[:300], brute_force(xy, np.full(300, 15)))


@pytest.mark.parametrize("spots", [1, 150])
def test_those_on_one_spot_spread(world, spots):
    spot = np.arange(300) % spots
    world.spawn_many(Agent, 300, shape=ge.Circle(3), position=np.c_[spot % 12, spot // 12] * 25)
    world.steer(Agent, speed=80, separation=10)
    world.step(400)
    assert len(world.collisions(Agent, Agent)) == 0


def maze(seed):
    free = np.random.default_rng(seed).random((20, 20)) > 0.25
    free[:2, :2] = free[-2:, -2:] = True
    grid = ge.ai.Grid(free, cell_size=16, position=(-50, 30))
    return grid if grid.find_path((0, 0), (19, 19)) else maze(seed + 100)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("form", ["four", "eight", "smooth"])
def test_following_a_path_keeps_off_walls_and_stops_at_the_end(world, seed, form):
    grid = maze(seed)
    path = grid.find_path((0, 0), (19, 19), diagonal=form != "four")
    path = path.smooth() if form == "smooth" else path
    agent = world.spawn(Agent, position=grid.center_of((0, 0)))
    world.steer(agent, speed=120, follow=path)
    in_walls = 0
    for _ in range(int(path.length * 16 / 2) + 10):
        world.step()
        in_walls += not grid[grid.cell_at(agent.position)]
    assert (agent.position - grid.center_of((19, 19))).length < 1e-6
    assert in_walls <= (6 if form == "smooth" else 0)  # a smoothed path may graze a corner


def run_crowd(seed):
    world, grid = ge.World(seed=seed), maze(seed)
    field = grid.flow_field((0, 0))
    cells = np.argwhere(np.isfinite(field.distance.T))
    places = (
        cells[world.random.randint(0, len(cells) - 1, 500)] + world.random.random((500, 2))
    ) * 16 + (-50, 30)
    world.spawn_many(Agent, 500, position=places)
    world.steer(Agent, speed=90, acceleration=900, follow=field, separation=5)
    field.goal = (19, 19)
    agents, free, trail = world.all(Agent), grid.walkable, []
    for _ in range(1200):
        world.step()
        x, y = ((agents.position - (-50, 30)) // 16).astype(int).T
        assert free[y, x].all() and min(x.min(initial=0), y.min(initial=0)) >= 0
        agents.destroy((x == 19) & (y == 19))
        trail.append(world.checksum() if world.tick == 100 else 0)
    return len(agents), max(trail)


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_flows_to_the_goal_without_entering_a_wall(seed):
    assert run_crowd(seed) == run_crowd(seed) and run_crowd(seed)[0] == 0


def test_a_field_follows_the_grid_and_leads_out_of_a_new_wall(world):
    grid = ge.ai.Grid(np.ones((3, 5), bool), cell_size=10)
    agent, lost = world.spawn(Agent, position=(25, 15)), world.spawn(Agent, position=(-500, 900))
    world.steer(Agent, speed=60, follow=grid.flow_field((4, 1)))
    world.step()
    grid[2, 1] = grid[3, 1] = grid[3, 0] = False
    world.step(90)
    assert tuple(agent.position) == pytest.approx((45, 15))
    world.step(1200)
    assert tuple(lost.position) == pytest.approx((45, 15))


def test_bad_orders_are_refused(world):
    agent, gone = world.spawn(Agent), world.spawn(Agent)
    gone.destroy()
    for who, order, error in (
        (agent, {"speed": -1}, ValueError),
        (agent, {"seek": (np.nan, 0)}, ValueError),
        (agent, {"separation": -1}, ValueError),
        (agent, {"follow": [(0, 0)]}, TypeError),
        (agent, {"seek": ge.World().spawn(Agent)}, ValueError),
        (gone, {}, ge.StaleEntityError),
        ([agent, 5], {}, TypeError),
        ([agent, gone], {}, ge.StaleEntityError),
        ("Agent", {}, TypeError),
        (agent, {"avoid": -1}, ValueError),
        (agent, {"avoid": np.nan}, ValueError),
    ):
        with pytest.raises(error):
            world.steer(who, **{"speed": 5, "arrive": (9, 9)} | order)
    world.step()
    assert agent.position == (0, 0)

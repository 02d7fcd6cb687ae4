import numpy as np
import pytest

import glengine as ge
from benchmarks import fire
from glengine.ai import Pilot

BOUNDS = (0, 0, 640, 768)
NONE = np.zeros((0, 2))


def pilot(**options):
    return Pilot(**{"speed": 200, "radius": 12, "bounds": BOUNDS} | options)


def least_gaps(route, bullets, velocities, radius):
    """For each frame, by looking at 200 moments within it."""
    part = np.linspace(0, 1, 200)[:, None]
    for frame in range(len(route) - 1):
        plane = route[frame] + (route[frame + 1] - route[frame]) * part
        places = bullets[:, None] + velocities[:, None] * (frame + part) / 30
        yield (np.linalg.norm(places - plane, axis=2) - radius[:, None] - 12).min()


@pytest.mark.parametrize("seed", range(24))
def test_the_time_of_the_first_hit_equals_brute_force(seed):
    random, far = np.random.default_rng(seed), 1e7 * (seed % 2)
    count = (20, 64, 65, 150)[seed % 4]
    bullets = random.uniform(-100, 800, (count, 2)) + far
    velocities = random.normal(0, (100, 900)[seed % 3 == 0], (count, 2))
    radius = random.uniform(0, 8, count)
    flyer = pilot(budget=6, genes=(60, 37, 8)[seed % 3], seed=seed, bounds=(far, far, 640, 768))
    position = random.uniform(0, 640, 2) + far
    for _ in range(3):
        velocity = flyer.plan(position, bullets, velocities, radius)
        route, safe = flyer.route, round(flyer.safe_for * 30)
        assert np.allclose(route[:2], [position, position + velocity / 30], atol=1e-3, rtol=0)
        assert (np.hypot(*np.diff(route, axis=0).T) < 200 / 30 + 1e-3).all()
        assert (abs(route - far - (320, 384)) <= (320.01, 384.01)).all()
        gaps = list(least_gaps(route, bullets, velocities, radius))
        assert min(gaps[:safe], default=1) > -0.01 and (safe == len(gaps) or gaps[safe] < 0.05)
        position, bullets = route[1], bullets + velocities / 30


def test_it_finds_the_gap_in_a_wall_of_bullets():
    xs = [x for x in range(0, 641, 20) if not 450 < x < 510]
    bullets, velocities = np.array([(x, 0.0) for x in xs]), np.tile((0.0, 150.0), (len(xs), 1))
    for seed in range(5):
        flyer, position, places = pilot(seed=seed), np.array([300.0, 400.0]), bullets
        for _ in range(190):
            position = position + flyer.plan(position, places, velocities, 4) / 30
            places = places + velocities / 30
            assert np.linalg.norm(places - position, axis=1).min() >= 16
        assert places[0, 1] > 768


def test_with_no_danger_it_goes_to_its_goal_even_from_outside():
    flyer, position = pilot(), ge.Vec2(-90, -40)
    for _ in range(200):
        position += flyer.plan(position, NONE, [], 4, goal=(500, 600)) / 30
    assert (position - (500, 600)).length < 25 and flyer.safe_for == pytest.approx(2)


@pytest.mark.parametrize("budget", [1, 3, 4, 5, 41, 500])
def test_the_budget_is_a_count(budget):
    flyer = pilot(budget=budget)
    flyer.plan((9, 9), NONE, NONE, 1)
    assert flyer._planner.evaluations == budget


def test_each_search_starts_from_the_last_plan():
    flyer = pilot(budget=300)
    flyer.plan((100, 100), NONE, NONE, 1)
    before, flyer.budget = flyer.route, 1
    flyer.plan(before[1], NONE, NONE, 1)
    assert np.allclose(flyer.route[:-1], before[1:], atol=1e-3) and np.ptp(before) > 100


def test_it_outlives_simpler_flyers_and_repeats():
    def times(flyer):
        return [fire.survive(flyer(seed), seed, 30) for seed in range(8)]

    ours = times(fire.pilot_flyer)
    assert sum(ours) >= 3 * sum(times(fire.random_flyer)) and sum(ours) >= 1.5 * sum(
        times(fire.greedy_flyer)
    )
    routes = []
    for seed in (1, 1, 2):
        flyer = pilot(seed=seed)
        flyer.plan((9, 9), [(50, 50)], [(-40, -40)], 4)
        routes.append(flyer.route.tolist())
    assert routes[0] == routes[1] != routes[2]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pilot(genes=61), "genes must be from 1 to 60"),
        (lambda: pilot(speed=0), "speed"),
        (lambda: pilot(budget=0), "budget"),
        (lambda: pilot().plan((0, 0), [(0, np.nan)], [(0, 0)], 1), "bullet 0 needs finite"),
        (lambda: pilot().plan((0, 0), [(0, 0)], [(0, 0)], -1), "radius of 0 or more"),
        (lambda: pilot().plan((0, 0), [(0, 0)], NONE, 1), "1 bullets, but 0 velocities"),
        (lambda: pilot().plan((0, 0), np.zeros((2, 3)), NONE, 1), r"shape \(2, 3\)"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()

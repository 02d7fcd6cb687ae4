"""Fuzzy rules and the dodging pilot."""

from collections.abc import Iterator
from statistics import mean
from time import process_time

import numpy as np

import glengine as ge
from benchmarks import fire
from benchmarks.processes import run_peer
from benchmarks.scenes.fuzzy import INPUTS, RULES, TERMS
from benchmarks.table import Row, compared, cpu_time, figure, in_turns

SEEDS, LIMIT = 30, 120.0


def fuzzy_rows() -> Iterator[Row]:
    sets = {term: ge.ai.Triangle(5 * i - 5, 5 * i, 5 * i + 5) for i, term in enumerate(TERMS)}
    a, b, out = (ge.ai.Variable(name, 0, 10, **sets) for name in ("a", "b", "out"))
    rules = ge.ai.Rules((a[first] & b[second]).then(out[result]) for first, second, result in RULES)
    times = in_turns(
        ours=lambda: cpu_time(lambda: rules(**INPUTS), 200),
        peer=lambda: run_peer("ai", "fuzzy_skfuzzy")["ms"],
    )
    yield compared("Nine fuzzy rules, 1,000 agents", times["ours"], "scikit-fuzzy", times["peer"])
    gap = 100 * abs(rules(**INPUTS) - run_peer("ai", "fuzzy_skfuzzy")["outputs"]).max() / 10
    yield Row("The largest difference between their outputs", f"{gap:.2g}% of the range")


def squadron_frame() -> float:
    """Milliseconds a frame for 20 pilots, each with a goal of its own, among 200 bullets."""
    hail, random = fire.Fire(1, per_frame=3), ge.Random(1)
    goals = random.uniform((0, 0), fire.ARENA.size, (20, 2))
    places = [ge.Vec2(*goal) for goal in goals]
    pilots = [
        ge.ai.Pilot(speed=fire.SPEED, radius=fire.RADIUS, bounds=fire.ARENA, seed=seed)
        for seed in range(20)
    ]
    targets, spent = list(places), 0.0
    for frame in range(-150, 300):
        hail.advance(np.array(places[0]))
        if frame >= 0:
            bullets, velocities = hail.places[-200:], hail.velocities[-200:]
            assert len(bullets) == 200
            start = process_time()
            for i, pilot in enumerate(pilots):
                velocity = pilot.plan(
                    places[i], bullets, velocities, fire.BULLET_RADIUS, goal=targets[i]
                )
                places[i] += velocity * fire.FRAME
            spent += process_time() - start
    return spent / 300 * 1e3


def rows() -> Iterator[Row]:
    yield from fuzzy_rows()
    ours, random, greedy = (
        mean(fire.survive(flyer(seed), seed, LIMIT) for seed in range(SEEDS))
        for flyer in (fire.pilot_flyer, fire.random_flyer, fire.greedy_flyer)
    )
    for name, other in (("a random flyer", random), ("a greedy dodger", greedy)):
        yield Row(
            "A pilot's mean survival under fire",
            f"{figure(ours)} s",
            f"{name} {figure(other)} s",
            f"{figure(ours / other)}x as long",
        )
    ms = in_turns(ours=squadron_frame)["ours"]
    yield Row("20 pilots against 200 bullets, per frame", f"{figure(ms)} ms")

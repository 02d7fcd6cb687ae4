"""Fuzzy rules and the dodging pilot."""

import json
from collections.abc import Iterator
from statistics import mean
from time import process_time

import numpy as np

import glengine as ge
from benchmarks import fire
from benchmarks.peer_fuzzy import TERMS
from benchmarks.peers import ROOT, output_of, python_for, time_ai_peers
from benchmarks.table import Row, cpu_time, faster, figure, in_turns

SEEDS, LIMIT = 30, 120.0


def fuzzy_rows() -> Iterator[Row]:
    sets = {term: ge.ai.Triangle(5 * i - 5, 5 * i, 5 * i + 5) for i, term in enumerate(TERMS)}
    a, b, out = (ge.ai.Variable(name, 0, 10, **sets) for name in ("a", "b", "out"))
    rules = ge.ai.Rules(
        (a[TERMS[i]] & b[TERMS[j]]).then(out[TERMS[(i + j) // 2]]) for i, j in np.ndindex(3, 3)
    )
    inputs = {name: np.random.default_rng(ord(name)).uniform(0, 10, 1000) for name in "ab"}
    times = in_turns(
        ours=lambda: cpu_time(lambda: rules(**inputs), 200),
        peer=lambda: 1000 * time_ai_peers("fuzzy").popitem()[1],
    )
    yield faster(
        "Nine fuzzy rules, 1,000 agents", times["ours"], "scikit-fuzzy", times["peer"], 200
    )
    theirs = json.loads(output_of(python_for("ai"), ROOT / "benchmarks/peer_fuzzy.py"))
    gap = 100 * abs(rules(**inputs) - theirs).max() / 10
    yield Row("Its largest difference", "", "", f"{gap:.2g}% of the range", "within 1%", gap <= 1)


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
    for name, other, factor in (("a random flyer", random, 3), ("a greedy dodger", greedy, 1.5)):
        yield Row(
            "A pilot's mean survival under fire",
            f"{figure(ours)} s",
            f"{name} {figure(other)} s",
            f"{figure(ours / other)}x",
            f"{factor}x",
            ours / other >= factor,
        )
    ms = in_turns(ours=squadron_frame)["ours"]
    yield Row(
        "20 pilots against 200 bullets, per frame", f"{figure(ms)} ms", "", "", "2 ms", ms <= 2
    )

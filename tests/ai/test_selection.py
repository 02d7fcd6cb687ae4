"""How often each individual is picked, against the formulas."""

import numpy as np
import pytest

from glengine._ext.ai.selection import tally

COSTS = np.array([3.0, 1.0, 9.0, 2.0, 2.0, 5.0])
FITNESS = (9 - COSTS) / 8


def chances(name, costs=COSTS, progress=0.0, ranked=False, temperature=(0.5, 0.05)):
    picks = tally((name, ranked, *temperature), np.array(costs, float), progress, 200_000)
    return np.array(picks) / 200_000


def close(found, weights):
    return np.allclose(found, np.divide(weights, np.sum(weights)), atol=0.004)


def test_roulette():
    assert close(chances("roulette"), FITNESS)
    assert close(chances("roulette", ranked=True), [2, 5, 0, 4, 4, 1])


def test_tournament():
    better = np.array([2, 0, 3, 1])
    assert close(chances("tournament", better), (4 - better) ** 3 - (3 - better) ** 3)


@pytest.mark.parametrize("progress", [0, 0.1, 0.4, 0.5, 0.7, 1])
def test_boltzmann_cools_along_a_sigmoid(progress):
    cooled = (np.tanh(5 * progress - 2.5) / np.tanh(2.5) + 1) / 2
    assert close(chances("boltzmann", progress=progress), np.exp(FITNESS / (0.5 - 0.45 * cooled)))


@pytest.mark.parametrize("name", ["roulette", "tournament", "boltzmann"])
def test_scale_ties_and_infinities(name):
    for scaled in (COSTS * 1e-300, (COSTS - 5) * 4e307, COSTS + 1e12):
        assert close(chances(name, scaled), chances(name))
    assert close(chances(name, [7] * 5), [1] * 5)
    assert close(chances(name, [np.inf] * 5), [1] * 5)
    best, middling, worst = chances(name, [-np.inf, 0, np.inf])
    assert best > 0.5 and best > middling >= worst


def test_the_coldest_boltzmann_takes_only_the_best():
    assert chances("boltzmann", COSTS * 1e300, 1, temperature=(1, 1e-12))[1] == 1


@pytest.mark.parametrize("count", [2, 13, 128, 129, 700])
def test_ranking_is_exact_at_any_size(count):
    costs = 1e9 + np.random.default_rng(count).permutation(count) * 1e-6
    costs[costs.argmax()] = 1e30
    assert close(chances("roulette", costs, ranked=True), count - 1 - costs.argsort().argsort())
    assert chances("boltzmann", costs, 1, True, (1, 1e-12))[costs.argmin()] == 1

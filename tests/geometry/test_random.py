import math
from collections import Counter

import numpy as np
import pytest

from glengine import Random

MASK = 2**64 - 1


def reference_bits(seed):
    """SplitMix64 seeding and xoshiro256**, in Python's integers."""
    state = []
    for _ in range(4):
        seed = z = (seed + 0x9E3779B97F4A7C15) & MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        state.append(z ^ z >> 31)
    a, b, c, d = state
    while True:
        x = b * 5 & MASK
        yield (x << 7 | x >> 57) * 9 & MASK
        a, b, c, d = a ^ d ^ b, b ^ c ^ a, c ^ a ^ (b << 17 & MASK), d ^ b
        d = (d << 45 | d >> 19) & MASK


@pytest.mark.parametrize("seed", [0, 1, -1, 2**70 + 5])
def test_the_stream_is_xoshiro(seed):
    bits, random = reference_bits(seed & MASK), Random(seed)
    expected = [(next(bits) >> 11) / 2**53 for _ in range(200)]
    assert [random.random() for _ in range(100)] + random.random(100).tolist() == expected


def test_distributions():
    random, n = Random(1), 100_000
    dice = np.bincount(random.randint(1, 6, n))
    assert dice[0] == 0 and len(dice) == 7 and np.allclose(dice[1:], n / 6, rtol=0.03)
    bell = random.normal(5, 2, size=n)
    assert bell.mean() == pytest.approx(5, abs=0.03)
    assert (abs(bell - 5) < 2).mean() == pytest.approx(math.erf(0.5**0.5), abs=0.005)
    points = random.uniform((0, 10), (1, 30), (n, 2))
    assert np.allclose([points.min(0), points.max(0)], [(0, 10), (1, 30)], atol=0.01)
    ways = random.direction(n)
    assert np.allclose(np.hypot(*ways.T), 1) and np.allclose(ways.mean(0), 0, atol=0.01)

    orders = Counter()
    for _ in range(6000):
        random.shuffle(items := [1, 2, 3])
        orders[tuple(items)] += 1
    assert len(orders) == 6 and min(orders.values()) > 900
    assert {random.choice("abc") for _ in range(50)} == set("abc")


def test_edges():
    random = Random()
    assert random.randint(7, 7) == 7
    assert random.randint(-(2**63), 2**63 - 1) != random.randint(-(2**63), 2**63 - 1)
    for call in (
        lambda: random.randint(2, 1),
        lambda: random.choice([]),
        lambda: random.uniform(0, math.inf),
    ):
        with pytest.raises(ValueError):
            call()
    with pytest.raises(TypeError, match="seed must be an integer"):
        Random(1.5)

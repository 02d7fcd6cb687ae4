"""Neural networks and ray sensors, against numpy."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

import glengine as ge
from benchmarks.table import Row, compared, cpu_time, in_turns

Array = NDArray[np.float64]
ANGLES = np.array([-90, -50, -20, 0, 20, 50, 90.0])


class Eye(ge.Entity):
    pass


class Rock(ge.Entity):
    body = "static"
    shape = ge.Box(30, 30)


def layers_of(sizes: list[int], weights: Array) -> list[tuple[Array, Array]]:
    """Each layer's matrices and biases, made contiguous beforehand in numpy's favour."""
    layers = []
    for inputs, outputs in pairwise(sizes):
        cuts = [inputs * outputs, (inputs + 1) * outputs]
        matrix, biases, weights = np.split(weights, cuts, axis=-1)
        layers.append((matrix.reshape(*matrix.shape[:-1], inputs, outputs).copy(), biases.copy()))
    return layers


def with_numpy(layers: list[tuple[Array, Array]], x: Array) -> Array:
    for matrix, biases in layers:
        x = np.tanh(
            (np.einsum("ni,nio->no", x, matrix) if matrix.ndim == 3 else x @ matrix) + biases
        )
    return x


def network_row(sizes: list[int], count: int, *, shared: bool) -> Row:
    network, random = ge.ai.Network(sizes), np.random.default_rng(0)
    x = random.normal(size=(count, sizes[0]) if count > 1 else sizes[0])
    weights = random.normal(0, 0.3, (count, network.weight_count))
    if shared:
        network.weights = weights = weights[0]
    ours = partial(network, x, None if shared else weights)
    theirs = partial(with_numpy, layers_of(sizes, weights), x)
    assert np.allclose(ours(), theirs())
    repeats = max(20, 20_000_000 // (count * network.weight_count + 2000))
    times = in_turns(ours=lambda: cpu_time(ours, repeats), numpy=lambda: cpu_time(theirs, repeats))
    who = "one entity" if count == 1 else f"{count:,} entities"
    how = "" if count == 1 else " with the same weights" if shared else " with weights of their own"
    title = f"Network {'-'.join(map(str, sizes))}, {who}{how}"
    return compared(
        title, times["ours"], "numpy `@`" if shared else "numpy `einsum`", times["numpy"]
    )


def sensor_row(count: int) -> Row:
    world, side = ge.World(), 100 * count**0.5
    world.spawn_many(Rock, count, position=world.random.uniform(0, side, (count, 2)))
    places, angles = world.random.uniform(0, side, (count, 2)), world.random.uniform(0, 360, count)
    world.spawn_many(Eye, count, position=places, angle=angles)

    def by_hand() -> Array:
        turns = np.radians(angles[:, None] + ANGLES).ravel()
        starts = np.repeat(places, len(ANGLES), 0)
        ends = starts + 200 * np.column_stack([np.cos(turns), np.sin(turns)])
        return world.cast_rays(starts, ends, Rock).distance.reshape(count, -1)

    fans = partial(world.cast_fans, world.all(Eye), ANGLES, 200, Rock)
    assert np.allclose(fans(), by_hand())
    times = in_turns(fans=lambda: cpu_time(fans, 50), rays=lambda: cpu_time(by_hand, 50))
    title = f"Seven ray sensors for each of {count:,} entities, among as many boxes"
    return compared(title, times["fans"], "numpy and `cast_rays`", times["rays"])


def rows() -> Iterator[Row]:
    yield network_row([8, 8, 2], 1, shared=True)
    for sizes in ([8, 8, 2], [24, 32, 32, 4]):
        for count in (200, 2000):
            yield network_row(sizes, count, shared=False)
        yield network_row(sizes, 2000, shared=True)
    yield from map(sensor_row, (200, 2000))

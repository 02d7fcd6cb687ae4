"""How deeply bodies overlap, worked out from their poses so that no engine marks its own work."""

import math

import numpy as np
from numpy.typing import NDArray


def near_pairs(places: NDArray[np.float64], reach: float) -> NDArray[np.intp]:
    """Two rows of indices, of the pairs that are closer than `reach`. It sweeps along x."""
    order = np.argsort(places[:, 0])
    ordered, found = places[order], [np.empty((2, 0), np.intp)]
    for gap in range(1, len(ordered)):
        offsets = ordered[gap:] - ordered[:-gap]
        if offsets[:, 0].min() >= reach:
            break
        near = np.flatnonzero(np.hypot(*offsets.T) < reach)
        found.append(np.stack([order[near], order[near + gap]]))
    return np.concatenate(found, axis=1)


def deepest_overlap(state: NDArray[np.float64], is_box: NDArray[np.bool_]) -> float:
    """Among circles of diameter 1 and boxes of side 1."""
    i, j = near_pairs(state[:, :2], math.sqrt(2))
    i, j = np.where(is_box[j], j, i), np.where(is_box[j], i, j)  # a box comes first
    place, turn = state[:, 0] + 1j * state[:, 1], np.exp(-1j * state[:, 4])
    a, b = (place[j] - place[i]) * turn[i], (place[j] - place[i]) * turn[j]  # in each one's frame
    far_a, far_b = (np.maximum(abs(offset.real), abs(offset.imag)) for offset in (a, b))
    outside = np.hypot(np.maximum(abs(a.real) - 0.5, 0), np.maximum(abs(a.imag) - 0.5, 0))
    box_circle = 0.5 - outside - np.minimum(far_a - 0.5, 0)
    relative = turn[i] / turn[j]
    box_box = 0.5 + 0.5 * (abs(relative.real) + abs(relative.imag)) - np.maximum(far_a, far_b)
    depth = np.select([is_box[j], is_box[i]], [box_box, box_circle], 1 - abs(a))
    return float(depth.max(initial=0))

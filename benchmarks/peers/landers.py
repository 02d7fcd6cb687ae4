"""Prints steps a second for our landers, Gymnasium's and EnvPool's, acting at random."""

import json
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import envpool
import gymnasium as gym
import numpy as np
from PIL import Image

import glengine as ge
from benchmarks.ours.lander_costs import MANY, our_stepper, stepper
from benchmarks.ours.landers import HEIGHT, WIDTH
from benchmarks.table import cpu_time, in_turns

DRAWN, PIXELS = 64, (84, 84)
random = np.random.default_rng(0)


def rate(step: Callable[[], object], repeats: int, each: int) -> Callable[[], float]:
    return lambda: each * 1e3 / cpu_time(step, repeats)


def gymnasium_lander(render_mode: str | None = None) -> Any:
    return gym.make("LunarLander-v3", render_mode=render_mode).unwrapped


def single_stepper(environment: Any) -> Callable[[], None]:
    environment.reset(seed=0)
    actions = iter(random.integers(4, size=10**6).tolist())

    def step() -> None:
        if any(environment.step(next(actions))[2:4]):
            environment.reset()
        if environment.render_mode:
            Image.fromarray(environment.render()).resize(PIXELS)

    return step


class Pool:
    """EnvPool takes its seed when it is made."""

    def __init__(self) -> None:
        self.pool = envpool.make_gymnasium("LunarLander-v3", num_envs=MANY, num_threads=1, seed=0)
        self.step = self.pool.step

    def reset(self, seed: int) -> None:
        self.pool.reset()


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    painter = ge.Painter(PIXELS, view=(0, 0, WIDTH, HEIGHT))
    drawn = partial(our_stepper, pixels=True, painter=painter)
    rates = in_turns(
        ours=rate(our_stepper(MANY), 200, MANY),
        envpool=rate(stepper(Pool(), MANY), 20, MANY),
        gymnasium=rate(
            stepper(gym.vector.SyncVectorEnv([gymnasium_lander] * MANY), MANY), 10, MANY
        ),
        gymnasium_alone=rate(single_stepper(gymnasium_lander()), 8000, 1),
        our_pixels=rate(drawn(DRAWN), 80, DRAWN),
        our_many_pixels=rate(drawn(10 * DRAWN), 8, 10 * DRAWN),
        their_pixels=rate(single_stepper(gymnasium_lander("rgb_array")), 200, 1),
    )
    print(json.dumps(rates))

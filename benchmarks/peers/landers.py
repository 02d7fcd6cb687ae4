"""Prints steps and resets a second for our lander, Gymnasium's and EnvPool's, acting at random."""

import json
import time
import warnings
from collections.abc import Callable
from typing import Any

import envpool
import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import check_env
from PIL import Image

from benchmarks.ours.lander import Fleet, Lander, PixelLander

MANY = 256
random = np.random.default_rng(0)


def rate(work: Callable[[], object], each: int = 1) -> float:
    """By CPU time, and the best of three."""
    work()
    rates = []
    for _ in range(3):
        calls, start = 0, time.process_time()
        while time.process_time() - start < 0.7:
            work()
            calls += 1
        rates.append(calls * each / (time.process_time() - start))
    return max(rates)


def step_rate(environment: Any, then: Callable[[], object] = lambda: None) -> float:
    environment.reset(seed=0)
    actions = iter(random.integers(4, size=10**6).tolist())

    def step() -> None:
        if any(environment.step(next(actions))[2:4]):
            environment.reset()
        then()

    return rate(step)


def batch_rate(environments: Any, count: int) -> float:
    return rate(lambda: environments.step(random.integers(4, size=count)), count)


def gymnasium_lander(**options: str) -> Any:
    return gym.make("LunarLander-v3", **options).unwrapped


def rates_of(make: Callable[[], Any]) -> dict[str, float]:
    environments = gym.vector.SyncVectorEnv([make] * MANY)
    environments.reset(seed=0)
    for _ in range(60):
        environments.step(random.integers(4, size=MANY))
    many = batch_rate(environments, MANY)
    return {"step": step_rate(make()), "reset": rate(make().reset), "many": many}


def envpool_rates() -> dict[str, float]:
    one, many = (
        envpool.make_gymnasium("LunarLander-v3", num_envs=count, num_threads=1)
        for count in (1, MANY)
    )
    many.reset()
    return {"reset": rate(one.reset), "step": batch_rate(one, 1), "many": batch_rate(many, MANY)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    check_env(Lander())
    drawn = gymnasium_lander(render_mode="rgb_array")
    ours = rates_of(Lander) | {"pixels": step_rate(PixelLander())}
    ours["one_world"] = batch_rate(Fleet(MANY), MANY)
    theirs = rates_of(gymnasium_lander)
    theirs["pixels"] = step_rate(drawn, lambda: Image.fromarray(drawn.render()).resize((84, 84)))
    print(json.dumps({"glengine": ours, "Gymnasium": theirs, "EnvPool": envpool_rates()}))

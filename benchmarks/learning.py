"""Simulations for reinforcement learning and neuroevolution."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.processes import has_release, run_on_release, run_ours, run_peer
from benchmarks.table import Row, duration, figure, in_turns, speedup

MANY = 1024
LEAD = 3  # seconds, in which each process gets ready


def peer_rows() -> Iterator[Row]:
    rates = run_peer("learning", "landers", GLENGINE_THREADS="1")
    rates["gymnasium"] = max(rates["gymnasium"], rates["gymnasium_alone"])
    for title, ours, name, theirs in (
        (f"in a VectorEnv of {MANY:,} copies", "ours", "EnvPool", "envpool"),
        (f"in a VectorEnv of {MANY:,} copies", "ours", "Gymnasium", "gymnasium"),
        ("each drawn at 84 x 84, from 64 copies", "our_pixels", "Gymnasium", "their_pixels"),
        ("each drawn at 84 x 84, from 640 copies", "our_many_pixels", "Gymnasium", "their_pixels"),
    ):
        peer, factor = f"{name} {figure(rates[theirs])}", rates[ours] / rates[theirs]
        yield Row(f"Lander steps a second, {title}", figure(rates[ours]), peer, speedup(factor))


def cost_rows() -> Iterator[Row]:
    times = run_ours("ours.lander_costs", "fork")
    for title, ours, name, key in (
        ("Forking a lander, with `reuse`", "reuse", "world.step()", "tick"),
        ("Forking a lander", "fork", "world.step()", "tick"),
        ("Forking a lander", "fork", "a step of its environment", "step"),
        ("Forking a lander", "fork", "a snapshot and a restore", "snapshot"),
    ):
        other, ratio = f"{name} {duration(times[key])}", times[ours] / times[key]
        yield Row(title, duration(times[ours]), other, f"{figure(ratio)}x the time")
    times = run_ours("ours.lander_costs", "scale", GLENGINE_THREADS="1")
    other, ratio = f"{MANY:,} copies {duration(times['few'])}", times["many"] / times["few"]
    title = f"A step of {10 * MANY:,} landers"
    yield Row(title, duration(times["many"]), other, f"{figure(ratio)}x the time")
    size = run_ours("ours.lander_costs", "memory", GLENGINE_THREADS="1")
    yield Row("Memory for each lander", f"{figure(size / 1e3)} kB")


def wall_rate(processes: int, threads: int) -> float:
    start = time.time() + LEAD

    def run(count: int) -> float:
        return float(
            run_ours("ours.lander_costs", "wall", count, start, GLENGINE_THREADS=str(threads))
        )

    with ThreadPoolExecutor(processes) as pool:
        return sum(pool.map(run, [MANY // processes] * processes))


def core_rows() -> Iterator[Row]:
    rates = in_turns(
        one=lambda: wall_rate(1, 1), threads=lambda: wall_rate(1, 2), both=lambda: wall_rate(2, 1)
    )
    for key, how in (("threads", "on two threads"), ("both", "in two processes")):
        title, one = f"Steps a second of {MANY:,} landers {how}, by the wall clock", rates["one"]
        yield Row(title, figure(rates[key]), f"one thread {figure(one)}", speedup(rates[key] / one))


def evolution_rows() -> Iterator[Row]:
    for name, title in (
        ("cars", "Car-steps a second, evolving 200 cars"),
        ("walkers", "Walker-steps a second, evolving 100 bipeds"),
    ):
        ours = partial(run_ours, f"ours.{name}")
        if has_release():
            rates = in_turns(ours=ours, theirs=partial(run_on_release, f"{name}_numpy"))
            peer, factor = (
                f"the first release {figure(rates['theirs'])}",
                rates["ours"] / rates["theirs"],
            )
            yield Row(title, figure(rates["ours"]), peer, speedup(factor))
        else:
            reason = "the first release is built from the git history, which this copy lacks"
            yield Row(title, figure(in_turns(ours=ours)["ours"]), reason, "not compared")


PARTS = {"peers": peer_rows, "costs": cost_rows, "cores": core_rows, "evolution": evolution_rows}


def rows() -> Iterator[Row]:
    for part in PARTS.values():
        yield from part()

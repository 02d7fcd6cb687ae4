import ctypes
import math
import multiprocessing
import signal
import subprocess
import sys
import types
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from support import UNDER_WINE, python

import glengine as ge
from glengine.ai import Evolution, minimize

SQUARE = [(-3, 3), (-2, 2)]
norm = partial(np.linalg.norm, axis=1)


def rosenbrock(v):
    return 100 * (v[:, 0] ** 2 - v[:, 1]) ** 2 + (1 - v[:, 0]) ** 2


def camel(v):
    x, y = v.T
    return 4 * x**2 - 2.1 * x**4 + x**6 / 3 + x * y - 4 * y**2 + 4 * y**4


def shubert(v):
    i = np.arange(1, 6)
    return (i * np.cos((i + 1) * v[..., None] + i)).sum(axis=2).prod(axis=1)


PROBLEMS = {
    "rosenbrock": (rosenbrock, [(-2.048, 2.048)] * 2, 0, 1e-3),
    "six_hump_camel": (camel, SQUARE, -1.031628, 1e-3),
    "shubert": (shubert, [(-10, 10)] * 2, -186.7309, 0.1),
}


def same(a, b):
    return np.array_equal(a.x, b.x) and a.value == b.value and np.array_equal(a.history, b.history)


def generations_seen(bounds=None, f=lambda x: np.zeros(len(x)), **options):
    seen = []
    minimize(lambda x: seen.append(x) or f(x), bounds, **options)
    return np.array(seen)


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_defaults_converge(name):
    f, bounds, minimum, near = PROBLEMS[name]
    results = [minimize(f, bounds=bounds, seed=seed) for seed in range(100)]
    assert sum(abs(r.value - minimum) < near for r in results) >= 98
    for r in results:
        assert r.value == r.history[-1] == pytest.approx(f(r.x[None])[0], abs=1e-12)
        assert len(r.history) == 100 and (np.diff(r.history) <= 0).all()


@pytest.mark.parametrize("name", PROBLEMS)
def test_the_built_in_functions_equal_numpy(name):
    f, bounds, _, _ = PROBLEMS[name]
    for seed in range(200):
        r = minimize(name, bounds, population=2, generations=1, seed=seed)
        assert r.value == pytest.approx(f(r.x[None])[0], rel=1e-11, abs=1e-11)


# The counts of an independent numpy program, on Rosenbrock, the camel and Shubert.
@pytest.mark.parametrize(
    ("options", "roulette", "boltzmann"),
    [
        ({"mutation": 0.05 / 40}, (5, 43, 28), (6, 65, 16)),
        ({}, (15, 33, 41), (35, 100, 82)),
        ({"elite": 1}, (58, 95, 99), (86, 100, 89)),
        ({"elite": 1, "gray": True}, (47, 97, 99), (75, 100, 100)),
    ],
)
def test_the_textbook_algorithm_converges_as_often_as_a_numpy_one(options, roulette, boltzmann):
    classic = {"bits": 20, "gray": False, "ranked": False, "elite": 0, "crossover": 0.8}
    options = classic | {"mutation": 0.05, "temperature": (0.1, 1e-4)} | options
    for selection, counts in (("roulette", roulette), ("boltzmann", boltzmann)):
        for (name, (_, bounds, minimum, near)), expected in zip(
            PROBLEMS.items(), counts, strict=True
        ):
            runs = (
                minimize(name, bounds, selection=selection, seed=s, **options) for s in range(100)
            )
            found = sum(r.value - minimum < near for r in runs)
            share = (found + expected + 1) / 202
            assert abs(found - expected) <= 3 * math.sqrt(200 * share * (1 - share))


@pytest.mark.parametrize("selection", ["roulette", "tournament", "boltzmann"])
def test_bit_strings_and_more_dimensions(selection):
    wanted = np.random.default_rng(1).integers(2, size=70)
    r = minimize(lambda b: (b == wanted).sum(1), bits=70, maximize=True, selection=selection)
    assert r.value == 70 and (r.x == wanted).all() and (np.diff(r.history) >= 0).all()
    assert minimize(norm, [(-5, 9)] * 10, selection=selection, generations=300).value < 1e-3


@pytest.mark.parametrize("bits", [None, 1, 13, 52])
def test_every_individual_is_within_bounds_and_the_budget_is_exact(bits):
    seen = generations_seen(
        [(0.1, 0.3), (5, 5), (-1e300, 1e300)],
        lambda x: -x[:, 0],
        bits=bits,
        population=7,
        generations=50,
    )
    assert (
        seen.shape == (50, 7, 3)
        and (seen[..., 1] == 5).all()
        and (abs(seen[..., 2]) <= 1e300).all()
    )
    assert seen[..., 0].min() >= 0.1 and 0.29 < seen[..., 0].max() <= 0.3


@pytest.mark.parametrize("gray", [False, True])
def test_bits_decode_to_an_even_lattice(gray):
    seen = generations_seen([(0, 511)], bits=9, gray=gray, population=9000, generations=1)
    assert np.allclose(np.unique(seen), np.arange(512))


@pytest.mark.parametrize("rate", [0, 0.002, 0.05, 1])
def test_the_mutation_rate(rate):
    options = {"crossover": 0, "elite": 0, "ranked": False, "temperature": (1e-9, 1e-9)}
    first, second = generations_seen(
        f=lambda x: np.arange(len(x)),
        bits=500,
        population=400,
        generations=2,
        mutation=rate,
        **options,
    )
    assert (second != first[0]).mean() == pytest.approx(rate, rel=0.15)


@pytest.mark.parametrize("rate", [0, 0.6])
def test_the_crossover_rate(rate):
    first, second = generations_seen(
        bits=300, population=2000, generations=2, mutation=0, crossover=rate
    )
    parents = {row.tobytes() for row in first}
    assert np.mean([row.tobytes() not in parents for row in second]) == pytest.approx(
        rate, abs=0.05
    )


def test_elitism_keeps_the_best_as_a_parent():
    def late_means(elite):
        seen = generations_seen(
            f=lambda b: b.sum(1), bits=60, mutation=0.15, elite=elite, temperature=(0.01, 0.01)
        )
        return seen[-10:].sum(axis=2).mean()

    assert late_means(1) < late_means(0) - 1.5


def test_a_seed_repeats_however_the_run_is_divided():
    whole, run = (
        minimize(camel, SQUARE, seed=3, generations=20),
        Evolution(camel, SQUARE, seed=3, generations=20),
    )
    with pytest.raises(ge.Error, match="before the first step"):
        run.result  # noqa: B018
    run.step(3)
    assert (run.generation, run.done) == (3, False) and np.array_equal(
        run.result.history, whole.history[:3]
    )
    run.step(1000)
    assert run.done and same(run.result, whole)
    assert not same(whole, minimize(camel, SQUARE, seed=4, generations=20))
    assert same(minimize(camel, SQUARE), minimize(camel, SQUARE))


def test_the_scale_of_the_fitness_makes_no_difference():
    for ranked in (True, False):
        runs = [
            minimize(lambda x, k=k: camel(x) * k, SQUARE, ranked=ranked)
            for k in (1, 2.0**900, 2.0**-900)
        ]
        assert all(np.array_equal(r.x, runs[0].x) for r in runs)


def test_infinite_and_equal_fitnesses():
    r = minimize(lambda x: np.where(x[:, 0] < 2.5, np.inf, norm(x)), SQUARE, ranked=False)
    assert r.value == pytest.approx(2.5, abs=1e-3)
    assert minimize(lambda x: np.full(len(x), np.inf), SQUARE).value == np.inf
    assert minimize(lambda x: np.ones(len(x)), SQUARE).history.tolist() == [1] * 100


def test_a_fitness_may_spoil_its_argument():
    def vandal(x):
        values = camel(x)
        x[:] = np.nan
        return values

    assert same(minimize(vandal, SQUARE), minimize(camel, SQUARE))


def test_a_fitness_that_raises_keeps_its_traceback_and_the_run():
    calls = iter(range(999))

    def flaky(x):
        if next(calls) == 5:
            run.step()
        return camel(x)

    run = Evolution(flaky, SQUARE)
    with pytest.raises(ge.Error, match="already stepping") as caught:
        run.step(100)
    assert "flaky" in [entry.name for entry in caught.traceback] and run.generation == 5
    run.step(100)
    assert same(run.result, minimize(camel, SQUARE))


C_FUNCTION = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.POINTER(ctypes.c_double), ctypes.c_int)


def test_c_functions_from_ctypes_and_cython(tmp_path):
    expected = minimize(lambda v: abs(v[:, 0] - 1) + abs(v[:, 1]), SQUARE, generations=20)
    pointer = C_FUNCTION(lambda x, n: abs(x[0] - 1) + abs(x[n - 1]))
    assert same(minimize(pointer, SQUARE, generations=20), expected)
    assert same(minimize(types.SimpleNamespace(ctypes=pointer), SQUARE, generations=20), expected)

    if UNDER_WINE:
        pytest.skip("the rest needs a C compiler")
    pytest.importorskip("Cython")  # which the emulated ARM Python lacks
    (tmp_path / "mine.pyx").write_text(
        "cdef api double f(const double* x, int n) noexcept nogil:\n"
        "    return abs(x[0] - 1) + abs(x[n - 1])\n"
        "cdef api int wrong(int n):\n"
        "    return n\n"
    )
    assert (
        python(
            "-m", "Cython.Build.Cythonize", "-i", "mine.pyx", cwd=tmp_path, CFLAGS="-O0"
        ).returncode
        == 0
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(tmp_path)
        exported = __import__("mine").__pyx_capi__
    assert same(minimize(exported["f"], SQUARE, generations=20), expected)
    with pytest.raises(TypeError, match=r"not 'int \(int\)'"):
        minimize(exported["wrong"], SQUARE)


SMALL = {"bounds": SQUARE, "population": 8, "generations": 6, "seed": 2}


@pytest.mark.parametrize("kind", ["processes", "threads"])
def test_an_executor_gives_the_serial_result(kind):
    if kind == "processes" and UNDER_WINE:
        pytest.skip("any ProcessPoolExecutor hangs under Wine 8, reading its own wake-up pipe")
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, context) if kind == "processes" else ThreadPoolExecutor(3) as pool:
        assert same(minimize(norm, executor=pool, **SMALL), minimize(norm, **SMALL))
        with pytest.raises(np.exceptions.AxisError):
            minimize(partial(np.sum, axis=5), executor=pool, **SMALL)
        with pytest.raises(ValueError, match="needs a Python fitness"):
            minimize("shubert", executor=pool, **SMALL)


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
@pytest.mark.parametrize(
    "call",
    [
        "minimize('shubert', [(0, 1)] * 2, generations=10**9)",
        "Grid([[True] * 99] * 99).evolve_path((0, 0), (98, 98), generations=10**9)",
    ],
)
def test_ctrl_c_stops_a_long_run(call):
    program = (
        "import signal; from glengine.ai import *\n"
        "signal.signal(signal.SIGALRM, signal.default_int_handler)\n"
        f"signal.setitimer(signal.ITIMER_REAL, 0.2)\n{call}"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=60)
    assert done.returncode == -signal.SIGINT and b"KeyboardInterrupt" in done.stderr


@pytest.mark.parametrize(
    ("f", "options", "error", "message"),
    [
        (lambda x: np.where(x[:, 0] > 0, np.nan, 0), {}, ValueError, r"gave NaN for \[\d"),
        (lambda x: x, {}, ValueError, r"shape \(60,\), not of shape \(60, 2\)"),
        (lambda x: 1.0, {}, ValueError, r"not of shape \(\)"),
        (lambda x: None, {}, TypeError, "real numbers, not None"),
        (5, {}, TypeError, "must be a function"),
        ("shubbert", {}, ValueError, "did you mean 'shubert'"),
        ("six_hump_camel", {"bounds": [(0, 1)] * 3}, ValueError, "not defined on 3"),
        (ctypes.CFUNCTYPE(ctypes.c_int)(int), {}, TypeError, "restype and argtypes"),
        (C_FUNCTION(), {}, ValueError, "null pointer"),
        (norm, {"bounds": [(0, 1), (2, -2)]}, ValueError, r"bounds\[1\].*reversed"),
        (norm, {"bounds": [(0, np.inf)]}, ValueError, "finite"),
        (norm, {"bounds": (0, 1)}, ValueError, "pair for each"),
        (norm, {"bounds": None}, TypeError, "give `bounds`"),
        (norm, {"selection": "boltzman"}, ValueError, "did you mean 'boltzmann'"),
        (norm, {"population": 1}, ValueError, "population must be from 2"),
        (norm, {"population": 10**6, "bounds": [(0, 1)] * 999}, ValueError, "past the limit"),
        (norm, {"generations": 0}, ValueError, "generations"),
        (norm, {"mutation": 2}, ValueError, "mutation must be from 0 to 1"),
        (norm, {"elite": 61}, ValueError, "elite"),
        (norm, {"temperature": (0.1, 1)}, ValueError, "must fall"),
    ],
)
def test_bad_input_is_named(f, options, error, message):
    with pytest.raises(error, match=message):
        minimize(f, **{"bounds": SQUARE} | options)

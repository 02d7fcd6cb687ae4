"""Batches on an executor, and workers that die."""

import multiprocessing
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from programs.mortal_fitness import fitness, set_offset
from support import ROOT, UNDER_WINE, python

from glengine.ai import Evolution, minimize

OPTIONS = {"bounds": [(-3, 3)] * 2, "population": 50, "generations": 4, "seed": 2}
needs_pools = pytest.mark.skipif(UNDER_WINE, reason="any ProcessPoolExecutor hangs under Wine 8")


def outcome(result):
    return result.x.tolist(), result.history.tolist()


@pytest.mark.parametrize(
    ("batch", "sizes"), [(None, [4] * 12 + [2]), (1, [1] * 50), (20, [20, 20, 10]), (99, [50])]
)
def test_a_task_is_a_batch(batch, sizes):
    def counted(x):
        seen.append(len(x))
        return fitness(x)

    seen = []
    with ThreadPoolExecutor(1) as pool:
        result = minimize(counted, executor=pool, batch=batch, **OPTIONS)
    assert seen == sizes * 4 and outcome(result) == outcome(minimize(fitness, **OPTIONS))


@pytest.mark.parametrize(
    "single", [lambda x: [abs(x[0]).sum()], lambda x: [abs(x.reshape(2)).sum()]]
)
def test_a_function_of_one_row_still_works(single):
    with ThreadPoolExecutor(2) as pool:
        result = minimize(single, executor=pool, **OPTIONS)
        assert outcome(result) == outcome(minimize(fitness, **OPTIONS))
        with pytest.raises(ValueError, match="shape"):
            minimize(single, executor=pool, batch=5, **OPTIONS)


def test_errors_reach_the_caller():
    with ThreadPoolExecutor(2) as pool:
        with pytest.raises(ZeroDivisionError):
            minimize(lambda x: 1 / 0, executor=pool, **OPTIONS)
        with pytest.raises(ValueError, match="gave NaN"):
            minimize(lambda x: np.where(x[:, 0] > 2, np.nan, 0), executor=pool, **OPTIONS)


@needs_pools
def test_killed_workers_change_nothing(tmp_path):
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(2, context, set_offset, (1,)) as pool:
        run = Evolution(partial(fitness, tokens=tmp_path), executor=pool, **OPTIONS)
        for _ in range(2):
            (tmp_path / "token").touch()
            with pytest.warns(RuntimeWarning, match="worker of the process pool died"):
                run.step(2)
    assert outcome(run.result) == outcome(minimize(lambda x: fitness(x - 1), **OPTIONS))
    assert not multiprocessing.active_children()


@pytest.mark.parametrize("kills", [0, 2])
def test_a_dask_cluster_gives_the_serial_result(kills, tmp_path):
    pytest.importorskip("distributed")
    (tokens := tmp_path / "tokens").mkdir()
    for number in range(kills):
        (tokens / str(number)).touch()
    done = python(
        ROOT / "tests/programs/dask_run.py", tokens, cwd=tmp_path, unset=["PYTHONSAFEPATH"]
    )
    spread, serial = done.stdout.splitlines() or pytest.fail(done.stderr)
    assert spread == serial and not list(tokens.iterdir())


@needs_pools
def test_a_fitness_that_always_kills_is_given_up(tmp_path):
    for number in range(20):
        (tmp_path / str(number)).touch()
    options = OPTIONS | {"bounds": [(1, 2)] * 2}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        run = Evolution(partial(fitness, tokens=tmp_path), executor=pool, **options)
        with pytest.warns(RuntimeWarning), pytest.raises(BrokenExecutor):
            run.step()
    assert len(list(tmp_path.iterdir())) == 16
    while not run.done:
        run.tell(fitness(run.ask()))
    assert outcome(run.result) == outcome(minimize(fitness, **options))

"""Evaluates a population in batches, on an executor."""

import warnings
from concurrent import futures
from concurrent.futures import BrokenExecutor, Executor, Future

import numpy as np
from numpy.typing import ArrayLike

from glengine.ai.fitness import Array, Function, checked_values

TASKS = 16  # for a generation, unless the size of a batch is given
RESTARTS = 3  # of a process pool, with no batch finished in between
POOL_SETTINGS = ("max_workers", "mp_context", "initializer", "initargs", "max_tasks_per_child")


class ParallelFitness:
    def __init__(self, f: Function, executor: Executor, batch: int | None) -> None:
        if isinstance(executor, type) or not hasattr(executor, "submit"):
            raise TypeError(
                f"executor must be an object such as ProcessPoolExecutor(4), not {executor!r:.80}"
            )
        self._f, self._executor, self._batch = f, executor, batch
        self._given = executor

    def __call__(self, rows: Array) -> Array:
        if self._batch is not None:
            return self._evaluate(rows, self._batch)
        batch = -(-len(rows) // TASKS)
        try:
            values = self._evaluate(rows, batch)
        except Exception as error:
            if batch == 1 or isinstance(error, BrokenExecutor | Warning):
                raise
        else:
            self._batch = batch
            return values
        values = self._evaluate(rows, 1)  # a function may be written for just one row
        self._batch = 1
        return values

    def close(self) -> None:
        """End any pool that was started here."""
        if self._executor is not self._given:
            self._executor.shutdown()
            self._executor = self._given

    def _evaluate(self, rows: Array, batch: int) -> Array:
        waiting = {first: rows[first : first + batch] for first in range(0, len(rows), batch)}
        values, restarts = np.empty(len(rows)), 0
        while True:
            before = len(waiting)
            try:
                self._run_tasks(waiting, values)
                return values
            except BrokenExecutor:
                restarts = 1 if len(waiting) < before else restarts + 1
                if restarts > RESTARTS or type(self._given) is not futures.ProcessPoolExecutor:
                    raise
            self._restart_pool()

    def _run_tasks(self, waiting: dict[int, Array], values: Array) -> None:
        """Each batch that finishes is taken out of `waiting`."""
        tasks: dict[int, Future[ArrayLike]] = {}
        broken = None
        try:
            for first, rows in waiting.items():
                tasks[first] = self._executor.submit(self._f, rows.copy())
            for first, task in tasks.items():
                count = len(waiting[first])
                try:
                    values[first : first + count] = checked_values(task.result(), count)
                except BrokenExecutor as error:
                    broken = error
                else:
                    del waiting[first]
        except BrokenExecutor:
            raise  # the pool fails its tasks itself, and cancelling one meanwhile can upset it
        except BaseException:
            for task in tasks.values():
                task.cancel()
            raise
        if broken is not None:
            raise broken

    def _restart_pool(self) -> None:
        # A ProcessPoolExecutor that loses a worker is broken for good, and has no public way to
        # say how it was made.
        known = vars(self._given)
        settings = {name: known[f"_{name}"] for name in POOL_SETTINGS if f"_{name}" in known}
        self.close()
        self._executor = futures.ProcessPoolExecutor(**settings)
        warnings.warn(
            "a worker of the process pool died, so the run goes on with a new pool",
            RuntimeWarning,
            stacklevel=1,
        )

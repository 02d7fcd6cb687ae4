"""One call of a routine: where it has stopped, and its variables."""

import inspect
import warnings
from contextlib import suppress
from types import CellType, CoroutineType, FunctionType
from typing import Any

from glengine._core.kinds import FOR_SHOW, Kind, Missing, Owner, Untracked, expect, kind_for
from glengine.scripts.rewriting import HIDDEN, loop_variables
from glengine.scripts.routine import Routine, Step, routine_of


class Frame:
    __slots__ = ("cells", "function", "routine", "stop")

    def set_up(self, routine: Routine, names: dict[str, Any], cells: dict[str, CellType]) -> None:
        """`names` are its globals."""
        self.routine, self.stop = routine, 0
        self.cells = {name: cells.get(name) or CellType() for name in routine.code.co_freevars}
        self.function = FunctionType(routine.code, names, closure=tuple(self.cells.values()))

    def run(self, value: object, error: BaseException | None) -> object:
        """Returns what it awaits next, or else its result, with a `stop` of 0."""
        if error is not None and not self.stop:
            raise error
        step = Step(value, error)
        outcome = self.function(self.stop, step)
        self.stop = step.stop
        return outcome

    def variables(self) -> dict[str, Any]:
        found = {}
        for name, cell in self.cells.items():
            with suppress(ValueError):  # it has no value yet
                found[name] = cell.cell_contents
        return found


def frame_of(coroutine: "CoroutineType[Any, Any, Any]") -> Frame:
    """It takes the call's arguments. The coroutine itself never runs."""
    if inspect.getcoroutinestate(coroutine) != inspect.CORO_CREATED:
        raise ValueError(f"this call of {coroutine.__qualname__} has been used: call it again")
    code, called = coroutine.cr_code, coroutine.cr_frame
    assert called is not None
    names, cells = called.f_globals, {name: CellType(v) for name, v in called.f_locals.items()}
    coroutine.close()
    if str(names.get("__name__")).startswith("asyncio"):
        raise TypeError(f"a script runs in game time, and cannot await asyncio's {code.co_name}")
    (frame := Frame()).set_up(routine_of(code, code.co_filename), names, cells)
    return frame


@kind_for(Frame)
class FrameKind(Kind):
    """A variable that a lambda has captured is stored as its cell, which the two then share."""

    name = "script frame"

    def read(self, thing: Frame) -> Any:
        return thing, thing.stop, thing.variables()

    def write(self, thing: Frame, state: Any) -> None:
        _, thing.stop, variables = state
        for name, cell in thing.cells.items():
            if name in variables:
                cell.cell_contents = variables[name]
            else:
                with suppress(ValueError):
                    del cell.cell_contents

    def plain(self, state: Any) -> tuple[Any, ...]:
        frame, stop, variables = state
        return frame.routine.name, stop, *(each for pair in variables.items() for each in pair)

    def unhashed(self, state: Any) -> tuple[Any, ...]:
        """These differ between versions of Python."""
        frame: Frame = state[0]
        shared = tuple((name, frame.cells[name]) for name in sorted(frame.routine.captured))
        return frame.function.__globals__["__name__"], frame.routine.marks, Untracked(shared)

    def blank(self, head: Any, owner: Owner) -> Frame:
        return Frame()

    def fill(self, thing: Frame, values: list[Any], source: Any) -> None:
        if (name := source.changes.code(expect(str, values[0]))) is None:
            thing.set_up(routine_of(_removed.__code__, __file__), globals(), {})
            return
        stop, module, marks, shared = map(source.value, (values[1], *values[-3:]))
        code, names = source.finder.find_code(expect(str, module), name, (), inspect.CO_COROUTINE)
        if not code.co_flags & inspect.CO_COROUTINE:
            raise ValueError(f"it is running the script {name}, which is no longer one")
        source.allowed.script(code)
        routine = routine_of(code, code.co_filename)
        thing.set_up(routine, names, {key: expect(CellType, cell) for key, cell in shared})
        for key, encoded in zip(values[2:-3:2], values[3:-3:2], strict=True):
            if (key := expect(str, source.value(key))) in thing.cells:
                thing.cells[key].cell_contents = _value_of(source, encoded, name, key)
        if not 0 <= expect(int, stop) <= len(marks):
            raise ValueError(f"the script {name} has no await number {stop}")
        if stop:
            thing.stop = _stop_in(thing, stop, expect(tuple, marks))


async def _removed() -> None:
    """In the place of a script that a migration has removed."""


def is_removed(frame: Frame) -> bool:
    return frame.function.__globals__ is globals()


def _value_of(source: Any, encoded: Any, script: str, name: str) -> Any:
    try:
        return source.value(encoded)
    except Missing as error:
        if not (name.startswith(HIDDEN) or error.module.startswith(FOR_SHOW)):
            warnings.warn(
                f"in the script {script}, {name} is now None, since {error}", stacklevel=1
            )
        return None


def _stop_in(frame: Frame, old: int, marks: tuple[int, ...]) -> int:
    routine, known = frame.routine, frame.variables()
    if (stop := routine.find_stop(old, marks)) is not None:
        loops = range(1, routine.stops[stop - 1].loops + 1)
        if all(name in known for depth in loops for name in loop_variables(depth)):
            if routine.marks[stop - 1] != marks[old - 1]:
                warnings.warn(
                    f"the script {routine.name} was saved at an await that has been rewritten. It "
                    f"ends the old wait, and goes on after its await number {stop}",
                    stacklevel=1,
                )
            return stop
    raise ValueError(
        f"the script {routine.name} is waiting at an await that it no longer has, or that is now "
        "inside a new loop"
    )

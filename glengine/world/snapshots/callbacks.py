"""Finds, in a game's bytecode, what it hands to the engine to be called later."""

import dis
from collections.abc import Iterable, Iterator
from inspect import CO_COROUTINE
from types import CodeType

# The functions and classes that keep a callable, or an attribute's name, in a world's state.
TAKERS = frozenset({
    "after", "every", "subscribe", "tween", "until", "State", "Transition", "Evolution",
    "defaultdict", "allow",
})  # fmt: skip
NAME_LOADS = ("LOAD_ATTR", "LOAD_METHOD", "LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF", "LOAD_FAST",
              "LOAD_SUPER_ATTR", "STORE_FAST_LOAD_FAST")  # fmt: skip


class Callbacks:
    def __init__(self, codes: Iterable[CodeType]) -> None:
        self.names: set[str] = set()  # that are passed to one of the TAKERS
        self.codes: set[CodeType] = set()  # of the lambdas that are
        self.scripts: set[str] = set()  # names that `run_script` or another script is given
        for code in codes:
            names = {*code.co_names, *code.co_varnames, *code.co_freevars, *code.co_cellvars}
            if code.co_flags & CO_COROUTINE or "run_script" in names:
                self.scripts |= names
            if not TAKERS.isdisjoint(names):
                self._scan(list(dis.get_instructions(code)), code)

    def _scan(self, steps: list[dis.Instruction], code: CodeType) -> None:
        calls = dict(_calls(steps))
        for callee, call in calls.items():
            if _names_of(steps[callee])[-1] not in TAKERS:
                continue
            for index in range(callee + 1, call):
                step = steps[index]
                if step.opname.startswith(NAME_LOADS) and index not in calls:
                    self.names.update(_names_of(step))
                elif step.opname in ("LOAD_CONST", "KW_NAMES"):
                    self._add_constant(code.co_consts[step.arg or 0])

    def _add_constant(self, value: object) -> None:
        if isinstance(value, CodeType):
            self.codes.add(value)
        for each in value if isinstance(value, tuple) else (value,):
            if isinstance(each, str):  # a tween's keyword
                self.names.add(each)


def _calls(steps: list[dis.Instruction]) -> Iterator[tuple[int, int]]:
    """The instruction that names each callee, with its call. The two begin at one column."""
    latest: dict[tuple[int | None, int | None], int] = {}
    for index, step in enumerate(steps):
        if step.positions is not None and step.positions.col_offset is not None:
            start = step.positions.lineno, step.positions.col_offset
            if step.opname.startswith(NAME_LOADS):
                latest[start] = index
            elif step.opname in ("CALL", "CALL_KW", "CALL_FUNCTION_EX") and start in latest:
                yield latest.pop(start), index


def _names_of(step: dis.Instruction) -> tuple[str, ...]:
    return step.argval if isinstance(step.argval, tuple) else (step.argval,)

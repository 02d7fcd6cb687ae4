"""What tells apart a game's functions of one name, above all its lambdas, on any version of Python.

A lambda is known by a digest of its names and constants. `terms` takes those from its instructions,
which gives the same on every Python. Early snapshots have only `words`, from the code object's
tables, which each Python fills in its own way: the others' are worked out here.
"""

import dis
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import lru_cache
from inspect import CO_VARARGS, CO_VARKEYWORDS
from itertools import combinations
from types import CodeType
from typing import Any, NamedTuple

CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_COMMON_CONSTANT", "RETURN_CONST", "KW_NAMES")
NAMED = frozenset(dis.opname[each] for each in (*dis.hasname, *dis.haslocal, *dis.hasfree))
COPIED_CALLS = re.compile(r"\b(all|any|tuple|list|set|frozenset)\b")
MOST_KEYS = 12  # strings in a lambda that makes a dict, for each choice of them to be tried


class Marks(NamedTuple):
    """As a snapshot holds them. An early one has only the first three."""

    words: int
    bytecode: int
    line: int
    terms: int
    spelling: int  # of its terms and operators in order, which is alike on most Pythons
    column: int  # where it ends


@lru_cache(4096)
def marks_of(code: CodeType) -> Marks:
    tokens = list(dict.fromkeys(_tokens(code)))
    ends = [(line, column) for _, line, _, column in code.co_positions() if line and column]
    return Marks(
        _digest_words(_all_names(code), code.co_consts),
        zlib.crc32(code.co_code),
        code.co_firstlineno,
        _digest(sorted(token for token in tokens if token[0] != "operator")),
        _digest(tokens),
        max(ends, default=(0, 0))[1],
    )


def is_same_lambda(code: CodeType, stored: tuple[int, ...]) -> bool:
    own = marks_of(code)
    if len(stored) > 3:
        return own.words == stored[0] or own.terms == stored[3]
    return own.words == stored[0] or stored[0] in _words_elsewhere(code)


def may_be_same_lambda(code: CodeType, stored: tuple[int, ...]) -> bool:
    """Whether an early snapshot, perhaps from another Python, has it on the same line."""
    own = marks_of(code)
    return len(stored) == 3 and own.line == stored[2] and own.bytecode != stored[1]


def likeness(code: CodeType, stored: tuple[int, ...]) -> tuple[bool, ...]:
    """Greater for the better match."""
    own, known = marks_of(code)._asdict(), dict(zip(Marks._fields, stored, strict=False))
    order = ("spelling", "terms", "words", "bytecode", "line", "column")
    return tuple(own[name] == known.get(name) for name in order)


def _digest(value: object) -> int:
    return zlib.crc32(ascii(value).encode())


def _digest_words(names: Iterable[str], constants: Iterable[object]) -> int:
    plain = [repr(each) for each in constants if isinstance(each, int | float | str)]
    return _digest(sorted(names) + plain)


def _all_names(code: CodeType) -> set[str]:
    return {*code.co_names, *code.co_varnames, *code.co_freevars}


def _names_in(steps: Iterable[dis.Instruction]) -> Iterator[str]:
    for step in steps:
        if step.opname in NAMED:
            yield from step.argval if isinstance(step.argval, tuple) else (step.argval,)


def _instructions(code: CodeType) -> list[dis.Instruction]:
    """Without the second copy that Python 3.14 makes of a call such as `any(... for ...)`."""
    steps, resume_at, is_copy = [], 0, False
    for step in dis.get_instructions(code):
        if step.offset < resume_at:
            continue
        if is_copy and step.opname == "POP_JUMP_IF_FALSE":
            resume_at, is_copy = step.argval, False
        elif step.opname == "LOAD_COMMON_CONSTANT" and COPIED_CALLS.search(step.argrepr):
            is_copy = True
        elif step.opname == "KW_NAMES":  # whose value Python 3.11 does not look up
            steps.append(step._replace(argval=code.co_consts[step.arg or 0]))
        else:
            steps.append(step)
    return steps


def _tokens(code: CodeType) -> Iterator[tuple[str, str]]:
    for step in _instructions(code):
        if step.opname in CONSTANTS:
            yield from _constant_tokens(step.argval)
        elif step.opname == "COMPARE_OP":
            yield "operator", step.argval
        elif step.opname == "BINARY_OP" and step.argrepr != "[]":
            yield "operator", step.argrepr
        yield from (("name", name) for name in _names_in([step]) if name.isidentifier())


def _constant_tokens(value: Any) -> Iterator[tuple[str, str]]:
    """Pythons differ in whether they make one constant of a tuple or a slice."""
    if isinstance(value, CodeType):
        yield from _tokens(value)
    elif isinstance(value, frozenset):
        yield from sorted(token for each in value for token in _constant_tokens(each))
    elif isinstance(value, tuple | slice):
        for each in value if isinstance(value, tuple) else _unfolded(value):
            yield from _constant_tokens(each)
    elif isinstance(value, int | float | str | bytes):
        yield "constant", repr(value)


def _words_elsewhere(code: CodeType) -> Iterator[int]:
    """What a lambda's `words` would be on earlier Pythons."""
    steps = _instructions(code)
    # In 3.11 a comprehension is a function apart. A lambda has no other loops.
    loops = [range(each.offset, each.argval) for each in steps if each.opname == "FOR_ITER"]
    outside = [each for each in steps if not any(each.offset in loop for loop in loops)]
    loop_names = _names_in(each for each in steps if each.opname == "LOAD_FAST_AND_CLEAR")
    count = code.co_argcount + code.co_kwonlyargcount
    count += bool(code.co_flags & CO_VARARGS) + bool(code.co_flags & CO_VARKEYWORDS)
    outer_names = {*_names_in(outside)} - {*loop_names}
    outer_names |= {*code.co_varnames[:count], *code.co_freevars}
    has_dict = any(each.opname == "BUILD_MAP" for each in steps)
    for names, constants in (outer_names, _loaded(outside)), (_all_names(code), _loaded(steps)):
        # Up to 3.13 a dict's keys are one tuple, so they do not count.
        strings = [each for each in constants if has_dict and isinstance(each, str)][:MOST_KEYS]
        for size in range(len(strings) + 1):
            for keys in combinations(strings, size):
                yield _digest_words(names, (each for each in constants if each not in keys))
    # 3.14 leaves out small numbers, but keeps the first constant even if it was folded away.
    first = constants[0] if constants else None
    while isinstance(first, tuple) and first:
        first = first[0]
    rest = [each for each in constants if not (type(each) is int and 0 <= each < 256)]
    for kept in (None, first, abs(first) if isinstance(first, int | float) else None):
        yield _digest_words(names, _distinct([kept, *rest]))
        # It puts last what it has folded, such as a minus and its number.
        yield _digest_words(names, _distinct([kept, *sorted(rest, key=_is_negative)]))


def _is_negative(value: object) -> bool:
    return isinstance(value, int | float) and value < 0


def _loaded(steps: list[dis.Instruction]) -> list[object]:
    values = (each.argval for each in steps if each.opname in CONSTANTS)
    return _distinct(part for value in values for part in _unfolded(value))


def _distinct(values: Iterable[object]) -> list[object]:
    """In order. 1, 1.0 and True are three."""
    return list({repr(each): each for each in values}.values())


def _unfolded(value: Any) -> list[object]:
    """Before Python 3.14 a slice was no constant, and so nor was a tuple with one."""
    if isinstance(value, slice):
        return [value.start, value.stop, value.step]
    if isinstance(value, tuple) and any(isinstance(each, slice) for each in value):
        return [part for each in value for part in _unfolded(each)]
    return [value]

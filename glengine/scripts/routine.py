"""An `async def`, compiled from its source into a function that can stop and go on."""

import ast
import linecache
import pickle
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import islice
from types import CodeType
from typing import Any

from glengine.errors import Error
from glengine.scripts.rewriting import AT, STEP, Rewriter, Unsupported

MAX_ITEMS = 1_000_000  # that a `for` takes from what is neither a list nor a range
WRAPPER, INNER = "_script_variables", "_script_body"


class Step:
    """One call of a routine. The await that it goes on from gives `value`, or raises `error`."""

    __slots__ = ("error", "stop", "value")

    def __init__(self, value: object, error: BaseException | None) -> None:
        self.value, self.error, self.stop = value, error, 0

    def resume(self) -> object:
        if self.error is not None:
            raise self.error
        return self.value

    def suspend(self, stop: int, awaited: object) -> object:
        self.stop = stop
        return awaited

    @staticmethod
    def items_of(items: Iterable[Any]) -> Sequence[Any]:
        """A list is followed as it changes, as in Python. A range is its three numbers."""
        if type(items) is list:
            return items
        if isinstance(items, range):
            return None, items.start, items.stop, items.step
        if len(taken := tuple(islice(items, MAX_ITEMS + 1))) > MAX_ITEMS:
            raise ValueError(f"a script's `for` can take {MAX_ITEMS:,} items: use `while`")
        return (taken,)

    @staticmethod
    def count_of(items: Sequence[Any]) -> int:
        return len(_sequence(items))

    @staticmethod
    def item_of(items: Sequence[Any], number: int) -> Any:
        return _sequence(items)[number]


def _sequence(items: Sequence[Any]) -> Sequence[Any]:
    return items if type(items) is list else range(*items[1:]) if items[0] is None else items[0]


class Routine:
    """`code` takes the number of an await, or 0, and a Step. All its variables are free."""

    def __init__(self, original: CodeType) -> None:
        self.name = original.co_qualname
        # A deep copy of our own tree, several times as fast as `deepcopy`.
        definition, rewriter = pickle.loads(pickle.dumps(_definition_of(original))), Rewriter()
        try:
            body, _ = rewriter.block(_Plain(original).generic_visit(definition).body)  # type: ignore[attr-defined]
        except Unsupported as error:
            problem, line = error.args
            raise Error(f"{original.co_filename}, line {line}: {problem}") from None
        own = {*original.co_varnames, *original.co_cellvars, *original.co_freevars}
        names = ", ".join(sorted(filter(str.isidentifier, {*own, *rewriter.added, "_script_0"})))
        tree: Any = ast.parse(
            f"def {WRAPPER}({names}):\n def {INNER}({AT}, {STEP}):\n  nonlocal {names}"
        )
        for node in ast.walk(tree):
            ast.copy_location(node, definition)
        tree.body[0].body[0].body += body
        module = compile(tree, original.co_filename, "exec", dont_inherit=True)
        self.code = _renamed(_inner(_inner(module)), self.name).replace(co_name=original.co_name)
        self.stops = tuple(rewriter.stops)
        self.marks = tuple(stop.mark for stop in self.stops)
        self.captured = frozenset(original.co_cellvars)  # by its lambdas

    def find_stop(self, stop: int, marks: Sequence[int]) -> int | None:
        """What has become of an await of an earlier version, whose awaits had those marks."""
        if marks == self.marks:
            return stop
        changes = SequenceMatcher(None, marks, self.marks, autojunk=False).get_opcodes()
        for kind, start, end, new_start, new_end in changes:
            if start < stop <= end and kind != "delete":
                return min(new_start + stop - start, new_end)
        return None


@lru_cache(maxsize=4096)
def routine_of(code: CodeType, file: str) -> Routine:
    """Code that is alike is equal, even from two files."""
    return Routine(code)


class _Plain(ast.NodeTransformer):
    """Spells out what works only in a function as it was written, inside its class."""

    def __init__(self, code: CodeType) -> None:
        self._code = code
        *outer, _ = code.co_qualname.split(".")
        is_class = [
            after != "<locals>" and name != "<locals>"
            for name, after in zip(outer, [*outer[1:], ""], strict=False)
        ]
        self._class = next(
            (n for n, yes in reversed(list(zip(outer, is_class, strict=True))) if yes), ""
        )

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        plain = ast.Pass() if node.value is None else ast.Assign([node.target], node.value)
        return self.generic_visit(ast.copy_location(plain, node))

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        return node

    def visit_Nonlocal(self, node: ast.Nonlocal) -> ast.AST:
        if set(node.names) & set(self._code.co_freevars):
            raise Unsupported(
                "a script has copies of outer variables, so it cannot use `nonlocal`", node.lineno
            )
        return node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if self._class and node.attr.startswith("__") and not node.attr.endswith("__"):
            node.attr = f"_{self._class.lstrip('_')}{node.attr}"
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_super = isinstance(node.func, ast.Name) and node.func.id == "super" and not node.args
        if is_super and self._code.co_argcount:
            names = "__class__", self._code.co_varnames[0]
            node.args = [ast.copy_location(ast.Name(name, ast.Load()), node) for name in names]
        return self.generic_visit(node)


def _definition_of(code: CodeType) -> ast.AsyncFunctionDef:
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename))
    found = _definitions(source).get((code.co_name, code.co_firstlineno))
    if found is None:
        cause = "has changed since the game started" if source else "cannot be read"
        raise Error(
            f"the script {code.co_qualname} is compiled from its source, but {code.co_filename} "
            f"{cause}"
        )
    return found


@lru_cache(maxsize=16)
def _definitions(source: str) -> dict[tuple[str, int], ast.AsyncFunctionDef]:
    try:
        nodes = _statements_in(ast.parse(source))
    except (SyntaxError, ValueError):
        return {}
    return {
        (node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])): node
        for node in nodes
        if isinstance(node, ast.AsyncFunctionDef)
    }


def _statements_in(node: ast.AST) -> Iterator[ast.AST]:
    """Unlike `ast.walk` it leaves out expressions, which are most of a file."""
    for name in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, name, ()):
            yield child
            yield from _statements_in(child)


def _inner(code: CodeType) -> CodeType:
    return next(each for each in code.co_consts if isinstance(each, CodeType))


def _renamed(code: CodeType, name: str) -> CodeType:
    """With the original's names, by which a snapshot finds the lambdas in it."""
    constants = (_renamed(c, name) if isinstance(c, CodeType) else c for c in code.co_consts)
    qualified = code.co_qualname.replace(f"{WRAPPER}.<locals>.{INNER}", name)
    return code.replace(co_qualname=qualified, co_consts=tuple(constants))

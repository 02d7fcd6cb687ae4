"""Rewrites the body of an `async def` so that it can be entered again at any of its awaits.

CPython cannot copy a running coroutine. So an await becomes a `return`, and the function is called
again with the number of that await in AT. Until it gets there, it skips every statement, and takes
the branches and loops that lead there. Its variables are cells, which outlive each call.
"""

import ast
import zlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple, NoReturn, TypeVar

AT, STEP = "_script_at", "_script_step"  # the function's parameters. See `Step` in routine.py
HIDDEN = "_script_"  # starts the names of the variables that are added
SCOPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda
COMPREHENSIONS = ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp

N = TypeVar("N", bound=ast.AST)


class Stop(NamedTuple):
    """An await."""

    mark: int  # a hash of its text, by which it is found in a later version of the game
    loops: int  # how many `for` loops it is in


class Part(NamedTuple):
    """A statement, and the numbers of the awaits in it. One with none still needs its guard."""

    statement: ast.stmt
    stops: tuple[int, ...] = ()


class Unsupported(Exception):
    """Its arguments are what is wrong, and the line."""


class Rewriter:
    def __init__(self) -> None:
        self.stops: list[Stop] = []  # numbered from 1
        self.added: set[str] = set()
        self._depth = self._loops = self._temporaries = 0

    def block(self, statements: Iterable[ast.stmt]) -> tuple[list[ast.stmt], tuple[int, ...]]:
        parts: list[Part] = []
        self._depth, outer = self._depth + 1, self._temporaries
        for statement in statements:
            self._temporaries = 0
            self._statement(statement, parts)
        self._depth, self._temporaries = self._depth - 1, outer
        return _guarded(parts)

    def _statement(self, node: ast.stmt, parts: list[Part]) -> None:
        if not awaits(node):
            parts.append(Part(node))
            return
        match node:
            case ast.If():
                node.test = self._value(node.test, parts)
                parts.append(self._branch(node, self.block(node.body), self.block(node.orelse)))
            case ast.While() if awaits(node.test):
                if node.orelse:
                    _refuse("a `while` that awaits in its condition cannot have an `else`", node)
                leave = _code("if not _: break", node, node.test)
                self._statement(
                    _at(ast.While(ast.Constant(True), [leave, *node.body], []), node), parts
                )
            case ast.While():
                parts.append(self._branch(node, self.block(node.body), self.block(node.orelse)))
            case ast.For():
                self._for(node, parts)
            case ast.Try():
                parts.append(self._try(node))
            case ast.Match():
                self._match(node, parts)
            case (
                ast.Expr(value)
                | ast.Assign(_, value)
                | ast.AugAssign(_, _, value)
                | ast.Return(value)
            ) if value:
                node.value = self._value(value, parts)
                if awaits(node):
                    _refuse("a script cannot await on the left of an assignment", node)
                parts.append(Part(node))
            case ast.With():
                _refuse(
                    "a script cannot await inside `with`: use try and finally",
                    node,
                )
            case _:
                _refuse(
                    "a script cannot await in this kind of statement: assign the result first", node
                )

    def _branch(
        self,
        node: ast.If | ast.While,
        body: tuple[list[ast.stmt], tuple[int, ...]],
        otherwise: tuple[list[ast.stmt], tuple[int, ...]],
    ) -> Part:
        test = _code(f"{AT} in {body[1]} or not {AT} and _", node, node.test)
        assert isinstance(test, ast.Expr)
        node.test, node.body, node.orelse = test.value, body[0], otherwise[0]
        return Part(node, body[1] + otherwise[1])

    def _for(self, node: ast.For, parts: list[Part]) -> None:
        """An iterator cannot be saved, so it becomes a sequence and a count."""
        self._loops += 1
        items, count = loop_variables(self._loops)
        self.added |= {items, count}
        start = f"{items}, {count} = {STEP}.items_of(_), 0"
        self._loops -= 1
        parts.append(Part(_code(start, node, self._value(node.iter, parts))))
        test, item = f"{count} < {STEP}.count_of({items})", f"{STEP}.item_of({items}, {count})"
        loop = _code(f"while {test}: _ = {item}; {count} += 1", node, node.target)
        assert isinstance(loop, ast.While)
        self._loops += 1
        body = self.block([*loop.body, *node.body])
        self._loops -= 1
        parts.append(self._branch(loop, body, self.block(node.orelse)))

    def _try(self, node: ast.Try) -> Part:
        if any(map(awaits, (*node.handlers, *node.finalbody))):
            _refuse("a script cannot await inside `except` or `finally`", node)
        (node.body, first), (node.orelse, second) = self.block(node.body), self.block(node.orelse)
        if node.finalbody:  # which is not for the return that an await has become
            guard = _code(f"if not {STEP}.stop: pass", node)
            assert isinstance(guard, ast.If)
            guard.body, node.finalbody = node.finalbody, [guard]
        entry = _code(f"if not {AT} or {AT} in {first + second}: pass", node)
        assert isinstance(entry, ast.If)
        entry.body = [node]
        return Part(entry, first + second)

    def _match(self, node: ast.Match, parts: list[Part]) -> None:
        node.subject, chosen = self._value(node.subject, parts), self._temporary()
        bodies = [case.body for case in node.cases]
        for number, case in enumerate(node.cases, 1):
            case.body = [_code(f"{chosen} = {number}", node)]
        if awaits(node):
            _refuse("a script cannot await in the guard of a `case`", node)
        parts += Part(_code(f"{chosen} = 0", node)), Part(node)
        chain: list[ast.stmt] = []
        for number, body in reversed(list(enumerate(bodies, 1))):
            branch = _code(f"if {chosen} == {number}: pass", node)
            assert isinstance(branch, ast.If)
            branch.body, branch.orelse, chain = body, chain, [branch]
        self._statement(chain[0], parts)

    def _value(self, node: ast.expr, parts: list[Part]) -> ast.expr:
        """An expression with no await, to follow the parts that this adds."""
        if not awaits(node):
            return node
        match node:
            case ast.Await(value):
                mark = zlib.crc32(ast.unparse(value).encode(errors="replace"))
                value, result = self._value(value, parts), self._temporary()
                self.stops.append(Stop(mark, self._loops))
                number = len(self.stops)
                parts.append(Part(_code(f"return {STEP}.suspend({number}, _)", node, value)))
                resume = f"if {AT} == {number}: {AT} = 0; {result} = {STEP}.resume()"
                parts.append(Part(_code(resume, node), (number,)))
                return _load(result, node)
            case ast.BoolOp(op, [first, *rest]):
                result, later = (
                    self._kept(self._value(first, parts), parts),
                    _at(ast.BoolOp(op, rest), node),
                )
                test = f"if {'not ' * isinstance(op, ast.Or)}{result}: pass"
                self._choose(
                    _code(test, node), result, later if len(rest) > 1 else rest[0], None, parts
                )
                return _load(result, node)
            case ast.IfExp(test, body, otherwise):
                branch = _code("if _: pass", node, self._value(test, parts))
                self._choose(branch, result := self._temporary(), body, otherwise, parts)
                return _load(result, node)
            case _ if isinstance(node, COMPREHENSIONS):
                _refuse("a script cannot await in a comprehension: write it as a loop", node)
        self._in_order(node, parts)
        return node

    def _in_order(self, node: ast.expr, parts: list[Part]) -> None:
        """Calls that come before an await are made before it."""
        operands = list(_operands(node))
        last = max(number for number, each in enumerate(operands) if awaits(each))
        for number, operand in enumerate(operands[: last + 1]):
            value = self._value(operand, parts)
            if number < last and any(isinstance(each, ast.Call) for each in ast.walk(value)):
                value = _load(self._kept(value, parts), operand)
            _Replacer(operand, value).generic_visit(node)

    def _choose(
        self, branch: ast.stmt, result: str, yes: ast.expr, no: ast.expr | None, parts: list[Part]
    ) -> None:
        assert isinstance(branch, ast.If)
        first, second = (
            self.block([] if e is None else [_code(f"{result} = _", e, e)]) for e in (yes, no)
        )
        parts.append(self._branch(branch, first, second))

    def _kept(self, value: ast.expr, parts: list[Part]) -> str:
        parts.append(Part(_code(f"{(name := self._temporary())} = _", value, value)))
        return name

    def _temporary(self) -> str:
        self._temporaries += 1
        self.added.add(name := f"{HIDDEN}{self._depth}_{self._temporaries}")
        return name


def loop_variables(depth: int) -> tuple[str, str]:
    """What a `for` goes through, and how far it has come."""
    return f"{HIDDEN}items{depth}", f"{HIDDEN}count{depth}"


def awaits(node: ast.AST) -> bool:
    if isinstance(node, ast.Await | ast.AsyncFor | ast.AsyncWith):
        return True
    return not isinstance(node, SCOPES) and any(map(awaits, ast.iter_child_nodes(node)))


def _guarded(parts: list[Part]) -> tuple[list[ast.stmt], tuple[int, ...]]:
    statements: list[ast.stmt] = []
    guard: ast.stmt | None = None
    for statement, stops in parts:
        if stops:
            statements.append(statement)
            guard = None
        elif isinstance(guard, ast.If):
            guard.body.append(statement)
        else:
            statements.append(
                guard := _at(ast.If(_not_resuming(statement), [statement], []), statement)
            )
    return statements, tuple(number for part in parts for number in part.stops)


def _operands(node: ast.AST) -> Iterator[ast.expr]:
    """In the order in which Python works them out."""
    children: Iterable[ast.AST | None] = ast.iter_child_nodes(node)
    if isinstance(node, ast.Dict):
        children = (each for pair in zip(node.keys, node.values, strict=True) for each in pair)
    for child in children:
        if isinstance(child, ast.keyword | ast.Starred | ast.FormattedValue | ast.Slice):
            yield from _operands(child)
        elif isinstance(child, ast.expr):
            yield child


class _Replacer(ast.NodeTransformer):
    def __init__(self, old: ast.AST | None, new: ast.AST | None) -> None:
        self._old, self._new = old, new

    def visit(self, node: ast.AST) -> ast.AST | None:
        is_blank = self._old is None and isinstance(node, ast.Name) and node.id == "_"
        return self._new if is_blank or node is self._old else self.generic_visit(node)


def _code(text: str, where: ast.AST, blank: ast.expr | None = None) -> ast.stmt:
    """A statement on the line of another node, with `blank` in the place of `_`."""
    statement = ast.parse(text).body[0]
    for node in ast.walk(statement):
        ast.copy_location(node, where)
    _Replacer(None, blank).visit(statement)
    return statement


def _not_resuming(where: ast.AST) -> ast.expr:
    return _at(ast.UnaryOp(ast.Not(), _load(AT, where)), where)


def _load(name: str, where: ast.AST) -> ast.expr:
    return _at(ast.Name(name, ast.Load()), where)


def _at(node: N, where: ast.AST) -> N:
    return ast.fix_missing_locations(ast.copy_location(node, where))


def _refuse(problem: str, node: ast.stmt | ast.expr) -> NoReturn:
    raise Unsupported(problem, node.lineno)

"""Reads the types and descriptions of classes and functions from their source or their stubs.

At run time, attribute docstrings and comments are gone, an extension has no annotations, and
what is left is formatted differently by each version of Python.
"""

import ast
import io
import re
import sys
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

PRAGMA = re.compile(r"#\s*(type:|noqa|fmt:|pragma).*")


@dataclass(frozen=True)
class Declaration:
    """What one place in the source says about a name. Anything that it does not say is empty."""

    name: str
    type: str = ""
    default: str = ""
    doc: str = ""
    function: ast.FunctionDef | None = None


@dataclass(frozen=True)
class Source:
    tree: ast.Module
    comments: dict[int, str]  # those that follow code, by line


@cache
def read(path: Path) -> Source:
    text = path.read_text("utf-8")
    comments = {
        token.start[0]: PRAGMA.sub("", token.string).lstrip("#").strip()
        for token in tokenize.generate_tokens(io.StringIO(text).readline)
        if token.type == tokenize.COMMENT and token.line[: token.start[1]].strip()
    }
    return Source(ast.parse(text), comments)


def file_of(thing: Any) -> Path:
    """The source of a class or a function, or its stub if it is compiled."""
    path = Path(sys.modules[thing.__module__].__file__ or "")
    return path if path.suffix == ".py" else path.with_name(path.name.split(".")[0] + ".pyi")


def definition_of(thing: Any) -> ast.ClassDef | ast.FunctionDef | None:
    found = (
        node
        for node in _statements(read(file_of(thing)).tree.body)
        if isinstance(node, ast.ClassDef | ast.FunctionDef) and node.name == thing.__name__
    )
    return next(found, None)


def declarations_in(cls: type) -> Iterator[Declaration]:
    """Those in the body of a class, and then those that its methods make by assigning."""
    definition = definition_of(cls)
    body = list(_statements(definition.body if definition else []))
    comments = read(file_of(cls)).comments
    methods = [node for node in body if isinstance(node, ast.FunctionDef)]
    yield from _assignments(body, comments)
    for method in methods:
        yield from _method(method)
    for method in methods:
        for node in ast.walk(method):
            if isinstance(block := getattr(node, "body", None), list):
                yield from _assignments(block, comments, method)


def annotation_text(annotation: ast.expr | None) -> str:
    if annotation is None:
        return ""
    text = ast.unparse(annotation)
    if "Literal" not in text:
        text = text.replace("'", "")
    text = re.sub(r"^(?:ClassVar|Final)\[(.*)\]$", r"\1", text)
    # Checked[Given, Kept] is a descriptor that reads as Kept.
    match ast.parse(text.removesuffix(" | Any"), mode="eval").body:
        case ast.Subscript(ast.Name("Checked"), ast.Tuple([_, kept])):
            return ast.unparse(kept)
    return text


def parameter_types(function: ast.FunctionDef) -> dict[str, str]:
    parameters = (node for node in ast.walk(function.args) if isinstance(node, ast.arg))
    return {each.arg: annotation_text(each.annotation) for each in parameters}


def aliases_in(path: Path) -> Iterator[Declaration]:
    """The type aliases at the top level of a file."""
    for node in _statements(read(path).tree.body):
        match node:
            case ast.Assign(
                [ast.Name(name)], ast.BinOp() | ast.Subscript() as value
            ) | ast.AnnAssign(ast.Name(name), ast.Name("TypeAlias"), ast.expr() as value) if (
                re.fullmatch(r"_?[A-Z]\w*[a-z]\w*", name)
            ):
                yield Declaration(name, annotation_text(value))


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """With those under `if TYPE_CHECKING:` in its place."""
    for node in body:
        if isinstance(node, ast.If):
            yield from _statements(node.body + node.orelse)
        else:
            yield node


def _method(method: ast.FunctionDef) -> Iterator[Declaration]:
    doc = ast.get_docstring(method) or ""
    decorators = " ".join(map(ast.unparse, method.decorator_list))
    if "property" in decorators:
        yield Declaration(method.name, annotation_text(method.returns), doc=doc)
    elif not re.search(r"\.(setter|deleter)", decorators):
        yield Declaration(method.name, doc=doc, function=method)


def _assignments(
    block: list[ast.stmt], comments: dict[int, str], method: ast.FunctionDef | None = None
) -> Iterator[Declaration]:
    """Assignments to plain names, or inside a `method`, to attributes of `self`."""
    parameters = parameter_types(method) if method else {}
    for node, following in pairwise([*block, None]):
        if not isinstance(node, ast.Assign | ast.AnnAssign):
            continue
        annotation = annotation_text(node.annotation) if isinstance(node, ast.AnnAssign) else ""
        pairs = list(_targets(node))
        match following:
            case ast.Expr(ast.Constant(str(doc))):
                pass
            case _:
                doc = _sentence(comments.get(node.end_lineno or 0, "")) if len(pairs) == 1 else ""
        for target, value in pairs:
            kind = annotation or _type_of(value, parameters)
            match target:
                case ast.Name(name) if not method:
                    yield Declaration(name, kind, _literal(value), doc)
                case ast.Attribute(ast.Name("self"), name) if method:
                    yield Declaration(name, kind, doc=doc)


def _targets(node: ast.Assign | ast.AnnAssign) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
        if not isinstance(target, ast.Tuple):
            yield target, node.value
        elif isinstance(node.value, ast.Tuple):
            yield from zip(target.elts, node.value.elts, strict=False)
        else:
            yield from ((each, None) for each in target.elts)


def _type_of(value: ast.expr | None, parameters: dict[str, str]) -> str:
    """The type of an assigned value, where that is plain to see."""
    match value:
        case ast.Name(name):
            return parameters.get(name, "")
        case ast.Constant(constant) if constant is not None:
            return type(constant).__name__
        case ast.Call(ast.Subscript(ast.Name("Checked")) as checked):
            return annotation_text(checked)
        case ast.Call(ast.Name("bool" | "int" | "float" | "str" as name)):
            return name
        case ast.Call(ast.Name(name)) if name[0].isupper() and name != "Checked":
            return name
    return ""


def _literal(value: ast.expr | None) -> str:
    try:
        return "" if value is None else repr(ast.literal_eval(value))
    except ValueError:
        return ""


def _sentence(comment: str) -> str:
    return comment and f"{comment[0].upper()}{comment[1:].rstrip('.')}."

"""Writes the API reference: docs/reference.md, and a page for each package in docs/reference/."""

import argparse
import ast
import inspect
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

import glengine
from scripts.declarations import (
    Declaration,
    aliases_in,
    annotation_text,
    declarations_in,
    definition_of,
    file_of,
    parameter_types,
)
from scripts.public_api import describe, members, public_things

DOCS = Path(__file__).parents[1] / "docs"
PACKAGE = Path(glengine.__file__).parent
GENERATED = "<!-- Written by `python -m scripts.reference`. Edit the docstrings, not this file. -->"
INTRODUCTION = """\
# API reference

These pages list every public name, with `glengine` imported as `ge`. A name that is not here is
private, and can change. A class that is shown without parameters is one that the engine creates
for you, or one to derive from."""
PROTOCOLS = {
    "__len__": "`len(x)`",
    "__iter__": "iteration",
    "__contains__": "`in`",
    "__getitem__": "`x[key]`",
    "__setitem__": "`x[key] = value`",
    "__call__": "calling",
    "__enter__": "`with`",
}


@dataclass(frozen=True)
class Member:
    name: str
    signature: str  # what follows the name: a type, or parameters and a result
    doc: str
    owner: type


def is_ours(cls: type) -> bool:
    return cls.__module__.startswith("glengine")


@cache
def public_names() -> dict[int, str]:
    """By the id of each thing. One that has two names goes by its first."""
    return {id(thing): name for name, thing in reversed(list(public_things()))}


def page_of(name: str) -> str:
    return f"{name.rpartition('.')[0].removeprefix('ge.')}.md"


def link(name: str, folder: str = "", text: str = "") -> str:
    return f"[`{text or name}`]({folder}{page_of(name)}#{name.replace('.', '').lower()})"


def typed(parameters: str, types: dict[str, str], result: str = "") -> str:
    """Adds types to a list of parameters, whose defaults are values and not private names."""
    function = ast.parse(f"def f{parameters or '()'}: pass").body[0]
    assert isinstance(function, ast.FunctionDef)
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg) and types.get(node.arg):
            node.annotation = ast.Name(f"{types[node.arg]}\0")
    text = ast.unparse(function.args).replace("\0=", " = ").replace("\0", "")
    return f"({text}) -> {result}" if result and result != "None" else f"({text})"


def function_signature(parameters: str, overloads: list[ast.FunctionDef]) -> str:
    """Each type is the union of those in the overloads."""
    types = [parameter_types(function) for function in overloads]
    merged = {
        name: union(each.get(name, "") for each in types) for every in types for name in every
    }
    result = union(annotation_text(function.returns) for function in overloads)
    if any("contextmanager" in map(ast.unparse, each.decorator_list) for each in overloads):
        result = result.replace("Iterator", "ContextManager")
    return typed(parameters, merged, result)


def union(types: Iterable[str]) -> str:
    distinct = dict.fromkeys(filter(None, types))
    return " | ".join(sorted(distinct, key=lambda kind: kind == "None"))


def declarations_of(cls: type) -> dict[str, list[tuple[type, Declaration]]]:
    """By name, from the class itself to its furthest base."""
    found = defaultdict(list)
    for base in filter(is_ours, cls.__mro__):
        for declaration in declarations_in(base):
            found[declaration.name].append((base, declaration))
    return found


def checked_type(attribute: object) -> str:
    """What an attribute's validating function is annotated to return."""
    convert = getattr(attribute, "_convert", None)
    if convert is bool:
        return "bool"
    convert = getattr(convert, "func", convert)
    if not getattr(convert, "__module__", "").startswith("glengine"):
        return ""
    definition = definition_of(convert)
    return annotation_text(definition.returns) if isinstance(definition, ast.FunctionDef) else ""


def constructor_types(cls: type) -> dict[str, str]:
    declared = declarations_of(cls)
    for _, declaration in declared["__init__"] + declared["__new__"]:
        if declaration.function:
            return parameter_types(declaration.function)
    return {name: places[0][1].type for name, places in declared.items() if places}  # a dataclass


def attribute_type(cls: type, name: str, places: list[Declaration]) -> str:
    attribute = inspect.getattr_static(cls, name, None)
    descriptor = type(attribute).__name__ if hasattr(attribute, "__set__") else ""
    declared = (each.type for each in places if each.type not in ("", descriptor))
    return checked_type(attribute) or next(declared, "") or constructor_types(cls).get(name, "")


def members_of(cls: type) -> Iterator[Member]:
    """With those from its private bases, but not those that a public base lists."""
    declared = declarations_of(cls)
    entries = {entry.name: entry for entry in members(cls)}
    bases = [base for base in cls.__mro__[1:] if id(base) in public_names()]
    inherited = {name for base in bases for name in (*dir(base), *declarations_of(base))}
    for name in sorted(entries.keys() | (declared.keys() - inherited)):
        if name.startswith("_"):
            continue
        entry = entries.get(name) or describe(name, inspect.getattr_static(cls, name, None))
        places = [each for _, each in declared[name]]
        owner = declared[name][0][0] if places else cls
        overloads = [
            each.function for base, each in declared[name] if base is owner and each.function
        ]
        if entry.parameters:
            signature = function_signature(entry.parameters, overloads)
        elif overloads:  # a decorator makes it an attribute
            signature = f": {annotation_text(overloads[0].returns)}"
        elif issubclass(cls, Enum):
            signature = f" = {cls[name].value!r}"
        else:
            kind, default = attribute_type(cls, name, places), places[0].default if places else ""
            signature = f": {kind}" * bool(kind) + f" = {default}" * bool(default)
        # Cython puts an attribute's name and C type at the start of its docstring.
        compiled_doc = re.sub(rf"^(\w+\.)?{name}: .*", "", entry.doc)
        doc = next((each.doc for each in places if each.doc), compiled_doc)
        yield Member(name, signature, " ".join(doc.split()), owner)


def class_doc(cls: type) -> str:
    definition = definition_of(cls)
    if definition and file_of(cls).suffix == ".py":  # dataclasses make up a docstring
        return ast.get_docstring(definition) or ""
    return describe("", cls).doc


def class_section(name: str, cls: type) -> Iterator[str]:
    public, declared = public_names(), declarations_of(cls)
    if parameters := describe(name, cls).parameters:
        yield f"`{name}{typed(parameters, constructor_types(cls))}`"
    yield class_doc(cls)
    if bases := [link(public[id(base)]) for base in cls.__mro__[1:] if id(base) in public]:
        yield f"It derives from {', '.join(bases)}, whose members it shares."
    outside = {base.__name__ for each in filter(is_ours, cls.__mro__) for base in each.__bases__}
    if known := sorted(outside & {"Future", "Sequence", "Enum", "tuple", "ValueError", "OSError"}):
        yield f"It derives from Python's {' and '.join(f'`{each}`' for each in known)}."
    if protocols := [words for method, words in PROTOCOLS.items() if method in declared]:
        yield f"It supports {', '.join(protocols)}."
    yield "\n".join(
        f"- `{cls.__name__}.{each.name}{each.signature}`" + f"<br>{each.doc}" * bool(each.doc)
        for each in members_of(cls)
    )


def section(name: str, thing: Any) -> Iterator[str]:
    yield f"## {name}"
    if (first := public_names()[id(thing)]) != name:
        yield f"The same as {link(first)}."
    elif inspect.isclass(thing):
        yield from class_section(name, thing)
    else:
        entry, function = describe(name, thing), definition_of(thing)
        overloads = [function] if isinstance(function, ast.FunctionDef) else []
        yield f"`{name}{function_signature(entry.parameters, overloads)}`"
        yield entry.doc


def alias_table(text: str) -> str:
    """The aliases that the signatures in `text` use, and those that they use in turn."""
    known = defaultdict(set)
    for path in (*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi")):
        for alias in aliases_in(path):
            known[alias.name].add(alias.type)
    used: set[str] = set()
    text = " ".join(re.findall(r"(?m)^(?:- )?`.*?`", text))
    while new := (set(re.findall(r"\w+", text)) & known.keys()) - {*glengine.__all__} - used:
        used |= new
        text = " ".join(kind for name in new for kind in known[name])
    return "\n".join(
        f"- `{name}`: " + " or ".join(f"`{kind}`" for kind in sorted(known[name]))
        for name in sorted(used)
    )


def markdown(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, (GENERATED, *paragraphs))) + "\n"


def pages() -> dict[Path, str]:
    packages = defaultdict(list)
    for name, thing in public_things():
        packages[name.rpartition(".")[0]].append((name, thing))
    written, index = {}, [INTRODUCTION]
    for package, things in packages.items():
        page = page_of(things[0][0])
        written[DOCS / "reference" / page] = markdown(
            f"# {package}",
            "[The index](../reference.md) lists every name, and explains the type aliases.",
            *(paragraph for each in things for paragraph in section(*each)),
        )
        links = (link(name, "reference/", name.rpartition(".")[2]) for name, _ in things)
        index += f"## [{package}](reference/{page})", ",\n".join(links)
    aliases = alias_table("".join(written.values()))
    return written | {DOCS / "reference.md": markdown(*index, "## Type aliases", aliases)}


def undescribed() -> Iterator[str]:
    """A line for each source file that has public names with no description."""
    missing = defaultdict(set)
    for name, thing in public_things():
        if not (class_doc(thing) if inspect.isclass(thing) else describe(name, thing).doc):
            missing[file_of(thing)].add(thing.__name__)
        for member in members_of(thing) if inspect.isclass(thing) else ():
            if not member.doc:
                missing[file_of(member.owner)].add(f"{member.owner.__name__}.{member.name}")
    for path, names in sorted(missing.items()):
        yield f"{path.relative_to(PACKAGE.parent).as_posix()}: {' '.join(sorted(names))}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--missing", action="store_true", help="list what has no description")
    if parser.parse_args().missing:
        print(*undescribed(), sep="\n")
        return
    (DOCS / "reference").mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")


if __name__ == "__main__":
    main()

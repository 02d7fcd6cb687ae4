"""Lists what is public, for the manual's reference and for the test that pins it.

Documentation generators read the source, which has no docstrings for the Cython classes, or else
show each checked attribute as the descriptor that it is. As a program, it pins the new names.
"""

import argparse
import ast
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from textwrap import dedent
from types import ModuleType
from typing import Any, NamedTuple

import glengine
from glengine._core.annotations import annotations_of
from glengine.cli import make_parser

PINNED = Path(__file__).parents[1] / "tests/public_api.txt"
EXTRAS = ("gym",)  # not in `__all__`, since each needs a package that may be missing
# A game is given these, so their constructors are private.
GIVEN = {
    "ge.Assets", "ge.Canvas", "ge.Collisions", "ge.Group", "ge.Hits", "ge.Input",
    "ge.Loading", "ge.Map", "ge.MapObject", "ge.Copies", "ge.Match", "ge.Migration", "ge.SavedGame",
    "ge.Scene", "ge.Shape", "ge.Timer",
    "ge.Tween", "ge.Wall", "ge.ai.FlowField", "ge.ai.FuzzySet", "ge.ai.Path", "ge.audio.Bus",
    "ge.audio.Music", "ge.audio.Playlist", "ge.audio.Voice", "ge.events.Subscription",
    "ge.net.Connection", "ge.net.Request", "ge.net.Search", "ge.physics.Joint", "ge.scripts.Script",
    "ge.ui.Interface",
}  # fmt: skip


class Entry(NamedTuple):
    name: str
    parameters: str  # in brackets, or empty for what is not called
    doc: str


def public_things(module: ModuleType = glengine) -> Iterator[tuple[str, Any]]:
    names = [*module.__all__, *(EXTRAS if module is glengine else ())]
    things = [(name, getattr(module, name)) for name in names]
    for name, thing in sorted(things, key=lambda each: isinstance(each[1], ModuleType)):
        if isinstance(thing, ModuleType):
            yield from public_things(thing)
        else:
            yield f"{module.__name__.replace('glengine', 'ge')}.{name}", thing


def members(cls: Any) -> Iterator[Entry]:
    """Without those that it has from Python's classes, or from another public one."""
    public = [thing for _, thing in public_things() if thing is not cls]
    lineage = [b for b in getattr(cls, "__mro__", ()) if b.__module__.startswith("glengine")]
    inherited = {name for base in lineage if base in public for name in dir(base)}
    own = [b for b in lineage if not any(issubclass(s, b) for s in lineage if s in public)]
    inherited |= {name for base in lineage if base not in own for name in _names_in(base)}
    names = {name for base in own for name in _names_in(base)}
    for name in sorted(name for name in names - inherited if not name.startswith("_")):
        yield describe(name, inspect.getattr_static(cls, name, None))


def describe(name: str, thing: Any) -> Entry:
    thing = getattr(thing, "__func__", thing)
    if isinstance(thing, property) or inspect.isgetsetdescriptor(thing):
        return Entry(name, "", inspect.cleandoc(thing.__doc__ or ""))
    if not (inspect.isclass(thing) or (inspect.isroutine(thing) and callable(thing))):
        return Entry(name, "", "")
    doc = inspect.cleandoc(thing.__doc__ or "")
    # Cython puts the signature first, with its C types.
    if found := re.match(rf"(?:\w+\.)?{thing.__name__}(\(.*\))$", doc, re.M):
        parameters = re.sub(r"self(, )?|\w+ (?=\w)", "", found[1])
        doc = inspect.cleandoc(doc[found.end() :])
    else:
        parameters = _parameters(thing)
    return Entry(name, "" if name in GIVEN else parameters, doc)


def signatures() -> dict[str, str]:
    """The parameters of every public name, and each command and flag with none."""
    listed = dict.fromkeys(_flags("glengine", make_parser()), "")
    for name, thing in public_things():
        listed[name] = describe(name, thing).parameters
        listed |= {f"{name}.{each.name}": each.parameters for each in members(thing)}
    return listed


def pinned() -> dict[str, str]:
    lines = (line.partition("(") for line in PINNED.read_text().splitlines())
    return {name: bracket + rest for name, bracket, rest in lines}


def _names_in(cls: type) -> Iterator[str]:
    yield from (*vars(cls), *annotations_of(cls))
    with suppress(OSError, TypeError):  # an extension has no source
        for node in ast.walk(ast.parse(dedent(inspect.getsource(cls)))):
            match node:
                case ast.Attribute(ast.Name("self"), name, ast.Store()):
                    yield name


def _parameters(thing: Any) -> str:
    try:
        made_by = thing.__init__ if inspect.isfunction(getattr(thing, "__init__", 0)) else thing
        given = inspect.signature(made_by).parameters.values()
    except (TypeError, ValueError):
        return ""
    bare = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    text = re.sub(r"<(?:class|enum) '(?:\w+\.)*(\w+)'>", r"\1", str(inspect.Signature(bare)))
    return re.sub("<.*?>", "...", text).replace("(*args, **kwargs)", "")


def _flags(command: str, parser: argparse.ArgumentParser) -> Iterator[str]:
    yield command
    for action in parser._actions:
        yield from (f"{command} {flag}" for flag in action.option_strings if action.dest != "help")
        if isinstance(action, argparse._SubParsersAction):
            for name, inner in action.choices.items():
                yield from _flags(f"{command} {name}", inner)


if __name__ == "__main__":
    PINNED.write_text("".join(f"{n}{p}\n" for n, p in sorted((pinned() | signatures()).items())))

"""A MkDocs hook that fills the reference page, by inspecting the public API.

Documentation generators read the source, which has no docstrings for the Cython classes, or else
show each checked attribute as the descriptor that it is.
"""

import inspect
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import glengine


class Entry(NamedTuple):
    name: str
    parameters: str  # in brackets, or empty for what is not called
    doc: str


def public_things(module: ModuleType = glengine) -> Iterator[tuple[str, Any]]:
    things = [(name, getattr(module, name)) for name in module.__all__]
    for name, thing in sorted(things, key=lambda each: isinstance(each[1], ModuleType)):
        if isinstance(thing, ModuleType):
            yield from public_things(thing)
        else:
            yield f"{module.__name__.replace('glengine', 'ge')}.{name}", thing


def members(cls: Any) -> Iterator[Entry]:
    """Without those that it has from Python's classes, or from another public one."""
    public = [thing for _, thing in public_things() if thing is not cls]
    shown = [base for base in getattr(cls, "__mro__", ()) if base in public]
    own = [
        base
        for base in getattr(cls, "__mro__", ())
        if base.__module__.startswith("glengine") and not any(issubclass(s, base) for s in shown)
    ]
    names = {name for base in own for name in (*vars(base), *vars(base).get("__annotations__", ()))}
    inherited = {name for base in shown for name in dir(base)}
    for name in sorted(name for name in names - inherited if not name.startswith("_")):
        yield describe(name, inspect.getattr_static(cls, name, None))


def describe(name: str, thing: Any) -> Entry:
    thing = getattr(thing, "__func__", thing)
    is_called = inspect.isroutine(thing) and callable(thing)
    if not (
        is_called
        or inspect.isclass(thing)
        or inspect.isgetsetdescriptor(thing)
        or isinstance(thing, property)
    ):
        return Entry(name, "", "")
    first, _, rest = (doc := inspect.cleandoc(thing.__doc__ or "")).partition("\n")
    if "(" in first and first.partition("(")[0].split(".")[-1] == getattr(thing, "__name__", ""):
        parameters = first[first.index("(") :].replace("self, ", "").replace("(self)", "()")
        return Entry(name, parameters, inspect.cleandoc(rest))  # Cython puts the signature first
    return Entry(name, _parameters(thing), doc)


def _parameters(thing: Any) -> str:
    try:
        made_by = thing.__init__ if inspect.isfunction(getattr(thing, "__init__", 0)) else thing
        given = inspect.signature(made_by).parameters.values()
    except (TypeError, ValueError):
        return ""
    bare = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    return str(inspect.Signature(bare)).replace("(*args, **kwargs)", "")


def on_page_markdown(markdown: str, *, page: Any, **_: Any) -> str:
    if page.file.src_uri != "reference.md":
        return markdown
    for name, thing in public_things():
        whole = describe(name, thing)
        markdown += f"\n\n## {name}\n\n"
        markdown += f"`{name}{whole.parameters}`\n\n" * bool(whole.parameters) + f"{whole.doc}\n\n"
        for each in members(thing):
            markdown += f"- `{each.name}{each.parameters}` {' '.join(each.doc.split())}\n"
    return markdown

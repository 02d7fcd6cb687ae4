"""The kinds of Python's containers and functions, numpy's arrays, and a game's own objects."""

import dataclasses
import inspect
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import AsyncGenerator, Coroutine, Iterator
from pathlib import Path, PurePath
from types import CellType, FunctionType, MemberDescriptorType, SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from glengine._core.kinds import (
    BY_BASE,
    BY_NAME,
    BY_TYPE,
    Kind,
    Missing,
    Owner,
    Source,
    expect,
    flat,
    kind_for,
    pairs,
)
from glengine._core.slips import warn_once
from glengine._ext.core.rng import Random, get_state, set_state
from glengine.world.changes import REMOVED, is_removed, nothing, removed_class
from glengine.world.snapshots import code
from glengine.world.snapshots.fingerprints import marks_of

DICTS = {cls.__name__: cls for cls in (dict, OrderedDict, Counter, defaultdict)}
RUNNING = (Iterator, Coroutine, AsyncGenerator)  # Python cannot copy how far one has come
NUMBERS = ("?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16")
DTYPES = {np.dtype(name).str: np.dtype(name) for name in NUMBERS}


@kind_for(list)
class ListKind(Kind):
    name = "list"

    def read(self, thing: Any) -> Any:
        return tuple(thing)

    def write(self, thing: Any, state: Any) -> None:
        thing.clear()
        thing.extend(state)

    def blank(self, head: Any, owner: Owner) -> Any:
        return []


@kind_for(deque)
class DequeKind(ListKind):
    name = "deque"

    def head(self, thing: Any) -> object:
        return thing.maxlen

    def blank(self, head: Any, owner: Owner) -> Any:
        return deque(maxlen=head)


@kind_for(bytearray)
class BytearrayKind(ListKind):
    name = "bytearray"

    def blank(self, head: Any, owner: Owner) -> Any:
        return bytearray()


@kind_for(set)
class SetKind(Kind):
    name, keyed = "set", True

    def read(self, thing: Any) -> Any:
        return frozenset(thing)

    def plain(self, state: Any) -> tuple[Any, ...]:
        return (state,)

    def write(self, thing: Any, state: Any) -> None:
        if thing != state:
            thing.clear()
            thing.update(state)

    def blank(self, head: Any, owner: Owner) -> Any:
        return set()

    def fill(self, thing: Any, values: list[Any], source: Source) -> None:
        thing.update(expect(frozenset, source.value(*values)))


@kind_for(*DICTS.values())
class DictKind(Kind):
    name, keyed = "dict", True

    def read(self, thing: Any) -> Any:
        return flat(thing)

    def write(self, thing: Any, state: Any) -> None:
        thing.clear()
        for key, value in zip(state[::2], state[1::2], strict=True):
            thing[key] = value

    def head(self, thing: Any) -> object:
        return type(thing).__name__, getattr(thing, "default_factory", None)

    def blank(self, head: Any, owner: Owner) -> Any:
        name, factory = head
        return defaultdict(factory) if name == "defaultdict" else DICTS[name]()


@kind_for(np.ndarray)
class ArrayKind(Kind):
    name = "array"

    def claims(self, thing: Any, owner: Owner) -> bool:
        return thing.dtype.str in DTYPES

    def read(self, thing: Any) -> Any:
        return thing.dtype.str, thing.shape, thing.tobytes()

    def write(self, thing: Any, state: Any) -> None:
        if thing.flags.writeable and (thing.dtype.str, thing.shape) == state[:2]:
            thing[...] = np.frombuffer(state[2], thing.dtype).reshape(thing.shape)

    def build(self, values: list[Any], reader: Any) -> Any:
        dtype, shape, data = map(reader.value, values)
        return np.frombuffer(expect(bytes, data), DTYPES[dtype]).reshape(shape).copy()


@kind_for(SimpleNamespace)
class ObjectKind(Kind):
    """Of a game's own classes. They are made again without `__init__`."""

    name = "object"

    def read(self, thing: Any) -> Any:
        slots = {name: getattr(thing, name) for name in _slots(type(thing)) if hasattr(thing, name)}
        return flat(slots | getattr(thing, "__dict__", {}))

    def write(self, thing: Any, state: Any) -> None:
        values = pairs(state)
        for name, slot in _slots(type(thing)).items():
            if name in values:
                slot.__set__(thing, values.pop(name))
            elif hasattr(thing, name):
                slot.__delete__(thing)
        if values or hasattr(thing, "__dict__"):
            vars(thing).clear()
            vars(thing).update({expect(str, name): value for name, value in values.items()})

    def head(self, thing: Any) -> object:
        return None if type(thing) is SimpleNamespace else type(thing)

    def blank(self, head: Any, owner: Owner) -> Any:
        if head is not None and not is_plain(expect(type, head)):
            raise TypeError(f"{head.__name__} is no plain class")
        return SimpleNamespace() if head is None else object.__new__(head)

    def fill(self, thing: Any, values: list[Any], source: Any) -> None:
        cls, stored = type(thing), pairs([source.value(each) for each in values])

        def fit() -> None:
            self.write(thing, flat(_fit_object(cls, source.changes.values(cls, stored))))

        self.write(thing, flat(_fit_object(cls, stored)))
        if source.changes.members:
            source.when_read(fit)


@kind_for()
class StructKind(Kind):
    """Events, and a game's other msgspec data."""

    name = "struct"

    def read(self, thing: Any) -> Any:
        return type(thing), *flat(msgspec.structs.asdict(thing))

    def write(self, thing: Any, state: Any) -> None:
        if not thing.__struct_config__.frozen:
            for name, value in pairs(state[1:]).items():
                setattr(thing, name, value)

    def build(self, values: list[Any], reader: Any) -> Any:
        cls, *fields = map(reader.value, values)
        if is_removed(cls):
            return None
        if not issubclass(cls, msgspec.Struct):
            raise TypeError(f"{cls.__name__} is no struct")
        known = reader.changes.values(cls, pairs(fields)).items()
        return cls(**{name: value for name, value in known if name in cls.__struct_fields__})


@kind_for(type, subclasses=True)
class ClassKind(Kind):
    name, fixed = "class", True

    def label(self, thing: Any) -> object:
        return thing.__qualname__

    def plain(self, state: Any) -> tuple[Any, ...]:
        is_public = not code.is_game(state.__module__) and state in code.public_classes().values()
        return "glengine" if is_public else state.__module__, state.__qualname__

    def build(self, values: list[Any], reader: Any) -> Any:
        module, old = (expect(str, each) for each in values)
        if (name := reader.changes.code(old)) is None or old.startswith(REMOVED):
            return removed_class(old)
        return reader.original() or reader.finder.find_class(module, name)


@kind_for(FunctionType)
class FunctionKind(Kind):
    name, fixed = "function", True

    def claims(self, thing: Any, owner: Owner) -> bool:
        return thing is nothing or code.is_game(thing.__globals__.get("__name__"))

    def label(self, thing: Any) -> object:
        return code.name_of(thing.__code__)

    def plain(self, state: Any) -> tuple[Any, ...]:
        text = state.__code__
        cells = dict(zip(text.co_freevars, state.__closure__ or (), strict=True))
        where = state.__globals__["__name__"], code.name_of(text), tuple(marks_of(text))
        return *where, flat(cells), state.__defaults__, flat(state.__kwdefaults__ or {})

    def build(self, values: list[Any], reader: Any) -> Any:
        module, name = values[0], reader.changes.code(expect(str, values[1]))
        if name is None or (module, name) == (nothing.__module__, nothing.__name__):
            return nothing
        marks, closure, defaults, keywords = map(reader.value, values[2:])
        if (original := reader.original()) is not None:
            if not (closure or defaults or keywords):
                return original
            text, names = original.__code__, original.__globals__
        else:
            text, names = reader.finder.find_code(module, name, marks)
        cells = pairs(closure)
        if cells.keys() != set(text.co_freevars):
            raise ValueError(f"it calls {name}, which has changed")
        named = names.get(name)
        if getattr(named, "__code__", None) is text and not cells:
            return named
        function = FunctionType(
            text, names, None, defaults, tuple(cells[each] for each in text.co_freevars)
        )
        function.__kwdefaults__ = pairs(keywords) or None
        return function


@kind_for(CellType)
class CellKind(Kind):
    """The variables that a function has captured."""

    name = "cell"

    def read(self, thing: Any) -> Any:
        try:
            return (thing.cell_contents,)
        except ValueError:
            return ()

    def write(self, thing: Any, state: Any) -> None:
        if state:
            thing.cell_contents = state[-1]

    def blank(self, head: Any, owner: Owner) -> Any:
        return CellType()


@kind_for(PurePath, subclasses=True)
class FileKind(Kind):
    """A path counts by its last part, so that it does not matter where a game is kept."""

    name, fixed = "file", True

    def label(self, thing: Any) -> object:
        return ascii(thing.name)

    def plain(self, state: Any) -> tuple[Any, ...]:
        return (state.as_posix(),)

    def build(self, values: list[Any], reader: Any) -> Any:
        return Path(*(reader.allowed.file(reader.value(each)) for each in values))


@kind_for(Random)
class RandomKind(Kind):
    name = "random"

    def read(self, thing: Any) -> Any:
        return get_state(thing)

    def write(self, thing: Any, state: Any) -> None:
        set_state(thing, tuple(state))

    def blank(self, head: Any, owner: Owner) -> Any:
        return Random()


@kind_for()
class OtherKind(Kind):
    """What cannot be described, such as a sound or a socket. Only its own process has it."""

    name, fixed = "other", True

    def plain(self, state: Any) -> tuple[Any, ...]:
        if isinstance(state, RUNNING):
            warn_of_iterator(state, "a value in it")
        return type(state).__module__, getattr(state, "__qualname__", type(state).__qualname__)

    def build(self, values: list[Any], reader: Any) -> Any:
        if (original := reader.original()) is not None:
            return original
        module, name = values
        problem = f"it holds {name} from {module}, which only its own process can restore"
        raise Missing(problem, str(module))


_known: WeakKeyDictionary[type, Kind] = WeakKeyDictionary()


def kind_of(thing: object, owner: Owner) -> Kind:
    cls = type(thing)
    kind = BY_TYPE.get(cls) or _known.get(cls) or _known.setdefault(cls, _classify(cls))
    return kind if kind.claims(thing, owner) else BY_NAME["other"]


def warn_of_iterator(thing: object, holder: str) -> None:
    name = getattr(thing, "__qualname__", "")
    warn_once(
        ("iterator", type(thing).__name__, name),
        f"a snapshot cannot hold {holder}, the {type(thing).__name__} {name}".rstrip()
        + ". Write a sequence as a script, with `async def` and world.run_script",
    )


def _fit_object(cls: type, stored: dict[str, Any]) -> dict[str, Any]:
    """Without slots that are gone, and with the fields that a dataclass has gained."""
    if not cls.__dictoffset__:
        stored = {name: value for name, value in stored.items() if name in _slots(cls)}
    for field in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
        if field.name not in stored and field.init:
            if field.default_factory is not dataclasses.MISSING:
                stored = stored | {field.name: field.default_factory()}
            elif field.default is not dataclasses.MISSING:
                stored = stored | {field.name: field.default}
    return stored


def _classify(cls: type) -> Kind:
    for base, kind in BY_BASE.items():
        if issubclass(cls, base):
            return kind
    if issubclass(cls, msgspec.Struct):
        is_known = code.is_game(cls.__module__) or cls in code.public_classes().values()
        return BY_NAME["struct" if is_known else "other"]
    return BY_NAME["object" if is_plain(cls) else "other"]


def is_plain(cls: Any) -> bool:
    """Whether all that an instance is lies in its attributes."""
    return code.is_game(cls.__module__) and all(
        code.is_game(base.__module__) or base.__module__ in ("abc", "typing", "collections.abc")
        for base in cls.__mro__[:-1]
    ) and (cls.__new__ is object.__new__ or inspect.isfunction(cls.__new__))  # fmt: skip


def _slots(cls: type) -> dict[str, Any]:
    bases = cls.__mro__[:-1] if hasattr(cls, "__slots__") else ()
    members = (each for base in bases for each in vars(base).items())
    return {name: each for name, each in members if isinstance(each, MemberDescriptorType)}

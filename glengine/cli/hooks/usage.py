"""Which of the engine's large dependencies a game's code can reach. In doubt, it can."""

import dis
from collections.abc import Iterable, Iterator
from itertools import pairwise
from types import CodeType

from glengine import net
from glengine.net import http

HTTP_NAMES = frozenset(name for name in net.__all__ if hasattr(http, name))
SOUND_WORDS = frozenset({"audio", "sound", "music", "preload"})


def parts_used(modules: Iterable[CodeType]) -> set[str]:
    """Some of "sound", "http", "peers" and "internet"."""
    return {part for module in modules for part in _parts_in(module)}


def _parts_in(code: CodeType) -> Iterator[str]:
    steps = (each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG")
    for step, after in pairwise(steps):
        word = step.argval
        if isinstance(word, CodeType):
            yield from _parts_in(word)
        elif not isinstance(word, str):
            continue
        elif word in SOUND_WORDS or word.startswith("glengine.audio"):
            yield "sound"
        elif word == "Internet" and step.opname != "LOAD_CONST":
            yield from ("peers", "internet")
        elif word == "play_online":
            yield "peers"
        elif word == "net" and after.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            if after.argval in net.__all__:  # and not a tennis net's position
                yield "http" if after.argval in HTTP_NAMES else "peers"
        elif word.startswith("glengine.net") or (word == "net" and _passes_on(step)):
            yield from ("http", "peers")


def _passes_on(step: dis.Instruction) -> bool:
    """Whether it may hand the whole of `glengine.net` to code that calls it something else."""
    return step.opname in ("LOAD_ATTR", "LOAD_CONST", "IMPORT_FROM", "LOAD_GLOBAL", "LOAD_NAME")

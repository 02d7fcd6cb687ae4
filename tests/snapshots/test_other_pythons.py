"""A saved game opens on another version of Python than the one that made it."""

import json
import sys
import types
import warnings

import pytest
from programs import lambdas

import glengine as ge
from glengine.world.snapshots.code import Finder
from glengine.world.snapshots.snapshot import forget

MARKS = json.loads(lambdas.FIXTURE.read_text())
CODES = [each.__code__ for each in lambdas.make(None)]
EARLIER = [version for version in MARKS if int(version[2:]) <= sys.version_info.minor]
FINDER = Finder([])


def find(marks):
    return FINDER.find_code(lambdas.__name__, "make.<locals>.<lambda>", tuple(marks))[0]


@pytest.mark.parametrize("version", MARKS)
def test_each_lambda_is_found_from_any_python(version):
    assert [find(marks) for marks in MARKS[version]] == CODES


@pytest.mark.parametrize("version", MARKS)
def test_and_also_when_the_game_has_moved_it(version):
    moved = [(*marks[:2], 999, *marks[3:5], 999) for marks in MARKS[version]]
    assert list(map(find, moved)) == CODES


@pytest.mark.parametrize("version", EARLIER)
def test_the_three_marks_of_the_first_release_are_enough(version):
    with warnings.catch_warnings(record=True, action="always") as guesses:
        assert [find(marks[:3]) for marks in MARKS[version][:-2]] == CODES[:-2]
    # 3.14 keeps the 2 of `2 * 8`, of which later ones have no trace.
    assert len(guesses) == (version == "3.14" and sys.version_info >= (3, 15))


def test_a_guess_warns():
    words, _, line, *_ = MARKS["3.11"][-1]
    with pytest.warns(UserWarning, match=f"cannot be told for certain.*line {line}"):
        assert find((words, 0, line)) in CODES[-2:]
    with pytest.warns(UserWarning, match="cannot be told for certain"):
        assert find((0, 0, CODES[0].co_firstlineno)) == CODES[0]
    with pytest.raises(ValueError, match="has changed"):
        find((0, 0, 999))


@pytest.mark.parametrize("now", ["log(2)", "log(1, 300)", "log(1.0)", "print(1)"])
def test_a_lambda_that_has_changed_is_refused(now, monkeypatch):
    def load(call):
        module = types.ModuleType("updated")
        monkeypatch.setitem(sys.modules, "updated", module)
        exec(compile(f"def make(): return lambda: {call}", "updated.py", "exec"), vars(module))
        return module

    world, old = ge.World(), load("log(1)")
    world.after(1, old.make())
    data = bytes(world.snapshot())
    forget()
    del world
    vars(old).clear()
    load(now)
    with pytest.raises(ge.SnapshotError, match="has changed"):
        ge.World().restore(data)


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14 on")
def test_an_annotation_may_name_what_is_not_defined_yet():
    source = """
from typing import ClassVar
Real = float
class Enemy(ge.Entity):
    target: Enemy | None = None
    friends: list[Enemy]
    census: ClassVar[list[Later]] = []
    heading: Vec2
    health: Real = 3
class Play(ge.Scene):
    boss: Later | None = None
    next: Play
    known: ClassVar[Later]
"""
    exec(source, names := {"ge": ge, "__name__": __name__})
    world, enemy = ge.World(), names["Enemy"]
    first = world.spawn(enemy, friends=[])
    second = world.spawn(enemy, target=first)
    data = world.snapshot()
    second.target = None
    world.restore(data)
    assert second.target is first and world.all(enemy).health.tolist() == [3, 3]
    assert world.all(enemy).heading.shape == (2, 2)
    assert names["Play"]._declared_fields == {"boss", "next"}

"""Each entity or scene gets its own copy of a mutable default."""

from collections import deque
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
import pytest

import glengine as ge
from glengine.world.snapshots.snapshot import forget


@dataclass
class Stats:
    hits: list = field(default_factory=list)


class Lootable:
    extras = {"gold": []}


class Chest(ge.Entity, Lootable):
    loot: list[str] = []
    seen: set = set()
    trail: deque = deque(maxlen=2)
    grid: np.ndarray = np.zeros(2)
    stats: Stats = Stats()
    pair: tuple = ([], 1)
    opened: ClassVar[list] = []
    PRICES = {"key": 1}


class Coffer(Chest):
    pass


CHANGES = {
    "loot": lambda each: each.append("key"),
    "seen": lambda each: each.add(1),
    "trail": lambda each: each.append(1),
    "grid": lambda each: each.fill(1),
    "stats": lambda each: each.hits.append(1),
    "pair": lambda each: each[0].append(1),
    "extras": lambda each: each["gold"].append(1),
}


@pytest.mark.parametrize("cls", [Chest, Coffer])
@pytest.mark.parametrize("name", CHANGES)
@pytest.mark.parametrize("as_file", [False, True])
def test_a_change_is_one_entitys_and_a_snapshot_has_it(cls, name, as_file):
    world = ge.World()
    first, second = world.spawn(cls), world.spawn_many(cls, 2)[0]
    usual, before, checksum = repr(getattr(cls, name)), world.snapshot(), world.checksum()
    assert repr(getattr(first, name)) == usual and world.checksum() == checksum
    CHANGES[name](getattr(first, name))
    changed, after = repr(getattr(first, name)), world.snapshot()
    assert changed != usual and world.checksum() != checksum
    assert repr(getattr(second, name)) == repr(getattr(cls, name)) == usual
    if as_file:
        before, after = bytes(before), bytes(after)
        forget()
    world.restore(before)
    assert repr(getattr(first, name)) == usual and world.checksum() == checksum
    world.restore(after)
    assert [repr(getattr(each, name)) for each in (first, second)] == [changed, usual]


def test_a_class_variable_a_constant_and_a_given_value_are_shared():
    world, given = ge.World(), []
    first, second = world.spawn(Chest, loot=given), world.spawn(Chest)
    assert first.opened is second.opened and first.PRICES is second.PRICES and first.loot is given


def test_an_object_that_is_assigned_to_the_class_later_is_shared(monkeypatch):
    monkeypatch.setattr(Chest, "loot", given := ["map"])
    monkeypatch.setattr(Shop, "basket", given)
    assert ge.World().spawn(Coffer).loot is given and Shop().basket is given


class Shop(ge.Scene):
    basket: list[str] = []
    visits: ClassVar[list] = []
    prices = {"pear": [1]}

    def __init__(self, *wares):
        self.basket += wares

    def update(self, dt):
        self.basket.append("apple")


def test_each_scene_has_its_own():
    with ge.App(Shop("pear"), headless=True, check=True) as app:
        saved = app.scene.world.snapshot()
        app.step(2)
        assert app.scene.basket == ["pear", "apple", "apple"]
        app.scene.world.restore(saved)
        assert app.scene.basket == ["pear"]
        app.scene.prices["pear"].append(2)
        app.switch(Shop)
        assert app.scene.prices == {"pear": [1]}
        assert app.scene.basket == Shop.basket == [] and app.scene.visits is Shop.visits

"""Each world has its own state, and a new kind of state takes one file."""

import copy
import pickle
import re
from dataclasses import dataclass, field

import pytest
from support import ROOT, python

import glengine as ge

WITH_WIND = """
import sys
from pathlib import Path

import glengine as ge
from glengine.world import subsystems
from glengine.world.snapshots.checkpoint import Checkpoint

subsystems.__path__.append(".")
old, checksum = Path("old").read_bytes(), int(sys.argv[1])
world = ge.World(seed=3)
world.step(5)
assert (world.checksum(), world.snapshot()) == (checksum, old)

wind = world._simulation.subsystems["wind"]
calm, wind.speed = Checkpoint(world._simulation), 2.5
assert world.checksum() != checksum
Path("new").write_bytes(world.snapshot())
other = ge.World()
other.restore(Path("new").read_bytes())
assert other._simulation.subsystems["wind"].speed == 2.5 and other.checksum() == world.checksum()
calm.restore()
other.restore(old)
assert world.checksum() == other.checksum() == checksum

wind.speed = "gale"
try:
    other.restore(bytes(world.snapshot()))
except ge.SnapshotError as error:
    print(error)
"""


def test_the_manuals_new_kind_of_state_works_and_changes_no_old_checksum(tmp_path):
    page = (ROOT / "docs/architecture.md").read_text("utf-8")
    (tmp_path / "wind.py").write_text(re.search(r'```py\n("""The wind.*?)```', page, re.S)[1])
    world = ge.World(seed=3)
    world.step(5)
    (tmp_path / "old").write_bytes(world.snapshot())
    result = python("-c", WITH_WIND, world.checksum(), cwd=tmp_path)
    assert "'gale' is in the place of a number" in result.stdout, result.stderr
    with pytest.raises(ge.SnapshotError, match="'wind'.*newer glengine"):
        world.restore((tmp_path / "new").read_bytes())


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, pickle.dumps])
def test_a_world_refuses_to_be_copied(duplicate):
    with pytest.raises(TypeError, match=r"restore\(world.snapshot\(\)\)"):
        duplicate(ge.World())


@dataclass
class Tally:
    counts: list = field(default_factory=list)

    def add(self):
        self.counts.append(1)


class Counter(ge.Entity):
    tally: Tally

    def on_spawn(self):
        self.tally, self.undeclared = Tally(), Tally()
        self.world.every(1 / 60, self.tally.add)
        self.world.every(1 / 60, self.undeclared.add)
        self.world.every(1 / 60, self.tally.counts.append, 2)


@pytest.mark.parametrize("carry", [bytes, lambda data: data])
@pytest.mark.parametrize("is_twin", [False, True])
def test_two_worlds_share_no_objects_through_a_snapshot(carry, is_twin):
    first, second = ge.World(), ge.World()
    original = first.spawn(Counter)
    if is_twin:
        second.spawn(Counter)
    saved, _twins = first.snapshot(), second.snapshot()
    second.restore(carry(saved))
    second.step(2)
    (copied,) = second.all(Counter)
    assert (original.tally.counts, original.undeclared.counts) == ([], [])
    assert (copied.tally.counts, copied.undeclared.counts) == ([1, 2, 1, 2], [1, 1])


def test_equal_worlds_each_get_their_own_callbacks_back():
    logs, worlds = ([], []), (ge.World(), ge.World())
    for world, log in zip(worlds, logs, strict=True):
        world.every(1 / 60, log.append, 1)
    saved = [world.snapshot() for world in worlds]
    assert saved[0] == saved[1]
    for world, data, ticks in zip(worlds, saved, (2, 3), strict=True):
        world.restore(bytes(data))
        world.step(ticks)
    assert logs == ([1] * 2, [1] * 3)

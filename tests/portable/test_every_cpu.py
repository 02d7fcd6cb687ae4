"""The fixtures here were made on ARM64, and those in tests/snapshots on x86-64."""

import json

import pytest
from programs import portable

import glengine as ge

RESULTS = json.loads((portable.FOLDER / "results.json").read_text())


@pytest.mark.parametrize("name", portable.RUNS)
def test_a_run_gives_the_same_bits(name):
    assert RESULTS["made on"] == "aarch64" and portable.RUNS[name]() == RESULTS[name]


def test_a_recorded_shooter_plays_the_same():
    assert list(portable.shooter(replay=portable.FOLDER / "shooter.replay")) == RESULTS["shooter"]


def test_a_snapshot_from_there_goes_on_here():
    world = ge.World()
    world.restore((portable.FOLDER / "heap.snapshot").read_bytes())
    world.step(150)
    assert world.checksum() == RESULTS["physics"]


def test_a_run_and_a_network_from_there_go_on_here():
    world = ge.World()
    world.restore((portable.FOLDER / "learner.snapshot").read_bytes())
    assert portable.teach(world, 5) == RESULTS["learning"]


def test_a_released_snapshot_from_there_opens_whole():
    """The checksum is the one that the release gives. This fixture is never remade."""
    world = ge.World()
    world.restore((portable.FOLDER / "format-1.snapshot").read_bytes())
    heaped = world.all(portable.Heaped)
    assert (world.tick, len(heaped), len(world.joints)) == (150, 240, 20)
    assert world.checksum() == 7280372138025590209
    world.step(150)
    assert world.all(ge.Character)[0].alpha == 0 and heaped.position[:, 1].min() > 750

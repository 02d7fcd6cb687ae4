import os
import socket
from contextlib import suppress
from random import Random

import pytest
from menagerie import open_app
from support import flat
from tampering import ROUNDS, damage_tree, damaged_bytes, opened, places_in, sealed

import glengine as ge
from glengine.world.snapshots.code import Finder
from glengine.world.snapshots.snapshot import forget


@pytest.fixture
def app():
    with open_app() as app:
        app.step(140)
        yield app


def test_cut_or_corrupt_bytes_leave_the_world_as_it_was(app):
    world, random = app.scene.world, Random(1)
    data = bytes(world.snapshot())
    app.step(5)
    before = world.snapshot()
    cuts = [data[:length] for length in (*range(40), len(data) // 2, len(data) - 1)]
    for bad in (*cuts, data + b"\0", *(damaged_bytes(data, random) for _ in range(500))):
        if bad != data:
            with pytest.raises(ge.SnapshotError, match="snapshot"):
                world.restore(bad)
    with pytest.raises(ge.SnapshotError, match="format 3, from a newer"):
        world.restore(data[:8] + b"\3" + data[9:])
    with pytest.raises(ge.SnapshotError, match="corrupt"):
        world.restore(sealed(b"\x81\xa5parts\x81\xa1a" + b"\x91" * 100_000))
    with pytest.raises(TypeError, match="bytes, not str"):
        world.restore("save.bin")
    assert world.snapshot() == before


@pytest.mark.parametrize("part", ["natives", "parts", "things"])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_forgery_is_refused_whole_or_runs_without_a_crash(app, part, monkeypatch):
    monkeypatch.setattr(Finder, "_codes", Finder([])._codes)  # the search is most of a restore

    world, random = app.scene.world, Random(part)
    good, refused = world.snapshot(), 0
    checksum, cases = world.checksum(), (500 if part == "natives" else 150) * ROUNDS
    for _ in range(cases):
        tree = opened(good)
        damage_tree(tree[part], random)
        try:
            world.restore(sealed(tree))
        except ge.SnapshotError:
            refused += 1
            assert world.checksum() == checksum
            continue
        with suppress(Exception):  # the game's own code may choke on its own fields
            app.step(4)
            world.snapshot()
        world.restore(good)
        assert world.checksum() == checksum
    assert cases / 10 < refused < cases


class Thing(ge.Entity):
    health: int
    holds: list


def note(*_):
    pass


def run(*_):
    """A namesake of one of Python's, which a forgery must not get in its place."""


def forged(world, **swaps):
    tree = opened(world.snapshot())
    for parent, key in places_in(tree):
        if isinstance(parent[key], str):
            parent[key] = swaps.get(parent[key], parent[key])
    return sealed(tree)


@pytest.mark.parametrize(
    ("module", "name"),
    [
        ("os", "system"),
        ("os", "makedirs"),
        ("subprocess", "run"),
        ("glengine._core.files", "write_file"),
    ],
)
def test_it_cannot_name_a_function_that_is_not_the_games(module, name):
    world = ge.World()
    world.after(0, note, "text")
    with pytest.raises(ge.SnapshotError, match=f"calls {name}, which this game has not defined"):
        ge.World().restore(forged(world, **{__name__: module, "note": name}))


def test_nor_a_class_or_a_method():
    world = ge.World()
    world.after(0, world.spawn(Thing).destroy)
    with pytest.raises(ge.SnapshotError, match="needs the class Popen"):
        ge.World().restore(forged(world, **{__name__: "subprocess", "Thing": "Popen"}))
    with pytest.raises(ge.SnapshotError, match="Thing.__setattr__, which is not the game's own"):
        ge.World().restore(forged(world, destroy="__setattr__"))


def test_what_only_its_own_process_has_is_named():
    world = ge.World()
    with socket.socket() as handle:
        thing = world.spawn(Thing, holds=[handle])
        world.after(1, os.getcwd)
        data = world.snapshot()
        thing.holds.clear()
        world.restore(data)
        assert thing.holds == [handle]
    forget()
    with pytest.raises(ge.SnapshotError, match="only its own process"):
        world.restore(bytes(data))


def test_a_snapshot_of_another_game_says_what_is_missing(app):
    world = ge.World()
    with pytest.raises(ge.SnapshotError, match="needs the layer 'ground'"):
        world.restore(app.scene.world.snapshot())
    world.spawn(Thing, health=4)
    tree = opened(world.snapshot())
    columns = tree["natives"]["tables"][0]["columns"]
    columns["vigour"] = columns.pop("health")
    with pytest.raises(ge.SnapshotError, match="Thing has no field .*vigour"):
        world.restore(sealed(tree))
    with pytest.raises(ge.SnapshotError, match="tick rate"):
        app.scene.world.restore(ge.World(tick_rate=30).snapshot())


def test_forged_platform_poses_are_refused_or_run_without_a_crash():
    world, random = ge.World(gravity=(0, 900)), Random(0)
    tileset = ge.Tileset(flat(16, 16), (16, 16))
    world.add_tiles(raft := ge.TileLayer("raft", tileset, [[1] * 9], solid=True))
    lifts = world.spawn_many(ge.Entity, 2, shape=ge.Box(200, 16), body="static", position=(0, 8))
    world.spawn(ge.Entity, shape=ge.Box(20, 20), body="dynamic", position=(20, -10))
    world.spawn(ge.Character, shape=ge.Box(20, 20), position=(50, -10))
    world.step(5)
    raft.position = lifts[0].position = (3, -3)
    lifts[1].teleport((9, 9))
    good, refused = world.snapshot(), 0
    for _ in range(400):
        tree = opened(good)
        poses = bytearray(tree["natives"]["platforms"])
        poses[random.randrange(len(poses))] = random.randrange(256)
        tree["natives"]["platforms"] = random.choice([*[bytes(poses)] * 9, poses[1:], 7, None])
        try:
            world.restore(sealed(tree))
        except ge.SnapshotError:
            refused += 1
            continue
        world.step(2)
        assert world.all(ge.Character)[0].position.length < 1000
    assert 100 < refused < 300

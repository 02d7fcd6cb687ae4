import gc
import math
import pickle
from pathlib import Path

import menagerie
import numpy as np
import pytest
from menagerie import Crate, open_app, trace
from support import ROOT, python

import glengine as ge
from glengine.physics import DistanceJoint, RevoluteJoint
from glengine.samples.shooter import play as screens
from glengine.samples.shooter import records
from glengine.world.snapshots.snapshot import forget

FIXTURES = Path(__file__).parent


def as_a_stranger(data):
    """The bytes, as another process would have them."""
    forget()
    return bytes(data)


@pytest.mark.parametrize("start", [0, 1, 23, 60, 131, 200, 333])
def test_the_same_future_follows_here_and_in_another_world(start):
    with open_app() as app, open_app(seed=99) as other:
        app.step(start)
        world = app.scene.world
        data, checksum = world.snapshot(), world.checksum()
        future = trace(app, 90)
        for target, given in ((app, data), (other, data), (app, None), (other, None)):
            target.scene.world.restore(given or as_a_stranger(data))
            assert target.scene.world.checksum() == checksum
            assert trace(target, 90) == future


def test_taking_snapshots_changes_nothing_and_equal_states_give_equal_bytes():
    with open_app() as app, open_app() as watched:
        for _ in range(60):
            app.step(3)
            for _ in range(3):
                watched.scene.world.restore(watched.scene.world.snapshot())
                assert len(watched.scene.world.all(ge.Entity).alpha)
                watched.step()
            assert watched.scene.world.snapshot() == app.scene.world.snapshot()


def test_another_process_goes_on_from_the_bytes(tmp_path):
    with open_app() as app:
        app.step(150)
        (tmp_path / "save").write_bytes(app.scene.world.snapshot())
        app.step(150)
        program = (
            "import menagerie, sys; app = menagerie.open_app(7); app.step(11);"
            "app.scene.world.restore(open(sys.argv[1], 'rb').read()); app.step(150);"
            "print(app.scene.world.checksum())"
        )
        variables = {"PYTHONPATH": str(ROOT / "tests"), "PYTHONHASHSEED": "5"}
        done = python("-c", program, tmp_path / "save", cwd=tmp_path, **variables)
        assert done.stdout.strip() == str(app.scene.world.checksum()), done.stderr


@pytest.mark.parametrize("number", [1, 2])
def test_each_format_opens_whole(number):
    with open_app(seed=3) as app, open_app() as lived:
        app.scene.world.restore((FIXTURES / f"format-{number}.snapshot").read_bytes())
        scene = app.scene
        assert (scene.world.tick, len(scene.world.all(Crate)), scene.glow) == (150, 8, 7.5)
        assert scene.purse.coins == sum(scene.seen.values()) > 0 and scene.fuse.active
        assert scene.flow.distance[3, scene.flow.goal[0]] == 0 and not scene.grid[0, 19]
        lived.scene.world.restore(as_a_stranger(scene.world.snapshot()))
        assert trace(app, 30) == trace(lived, 30)


def test_the_shooter_is_a_saved_game():
    def play(seed):
        return ge.App(screens.Play(records.Records(), demo=True), headless=True, seed=seed)

    with play(1) as app, play(2) as other:
        app.step(700)
        app.scene.layers[next(iter(app.scene.layers))].cells[0, :2] = 0
        data = app.scene.world.snapshot()
        assert len(data) < 30_000  # only the tiles that changed
        other.scene.world.restore(as_a_stranger(data))
        for each in (app, other):
            each.step(400)
        assert other.scene.score == app.scene.score > 0
        assert other.scene.camera.position == app.scene.camera.position
        assert other.scene.world.checksum() == app.scene.world.checksum()


class Ball(ge.Entity):
    body = "dynamic"
    shape = ge.Circle(5)
    hits: int
    name: str = ""


class Other(ge.Entity):
    pass


@pytest.mark.parametrize("carry", [lambda data: data, as_a_stranger])
def test_handles_come_back_and_those_of_the_future_go(carry):
    world = ge.World()
    ball, lazy = world.spawn(Ball, hits=3, name="a"), world.spawn_many(Ball, 2)
    group, early = world.all(Ball), carry(world.snapshot())
    late_handle, column = lazy[1], group.position
    ball.name = "b"
    ball.destroy()
    late_handle.destroy()
    future = world.spawn(Other, position=(7, 7))
    later = carry(world.snapshot())

    world.restore(early)
    assert (ball.hits, ball.name, list(group)) == (3, "a", [ball, lazy[0], late_handle])
    assert not future.alive and not column.flags.writeable and not world.all(Other)
    late_handle.destroy()
    reborn = world.spawn(Ball)  # with the id that `future` had
    assert not future.alive and reborn.alive
    with pytest.raises(ge.StaleEntityError):
        future.x = 1

    world.restore(later)
    assert future.position == (7, 7) and not (ball.alive or reborn.alive)


def test_timers_tweens_and_joints_that_a_game_holds():
    world, log = ge.World(), []
    a, b = world.spawn(Ball), world.spawn(Ball, position=(20, 0))
    timer, tween = world.after(1, log.append, "old"), world.tween(a, 2, alpha=0)
    joint = DistanceJoint(a, b)
    world.step(30)
    data = world.snapshot()
    for each in (timer, tween):
        each.cancel()
    joint.length = 50
    joint.destroy()
    late = (
        world.after(0.1, log.append, "new"),
        world.tween(b, 9, alpha=0),
        RevoluteJoint(a, b, (0, 0)),
    )
    world.step(2)
    world.restore(data)
    assert (
        timer.remaining == 0.5 and tween.active and world.joints == [joint] and joint.length == 20
    )
    assert not (late[0].active or late[1].active or late[2].alive)
    late[1].cancel()
    world.step(30)
    assert (log, a.alpha, b.alpha) == (["old"], 0.5, 1)
    world.restore(data)
    world.step(30)
    assert log == ["old", "old"]  # what is outside the world is not rolled back


@pytest.mark.parametrize("seed", range(4))
def test_sleeping_and_waking_piles_in_a_bare_world(seed):
    world = ge.World(gravity=(0, 600), bounds=(0, 0, 200, 400), seed=seed, tick_rate=100)
    shapes = [ge.Box(16, 12), ge.Circle(7), ge.Capsule(20, 9)] * 14
    balls = world.spawn_many(
        Ball, 42, shape=shapes, position=world.random.uniform(10, 190, (42, 2)), angular_damping=3
    )
    slept = 0
    for turn in range(12):
        world.step(130)
        slept += balls[0].asleep
        if turn % 4 == 3:
            balls[turn].destroy()
        copy = ge.World()
        copy.restore(as_a_stranger(data := world.snapshot()))
        assert copy.snapshot() == data
        assert [ball.asleep for ball in copy.all(Ball)] == [ball.asleep for ball in balls]
        for each in (world, copy):
            each.step(40)
        assert copy.checksum() == world.checksum()
    assert slept


def test_classes_and_lambdas_of_a_function_work_within_their_process():
    class Local(ge.Entity):
        pass

    world, other, log = ge.World(), ge.World(), []
    entity = world.spawn(Local)
    world.after(0.01, lambda: log.append(entity.world))
    other.restore(world.snapshot())
    other.step()
    assert log == [other] and len(other.all(Local)) == 1


def set_alarm(world, ball):
    world.after(0.01, lambda: ball.destroy())


def test_an_unchanged_lambda_is_found_without_a_search_of_the_heap(monkeypatch):
    world, other = ge.World(), ge.World()
    set_alarm(world, world.spawn(Other))
    data = as_a_stranger(world.snapshot())
    monkeypatch.setattr(gc, "get_objects", None)
    other.restore(data)
    other.step()
    assert not other.all(Other)


def test_inside_a_tick_a_restore_waits_and_a_snapshot_loses_no_timer():
    world, taken, log = ge.World(), [], []
    ball = world.spawn(Other, velocity=(60, 0))

    def save():
        world.after(0, log.append, "young")
        world.after(0, lambda: None)

    world.after(0.05, save)
    world.after(0.05, lambda: taken.append(world.snapshot()))
    world.after(0.1, lambda: (world.restore(taken[0]), log.append(round(ball.x))))
    world.step(6)
    assert (world.tick, round(ball.x), log) == (3, 3, ["young", 6])
    world.step()
    assert log[2:] == ["young"]


def test_a_restore_from_on_destroy_is_safe():
    class Phoenix(ge.Entity):
        def on_destroy(self):
            self.world.restore(empty)

    world = ge.World()
    empty = world.snapshot()
    world.spawn_many(Phoenix, 50)
    world.all(Phoenix).destroy()
    gc.collect()
    assert not world.all(ge.Entity) and world.snapshot() == empty


@pytest.mark.parametrize(
    "change",
    [
        lambda scene: setattr(scene, "glow", -1.0),
        lambda scene: scene.purse.marks.append(math.nan),
        lambda scene: scene.world.all(Crate)[0].tags.add(1),
        lambda scene: scene.world.all(Crate)[0].mood.update(0.01),
        lambda scene: scene.pilot.plan((0, 0), [], [], 1),
        lambda scene: scene.grid.__setitem__((0, 0), False),
        lambda scene: scene.world.stop_steering(scene.world.all(menagerie.Bee)[2]),
        lambda scene: scene.fuse.cancel(),
        lambda scene: scene.wobble.cancel(),
        lambda scene: scene.dice.random(),
        lambda scene: np.put(scene.heat, 0, 1),
        lambda scene: scene.events.post(menagerie.Whistle(1)),
        lambda scene: scene.events.subscribe(menagerie.Whistle, scene.dig),
        lambda scene: setattr(scene.tiles, "solid", [2]),
        lambda scene: scene.remove_layer("ground"),
    ],
)
def test_the_checksum_sees_it_and_a_restore_undoes_it(change):
    with open_app() as app:
        app.step(40)
        world = app.scene.world
        data, checksum = world.snapshot(), world.checksum()
        change(app.scene)
        assert world.checksum() != checksum
        world.restore(data)
        assert world.checksum() == checksum and world.snapshot() == data


def test_a_snapshot_pickles_as_plain_bytes():
    data = ge.World().snapshot()
    assert (
        type(pickle.loads(pickle.dumps(data))) is bytes and pickle.loads(pickle.dumps(data)) == data
    )


def test_bodies_on_one_point_part_the_same_way_after_a_restore():
    world = ge.World()
    world.spawn_many(ge.Entity, 2, shape=ge.Circle(5), body="dynamic")
    saved, checksums = world.snapshot(), []
    for _ in range(2):
        world.restore(saved)
        world.step(3)
        checksums.append(world.checksum())
    assert checksums[0] == checksums[1] and world.all(ge.Entity).position.any()

import gc
import random
import weakref

import menagerie
import numpy as np
import pytest
from bodies import Ball, Crate, busy_world, on_ground, tiled
from hypothesis import given, settings
from hypothesis import strategies as st
from outlines import random_shape
from rooms import thing, write_room

import glengine as ge
from glengine.physics import DistanceJoint, RevoluteJoint, WeldJoint
from glengine.world.forks import fork as forking
from glengine.world.world import run_tick, simulation_of


class Walker(ge.Character):
    shape = ge.Box(10, 16)


class Lift(ge.Entity):
    body, shape = "kinematic", ge.Box(60, 6)


class Mole(ge.Entity):
    body, shape = "dynamic", ge.Circle(6)
    bumps: int = 0
    trail: list


@ge.on_collision(Mole, ge.Tile)
def dig(mole, tile, contact):
    mole.bumps += 1
    tile.layer[tile.cell] = 0


@ge.on_separation(Ball, Crate)
def kick(ball, crate, contact):
    ball.velocity += ball.world.random.direction() * 30


async def pace(entity):
    while entity.alive:
        entity.apply_impulse((900, -900))
        await ge.scripts.wait(0.2)


NATIVE = ("spawn", "walker", "lift", "mole", "joint", "destroy", "cut", "move", "step", "settle")
PYTHON = ("timer", "tween", "steer", "list", "script", "closure")


def do(world, what, seed):
    """Something that a game might, which depends only on the world's state and the seed."""
    chance = np.random.default_rng(seed)
    bodies = [each for each in world.all(ge.Entity) if each.body == "dynamic"]
    one, other = (bodies[chance.integers(len(bodies))] if bodies else None for _ in range(2))
    place = tuple(chance.uniform((20, -60), (220, 20)))
    match what:
        case "spawn":
            cls = (Ball, Crate)[seed % 2]
            world.spawn(
                cls, position=place, shape=random_shape(chance, 12), restitution=seed % 3 / 3
            )
        case "walker":
            world.spawn(Walker, position=place, velocity=(20, 0))
        case "lift":
            world.spawn(Lift, position=(place[0], 40), velocity=(5, -10))
        case "mole":
            world.spawn(Mole, position=place).nickname = "digger"
        case "step" | "settle":
            world.step(seed % 20 + 70 * (what == "settle"))
        case "cut":
            for joint in world.joints[:1]:
                joint.destroy()
        case "move":
            for lift in world.all(Lift):
                lift.position += (3, -2)
        case _ if one is None:
            pass
        case "joint" if one is not other:
            kind = (RevoluteJoint, WeldJoint)[seed % 2]
            kind(one, other, one.position)
        case "destroy":
            one.destroy()
        case "timer":
            world.every(0.1, lambda: one.alive and one.apply_impulse((0, -3000)))
        case "tween":
            world.tween(one, 0.5, alpha=0.2).then(other, 0.3, friction=0.9)
        case "steer":
            world.steer(one, speed=40, arrive=place)
        case "list":
            world.spawn(Mole, position=place, trail=[one, {"other": other}])
        case "script":
            world.run_script(pace(one))
        case "closure":
            world.listen(ge.on_collision(Ball, ge.Wall)(lambda *_: one.destroy()))


def state_of(world):
    everything = world.all(ge.Entity)
    near = world.nearest((99, 0), Ball)
    return (
        world.checksum(),
        near and near.point,
        everything.position.tobytes(),
        everything.velocity.tobytes(),
    )


def new_world():
    rows = *[""] * 4, "##/   --  \\####", *["#" * 15] * 3
    world = tiled(*rows, bounds=(0, -200, 240, 330), seed=3)
    world.listen(dig)
    world.listen(kick)
    return world


def plans(names):
    return st.lists(st.tuples(st.sampled_from(names), st.integers(0, 999)), min_size=4, max_size=25)


@pytest.mark.parametrize("names", [NATIVE, NATIVE + PYTHON], ids=["native", "python"])
@settings(max_examples=60)
@given(data=st.data())
def test_a_fork_of_a_random_world_has_its_future_and_leaves_it_alone(names, data):
    before, after = data.draw(plans(names)), data.draw(plans(names))
    world, unforked = new_world(), new_world()
    for each in (world, unforked):
        for step in [("spawn", 0), ("spawn", 1), *before]:
            do(each, *step)
    fork, spare = world.fork(), world.fork()
    for step in data.draw(plans(("spawn", "joint", "destroy", "cut", "move", "step", "settle"))):
        do(spare, *step)
        spare.all(Ball).damping, _ = 0.5, spare.nearest((99, 0), Ball)
    reused = world.fork(reuse=spare)
    assert reused is spare or names != NATIVE or not world.tick
    futures = []
    for each in (fork.fork(), fork, reused, world, unforked):
        futures.append([state_of(each)])
        for step in after:
            do(each, *step)
            each.step(3)
            futures[-1].append(state_of(each))
    assert all(each == futures[-1] for each in futures)


def test_a_world_with_no_python_state_is_copied_natively(monkeypatch):
    monkeypatch.delattr(forking, "copy_python_state")
    world = busy_world()
    world.listen(kick)
    world.spawn(Mole).nickname = "digger"
    for _ in range(6):
        world.step(37)
        fork = world.fork()
        fork.step(20), world.step(20)
        assert state_of(fork) == state_of(world)


def test_reusing_a_fork_ends_all_that_it_had():
    world = on_ground()
    joint = DistanceJoint(ball := world.spawn(Ball, position=(0, -50)), None, None, (0, -90))
    spare = world.fork()
    twin, own_joint, places = spare.twin(ball), spare.twin(joint), spare.all(Ball).position[:]
    twin.note, spare.gravity = "old", (0, 0)
    spare.listen(kick), spare.add_tiles(soil())
    late = spare.spawn_many(Ball, 99)[98]
    spare.step(5)
    assert world.fork(reuse=spare) is spare
    assert not (twin.alive or own_joint.alive or late.alive or hasattr(spare.twin(ball), "note"))
    assert not np.shares_memory(places, spare.all(Ball).position)
    assert spare.fork().snapshot() == world.snapshot()


@pytest.mark.parametrize("what", ["mole", *PYTHON[:3], "script"])
def test_a_fork_that_cannot_be_overwritten_is_not(what):
    world = new_world()
    do(world, "spawn", 0)
    do(spare := world.fork(), what, 0)
    fork = world.fork(reuse=spare)
    assert fork is not spare and state_of(fork) == state_of(world)


def test_only_a_fork_at_rest_can_be_reused():
    world = on_ground()
    fork = world.fork()
    for source, spare in ((world, world), (fork, fork), (fork, world), (world, 3)):
        with pytest.raises(ValueError, match="another world that is a fork"):
            source.fork(reuse=spare)
    fork.after(0, lambda: world.fork(reuse=fork))
    with pytest.raises(ge.Error, match="inside its own tick"):
        fork.step()


def test_an_empty_world_and_its_settings():
    world = ge.World(gravity=(1, 2), bounds=(0, 0, 9, 9), seed=4, tick_rate=50, sleep=False)
    world.substeps, world.time_scale = 3, 0.5
    world.step(7)
    fork = world.fork()
    assert fork.snapshot() == world.snapshot()
    assert fork.random.random() == world.random.random()


@pytest.mark.parametrize("start", [0, 1, 23, 60, 131, 333])
def test_a_scene_with_some_of_everything(start):
    with menagerie.open_app() as app, menagerie.open_app() as unforked:
        app.step(start), unforked.step(start)
        world = app.scene.world
        fork = world.fork().fork().fork() if start == 60 else world.fork()
        stand_in, future = simulation_of(fork).link.scene, []
        assert fork.checksum() == world.checksum()
        for _ in range(90):
            run_tick(fork, stand_in.update)
            future.append(fork.checksum())
        seen = menagerie.trace(app, 90)
        assert seen == menagerie.trace(unforked, 90)
        assert future == [each[0] for each in seen]


def test_a_fork_digs_its_own_tiles():
    world = ge.World(gravity=(0, 900))
    world.add_tiles(layer := soil())
    world.listen(dig)
    mole = world.spawn(Mole, position=(8, -20))
    fork = world.fork()
    fork.step(120)
    assert fork.twin(mole).bumps == 3 and not fork.twin(layer).cells[:, 0].any()
    assert mole.bumps == 0 and layer.cells.all()
    layer[1, 0] = 0
    assert fork.twin(layer)[1, 0] == 1


def soil():
    return ge.TileLayer("soil", ge.Tileset(menagerie.PIXELS, (16, 16)), [[1, 1]] * 3, solid=True)


def test_twins():
    world = on_ground()
    ball, doomed, gone = (world.spawn(Ball, position=(50 * n, -10)) for n in range(3))
    joint = DistanceJoint(ball, doomed)
    gone.destroy()
    fork = world.fork()
    twin = fork.twin(ball)
    assert twin is fork.twin(ball) is fork.twin(joint).first and twin.world is fork
    assert fork.twin(world.all(Ball)) is fork.all(Ball)
    fork.twin(joint).length = 7
    assert joint.length == 50
    doomed.destroy()
    assert fork.twin(doomed).alive
    twin.destroy()
    assert ball.alive and not fork.twin(ball).alive
    late, _ = world.spawn(Ball), fork.spawn(Ball)
    for stranger in (late, gone, twin, on_ground().spawn(Ball), [], 3, None):
        with pytest.raises(ValueError, match="has no twin"):
            fork.twin(stranger)
    with pytest.raises(ValueError, match="is no fork"):
        world.twin(ball)


def test_a_line_of_forks_keeps_no_ancestor_alive():
    world = on_ground()
    ball = world.spawn(Mole, trail=[])
    DistanceJoint(None, ball, (0, -50))
    world.every(0.1, ball.apply_impulse, (9, 0))
    world = world.fork()
    first = weakref.ref(world)
    world = world.fork()
    gc.collect()
    assert first() is None
    world.step(30)


class Referee:
    def __init__(self, world):
        self.world, self.hits, self.dice = world, [], random.Random(1)
        self.luck = np.random.default_rng(1)

    @ge.on_collision(Ball, ge.Entity)
    def __hit(self, ball, other, contact):
        self.hits.append((self.dice.random(), self.luck.random()))
        self.world.events.send(menagerie.Whistle(1))


def test_an_object_that_listens_is_copied_with_what_it_holds():
    world, heard = on_ground(), []
    world.spawn(Ball, position=(0, -30))
    world.listen(referee := Referee(world))
    subscription = world.events.subscribe(
        menagerie.Whistle, lambda _: heard.append(world.spawn(Lift, position=(900, 0)))
    )
    fork = world.fork()
    fork.step(30)
    assert len(fork.all(Lift)) == 1 and (heard, referee.hits, len(world.all(Lift))) == ([], [], 0)
    world.step(30)
    assert fork.twin(referee).hits == referee.hits != []
    assert fork.checksum() == world.checksum() and subscription.active


class Pitch(ge.World):
    def __init__(self, goals):
        super().__init__(gravity=(0, 900), bounds=(0, 0, 99, 99))
        self.goals, self.ball = goals, self.spawn(Ball, position=(50, 50))
        self.rope = Rope(None, self.ball, (50, 0), frequency=0.1)
        self.rope.ends = [self.ball]
        self.listen(self.score)

    @ge.on_collision(Ball, ge.Wall)
    def score(self, ball, wall, contact):
        self.goals += 1


class Rope(DistanceJoint):
    pass


def test_a_subclass_of_world_or_of_a_joint_keeps_its_attributes():
    pitch = Pitch(7)
    fork = pitch.fork(reuse=pitch.fork())
    assert type(fork) is Pitch and fork.ball is fork.twin(pitch.ball) is fork.rope.ends[0]
    fork.step(60)
    assert (pitch.goals, fork.goals) == (7, 8)


def test_a_stand_in_keeps_its_hands_off_an_apps_own_objects_and_has_its_own_states():
    class Game(ge.App):
        purse: menagerie.Purse

    class Shop(ge.Scene):
        def start(self):
            State, Transition = ge.ai.State, ge.ai.Transition
            waiting = State("waiting", transitions=[Transition("paid", after=0.1)])
            self.till = ge.ai.StateMachine(self, [waiting, State("paid", enter=self.pay)])
            self.world.every(0.1, lambda: self.till.update(0.1))
            self.paid = 0

        def pay(self, _):
            self.app.purse.coins += 2
            self.app.purse.marks.append(1)
            self.paid = self.app.purse.coins

    with Game(Shop, headless=True) as app:
        app.purse = menagerie.Purse(5)
        fork = app.scene.world.fork()
        fork.step(30)
        assert fork.twin(app.scene).paid == 7
        assert (app.purse, app.scene.paid) == (menagerie.Purse(5), 0)


class Arcade(ge.Scene):
    score: int = 0

    def start(self):
        self.world.gravity, self.world.bounds = (0, 900), (0, 0, 64, 64)
        self.ball = self.world.spawn(Ball, position=(32, 20))
        self.camera.follow(self.ball)
        self.label, self.log = self.ui.add(ge.ui.Label("0")), []
        self.sparks = self.add_layer(ge.ParticleLayer("sparks"))
        self.beep = ge.audio.Sound(np.zeros(4800, np.float32), 48000)
        self.world.after(0.1, self.audio.play, self.beep)
        self.world.after(0.1, self.camera.shake, 3)
        self.world.after(0.9, self.app.quit)
        self.world.tween(self.camera, 0.2, zoom=2)

    @ge.on_collision(Ball, ge.Wall)
    def land(self, ball, wall, contact):
        self.score += 1 + self.input.held("space") + self.app.size[0]
        self.label.text = str(self.score)
        self.log.append(self.label.text)
        self.audio.play(self.beep).stop()
        self.audio.master.volume /= 2
        self.ui.add(ge.ui.Label("Ouch"))
        self.sparks.burst(ball.position, 5)
        self.layers["main"].visible, self.background = False, "red"
        self.input.press("a")
        self.app.scene.score += 1
        self.app.switch(ge.Scene)


def test_a_scene_is_played_by_a_stand_in_that_reaches_nothing_real(monkeypatch):
    played = []
    with ge.App(Arcade, size=(64, 64), headless=True) as app:
        scene = app.scene
        app.input.press("space")
        app.step()
        data, play = scene.world.snapshot(), ge.audio.Mixer.play
        fork = scene.world.fork()
        assert fork.checksum() == scene.world.checksum()
        monkeypatch.setattr(ge.audio.Mixer, "play", lambda *a: played.append(a) or play(*a))
        fork.step(60)
        stand_in = fork.twin(scene)
        assert isinstance(stand_in, Arcade) and stand_in.world is fork
        assert (stand_in.score, stand_in.log, stand_in.camera.zoom) == (67, ["66"], 2)
        assert stand_in.ball is fork.twin(scene.ball)
        monkeypatch.undo()
        assert scene.world.snapshot() == data and not played
        app.step()
        assert app.scene is scene and not app.input.held("a") and app.audio.master.volume == 1
        assert (scene.score, scene.log, scene.label.text, scene.sparks.count) == (0, [], "0", 0)
        assert scene.layers["main"].visible and scene.world.tick == 2


def test_a_scene_can_look_ahead_in_its_own_tick_under_check():
    class Planner(Arcade):
        def update(self, dt):
            fork = self.world.fork()
            fork.step(40)
            self.ball.alpha = 1 / fork.twin(self).score

    with ge.App(Planner, size=(64, 64), headless=True, check=True) as app:
        app.step(5)
        assert app.scene.ball.alpha == 1 / 66


def test_a_stand_in_goes_from_map_to_map_by_itself(tmp_path):
    for name in "ab":
        write_room(tmp_path / f"{name}.tmx", thing(1, "Mole", 8, 8))
    with ge.App(ge.Scene, headless=True) as app:
        scene = app.scene
        scene.enter_map(tmp_path / "a.tmx", Mole).layers["ground"][0, 0] = 0
        scene.level = scene.enter_map(tmp_path / "b.tmx", Mole)
        fork, before = scene.world.fork(), scene.world.checksum()
        stand_in = fork.twin(scene)
        assert fork.checksum() == before
        for each in (stand_in, scene):
            assert scene.world.checksum() == before
            each.level.layers["ground"][1, 1] = 0
            assert each.enter_map(tmp_path / "a.tmx", Mole).layers["ground"][0, 0] == 0
            assert each.enter_map(tmp_path / "b.tmx", Mole).layers["ground"][1, 1] == 0
        assert fork.checksum() == scene.world.checksum()


@pytest.mark.filterwarnings("ignore:a snapshot cannot hold the script that takes it")
def test_a_fork_from_a_timer_a_handler_and_a_script():
    world, heights = on_ground(), []
    ball = world.spawn(Ball, position=(0, -30))

    def look(*_):
        if ball.world.tick < 30 and not hasattr(ball, "is_twin"):
            fork = ball.world.fork()
            fork.twin(ball).is_twin = True
            fork.step(40)
            heights.append(round(fork.twin(ball).y))

    async def think():
        await ge.scripts.wait(0.1)
        look()
        await ge.scripts.wait(0.1)
        heights.append("awake")

    world.run_script(pace(world.spawn(Crate, position=(500, -10))))
    world.run_script(think())
    world.after(0.05, look)
    world.listen(ge.on_collision(Ball, ge.Entity)(look))
    world.step(30)
    assert sorted(heights, key=str) == [-10, -10, -10, "awake"]


def test_a_world_with_copies():
    world = on_ground()
    DistanceJoint(None, world.spawn(Ball, position=(9, -60)), (0, -90))
    copies = world.replicate(5)
    world.step(9)
    fork = world.fork()
    for each, own in ((fork, fork.twin(copies)), (world, copies)):
        assert own.tick.tolist() == [9] * 5
        own.reset([1, 3])
        each.all(Ball).velocity = own.uniform(-99, 99, 2)
        each.step(30)
    assert state_of(fork) == state_of(world)


def test_a_fork_has_snapshots_of_its_own():
    world = busy_world()
    world.step(20)
    fork = world.fork()
    data = fork.snapshot()
    fork.step(20)
    fork.restore(data)
    assert data == world.snapshot() == fork.snapshot()


def test_a_nan_is_refused_as_in_a_snapshot():
    world = on_ground()
    world.spawn(Ball)
    world.all(Ball).position[0] = np.nan
    with pytest.raises(ValueError, match="Ball.position"):
        world.fork()

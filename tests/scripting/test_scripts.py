import asyncio
import traceback

import pytest
from player import Player

import glengine as ge
from glengine.scripts import Dialogue, event, first, together, tween, until, wait, walk
from glengine.world.snapshots import snapshot


class Gong(ge.Event):
    loud: bool = False


class Actor(ge.Entity):
    health: int = 3

    async def pace(self, log):
        try:
            while True:
                await walk(self, self.position + ge.Vec2(10, 0), 20)
        finally:
            log.append("stopped")


class Play(ge.Scene):
    log: list = []
    is_frozen: bool = False

    def start(self):
        self.talk = Dialogue(speed=60)
        self.ui.add(ge.ui.DialogueBox(lambda: self.talk), "bottom")
        self.hero, self.guard = self.world.spawn(Actor), self.world.spawn(Actor, position=(0, 50))
        self.script = self.world.run_script(self.cutscene(self.hero, self.guard))

    async def cutscene(self, hero, guard):
        self.is_frozen = True
        try:
            await together(walk(hero, (30, 0), 60), tween(guard, 0.3, alpha=0.5), self.count(2))
            await self.talk.say("Halt!", "Guard")
            while await self.talk.ask("Friend?", "Yes", "No") == 1:
                self.log.append("no")
            limit = self.world.tick + 5
            await until(lambda: self.world.tick >= limit)
            self.world.events.post(Gong(), 0.1), self.world.events.post(Gong(True), 0.2)
            self.log.append(await first(wait(9), event(Gong, loud=True)))
            return "done"
        finally:
            self.is_frozen = False

    async def count(self, times):
        for number in range(times):
            await wait(0.1 + self.world.random.uniform(0, 0.1))
            self.log.append(number)

    def update(self, dt):
        if (line := self.talk.line) and self.world.tick % 10 == 0 and not self.app.title:
            self.talk.choose("no" not in self.log) if line.choices else self.talk.advance()


def open_app(**options):
    return ge.App(Play, headless=True, title="", **options)


def test_a_cutscene_reads_from_top_to_bottom():
    with open_app(check=True) as app:
        scene = app.scene
        app.step(29)
        assert scene.is_frozen and scene.talk.line is None
        app.step()
        assert scene.talk.line == ("Halt!", "Guard", ()) and scene.guard.alpha == 0.5
        assert (scene.hero.position, scene.hero.velocity) == ((30, 0), (0, 0))
        app.step(70)
        assert scene.log == [0, 1, "no", 1] and scene.script.result == "done"
        assert not (scene.is_frozen or scene.script.active)


@pytest.mark.parametrize("moment", range(0, 90, 4))
def test_it_goes_on_from_a_snapshot_here_and_in_another_world(moment):
    with open_app() as app:
        app.step(moment)
        saved, sums = app.scene.world.snapshot(), []
        for _ in range(2):
            app.step(100)
            sums.append(app.scene.world.checksum())
            app.scene.world.restore(saved)
    saved = bytes(saved)
    snapshot.forget()
    with open_app(seed=5) as app:
        first_script = app.scene.script
        app.scene.world.restore(saved)
        app.step(100)
        assert sums == [app.scene.world.checksum()] * 2 and not first_script.active
        assert app.scene.log == [0, 1, "no", 1]


def test_skipping_stops_at_a_question():
    with open_app() as app:
        scene = app.scene
        app.step(3)
        scene.script.skip()
        assert (scene.hero.position, scene.guard.alpha, scene.log) == ((30, 0), 0.5, [0, 1])
        assert scene.talk.line.choices == ("Yes", "No")
        scene.talk.choose(0)
        scene.script.skip()
        app.step(5)
        assert scene.script.result == "done" and scene.log[-1] == 0


def test_cancelling_runs_finally_and_stops_all_that_it_began():
    with open_app() as app:
        scene = app.scene
        app.step(3)
        scene.script.cancel()
        state = scene.hero.position, scene.guard.alpha
        app.step(60)
        assert state == (scene.hero.position, scene.guard.alpha) and not scene.log
        assert not (scene.is_frozen or scene.script.active or scene.script.result)


def test_an_endless_script_ends_with_its_owner_and_cannot_hang_a_skip():
    world, log = ge.World(), []
    actor = world.spawn(Actor)
    script = world.run_script(actor.pace(log))

    async def follow():
        await script
        log.append("followed")

    world.run_script(follow())
    script.skip()
    assert script.active and 10_000 <= actor.x < 10_100
    actor.destroy()
    assert not script.active
    world.step(30)
    assert log == ["stopped", "followed"]


def test_a_walk_says_when_it_was_blocked():
    world = ge.World()
    world.spawn(ge.Entity, shape=ge.Box(4, 99), body="static", position=(20, 0))
    hero = world.spawn(ge.Character, shape=ge.Circle(4))
    script = world.run_script(walk(hero, (50, 0), 100))
    world.step(31)
    assert script.result is False and hero.x < 15 and hero.velocity == (0, 0)


def test_an_error_passes_up_through_callers_and_points_at_the_games_line():
    async def inner():
        await wait(0.1)
        raise KeyError("lost")

    async def outer(log):
        try:
            await inner()
        except KeyError:
            log.append("caught")
        await inner()

    world, log = ge.World(), []
    script = world.run_script(outer(log))
    with pytest.raises(KeyError) as raised:
        world.step(60)
    lines = [each.line for each in traceback.extract_tb(raised.tb) if each.filename == __file__]
    assert log == ["caught"] and lines[-2:] == ["await inner()", 'raise KeyError("lost")']
    assert not script.active


def test_only_scripts_that_are_due_run():
    async def sleeper(seconds, log):
        await wait(seconds)
        log.append(seconds)

    world, log = ge.World(), []
    scripts = [world.run_script(sleeper(n + 1, log)) for n in range(1000)]
    world.step(120)
    assert log == [1, 2] and sum(each.active for each in scripts) == 998


def test_the_dialogue_box_types_a_line_and_takes_a_choice():
    with ge.App(Play, headless=True) as app:
        scene, player = app.scene, Player(app)
        scene.talk = Dialogue(speed=1)
        app.step(31)
        player.tap("enter")
        assert scene.talk.reveal == 5
        player.tap("pad_a", "right", "space", "right", "enter")
        assert scene.log[-1] == "no"
        player.click((400, 500))
        app.step()
        player.click(scene.ui.focused)
        app.step()
        assert scene.talk.line is None and scene.ui.focused is None


def test_mistakes():
    async def endless():
        while True:
            await until(lambda: True)

    async def deep():
        await deep()

    async def awaits(thing):
        await thing

    world = ge.World()
    for mistake, error, message in [
        (lambda: world.run_script(endless), TypeError, "call it"),
        (lambda: world.run_script(endless()), ge.Error, "loops without waiting"),
        (lambda: world.run_script(deep()), RecursionError, "200 deep"),
        (lambda: world.run_script(awaits(3)), TypeError, "but not 3"),
        (lambda: world.run_script(asyncio.sleep(1)), TypeError, "cannot await asyncio"),
        (lambda: asyncio.run(awaits(wait(1))), ge.Error, "only a script"),
        (lambda: until(True), TypeError, "expected a function"),
        (lambda: event(Gong, lod=1), TypeError, "no field 'lod'"),
        (lambda: Dialogue().ask("Which?", ["a", "b"]), TypeError, "argument of its own"),
        (lambda: Dialogue().choose(0), ValueError, "no question"),
    ]:
        with pytest.raises(error, match=message):
            mistake()


def test_a_forgotten_await_warns_at_its_line():
    async def hasty():
        wait(1)
        await wait(1)

    with pytest.warns(UserWarning, match="without `await`") as caught:
        ge.World().run_script(hasty())
    assert [each.lineno for each in caught] == [hasty.__code__.co_firstlineno + 1]

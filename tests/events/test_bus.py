import gc
import weakref

import pytest

import glengine as ge
from glengine import events


class Damage(ge.Event):
    amount: int


class Fire(Damage):
    pass


class Unit(ge.Entity):
    health: int = 10
    armoured: bool

    @ge.on(Damage)
    def hurt(self, event):
        self.health -= event.amount
        if self.health <= 0:
            self.destroy()

    @ge.on(Fire, priority=1)
    def shield(self, event):
        if self.armoured:
            event.consume()


class Tank(Unit):
    armoured = True


def test_an_event_reaches_its_receiver_or_everyone():
    world, heard = ge.World(), []
    a, b = world.spawn_many(Unit, 2)
    tank = world.spawn(Tank)
    world.events.subscribe(ge.Event, heard.append)
    assert not world.events.send(Damage(3, sender=a, receiver=b)) and heard == []
    world.events.send(Damage(1, sender=a))
    assert [unit.health for unit in (a, b, tank)] == [9, 6, 9] and heard == [Damage(1, sender=a)]
    assert world.events.send(Fire(5, receiver=tank)) and tank.health == 9
    world.events.send(Fire(6, receiver=b))
    world.events.send(Damage(1, receiver=b))
    assert not b.alive


def test_order_is_by_priority_then_age_and_consuming_ends_it():
    bus, log = ge.World().events, []
    for name, kind, rank in [("c", Damage, 0), ("d", Fire, 0), ("a", ge.Event, 2), ("f", Fire, -1)]:
        bus.subscribe(kind, lambda _, name=name: log.append(name), priority=rank)
    stopper = bus.subscribe(Fire, Fire.consume)
    bus.send(Fire(1))
    bus.send(Damage(1))
    stopper.cancel()
    bus.send(Fire(1))
    assert "".join(log) == "acd" + "ac" + "acdf"


def test_handlers_can_change_the_subscriptions_and_the_world():
    world, log = ge.World(), []
    bus = world.events

    def meddle(event):
        doomed.cancel()
        bus.subscribe(Damage, lambda _: log.append("new"))
        world.all(Unit)[0].destroy()

    bus.subscribe(Damage, meddle, priority=1)
    doomed = bus.subscribe(Damage, log.append)
    world.spawn_many(Unit, 3)
    bus.send(Damage(1))
    assert log == [] and world.all(Unit).health.tolist() == [9, 9]


def test_posted_events_wait_for_game_time():
    world, log = ge.World(), []
    world.events.subscribe(Damage, lambda event: log.append((world.tick, event.amount)))
    world.events.post(Damage(1), 0.5)
    world.events.post(Damage(2))
    world.events.post(Damage(3))
    world.events.post(Damage(4), 0.1).cancel()
    assert log == []
    world.step(60)
    assert log == [(1, 2), (1, 3), (30, 1)]


def test_a_subscription_ends_with_its_entity_and_is_let_go():
    world = ge.World()
    for _ in range(1000):
        thing = world.spawn(ge.Entity)
        subscription = world.events.subscribe(Damage, pytest.fail, owner=thing)
        thing.destroy()
    world.events.send(Damage(1))
    assert not subscription.active and len(world.events._dispatcher._all) < 100


class Level(ge.Scene):
    def start(self):
        self.log = []
        self.unit = self.world.spawn(Unit)
        self.events.subscribe(Fire, self.note)

    @ge.on(events.Pressed)
    def note(self, event):
        self.log.append(type(event).__name__)


def test_scenes_share_the_bus_but_only_the_top_one_hears_input_and_none_outlasts_its_exit():
    with ge.App(Level, headless=True) as app:
        below, life = app.scene, []
        for kind in ("Started", "Paused", "Resumed", "Exited"):
            app.events.subscribe(
                getattr(events, f"Scene{kind}"),
                lambda e, k=kind: life.append((k, e.sender is below)),
            )
        app.push(Level)
        top = app.scene
        app.input.press("a")
        app.step()
        app.events.send(Fire(1))
        app.events.send(Fire(2, receiver=below.unit))
        assert (below.log, top.log) == (["Fire"], ["Pressed", "Fire"])
        app.pop()
        app.events.send(Fire(4))
        assert (below.unit.health, top.unit.health, len(top.log)) == (3, 9, 2)
        assert life == [("Paused", True), ("Started", False), ("Exited", False), ("Resumed", True)]
        top = weakref.ref(top)
        gc.collect()
        assert top() is None


def test_mistakes_are_named():
    bus = ge.World().events
    bus.subscribe(Damage, bus.send)
    for call, error, message in [
        (lambda: bus.send(Damage(1)), ge.Error, "50 deep"),
        (lambda: bus.send(Damage), TypeError, "an instance of a subclass"),
        (lambda: bus.subscribe("damage", print), TypeError, "a subclass of ge.Event"),
        (lambda: ge.on(print), TypeError, "a subclass of ge.Event"),
        (lambda: Damage(amont=1), TypeError, "amont"),
    ]:
        with pytest.raises(error, match=message):
            call()

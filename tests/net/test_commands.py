import zlib
from random import Random

import msgspec
import pytest
from matches import BAD, Field, March, Say, Soldier, in_step
from tampering import ROUNDS, damaged_bytes

import glengine as ge
from glengine.app.input import commands
from glengine.cli import main
from glengine.events.bus import dispatcher_of
from glengine.net.input_frames import CommandBudget, FrameLayout

MODES = pytest.mark.parametrize("lockstep", [False, True])


class Tower(ge.Entity):
    pass


class Aim(ge.Command):
    tower: Tower
    at: Soldier | Tower | None = None
    power: float = 1.0


@pytest.fixture
def app():
    with ge.App(Field, headless=True) as made:
        yield made


@MODES
def test_all_hear_every_command_once_in_one_tick_and_order(table, lockstep):
    room, random, sent = table(4, **BAD), Random(1), [0] * 4
    room.play(Field, lockstep=lockstep)
    for _ in range(300):
        for number, app in enumerate(room.apps):
            for _ in range(random.choice([0] * 12 + [1, 1, 5])):
                noise = random.randbytes(random.choice([0] * 9 + [1500])).hex()
                app.input.send_command(Say(sent[number], noise, player="p1"))
                sent[number] += 1
        room.run(1)
    room.run(900)
    heard = room.apps[0].scene.heard
    assert all(app.scene.heard == heard for app in room.apps) and in_step(*room.apps) > 30
    for match, count in zip(room.matches, sent, strict=True):
        assert [n for _, player, n in heard if player == match.player] == list(range(count))
        assert not match.problem and count > 100


@MODES
def test_a_burst_is_spread_over_ticks_and_drops_nobody(table, lockstep):
    room = table(2, delay=0.03)
    room.play(Field, lockstep=lockstep)
    for number in range(3000):
        room.apps[1].input.send_command(Say(number))
    room.run(150)
    assert [number for *_, number in room.apps[0].scene.heard] == list(range(3000))


@MODES
def test_one_from_update_goes_once_through_rollbacks_and_catching_up(table, lockstep):
    class Chatty(Field):
        def update(self, dt):
            if self.world.tick % 7 == 0 and self.world.tick < 140:
                self.input.send_command(Say(self.world.tick))

    room = table(2, **BAD)
    room.play(Chatty, lockstep=lockstep)
    for _ in range(8):
        room.run(25)
        room.run(10, only=[0])
    said = sorted((player, number) for _, player, number in room.apps[1].scene.heard)
    assert said == [(player, tick) for player in ("p1", "p2") for tick in range(0, 140, 7)]


@MODES
def test_pointers_are_shared_in_world_coordinates(table, lockstep):
    class Chase(Field):
        trail: list

        def update(self, dt):
            super().update(dt)
            self.trail = [self.input.pointer_of(player) for player in ("p1", "p2")]

    room = table(2, **BAD)
    room.play(Chase, lockstep=lockstep, pointer=True)
    room.apps[1].scene.camera.local = True
    room.apps[1].scene.camera.position += ge.Vec2(1000, 0)
    for turn in range(200):
        for number, app in enumerate(room.apps):
            app.input.pointer = (min(turn, 120), 10 + number)
        room.run(1)
    assert [app.scene.trail for app in room.apps] == [[(120, 10), (1120, 11)]] * 2
    assert in_step(*room.apps) > 10 and room.apps[0].input.pointer_of("p2") == (1120, 11)


def test_a_pointer_that_is_not_shared_is_an_error(table, app):
    app.input.pointer = (3, 4)
    assert app.input.pointer_of("p2") == (3, 4)
    room = table(2)
    room.play(Field)
    room.apps[0].scene.update = lambda dt: room.apps[0].input.pointer_of("p2")
    with pytest.raises(ge.Error, match="pointer=True"):
        room.run(3)


class Panel(Field):
    def start(self):
        super().start()
        self._go = self.ui.add(ge.ui.Button("Go", on_click=lambda: self.input.send_command(Say(1))))

    def update(self, dt):
        if self.input.pressed("space"):
            self.input.send_command(March(self.world.all(Soldier), self.input.world_pointer))


def press_keys(app):
    for key in ("space", "enter", "space"):
        app.input.press(key)
        app.step(2)
        app.input.release(key)
        app.step(2)


@pytest.mark.parametrize("check", [False, True])
def test_offline_and_in_a_replay_each_is_heard_once(tmp_path, check):
    class Keys(Field):
        def start(self):
            super().start()
            self._asks = self.events.subscribe(ge.events.Released, self.ask)

        def ask(self, event):
            self.input.send_command(Say(len(event.control)))

        update = Panel.update

    with ge.App(Keys, headless=True, record=tmp_path / "a", check=check) as app:
        press_keys(app)
        app.input.send_command(Say(9, player="p2"))
        app.step(2)
        heard = app.scene.heard
    assert heard == [(3, "p1", 5), (7, "p1", 5), (11, "p1", 5), (12, "p2", 9)]
    with ge.App(Keys, headless=True, replay=tmp_path / "a") as app:
        app.step(99)
        assert app.scene.heard == heard and set(app.scene.world.all(Soldier).orders) == {2}


def click(app, widget):
    app.input.pointer = widget.rect.center
    app.input.press("mouse_left")
    app.input.release("mouse_left")


def test_a_widget_gives_orders_online_and_in_a_replay(table, tmp_path):
    room = table(2, **BAD)
    room.play(Panel)
    click(room.apps[1], room.apps[1].scene._go)
    room.run(60)
    assert [each[1:] for each in room.apps[0].scene.heard] == [("p2", 1)]
    with ge.App(Panel, headless=True, record=tmp_path / "a") as app:
        app.step()
        click(app, app.scene._go)
        app.step(5)
    with ge.App(Panel, headless=True, replay=tmp_path / "a") as app:
        app.step(9)
        assert len(app.scene.heard) == 1


def test_one_from_a_menu_goes_to_the_scene_beneath(table, app):
    room = table(2)
    room.play(Field)
    for each in (app, room.apps[1]):
        each.push(ge.Scene)
        each.input.send_command(Say(4))
    room.run(10)
    app.step(10)
    app.pop()
    app.step()
    assert app.scene.heard == [(0, "p1", 4)] and room.apps[0].scene.heard[0][1:] == ("p2", 4)


def test_entities_that_are_gone_are_left_out(app):
    world, heard = app.scene.world, []
    first, second, *_ = world.all(Soldier)
    towers = [world.spawn(Tower), world.spawn(Tower)]
    app.events.subscribe(Aim, lambda aim: heard.append((aim.tower, aim.at)))
    app.events.subscribe(March, lambda march: heard.append(march.soldiers))
    for command in (March([first, second], (1, 2)), Aim(towers[0], first), Aim(towers[1])):
        app.input.send_command(command)
    app.input.send_command(Aim(towers[0], second))
    first.destroy()
    towers[1].destroy()
    world.spawn(Tower)
    app.step()
    assert heard == [[second], (towers[0], None), (towers[0], second)]


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda w: ge.Event(), TypeError, "ge.Command"),
        (lambda w: Say("1"), TypeError, "Say does not fit.*`number`"),
        (lambda w: Say(1, "x" * 70_000), ValueError, "at most 65,536 bytes"),
        (lambda w: Aim(w.spawn(Soldier)), TypeError, "tower cannot hold"),
        (lambda w: Aim(None), TypeError, "tower cannot hold None"),
        (lambda w: Say(w.spawn(Tower)), TypeError, "annotated with its class"),
        (lambda w: Aim(w.spawn(Tower), power=float("nan")), TypeError, "nan"),
        (lambda w: March(w.spawn(Soldier), (0, 0)), TypeError, "list of entities"),
    ],
)
def test_a_slip_raises_where_it_is_made(app, make, error, words):
    with pytest.raises(error, match=words):
        app.input.send_command(make(app.scene.world))


def test_a_game_may_keep_a_local_player_of_its_own(app):
    app.input.local_player = 3
    app.input.send_command(Say(1))
    app.step()
    assert app.input.local_player == 3 and app.scene.heard == [(0, "p1", 1)]


def test_a_loop_that_sends_for_ever_is_stopped(app):
    with pytest.raises(ge.Error, match="in a loop"):
        for number in range(20_000):
            app.input.send_command(Say(number))


def envelope(name, *fields):
    return msgspec.msgpack.encode([name, "", fields])


@MODES
@pytest.mark.parametrize(
    ("forged", "words"),
    [
        ([b"\xc1"], "malformed"),
        ([envelope("Nuke")], "no command called 'Nuke'"),
        ([envelope("Say", "one", "")], "a Say is malformed"),
        ([envelope("Aim", 1, None, float("inf"))], "holds inf"),
        ([envelope("March", b"short", (0, 0))], "a March is malformed"),
        ([envelope("Say", 1, "x" * 100_000)], "too large"),
        ([envelope("Say", 1, "x" * 60_000)] * 20, "too large"),
        ([envelope("Say", 1, "")] * 5000, "too many commands"),
    ],
)
def test_a_bad_command_drops_only_its_sender(table, monkeypatch, lockstep, forged, words):
    room = table(3, delay=0.02)
    room.play(Field, lockstep=lockstep)
    room.run(20)
    monkeypatch.setattr(room.matches[2]._online.session._budget, "spend", lambda *_: True)
    game = room.matches[2]._online.session._game
    monkeypatch.setattr(game, "_send_events", lambda frames: None)
    room.apps[2]._parts.inputs.commands.waiting += forged
    room.run(100)
    assert words in room.matches[0].problem and words in room.matches[2].problem
    assert not room.matches[1].problem and in_step(*room.apps[:2]) > 9
    assert room.apps[1].scene.seats == [("PlayerLeft", "p3")] and not room.apps[1].scene.heard


def test_a_handler_that_fails_stops_only_the_sender(table):
    class Fragile(Field):
        @ge.on(Say)
        def divide(self, say):
            self.beats += 1 // say.number

    room = table(3)
    room.play(Fragile, lockstep=True)
    room.apps[2].input.send_command(Say(0))
    with pytest.warns(RuntimeWarning, match="Say from p3"):
        with pytest.raises(ZeroDivisionError):
            room.run(30)
        room.apps[2].close()
        room.run(60, only=[0, 1])
    assert in_step(*room.apps[:2]) > 5


def test_damaged_commands_and_frames_are_refused_or_whole(app):
    random, dispatcher, layout = Random(3), dispatcher_of(app.events), FrameLayout(2, True)
    data = commands.encode(March(app.scene.world.all(Soldier), (1, 2)), "p1")
    frame, refused = layout.pack([(True, False, False, 1)] * 2, ge.Vec2(1, 2), [data]), 0
    assert layout.commands_of(frame) == [data]
    for _ in range(400 * ROUNDS):
        tail = msgspec.msgpack.encode([damaged_bytes(data, random)])
        inner = frame[: layout.size] + zlib.compress(tail, wbits=-15)
        try:
            for each in layout.commands_of(random.choice([inner, damaged_bytes(frame, random)])):
                event = commands.decode(each, dispatcher).to_event(
                    app.scene.world._simulation.store, ""
                )
                assert all(soldier.alive for soldier in event.soldiers)
        except ValueError:
            refused += 1
    assert refused > 100


def test_a_budget_allows_its_rate_and_no_more():
    budget = CommandBudget()
    assert sum(budget.spend(0, b"x") for _ in range(3000)) == 2048
    assert sum(budget.spend(10, b"x" * 128) for _ in range(3000)) == 80


def test_a_field_cannot_take_the_name_of_the_sender():
    with pytest.raises(TypeError, match="every command has a `player`"):

        class Accuse(ge.Command):
            player: str


@MODES
def test_a_dialogue_is_answered_by_command(table, lockstep):
    class Talk(Field):
        def start(self):
            super().start()
            self.talk = ge.scripts.Dialogue(speed=999)
            send = lambda n: n is None or self.input.send_command(Say(n))  # noqa: E731
            self.ui.add(ge.ui.DialogueBox(lambda: self.talk, on_answer=send))
            self.world.run_script(self.toll())

        async def toll(self):
            self.seats.append(await self.talk.ask("Pay?", "Yes", "No"))

        @ge.on(Say)
        def answer(self, say):
            self.talk.choose(say.number)

    room = table(2, **BAD)
    room.play(Talk, lockstep=lockstep)
    room.run(100)
    for key in ("right", "enter"):
        room.apps[1].input.press(key)
        room.run(40)
    assert [app.scene.seats for app in room.apps] == [[1], [1]] and in_step(*room.apps) > 6


def test_a_button_that_starts_a_timer_is_warned_of_and_named(table, capsys):
    class Toast(Field):
        def start(self):
            super().start()
            self._go = self.ui.add(ge.ui.Button("Go", lambda: self.world.after(9, self.beat)))

    room = table(2)
    room.play(Toast, lockstep=True)
    room.run(10)
    click(room.apps[1], room.apps[1].scene._go)
    with pytest.warns(UserWarning, match="on this machine alone"):
        room.run(80)
    main(["desync", *(match.problem.partition("replay is ")[2] for match in room.matches)])
    assert "a timer that calls Field.beat" in capsys.readouterr().out


def test_a_host_that_takes_too_few_guests_is_told(app):
    with ge.net.host("g", via=ge.net.Link()) as host, pytest.warns(UserWarning, match="guests=4"):
        app.play_online(Field, host, players=list("abcde"))

import pytest

import glengine as ge
from glengine.ai import State, StateMachine, Transition


class Log(list):
    ready = False

    def take(self):
        text = " ".join(self)
        self.clear()
        return text


def logged(name, *transitions, states=()):
    return State(
        name,
        enter=lambda log: log.append(f"+{name}"),
        update=lambda log, dt: log.append(name),
        exit=lambda log: log.append(f"-{name}"),
        transitions=transitions,
        states=states,
    )


STATES = [
    logged(
        "fight",
        Transition("flee", on="hurt"),
        Transition("flee", after=1),
        Transition("fight", on="reset"),
        states=[
            logged("aim", Transition("fire", when=lambda log: log.ready)),
            logged("fire", Transition("aim", after=0.1), Transition("fire", on="hurt")),
        ],
    ),
    logged("flee", Transition("fire", on="rally", when=lambda log: log.ready)),
]


def test_nesting_events_and_guards():
    log = Log()
    machine = StateMachine(log, STATES)
    machine.update(0.01)
    assert (
        log.take() == "+fight +aim fight aim"
        and machine.is_in("fight")
        and not machine.is_in("fire")
    )
    for event in ("nothing", "hurt", "rally"):
        machine.send(event)
    assert log.take() == "-aim -fight +flee"
    log.ready = True
    machine.send("rally")
    assert log.take() == "-flee +fight +fire"
    machine.send("hurt")  # the inner state's transition outranks the outer's
    assert log.take() == "-fire +fire"
    machine.send("reset")
    machine.update(0.01)
    assert (
        log.take() == "-fire -fight +fight +aim -aim +fire fight fire" and machine.state == "fire"
    )


def test_time_outs_fall_on_their_tick_and_count_from_their_own_state():
    log = Log()
    machine, seen = StateMachine(log, STATES), []
    for tick in range(60):
        log.ready = tick == 9
        machine.update(1 / 60)
        seen.append(machine.state)
    assert seen == ["aim"] * 9 + ["fire"] * 6 + ["aim"] * 44 + ["flee"] and machine.time == 0
    assert StateMachine(Log(), STATES).state == "aim"


def test_an_event_from_an_action_waits_and_a_storm_is_stopped():
    log = Log()
    relay = State(
        "b",
        enter=lambda log: (machine.send("go"), log.append("b")),
        transitions=[Transition("c", on="go")],
    )
    storm = State("d", enter=lambda _: machine.send("go"), transitions=[Transition("d", on="go")])
    machine = StateMachine(
        log,
        [
            logged("a", Transition("b", on="go")),
            relay,
            logged("c", Transition("d", on="go")),
            storm,
        ],
    )
    machine.send("go")
    assert log.take() == "+a -a b +c"
    with pytest.raises(ge.Error, match="events in a row"):
        machine.send("go")


def test_it_falls_silent_when_its_entity_is_destroyed():
    entity = ge.World().spawn(ge.Entity)
    inner = State("inner", update=lambda me, dt: me.x)
    machine = StateMachine(
        entity, [State("outer", update=lambda me, dt: me.destroy(), states=[inner])]
    )
    machine.update(1)
    assert not entity.alive and machine.state == "inner"


def test_a_scene_as_the_owner():
    class Game(ge.Scene):
        def start(self):
            over = State("over", enter=lambda scene: scene.app.quit())
            self.flow = StateMachine(
                self, [State("play", transitions=[Transition("over", after=0.5)]), over]
            )

        def update(self, dt):
            self.flow.update(dt)

    with ge.App(Game, headless=True) as app:
        app.step(100)
        assert app.scene.world.tick == 30


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: StateMachine(0, [State("a", transitions=[Transition("evad")]), State("evade")]),
            ValueError,
            "'a' goes to the unknown state 'evad' .did you mean 'evade'",
        ),
        (
            lambda: StateMachine(0, [State("a", states=[State("a")])]),
            ValueError,
            "two states called 'a'",
        ),
        (lambda: StateMachine(0, [State("a")]).is_in("b"), ValueError, "unknown state 'b'"),
        (lambda: StateMachine(0, [State("a")]).update(float("nan")), ValueError, "dt"),
        (lambda: StateMachine(0, []), TypeError, "one or more"),
        (lambda: State("a", enter="go"), TypeError, "enter must be a function"),
        (lambda: State("a", transitions=Transition("a")), TypeError, "list of Transition"),
        (lambda: Transition("a", after=-1), ValueError, "negative"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()

"""Actions, gamepads, gestures and controls on the screen."""

from types import SimpleNamespace

import pytest

import glengine as ge
from glengine import events
from glengine.app.platform.gamepads import Gamepads


@pytest.fixture
def app(stage):
    return stage((400, 300))


def heard(app, kind):
    log = []
    app.events.subscribe(kind, log.append)
    return log


def after(app, *changes):
    """What "jump" is after a tick in which each +name goes down and each -name comes up."""
    for change in changes:
        (app.input.press if change[0] == "+" else app.input.release)(change[1:])
    app.step()
    return "".join(n[0] for n in ("pressed", "held", "released") if getattr(app.input, n)("jump"))


def test_an_action_is_down_while_any_of_its_controls_is(app):
    app.input.bind("jump", "space", "pad_a", "mouse_right")
    changes = ["+space", "+pad3_a", "-space", "-pad3_a", "+jump", "-jump"]
    assert [after(app, change) for change in changes] == ["ph", "h", "h", "r", "ph", "r"]


def test_rebinding_is_saved_and_a_bad_one_changes_nothing(app, stage):
    app.input.bind("jump", "space")
    after(app, "+pad2_x")
    app.input.bind("jump", app.input.last_pressed)
    ge.Saves("game").save("keys", app.input.bindings)
    other = stage()
    other.input.bind_all(ge.Saves("game").load("keys"))
    assert [after(other, change) for change in ("+space", "+pad1_x", "+pad2_x")] == ["", "", "ph"]
    with pytest.raises(ValueError, match="fire: .* 'spcae' .did you mean 'space'"):
        other.input.bind_all({"jump": [], "fire": ["spcae"]})
    with pytest.raises(ValueError, match="needs another name"):
        other.input.bind("space", "a")
    assert other.input.bindings["jump"] == ["pad2_x"]


def test_consuming_a_press_hides_it_from_the_game(app):
    app.input.bind("jump", "space", "w")
    app.events.subscribe(events.Pressed, lambda e: e.control == "space" and e.consume())
    log = heard(app, events.Pressed)
    assert [after(app, change) for change in ("+space", "-space", "+w")] == ["", "", "ph"]
    assert log == [events.Pressed("w", ("move_up", "jump"))]


def test_text_wheel_and_pointer_last_one_tick_and_losing_focus_lets_go(app):
    app.input.bind("jump", "space")
    app.scene.camera.position, app.scene.camera.zoom = (1000, 0), 2
    app.input.type("né"), app.input.type("中"), app.input.scroll((0, 1)), app.input.scroll((0, 2))
    app.input.pointer = (300, 150)
    after(app, "+space")
    assert (app.input.text, app.input.wheel, app.input.world_pointer) == ("né中", (0, 3), (1050, 0))
    app._parts.inputs.add("focus", "", False)
    assert after(app) == "r" and (app.input.text, app.input.wheel) == ("", (0, 0))


def test_a_stick_has_a_round_dead_zone(app):
    for tilt, expected in (
        ((0.1, -0.15), (0, 0)),
        ((0.36, 0.48), (0.3, 0.4)),
        ((-1, 1), (-0.7071, 0.7071)),
    ):
        app.input.tilt("left_stick", tilt, pad=2)
        app.step()
        assert tuple(app.input.direction()) == pytest.approx(expected, abs=1e-4)
        assert app.input.direction("pad2_left_stick") == app.input.direction()
        assert not app.input.direction("pad1_left_stick")
    assert app.input.pressed("move_left")


class FakeGlfw:
    """The calls and the layout of GLFW's gamepad interface."""

    CONNECTED, DISCONNECTED = 0x40001, 0x40002

    def __init__(self, *joysticks):
        self.states = {joystick: self.at_rest() for joystick in joysticks}
        self.get_gamepad_state, self.joystick_is_gamepad = self.states.get, self.states.__contains__
        self.get_gamepad_name = "Pad {}".format

    def at_rest(self):
        return SimpleNamespace(buttons=[0] * 15, axes=[0, 0, 0, 0, -1, -1])

    def set_joystick_callback(self, callback):
        self.callback = callback


def test_gamepads_come_and_go(app):
    import glfw

    fake, changes = FakeGlfw(3, 7), heard(app, events.PadChanged)
    pads = Gamepads(fake, app._parts.inputs.add)
    fake.states[3].buttons[glfw.GAMEPAD_BUTTON_DPAD_LEFT] = 1
    fake.states[7].buttons[glfw.GAMEPAD_BUTTON_START] = 1
    fake.states[7].axes[glfw.GAMEPAD_AXIS_RIGHT_TRIGGER] = 0.6
    fake.states[7].axes[glfw.GAMEPAD_AXIS_RIGHT_Y] = -1
    pads.poll(), app.step()
    assert app.input.pads == {1: "Pad 3", 2: "Pad 7"} and app.input.direction() == (-1, 0)
    assert app.input.pressed("pad2_start") and not app.input.held("pad1_start")
    assert app.input.value("pad_right_trigger") == pytest.approx(0.75)
    assert app.input.direction("pad_right_stick") == (0, -1)
    del fake.states[3]
    fake.callback(3, fake.DISCONNECTED)
    pads.poll(), app.step()
    assert app.input.released("move_left") and app.input.held("pad2_start")
    fake.states[0] = fake.at_rest()
    fake.callback(0, fake.CONNECTED)
    app.step()
    assert [(e.pad, e.connected) for e in changes] == [(1, True), (2, True), (1, False), (1, True)]


def stroke(app, places, pause=30):
    """Touches each place for a tick."""
    app.input.press("mouse_left")
    for app.input.pointer in places:
        app.step()
    app.input.release("mouse_left")
    app.step(pause)


def test_gestures(app):
    log = heard(app, events.Gesture)

    def kinds(*strokes, pause=30):
        log.clear()
        for places in strokes:
            stroke(app, places, pause)
        app.step(30)
        return [type(event).__name__ for event in log]

    touch = [(50, 50), (53, 54)]
    assert kinds(touch, touch) == kinds(touch, [(200, 50)], pause=5) == ["Tap", "Tap"]
    assert kinds(touch, touch, touch, pause=5) == ["Tap", "Tap", "DoubleTap", "Tap"]
    assert kinds(touch * 20) == ["LongPress"]
    assert set(kinds([(50 + 2 * i, 50) for i in range(60)])) == {"Drag"}
    assert sum((event.delta for event in log), ge.Vec2()) == (118, 0)
    assert [event.finished for event in log[-2:]] == [False, True] and log[0].start == (50, 50)
    flick = [(200, 250 - 20 * i) for i in range(8)]
    assert kinds(flick)[-1] == "Swipe" and log[-1].direction == "up"
    assert "Swipe" not in kinds(flick + flick[-1:] * 10)


def test_a_quick_click_is_seen_where_it_was_made(app):
    log = heard(app, events.Tap)
    for place in ((10, 10), (300, 200)):
        app._parts.inputs.add("pointer", "", ge.Vec2(*place))
        app.input.press("mouse_left"), app.input.release("mouse_left")
    app._parts.inputs.add("pointer", "", ge.Vec2(0, 0))
    app.step(3)
    assert [event.position for event in log] == [(10, 10), (300, 200)]


@pytest.mark.gl
def test_a_stick_and_a_button_on_the_screen_feed_actions_and_keep_their_touches(app):
    app.input.bind("jump")
    app.scene.touch_controls += [ge.TouchStick((80, 200)), ge.TouchButton("jump", (320, 200))]
    log = heard(app, events.Gesture)
    app.input.pointer = (320, 230)
    assert after(app, "+mouse_left") == "ph" and not app.input.held("mouse_left")
    lit = app.screenshot()[228, 320, 0]
    assert after(app, "-mouse_left") == "r" and app.screenshot()[228, 320, 0] < lit - 50
    app.input.pointer = (84, 200)
    after(app, "+mouse_left")
    assert not app.input.direction()
    app.input.pointer = (320, 200)
    assert after(app) == "" and app.input.direction() == (1, 0)
    app.push(ge.Scene)
    after(app)
    assert not app.input.direction() and log == []
    after(app, "-mouse_left")
    stroke(app, [(320, 200)])
    assert len(log) == 1

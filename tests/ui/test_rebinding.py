import pytest
from player import Player

import glengine as ge
from glengine import ui
from glengine.app.input.bindings import BUTTONS, KEYS, PAD_CONTROLS

MENU_KEYS = ["q", "space", "enter", "tab", "up", "left", "escape", "pad_a", "pad_up"]


def test_a_binder_hears_every_control(player):
    log = []
    player.input.bind("jump", "space", "pad_y")
    binder = ui.KeyBinder("jump", on_change=log.append)
    player.ui.add(ui.Dialog(binder, ui.Button("Back")))
    controls = [*KEYS, *BUTTONS, *(f"pad_{name}" for name in PAD_CONTROLS)]
    for control in controls:
        player.tap("enter")
        player.input.press(control)
        player.input.type("x")
        player.input.release(control)
        player.app.step()
        first, second = player.input.bindings["jump"]
        assert first == control != second
    assert log == controls and player.ui.focused is binder and not player.heard


def test_it_gives_up_and_keeps_a_players_own_pad(player):
    player.input.bind("p2_fire", "pad2_a")
    binder = player.ui.add(ui.KeyBinder("p2_fire", slot=1))
    player.click(binder)
    player.app.step(301)
    player.tap("q", "pad_a", "pad2_b")
    assert player.heard == ["q"] and player.input.bindings["p2_fire"] == ["pad2_a", "pad2_b"]
    with pytest.raises(ValueError, match="did you mean 'p2_fire'"):
        _ = player.ui.add(ui.KeyBinder("p2_fir")).rect


@pytest.mark.gl
def test_it_shows_the_label_of_the_players_layout(player):
    player.input.bind("forward", "w")
    binder = player.ui.add(ui.KeyBinder("forward"))
    player.app._parts.inputs.label_of = lambda key: "Z"
    shown = player.app.screenshot()
    button = ui.Button("Z", width=binder.rect.width)
    player.ui.clear()
    player.ui.add(button)
    assert (player.app.screenshot() == shown).all()


class Options(ge.Scene):
    waiting: bool = False
    got: object = None

    def start(self):
        self._jump = ui.Button("Jump", lambda: setattr(self, "waiting", True))
        self.ui.add(ui.Panel(self._jump, ui.Button("Back")))

    def update(self, dt):
        if self.waiting and (key := self.input.last_pressed):
            self.got, self.waiting = key, False


@pytest.mark.parametrize("key", MENU_KEYS)
@pytest.mark.parametrize("start", ["enter", "pad_a", "mouse_left"])
def test_last_pressed_hears_a_menus_keys_but_not_the_one_that_began_the_wait(key, start):
    with ge.App(Options, headless=True, check=True) as app:
        player = Player(app)
        player.point(app.scene._jump)
        player.tap(start)
        assert app.scene.got is None
        player.tap(key)
        assert app.scene.got == key.replace("pad_", "pad1_")


def test_a_game_that_asks_in_every_tick_is_not_given_the_activating_press():
    class Eager(Options):
        def update(self, dt):
            if (key := self.input.last_pressed) and self.waiting:
                self.got, self.waiting = key, False

    with ge.App(Eager, headless=True) as app:
        app.step(3)
        Player(app).tap("enter", "down")
        assert app.scene.got == "down"

import re
from pathlib import Path

import polib
import pytest
from support import tap

import glengine as ge
from glengine.samples.shooter import boss, fighters, menus, play, records, screen, things, waves
from glengine.samples.shooter.battle import LOOP


def shooter(seed=1):
    app = ge.App(menus.Loading, size=(things.WIDTH, things.HEIGHT), headless=True, seed=seed)
    app.step()
    return app


def test_the_shooter_from_title_to_game_over_and_back():
    with shooter() as app:
        tap(app, "enter")
        game = app.scene
        app.input.press("space")
        for key in ("left", "right", "right", "left") * 4:
            app.input.press(key)
            app.step(30)
            app.input.release(key)
        assert type(game) is play.Play and game.score > 0
        app.input.release("space")

        tap(app, "p")
        frozen = game.world.checksum()
        app.step(30)
        assert type(app.scene) is play.Pause and game.world.checksum() == frozen
        tap(app, "p")
        assert app.scene is game

        while app.scene is game:
            app.step()
        app.step(60)
        assert type(app.scene) is play.GameOver and game.lives == 0
        app.input.type("Zed")
        app.step()
        tap(app, "enter")
        tap(app, "enter")
        assert type(app.scene) is play.Play and app.scene.score == 0
    with shooter() as app:
        assert app.scene.records.table == [records.Entry("ZED", game.score, game.wave)]


def test_the_shooter_by_gamepad_and_by_touch_with_sound():
    with shooter() as app:
        tap(app, "pad_a")
        app.input.press("pad_a")
        app.input.tilt("left_stick", (-1, 0))
        app.step(100)
        assert app.scene.player.x < 30
        playing = {Path(voice.source._name).name for voice in app.audio.voices}
        assert {"shot.wav", "battle.ogg"} <= playing and "title.ogg" not in playing
        assert app.audio.render(4800).std() > 0.02
        tap(app, "m")
        assert not app.audio.render(4800)[300:].any()
    with shooter() as app:
        assert app.audio.master.volume == 0
        app.input.pointer = app.scene.ui.focused.rect.center
        tap(app, "mouse_left")
        app.input.pointer = (170, things.HEIGHT - 110)
        app.input.press("mouse_left")
        app.step(100)
        assert app.scene.player.x > 600 and app.scene.world.all(things.Shot)
        app.input.release("mouse_left")
        app.step()
        app.input.pointer = (things.WIDTH - 48, 92)
        tap(app, "mouse_left")
        assert type(app.scene) is play.Pause


def test_the_shooter_plays_itself_the_same_way_twice():
    def outcome(seed):
        with shooter(seed) as app:
            app.step(1500)
            return app.scene.score, app.scene.world.checksum()

    assert outcome(3) == outcome(3) != outcome(4) and outcome(3)[0] > 2000


def test_the_shooters_map_repeats_without_a_jump():
    with shooter() as app:
        for layer in app.scene.layers.values():
            if isinstance(layer, ge.TileLayer):
                again = layer.cells[LOOP // 32 :]
                assert (
                    len(again) * 32 >= things.HEIGHT and (again == layer.cells[: len(again)]).all()
                )


class Range(play.Play):
    """No waves, and a player who cannot be hurt."""

    def start(self):
        super().start()
        self.next_wave = self.player.shield = 1e9


def test_an_ace_dodges_a_stream_of_shots_and_leaves_in_the_end():
    with ge.App(Range(records.Records()), size=(things.WIDTH, things.HEIGHT), headless=True) as app:
        ace = app.scene.world.spawn(fighters.Ace, position=(320, -30), velocity=(0, 210))
        app.input.press("space")
        sides = set()
        for _ in range(13 * 60):
            app.step()
            sides.add(ace.x > 320)
        assert ace.health == 4 and len(sides) == 2
        app.step(6 * 60)
        assert not ace.alive and app.scene.score == 0


def test_a_hurt_gunner_under_fire_retreats():
    with ge.App(Range(records.Records()), size=(things.WIDTH, things.HEIGHT), headless=True) as app:
        world = app.scene.world
        gunners = [
            world.spawn(fighters.Gunner, position=(x, 300), velocity=(0, 90))
            for x in (100, 320, 540)
        ]
        gunners[2].health = 1
        world.spawn_many(things.Shot, 2, position=[(320, 450), (540, 450)])
        app.step(2)
        assert [gunner.mood.state for gunner in gunners] == ["attack", "evade", "retreat"]


def duel(**settings):
    return ge.App(
        Range(records.Records(**settings)), size=(things.WIDTH, things.HEIGHT), headless=True
    )


def test_a_fortress_is_shot_down_with_its_turrets():
    with duel() as app:
        game, world = app.scene, app.scene.world
        waves.launch_wave(world, waves.STAGE - 1, game.difficulty)
        (fortress,), game.player.guns = world.all(boss.Fortress), 4
        assert len(world.all(boss.Turret)) == 4
        app.input.press("space")
        while fortress.alive and world.time < 60:
            app.input.tilt("left_stick", ((fortress.x - game.player.x) / 20, 0))
            app.step()
        assert game.score >= 10_000 and game.lives == 4 and not world.all(boss.Turret)


def test_pickups_and_ramming():
    with duel() as app:
        game, world = app.scene, app.scene.world
        player, player.shield = game.player, 0
        far = world.spawn(things.Scout, position=(100, 100))
        for kind in (things.Star, things.Shield, things.Bomb):
            world.spawn(kind, position=player.position)
        app.step()
        assert player.guns == 2 and player.shield > 7 and not far.alive
        for player.shield in (1, 0):
            rammed = world.spawn(things.Scout, position=player.position)
            app.step()
            assert not rammed.alive
        assert not player.alive and game.lives == 2


@pytest.mark.gl
def test_the_options_set_the_language_and_the_aces_budget_and_are_kept():
    with shooter() as app:
        english = app.screenshot()
        for key in ("down", "enter", "enter", "down", "enter", "down", "left", "escape"):
            tap(app, key)
        assert app.scene.ui.focused.text == "开始游戏"
        assert (app.screenshot()[90:150, 180:460] != english[90:150, 180:460]).mean() > 0.05
    with shooter() as app:
        assert app.scene.records == records.Records(chinese=True, difficulty=2, music=0.7)
        tap(app, "enter")
        app.scene.wave = 3
        app.step(40)
        assert [ace.pilot.budget for ace in app.scene.world.all(fighters.Ace)] == [160]


@pytest.mark.gl
def test_every_string_that_is_shown_has_a_translation(monkeypatch):
    shown, gettext = set(), screen.WORDS.gettext
    monkeypatch.setattr(screen.WORDS, "gettext", lambda text: shown.add(text) or gettext(text))
    with shooter() as app:
        app.draw()
        for key in ("down", "enter", "down", "enter", "enter", "escape", "enter", "p", "p"):
            tap(app, key)
        app.scene.out_of_lives()
        app.step(2)
    folder = Path(screen.__file__).parent
    code = "".join(path.read_text("utf-8") for path in folder.glob("*.py"))
    shown |= {*re.findall(r'(?:News|say|heading)\("(.+?)"', code), "LEADERBOARD"}
    assert shown == {entry.msgid for entry in polib.pofile(str(folder / "locale/zh.po"))}
    chinese = ge.Translations(folder / "locale", "zh")
    assert [text for text in shown if chinese.gettext(text).isascii()] == []

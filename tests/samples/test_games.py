import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from support import read_png

import glengine as ge
from glengine.cli import main
from glengine.cli.games import samples
from glengine.samples.sandbox.scene import Sandbox
from glengine.samples.shooter import fighters, records, screens, things
from glengine.samples.shooter.battle import LOOP

balls = SimpleNamespace(**runpy.run_path(str(samples()["balls"])))


def tap(app, key):
    app.input.press(key)
    app.input.release(key)
    app.step()


@pytest.mark.gl
@pytest.mark.parametrize("name", samples())
def test_each_sample_plays_from_any_folder(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert main(["play", name, "--headless", "--frames", "20", "--screenshot", "a.png"]) == 0
    assert len(np.unique(read_png(tmp_path / "a.png").view(np.uint32))) > 50


@pytest.mark.parametrize("seed", range(30))
def test_balls_start_apart_and_multiply(seed):
    with ge.App(balls.Balls, headless=True, seed=seed, tick_rate=100) as app:
        world = app.scene.world
        assert world.all(balls.Ball).velocity.tolist() == [[700, 900], [600, 500]]
        assert not world.collisions(balls.Ball, balls.Ball) and not world.collisions(
            balls.Ball, ge.Wall
        )
        tap(app, "space")
        assert len(world.all(balls.SmallBall)) == 1000


def shooter(seed=1):
    return ge.App(screens.Title, size=(things.WIDTH, things.HEIGHT), headless=True, seed=seed)


def test_the_shooter_from_title_to_game_over_and_back():
    with shooter() as app:
        tap(app, "enter")
        play = app.scene
        app.input.press("space")
        for key in ("left", "right", "right", "left") * 4:
            app.input.press(key)
            app.step(30)
            app.input.release(key)
        assert type(play) is screens.Play and play.score > 0
        app.input.release("space")

        tap(app, "p")
        frozen = play.world.checksum()
        app.step(30)
        assert type(app.scene) is screens.Pause and play.world.checksum() == frozen
        tap(app, "p")
        assert app.scene is play

        app.step(20_000)
        assert type(app.scene) is screens.GameOver and play.lives == 0
        app.input.type("Zed")
        app.step()
        tap(app, "enter")
        assert type(app.scene) is screens.Play and app.scene.score == 0
    with shooter() as app:
        assert app.scene.records.table == [records.Entry("ZED", play.score, play.wave)]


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
        tap(app, "mouse_left")
        app.input.pointer = (170, things.HEIGHT - 110)
        app.input.press("mouse_left")
        app.step(100)
        assert app.scene.player.x > 600 and app.scene.world.all(things.Shot)
        app.input.release("mouse_left")
        app.step()
        app.input.pointer = (things.WIDTH - 48, 92)
        tap(app, "mouse_left")
        assert type(app.scene) is screens.Pause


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


class Range(screens.Play):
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


def test_walling_off_the_maze_and_opening_it_again():
    maze = SimpleNamespace(**runpy.run_path(str(samples()["maze"])))
    with ge.App(maze.Maze, size=(maze.WIDTH, maze.HEIGHT), headless=True) as app:

        def stroke(*points):
            app.input.press("mouse_left")
            for app.input.pointer in points:
                app.step()
            app.input.release("mouse_left")
            app.step(4)
            return [route.path is not None for route in app.scene.routes]

        assert stroke((100, 1), (100, maze.ROWS * maze.CELL - 1)) == [False] * 3
        assert stroke((100, 30), (100, 600)) == [True] * 3
        assert len(app.scene.world.all(maze.Walker)) == 10_000


def test_in_the_sandbox_things_are_dragged_driven_and_shot_down():
    with ge.App(Sandbox, size=(1200, 675), headless=True) as app:
        scene = app.scene
        app.step(60)
        (top,) = scene.world.at_point((1030, 290))
        assert top.asleep
        app.input.pointer = top.position
        app.input.press("mouse_left")
        app.step()
        app.input.pointer = (1100, 100)
        app.step(90)
        assert (top.position - (1100, 100)).length < 3
        app.input.release("mouse_left")
        app.input.press("right")
        app.step(170)
        assert scene.car.body.x > 720 and scene.car.body.y < 520 and top.y > 250  # over the bridge
        app.input.release("right")
        app.input.pointer = (1030, 400)
        for _ in range(4):
            tap(app, "space")
            app.step(30)
        assert len(scene.world.in_rect((950, 280, 160, 80))) < 3


def test_the_runner_jumps_over_the_hill_and_takes_its_coin():
    runner = SimpleNamespace(**runpy.run_path(str(samples()["runner"])))
    with ge.App(runner.Runner, headless=True) as app:
        coins, hero = app.scene.world.all(runner.Coin), app.scene.hero
        app.input.press("right")
        for _ in range(240):
            tap(app, "space") if hero.on_wall and hero.x < 400 else app.step()
        assert len(coins) == 5 and hero.on_wall and hero.position == pytest.approx((662, 433))

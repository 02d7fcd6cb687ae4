import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from support import read_png

import glengine as ge
from glengine.cli import main
from glengine.cli.play import samples
from glengine.samples.shooter import screens, things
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
        tap(app, "enter")
        assert (app.scene.score, app.scene.best) == (0, play.score)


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

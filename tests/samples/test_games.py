import runpy
import sys
import warnings
from types import SimpleNamespace

import numpy as np
import pytest
from support import read_png, tap

import glengine as ge
from glengine.cli import main
from glengine.cli.games import samples
from glengine.samples.sandbox.scene import Sandbox
from glengine.samples.versus import lobby, things

balls = SimpleNamespace(**runpy.run_path(str(samples()["balls"])))
# On Linux a window adds nothing to what tests/app shows under X11 and Wayland.
WAYS = {"headless": ["--headless"]} | ({} if sys.platform == "linux" else {"window": []})


@pytest.mark.gl
@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", samples())
def test_each_sample_plays_from_any_folder(tmp_path, monkeypatch, name, way):
    monkeypatch.chdir(tmp_path)
    if name == "text" and sys.platform == "win32":  # Wine is given no Indic or Thai font
        warnings.filterwarnings("ignore", "no font here has")
    assert main(["play", name, *WAYS[way], "--frames", "20", "--screenshot", "a.png"]) == 0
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


def test_the_mazes_fog_hides_what_the_squad_has_not_seen():
    maze = SimpleNamespace(**runpy.run_path(str(samples()["maze"])))
    with ge.App(maze.Maze, size=(maze.WIDTH, maze.HEIGHT), headless=True, seed=1) as app:
        app.input.press("f")
        app.step(2)
        explored = app.scene.explored
        assert app.scene.fog.visible and explored[:, :5].any() and not explored[:, 13:].any()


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
        standing = len(scene.world.in_rect((950, 280, 160, 80)))
        for _ in range(4):
            tap(app, "space")
            app.step(30)
        assert len(scene.world.in_rect((950, 280, 160, 80))) < standing / 2


def test_the_runner_jumps_over_the_hill_and_takes_its_coin():
    runner = SimpleNamespace(**runpy.run_path(str(samples()["runner"])))
    with ge.App(runner.Runner, headless=True) as app:
        coins, hero = app.scene.world.all(runner.Coin), app.scene.hero
        app.input.press("right")
        for _ in range(240):
            tap(app, "space") if hero.on_wall and hero.x < 400 else app.step()
        assert len(coins) == 5 and hero.on_wall and hero.position == pytest.approx((662, 433))


def test_the_runners_belt_takes_the_hero_under_the_press_which_sends_it_home():
    runner = SimpleNamespace(**runpy.run_path(str(samples()["runner"])))
    with ge.App(runner.Runner, headless=True) as app:
        app.step(30)
        app.scene.hero.teleport((790, 260))
        app.step(50)
        assert app.scene.hero.x == runner.START[0]


def test_the_sandboxs_belt_fills_the_tray():
    with ge.App(Sandbox, size=(1200, 675), headless=True) as app:
        app.step(400)
        assert len(app.scene.world.in_rect((185, 260, 110, 70), sensors=False)) == 5


def test_in_versus_the_computer_shoots_down_a_player_who_only_circles():
    with ge.App(lobby.Menu, size=(lobby.WIDTH, lobby.HEIGHT), headless=True) as app:
        tap(app, "down")
        tap(app, "enter")
        app.input.press("a")
        while app.scene.winner is None and app.scene.world.time < 600:
            app.step(30)
        assert app.scene.winner == 1


@pytest.mark.parametrize("seed", range(8))
def test_in_versus_pilots_who_chase_each_other_do_not_circle_for_ever(seed):
    sides = ("a", "d", "w", "space"), ("left", "right", "up")  # only Gold shoots
    with ge.App(lobby.Duel, size=(lobby.WIDTH, lobby.HEIGHT), headless=True, seed=seed) as app:
        on_their_way = [{}, {}]  # as over a network
        while app.scene.winner is None and app.scene.world.time < 60:
            on_their_way.append({})
            for plane in app.scene.world.all(things.Plane):
                turn, boost, fire = things.autopilot(plane)
                wanted = turn < -0.3, turn > 0.3, boost, fire
                on_their_way[-1].update(zip(sides[plane.side], wanted, strict=False))
            for key, down in on_their_way.pop(0).items():
                (app.input.press if down else app.input.release)(key)
            app.step()
        assert app.scene.winner == 0

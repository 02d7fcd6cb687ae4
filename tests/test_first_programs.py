"""The two programs that the API was designed around. Programs outside depend on these names."""

import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import GREEN, RED, ROOT, UNDER_WINE, WHITE, flat, glengine, python

import glengine as ge


@pytest.fixture
def game(tmp_path):
    for name, size, color in (
        ("ship", 28, GREEN),
        ("bullet", 4, WHITE),
        ("enemy", 24, RED),
        ("tiles", 50, (0, 0, 80, 255)),
    ):
        flat(size, size, color).save(tmp_path / f"{name}.png")
    (tmp_path / "level.tmx").write_text(
        '<map width="16" height="12" tilewidth="50" tileheight="50">'
        '<tileset firstgid="1" tilewidth="50" tileheight="50"><image source="tiles.png"/></tileset>'
        f'<layer name="sky"><data encoding="csv">{",".join("1" * 192)}</data></layer></map>'
    )
    return shutil.copy(Path(__file__).with_name("programs") / "game.py", tmp_path)


@pytest.mark.gl
def test_a_game(game):
    names = runpy.run_path(game)
    with ge.App(names["Play"], size=(800, 600), headless=True, seed=1) as app:
        app.input.press("right")
        app.step(6)
        app.input.release("right")
        enemies = app.scene.world.all(names["Enemy"])
        for health in ([2], [1], []):
            app.input.press("space")
            app.step(120)
            app.input.release("space")
            assert enemies.health.tolist() == [3] * 5 + health + [3] * 4
        pixels = app.screenshot()
        assert pixels.shape == (600, 800, 4) and pixels.dtype == np.uint8
        spots = [tuple(pixels[y, x]) for x, y in ((430, 550), (80, 40), (430, 40))]
        assert spots == [GREEN, RED, (0, 0, 80, 255)]
    assert glengine("play", game, "--headless", "--frames", 3).returncode == 0


def test_the_same_engine_with_no_window():
    class Ball(ge.Entity):
        shape = ge.Circle(40)
        body = "dynamic"
        restitution = 1.0
        friction = 0.0

    world = ge.World(gravity=(0, 0), bounds=(0, 0, 800, 600), seed=1, tick_rate=60)
    ball = world.spawn(Ball, position=(100, 100), velocity=(700, 900))
    xy, v = np.array([(400, 300), (600, 550)]), np.array([(60, 0), (-60, 0)])
    world.spawn_many(Ball, 2, position=xy, velocity=v)
    world.step()
    assert ball.position == ge.Vec2(100 + 700 / 60, 115)
    assert (ball.velocity, ball.angle, ball.alive) == (ge.Vec2(700, 900), 0.0, True)
    balls = world.all(Ball)
    balls.velocity[balls.position[:, 1] > 500] *= 0.5
    assert len(balls) == 3 and [b.velocity.x for b in balls] == [700, 60, -30]
    assert len(world.collisions(Ball, Ball)) == 0
    before = world.checksum()
    world.step(600)
    assert world.checksum() != before
    assert (balls.velocity**2).sum() == pytest.approx(700**2 + 900**2 + 60**2 + 30**2)


@pytest.mark.skipif(UNDER_WINE, reason="mypy's parser does not load under Wine 8")
def test_games_type_check_and_mistakes_do_not(tmp_path):
    programs = Path(__file__).with_name("programs")
    (tmp_path / "wrong.py").write_text(
        "import glengine as ge\n"
        "class Enemy(ge.Entity):\n"
        "    health: int = 3\n"
        "ge.World().spawn(Enemy).health = 'full'\n"
    )
    files = [programs / "game.py", programs / "defaults.py", tmp_path / "wrong.py"]
    errors = [
        line
        for line in python("-m", "mypy", *files, cwd=ROOT).stdout.splitlines()
        if ": error" in line
    ]
    assert len(errors) == 1 and "wrong.py:4" in errors[0], errors


def test_every_public_name_loads():
    listed = sorted(
        [
            "ai",
            "audio",
            "events",
            "net",
            "physics",
            "scripts",
            "ui",
            *(name for names in ge._HOMES.values() for name in names),
        ]
    )
    assert listed == sorted(ge.__all__) and all(getattr(ge, name).__doc__ for name in listed)
    for package in (ge.ai, ge.audio, ge.events, ge.net, ge.physics, ge.scripts, ge.ui):
        assert all(getattr(package, name).__doc__ for name in package.__all__)

import numpy as np
from support import tap

import glengine as ge
from glengine.samples.swarm import screens, siege


def test_holding_out_wins_and_backing_into_the_swarm_loses(monkeypatch):
    monkeypatch.setattr(screens, "SECONDS", 6)
    with ge.App(screens.Play, size=screens.SIZE, headless=True) as app:
        game, bugs = app.scene, app.scene.world.all(siege.Bug)
        before = np.median(np.hypot(*(bugs.position - game.ship.position).T))
        app.step(6 * 60 + 1)
        assert app.scene.heading == "YOU HELD OUT" and game.kills > 300 and len(bugs) == 20_000
        assert np.median(np.hypot(*(bugs.position - game.ship.position).T)) < before - 150
        cells = (bugs.position // siege.CELL).astype(int)
        assert not game.walls.cells[cells[:, 1], cells[:, 0]].any()

    monkeypatch.setattr(screens, "SECONDS", 120)
    with ge.App(screens.Play, size=screens.SIZE, headless=True) as app:
        game, bugs = app.scene, app.scene.world.all(siege.Bug)
        while app.scene is game and game.world.time < 30:
            squares = ((bugs.position - game.ship.position) ** 2).sum(axis=1)
            way = ge.Vec2(*bugs.position[squares.argmin()]) - game.ship.position
            app.input.tilt("left_stick", way.normalize())
            app.input.tilt("right_stick", -way.normalize())
            app.step(10)
        assert app.scene.heading == "OVERRUN"


def test_a_nova_clears_its_radius_and_has_to_recharge():
    with ge.App(screens.Play, size=screens.SIZE, headless=True) as app:
        game = app.scene
        for survives in (False, True):
            bug = game.world.spawn(siege.Bug, position=game.ship.position - ge.Vec2(250, 0))
            tap(app, "space")
            assert bug.alive == survives
            bug.destroy()

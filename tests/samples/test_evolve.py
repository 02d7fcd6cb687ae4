import numpy as np
import pytest
from support import tap

import glengine as ge
from glengine.samples.evolve.cars import Cars
from glengine.samples.evolve.screens import Race, School
from glengine.samples.evolve.training import Training
from glengine.samples.evolve.walkers import Walkers


@pytest.mark.parametrize("seed", range(4))
def test_a_car_laps_within_twenty_seconds(seed):
    with ge.App(School, headless=True, seed=seed) as app:
        while app.scene.training.task.scores.max() < 1:
            app.step()
            assert app.scene.world.time < 20


@pytest.mark.parametrize("kind", [Cars, Walkers])
def test_a_champion_scores_the_same_alone(kind):
    training, alone = Training(kind, "roulette", 1), kind(1)
    while len(training.best) < 2:
        training.tick()
    champion = training.run.result
    while alone.step(champion.x[None]) and alone.copies.tick[0] < kind.ticks:
        pass
    assert alone.scores[0] == champion.value > 0.3


@pytest.mark.gl
def test_each_screen_draws_and_an_idle_player_loses_the_race():
    with ge.App(School, size=(1280, 720), headless=True) as app:
        pictures = []
        for key in ("tab", "s", "tab", "space"):
            tap(app, key)
            pictures.append(app.screenshot())
        assert app.scene.training.selection == "roulette"
        while max(app.scene.training.best, default=0) < 1.5:
            app.step()
        tap(app, "r")
        assert isinstance(app.scene, Race)
        app.step(2400)
        assert app.scene._verdict.startswith("The champion wins")
        assert np.ptp(app.screenshot()) and not np.array_equal(pictures[0], pictures[3])

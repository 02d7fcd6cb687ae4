import math
import weakref
from random import Random

import numpy as np
import pytest
from support import noise

import glengine as ge

pytestmark = pytest.mark.gl
STILL = {"speed": 0, "colors": ["white"]}


def add(app, *image, **options):
    return app.scene.add_layer(ge.ParticleLayer("p", *image, **options))


def lit(app):
    """The centres of the pixels that are more than half lit, as (x, y)."""
    return np.argwhere(app.screenshot()[..., 0] > 127)[:, ::-1] + 0.5


@pytest.mark.parametrize("drag", [0, 3])
def test_flight_follows_the_closed_form(stage, drag):
    app = stage(size=(200, 200))
    layer = add(app, speed=100, spread=0, gravity=(0, 400), drag=drag, colors=["white"])
    layer.burst((20, 100), 1, direction=-90, velocity=(120, 0))
    app.step(30)
    expected = np.add((20, 100), np.divide((120 * 0.5, -100 * 0.5 + 200 * 0.25), 1 + drag * 0.5))
    assert np.allclose(lit(app).mean(axis=0), expected, atol=0.3)


def test_colour_and_size_go_through_their_stops_and_then_it_ends(stage):
    app = stage()
    layer = add(app, speed=0, colors=["red", "#ff00ff", "white"], sizes=[10, 50])
    layer.burst((32, 32), 1)
    app.step(45)
    assert abs(app.screenshot()[32, 32, :3].astype(int) - (255, 128, 255)).max() <= 2
    assert len(lit(app)) == pytest.approx(math.pi * 20**2, rel=0.02)
    app.step(16)
    assert layer.count == 0 and not len(lit(app))


def test_a_fan_is_filled_evenly_between_its_speeds(stage):
    app = stage(size=(400, 400))
    layer = add(app, speed=(200, 380), spread=90, sizes=[1.5], colors=["white"])
    layer.burst((200, 200), 1000, direction=90)
    app.step(30)
    x, y = (lit(app) - 200).T
    angles, distances = np.degrees(np.arctan2(y, x)), np.hypot(x, y)
    assert np.allclose(np.percentile(angles, [0, 25, 50, 100]), [45, 67.5, 90, 135], atol=4)
    assert np.allclose(np.percentile(distances, [0, 50, 100]), [100, 145, 190], atol=5)


def test_an_image_keeps_its_shape_and_spins(stage):
    app, image = stage(pixel_art=True), noise(8, 4)
    add(app, image, spin=180, **STILL).burst((32, 32), 1)
    assert np.array_equal(app.screenshot()[30:34, 28:36], image.pixels)
    app.step(30)
    assert np.array_equal(app.screenshot()[28:36, 30:34], np.rot90(image.pixels, -1))


@pytest.mark.parametrize(("blend", "red"), [("normal", 50), ("add", 150)])
def test_added_particles_brighten_each_other_and_nothing_else(stage, blend, red):
    app = stage(draw=lambda canvas: canvas.rect((0, 0, 32, 64), color=(9, 0, 0)))
    add(app, speed=0, colors=[(50, 0, 0)], blend=blend).burst((32, 32), 3)
    assert app.screenshot()[32, [30, 33], 0].tolist() == [9, red]


def test_a_trail_has_no_gaps_skips_a_teleport_and_ends_with_its_entity(stage):
    app = stage(size=(200, 64))
    layer, ship = add(app, sizes=[3], **STILL), app.scene.world.spawn(ge.Entity, angle=90)
    ship.position, ship.velocity = (-20, 10), (1200, 0)
    layer.emit(ship, 1200, offset=(10, 0))
    app.step(5)
    assert (app.screenshot()[20, :80, 0] > 127).all()
    app.scene.world.after(0, ship.teleport, (180, 40))
    app.step()
    ship.destroy()
    app.step(5)
    points = lit(app)
    assert layer.count == 120 and not ((points[:, 0] > 102) & (points[:, 0] < 177)).any()


def test_counts_match_a_plain_list_as_the_ring_wraps(stage):
    app, random, births = stage(), Random(1), []
    layer = add(app, lifetime=0.105, capacity=9000, speed=0, colors=[(1, 0, 0)], blend="add")
    for tick in range(150):
        hidden, shown = random.choice([0, 7, 900, 20_000]), random.randrange(30)
        layer.burst((-99, 0), hidden)
        layer.burst((32, 32), shown)
        births = (births + [(tick, 0)] * hidden + [(tick, 1)] * shown)[-9000:]
        app.step()
        births = [each for each in births if each[0] > tick - 6]
        assert layer.count == len(births)
        assert app.screenshot()[32, 32, 0] == sum(seen for _, seen in births)


def test_a_layer_that_was_hidden_catches_up_and_one_that_is_gone_is_released(stage):
    app = stage()
    layer = add(app, lifetime=9, **STILL)
    layer.burst((10, 10), 1)
    app.draw()
    layer.visible = False
    layer.burst((50, 50), 1)
    app.run(3)
    layer.visible = True
    assert lit(app).mean(axis=0).tolist() == [30, 30]
    layer.clear()
    assert not len(lit(app))
    app.scene.remove_layer("p")
    held, layer = weakref.ref(layer), None
    app.run(3)
    assert held() is None


def test_a_slow_rate_adds_up_and_follows_game_time(stage):
    app = stage()
    layer = add(app, lifetime=100)
    for _ in range(121):
        layer.emit((5, 5), 2.5)
        app.step()
    app.scene.world.time_scale = 0
    app.step(60)
    assert layer.count == 5
    app.scene.world.time_scale = 1
    layer.emit((5, 5), 0)
    app.step(60)
    assert layer.count == 5


def test_they_leave_the_simulation_alone_and_are_not_repeated_by_a_rollback():
    class Play(ge.Scene):
        def start(self):
            self.sparks = self.add_layer(ge.ParticleLayer("p"))
            self.sparks.emit((0, 0), 60)

        def update(self, dt):
            self.sparks.burst((self.world.random.uniform(0, 9), 0), 10)

    class Bare(ge.Scene):
        def update(self, dt):
            self.world.random.uniform(0, 9)

    with ge.App(Play, headless=True, check=True) as app, ge.App(Bare, headless=True) as bare:
        app.step(20)
        bare.step(20)
        assert app.scene.sparks.count == 220
        assert app.scene.world.checksum() == bare.scene.world.checksum()


def test_absurd_numbers_draw_nothing_and_do_not_hang(stage):
    app = stage()
    layer = add(app, speed=1e12, spin=1e12, gravity=(1e12, 0), lifetime=(1, 1e12))
    layer.burst((1e12, 0), 10**9, radius=1e12, direction=1e12)
    layer.emit((1e12, 0), 1e9)
    app.step(2)
    assert layer.count == 10_000 and not len(lit(app))


@pytest.mark.parametrize(
    "option",
    [{"lifetime": 0}, {"speed": (1, 2, 3)}, {"colors": "red"}, {"sizes": [-1]}, {"capacity": 0}],
)
def test_a_bad_option_is_named(option):
    with pytest.raises((TypeError, ValueError), match=next(iter(option))):
        ge.ParticleLayer("p", **option)


@pytest.mark.gl
def test_a_burst_at_each_of_many_points(stage):
    app = stage((32, 8))
    layer = app.scene.add_layer(ge.ParticleLayer("dots", speed=0, sizes=[4], colors=["white"]))
    layer.burst([(4, 4), (20, 4)], 3)
    layer.burst(np.zeros((0, 2)), 3)
    assert layer.count == 6 and app.screenshot()[4, 4::8, 0].tolist() == [255, 0, 255, 0]

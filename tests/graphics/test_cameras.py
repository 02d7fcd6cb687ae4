from random import Random

import numpy as np
import pytest
from support import noise

import glengine as ge
from glengine.world.snapshots.snapshot import forget

pytestmark = pytest.mark.gl
RED, BLUE = (255, 0, 0, 255), (0, 0, 255, 255)


def middle_of(app, color):
    return np.argwhere((app.screenshot() == color).all(axis=2)).mean(axis=0)[::-1] + 0.5


def furnish(app, blend="normal"):
    """One of each thing that a camera draws, around the origin."""
    scene, cells = app.scene, np.random.default_rng(1).integers(0, 5, (40, 40))
    scene.add_layer(ge.ImageLayer("sky", noise(6, 10, 3), repeat_x=True, repeat_y=True))
    tileset = ge.Tileset(noise(8, 8), (4, 4))
    scene.add_layer(ge.TileLayer("t", tileset, cells, position=(-80, -80), blend=blend))
    scene.add_layer(ge.Layer("clipped", position=(-6, 4), size=(12, 6)))
    scene.world.spawn(ge.Entity, image=noise(20, 20, 4), layer="clipped", position=(4, 4))
    scene.add_layer(ge.ParticleLayer("p", noise(8, 4, 5))).burst((-10, -20), 1)
    return app


def test_a_quarter_turn_is_the_picture_turned_the_other_way(stage):
    wide, tall = (furnish(stage(size=size, pixel_art=True)) for size in ((96, 48), (48, 96)))
    wide.scene.camera.position = tall.scene.camera.position = (0, 0)
    wide.scene.camera.angle = 90
    assert np.array_equal(wide.screenshot(), np.rot90(tall.screenshot()))


def test_points_are_drawn_where_to_screen_says(stage):
    app, random = stage(size=(120, 80)), Random(2)
    dot, camera = app.scene.world.spawn(ge.Entity, color=RED), app.scene.camera
    camera.viewport = (0.25, 0, 0.75, 0.75)
    for _ in range(40):
        camera.position = random.uniform(-1e5, 1e5), random.uniform(-99, 99)
        camera.angle, camera.zoom = random.uniform(-400, 400), random.uniform(0.3, 4)
        point = random.choice([36, 75, 114]), random.choice([6, 54])
        dot.position, dot.shape = camera.to_world(point), ge.Circle(4 / camera.zoom)
        assert np.allclose(middle_of(app, RED), point, atol=0.3)
        assert np.allclose(tuple(camera.to_screen(dot.position)), point)


@pytest.mark.parametrize("blend", ["normal", "difference"])
def test_each_half_of_a_split_screen_is_a_screen_of_its_own(stage, blend):
    app, alone = (furnish(stage(size=size, pixel_art=True), blend) for size in ((64, 96), (64, 48)))
    top, bottom = app.scene.camera, app.scene.add_camera((0, 0.5, 1, 0.5))
    top.viewport, top.position, bottom.position, bottom.zoom = (0, 0, 1, 0.5), (0, 0), (5, 3), 2
    for camera, half in zip(app.scene.cameras, np.split(app.screenshot(), 2), strict=True):
        alone.scene.camera.position, alone.scene.camera.zoom = camera.position, camera.zoom
        assert np.array_equal(half, alone.screenshot())
    app.scene.remove_camera(bottom)
    assert not app.screenshot()[48:, :, :3].any()


def test_the_canvas_draws_through_any_camera_and_then_on_the_whole_screen(stage):
    def draw(canvas):
        with canvas.in_world(inset):
            canvas.rect((-900, -900, 1800, 1800), color=RED)
        canvas.rect((0, 0, 8, 8), color=BLUE)

    app = stage(draw=draw)
    inset = app.scene.add_camera((0.5, 0.25, 0.25, 0.25))
    assert middle_of(app, RED).tolist() == [40, 24] and middle_of(app, BLUE).tolist() == [4, 4]


def test_a_dead_zone_and_limits(stage):
    app = stage(size=(100, 60))
    camera, hero = app.scene.camera, app.scene.world.spawn(ge.Entity, position=(200, 200))
    camera.limits, hero.velocity = (0, 0, 400, 1000), (60, 0)
    camera.follow(hero, dead_zone=(40, 40))
    for ticks, x in ((19, 200), (31, 230), (500, 350)):
        app.step(ticks)
        assert tuple(camera.position) == pytest.approx((x, 200))
    camera.zoom = 0.2  # wider than the limits
    assert camera.position.x == 200 and camera.view.height == pytest.approx(300)
    hero.destroy()
    app.step()


def test_smoothing_trails_by_its_seconds(stage):
    app = stage()
    hero = app.scene.world.spawn(ge.Entity, velocity=(100, 0))
    app.scene.camera.follow(hero, smoothing=0.25, offset=(0, -7))
    app.step(400)
    assert tuple(hero.position - app.scene.camera.position) == pytest.approx((25, 7))


def test_a_shake_moves_only_the_picture_and_dies_away(stage):
    app, offsets = stage(), []
    app.scene.world.spawn(ge.Entity, shape=ge.Circle(6), color=RED, position=(32, 32))
    app.scene.camera.shake(10, 0.5)
    app.scene.camera.shake(1, 0.01)
    for _ in range(32):
        app.step()
        offsets.append(abs(middle_of(app, RED) - 32).max())
        assert app.scene.camera.position == (32, 32)
    assert 6 < max(offsets) <= 10 and max(offsets[20:]) < 2 and offsets[-1] == 0


def test_a_saved_game_brings_back_its_cameras(stage):
    first, second = stage(), stage()
    hero = first.scene.world.spawn(ge.Entity, velocity=(60, 0))
    camera = first.scene.add_camera((0.5, 0, 0.5, 1))
    camera.follow(hero, smoothing=0.2)
    camera.angle, camera.limits = 30, (-100, -100, 900, 200)
    first.step(10)
    data = first.scene.world.snapshot()
    forget()
    second.scene.world.restore(data)
    first.step(50)
    second.step(50)
    assert second.scene.cameras[1].view == camera.view and camera.position.x > 40


@pytest.mark.parametrize("viewport", [(0, 0, 400, 300), (-0.1, 0, 0.5, 1), (0, 0, 0, 1)])
def test_a_viewport_must_be_on_the_screen(stage, viewport):
    with pytest.raises(ValueError, match="viewport must be a part of"):
        stage().scene.add_camera(viewport)

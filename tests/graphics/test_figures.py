"""Shapes other than circles and boxes on screen, and the physics overlay."""

import numpy as np
import pytest
from bodies import Ball, Block, tiles
from outlines import parts_of, random_shape, star, to_shape

import glengine as ge
from glengine.assets.color import as_color
from glengine.graphics.debug_draw import COLORS

pytestmark = pytest.mark.gl

PIXELS = np.mgrid[:128, :128].T @ (1, 1j) + 0.5 + 0.5j


@pytest.mark.parametrize("seed", range(10))
def test_a_shape_is_drawn_where_it_is_with_no_cracks_or_doubled_pixels(stage, seed):
    random, app = np.random.default_rng(seed), stage((128, 128))
    shape = star(random, 60, 25) if seed % 2 else random_shape(random, 40, 4).at((9, 5))
    origin, mirror = 1e5 * (seed > 5), -1 if seed % 3 == 0 else 1
    app.scene.camera.teleport((origin + 64, origin + 64))
    app.scene.world.spawn(
        ge.Entity, shape=shape, position=(origin + 60.3, origin + 66), angle=33, alpha=0.5,
        scale=(mirror, 1),
    )  # fmt: skip
    local = (PIXELS.ravel() - (60.3 + 66j)) * np.exp(-1j * np.radians(33))
    distance = to_shape(local.real * mirror + 1j * local.imag, parts_of(shape)).reshape(128, 128)
    rim = np.any(
        [np.roll(distance, step, axis) > 0 for step in (-2, -1, 1, 2) for axis in (0, 1)], 0
    )
    for corner in parts_of(shape)[0][0]:  # the soft edges of a notch overlap
        rim |= (abs(local.real * mirror + 1j * local.imag - corner) < 2).reshape(128, 128)
    red = app.screenshot()[..., 0].astype(int)
    assert (abs(red[(distance <= 0) & ~rim] - 128) <= 1).all() and not red[distance > 1.1].any()
    assert ((red > 10) & (red < 118)).sum() > 30  # a soft edge


def test_figures_keep_their_place_in_the_order_across_batches(stage):
    app, wedge = stage(), ge.Polygon([(-30, -30), (30, 0), (-30, 30)])
    world = app.scene.world
    world.spawn_many(ge.Entity, 3000, shape=wedge, position=(32, 32), color="red")
    world.spawn(ge.Entity, shape=ge.Circle(5), position=(20, 32), color="blue")
    world.spawn(ge.Entity, shape=ge.Segment((0, -20), (0, 20)), position=(20, 32), color="white")
    row = app.screenshot()[32, :, :3].tolist()
    assert [row[x] for x in (10, 17, 20)] == [[255, 0, 0], [0, 0, 255], [255, 255, 255]]


def test_the_overlay_shows_shapes_tiles_contacts_and_joints(stage):
    app = stage((128, 128))
    world = app.scene.world
    world.gravity = (0, 900)
    world.add_tiles(tiles("#", position=(100.5, 10.5)))
    world.spawn(Block, position=(0, 110.5), visible=False)
    world.spawn(Ball, position=(30.5, 90.5), visible=False)
    ge.physics.DistanceJoint(None, world.spawn(Ball, position=(70.5, 60), visible=False), (70.5, 9))
    app.step(5)
    assert not app.screenshot()[..., :3].any()
    app.scene.show_physics = True

    def shows(color, x, y):
        return abs(app.screenshot()[y, x].astype(int) - as_color(color, "color")).max() < 50

    assert shows(COLORS["static"], 110, 100) and shows(COLORS["static"], 108, 10)
    assert shows(COLORS["dynamic"], 30, 80) and shows("black", 26, 86)
    assert shows(COLORS["contact"], 30, 100) and shows("white", 70, 30)
    app.step(60)
    assert shows(COLORS["asleep"], 30, 80)

import numpy as np
import pytest
from bodies import tiles
from support import flat

import glengine as ge

pytestmark = pytest.mark.gl

Y, X = np.mgrid[:128, :128] + 0.5


class Crate(ge.Entity):
    body = "static"
    visible = False


def room(stage, **options):
    app = stage((128, 128))
    app.scene.background = "white"
    app.scene.add_layer(ge.LightLayer(**{"ambient": "black"} | options))
    return app


def falloff(x, y, radius):
    return np.maximum(1 - ((X - x) ** 2 + (Y - y) ** 2) / radius**2, 0) ** 2


def test_lights_add_to_the_ambient_and_multiply_what_is_beneath(stage):
    app = room(stage, ambient=(10, 20, 30))
    app.scene.background = (255, 128, 255)
    app.scene.world.spawn(ge.Light, position=(40, 50), radius=60, color=(200, 100, 0))
    app.scene.world.spawn(ge.Light, position=(140, 70), radius=90, alpha=0.5, shadows=False)
    app.scene.world.spawn(ge.Light, position=(64, 64), visible=False)
    light = falloff(40, 50, 60)[..., None] * (200, 100, 0) + falloff(140, 70, 90)[..., None] * 127.5
    expected = np.minimum(light + np.array((10, 20, 30)), 255) * (1, 128 / 255, 1)
    assert abs(app.screenshot()[..., :3] - expected).max() <= 2
    app.scene.camera.position = (74, 64)
    assert abs(app.screenshot()[:, :118, :3] - expected[:, 10:]).max() <= 2


def test_a_cone_points_along_its_angle(stage):
    app = room(stage)
    app.scene.world.spawn(ge.Light, position=(64, 64), angle=120, cone=60)
    off = abs((np.degrees(np.arctan2(Y - 64, X - 64)) - 120 + 180) % 360 - 180)
    pixels = app.screenshot()[..., 0]
    assert not pixels[off > 31].any() and (pixels[off < 20] > 150).all()


@pytest.mark.parametrize("seed", range(4))
def test_shadows_against_the_worlds_own_rays(stage, seed):
    rng, app = np.random.default_rng(seed), room(stage)
    world, cells = app.scene.world, np.zeros((16, 16), int)
    cells[12:14, 3:9] = cells[10:12, 3] = 1
    tiles = ge.TileLayer("walls", ge.Tileset(flat(8, 8), (8, 8)), cells, solid=True)
    app.scene.add_layer(tiles)
    ell = ge.Polygon([(-9, -9), (9, -9), (9, 0), (0, 0), (0, 9), (-9, 9)])
    shapes = [ge.Box(20, 8), ge.Circle(8), ge.Capsule(24, 8), ell, ge.Segment((-9, 0), (9, 0))]
    for n, shape in enumerate(shapes):
        place = ge.Vec2(64, 58) + ge.Vec2.from_angle(170 + 50 * n, 32)
        world.spawn(Crate, shape=shape, position=place, angle=rng.uniform(0, 360))
    lamp = rng.uniform(56, 68, 2)
    world.spawn(ge.Light, position=lamp, radius=1e4)
    pixels, agree, dark = app.screenshot()[..., 0], [], 0
    for x, y in rng.integers(0, 128, (1500, 2)).tolist():
        point = (x + 0.5, y + 0.5)
        if not world.at_point(point) and not cells[y // 8, x // 8]:
            is_blocked = world.cast_ray(lamp, point) is not None
            dark += is_blocked
            agree.append(is_blocked == (pixels[y, x] < 128))
    assert dark > 300 and np.mean(agree) > 0.99
    assert pixels[98:110, 42:70].min() > 250  # a wall is lit, with no shadow at its tiles' seams


def test_what_casts_a_shadow(stage):
    class Ghost(ge.Entity):
        shape, visible = ge.Circle(8), False

    app = room(stage)
    world = app.scene.world
    bearer = world.spawn(Crate, shape=ge.Circle(5), position=(64, 54))
    world.spawn(Crate, shape=ge.Circle(3), position=(64, 64))  # which the light is inside
    world.spawn(ge.Light, parent=bearer, local_position=(0, 10))
    world.spawn(Crate, shape=ge.Circle(8), position=(30, 64))
    world.spawn(Ghost, position=(100, 64))

    def lit():
        return (app.screenshot()[[64, 64, 5], [5, 122, 64], 0] > 0).tolist()

    assert lit() == [False, True, True]
    app.scene.layers["lights"].casters = [Ghost]
    assert lit() == [True, False, True]
    with pytest.raises(TypeError, match="entity classes or ge.Tile"):
        ge.LightLayer(casters=["Crate"])


def test_absurd_lights_and_a_great_many(stage):
    app = room(stage)
    world = app.scene.world
    world.spawn(Crate, shape=ge.Circle(8), position=(30, 64))
    world.spawn_many(ge.Light, 1500, position=(100, 100), radius=6)
    world.spawn_many(ge.Light, 4, radius=[-1, 0, 1e300, 5], cone=[9, 9, 1e300, -5], color="blue")
    world.all(ge.Light).position[0] = world.all(ge.Light).radius[1] = np.nan
    assert app.screenshot()[[100, 5], [100, 100], :3].tolist() == [[255] * 3, [0, 0, 255]]


def test_a_hill_of_slope_tiles_is_lit_with_no_seams(stage):
    app = room(stage)
    app.scene.add_layer(tiles("   /\\", "  /##\\", " /####\\", "########", position=(0, 64)))
    app.scene.layers["level"].visible = False
    app.scene.world.spawn(ge.Light, position=(9, 30), radius=1e4)
    pixels = app.screenshot()[..., 0]
    inside = abs(X - 64) < Y - 67
    assert pixels[inside & (Y < 125) & (X < 100)].min() > 250 and pixels[105, 116] < 5

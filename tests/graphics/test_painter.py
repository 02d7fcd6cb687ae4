import threading

import numpy as np
import PIL.Image
import pytest
from support import noise, python

import glengine as ge

pytestmark = pytest.mark.gl
SIZE, SKY = (48, 40), (10, 20, 60)
SPRITE, TILES = noise(9, 7), noise(32, 16, seed=1)


class Hill(ge.Entity):
    shape, color = ge.Polygon([(-30, 9), (-5, -7), (4, 1), (30, -9), (30, 9)]), "green"


class Bug(ge.Entity):
    image = SPRITE


class Dot(ge.Entity):
    shape, color = ge.Circle(5), (255, 0, 0, 160)


def ground():
    return ge.TileLayer("ground", ge.Tileset(TILES, (16, 16)), [[0, 0, 0], [1, 0, 2]])


def fill(world):
    world.spawn(Hill, position=(24, 34))
    world.spawn(Bug, position=(10, 10))
    world.spawn(Bug, position=(14, 12), outline_width=1)
    world.spawn(Dot, position=(30, 14))


def vary(world, copies):
    """Gives each copy a look of its own, and returns what does the same to a game alone."""
    places = np.random.default_rng(0).uniform(-4, 52, (len(copies), 3, 2))
    world.all(Bug).position, world.all(Dot).position = places[:, :2].reshape(-1, 2), places[:, 2]
    world.all(Bug).angle = places[:, :2, 0].ravel() * 7

    def apply(alone, copy):
        alone.all(Bug).position, alone.all(Dot).position = places[copy, :2], places[copy, 2:]
        alone.all(Bug).angle = places[copy, :2, 0] * 7

    return apply


def assert_alike(picture, screenshot):
    """The rasteriser rounds a little otherwise in another part of its framebuffer."""
    wrong = abs(picture.astype(int) - screenshot[..., :3]).max(axis=2)
    assert picture.dtype == np.uint8 and (wrong > 3).sum() <= 2


@pytest.fixture
def app(stage):
    app = stage(SIZE)
    app.scene.background = SKY
    app.scene.add_layer(ground())
    fill(app.scene.world)
    return app


def bare_world():
    world = ge.World()
    world.add_tiles(ground())
    fill(world)
    return world


def test_a_bare_world_looks_as_it_does_in_an_app(app):
    picture = ge.Painter(SIZE, background=SKY).draw(bare_world())
    assert picture.shape == (40, 48, 3) and len(np.unique(picture)) > 100
    assert np.array_equal(picture, app.screenshot()[..., :3])


def test_views(app):
    world, camera = bare_world(), app.scene.camera
    camera.teleport((20, 18))
    camera.zoom = 2
    painter = ge.Painter(SIZE, background=SKY, view=(8, 8, 24, 20))
    assert_alike(painter.draw(world), app.screenshot())
    world.bounds = 8, 8, 24, 20
    assert_alike(ge.Painter(SIZE, background=SKY).draw(world), app.screenshot())
    camera.angle = 30
    assert_alike(painter.draw(world, view=camera), app.screenshot())
    assert_alike(ge.Painter(SIZE, background=SKY).draw(app.scene.world), app.screenshot())


def test_a_view_is_stretched_to_fill_the_picture():
    world = ge.World()
    world.spawn(Hill, shape=ge.Box(100, 50), position=(50, 25), color="white")
    picture = ge.Painter((8, 8), view=(0, 0, 200, 100)).draw(world)[..., 0]
    assert (picture[1:3, :4] == 255).all() and not picture[5:].any() and not picture[:, 5:].any()


def test_pixel_art(stage):
    app = stage(SIZE, pixel_art=True)
    app.scene.world.spawn(Bug, position=(20, 20), scale=3)
    picture = ge.Painter(SIZE, pixel_art=True).draw(app.scene.world)
    assert np.array_equal(picture, app.screenshot()[..., :3])
    assert not np.array_equal(picture, ge.Painter(SIZE).draw(app.scene.world))


@pytest.mark.parametrize("count", [1, 7, 110])  # the last takes two strips
def test_each_copy_looks_as_it_would_alone(app, count):
    world = bare_world()
    copies = world.replicate(count, shared=Hill)
    apply = vary(world, copies)
    pictures = ge.Painter(SIZE, background=SKY).draw_copies(copies)
    assert pictures.shape == (count, 40, 48, 3)
    for copy, picture in enumerate(pictures):
        apply(app.scene.world, copy)
        assert_alike(picture, app.screenshot())


@pytest.mark.parametrize("look", ["y_sort", "sorted", "add", "multiply", "size"])
def test_copies_of_a_scene_have_its_layers(app, stage, look):
    many = stage(SIZE).scene
    many.add_layer(ground())
    fill(many.world)
    copies = many.world.replicate(4, shared=Hill)
    apply = vary(many.world, copies)
    for scene in (many, app.scene):
        main = scene.layers["main"]
        if look == "sorted":
            scene.sort_layers("ground", "main")
        main.y_sort, main.size = look == "y_sort", (30, 25) if look == "size" else None
        main.blend = look if look in ("add", "multiply") else "normal"
    for copy, picture in enumerate(ge.Painter(SIZE, background=SKY).draw_copies(copies)):
        apply(app.scene.world, copy)
        assert_alike(picture, app.screenshot())


def test_some_copies_each_with_a_view_after_spawns_and_destroys():
    world = ge.World()
    world.spawn(Dot, color="red")
    copies = world.replicate(5)
    world.spawn(Dot, color="blue", position=(0, 20))
    world.all(Dot)[1].destroy()
    copies.spawn(Dot, [3], color="#00ff00", position=(20, 0))
    painter = ge.Painter((1, 1))
    views = np.array([(0, 0), (0, 0), (0, 20), (20, 0), (20, 0)])
    views = np.column_stack([views - 0.5, np.ones((5, 2))])
    seen = painter.draw_copies(copies, [0, 1, 1, 3, 4], views=views)[:, 0, 0] // 250
    assert seen.tolist() == [[1, 0, 0], [0, 0, 0], [0, 0, 1], [0, 1, 0], [0, 0, 0]]
    assert painter.draw_copies(copies, []).shape == (0, 1, 1, 3)
    assert painter.draw(world, view=views[3].tolist())[0, 0, 1] > 250


def test_images_by_file_name_and_other_layers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PIL.Image.new("RGB", (8, 8), "red").save("red.png")
    world, painter = ge.World(), ge.Painter((4, 4))
    world.spawn(Bug, image="red.png", layer="above")
    world.spawn(Dot, color="blue")
    assert painter.draw(world)[1, 1].tolist() == [255, 0, 0]
    layers = ge.Layer("above"), ge.Layer("main")
    assert ge.Painter((4, 4), layers=layers).draw(world)[1, 1].tolist() == [0, 0, 255]
    world.spawn(Bug, image="absent.png")
    with pytest.raises(ge.FileError, match="absent.png"):
        painter.draw(world)
    world.all(Bug)[1].destroy()
    assert painter.draw(world)[1, 1].tolist() == [255, 0, 0]


def test_it_can_draw_inside_an_apps_frame_and_on_another_thread(stage):
    world, painter, seen = bare_world(), ge.Painter(SIZE, background=SKY), []

    def draw(canvas):
        canvas.rect((0, 0, 9, 9), color="red")
        seen.append(painter.draw(world))
        canvas.rect((9, 0, 9, 9), color="blue")

    screenshot = stage(SIZE, draw).screenshot()
    assert screenshot[4, [4, 13], :3].tolist() == [[255, 0, 0], [0, 0, 255]]
    thread = threading.Thread(target=lambda: seen.append(painter.draw(world)))
    thread.start(), thread.join()
    assert np.array_equal(*seen) and np.array_equal(seen[0], painter.draw(world))


def test_drawing_changes_no_state():
    world = bare_world()
    copies, before = world.replicate(3), world.snapshot()
    ge.Painter(SIZE).draw_copies(copies)
    assert world.snapshot() == before


def test_bad_input():
    world, painter = bare_world(), ge.Painter(SIZE)
    copies = world.replicate(99)
    for error, message, call in [
        (ValueError, "size", lambda: ge.Painter((0, 5))),
        (ValueError, "size", lambda: ge.Painter((5, 5000))),
        (TypeError, "ge.Layer", lambda: ge.Painter(SIZE, layers=["main"])),
        (TypeError, "ge.World", lambda: painter.draw(copies)),
        (TypeError, "replicate", lambda: painter.draw_copies(world)),
        (ValueError, "width and a height", lambda: painter.draw(world, view=(0, 0, 0, 5))),
        (ValueError, "view", lambda: painter.draw(world, view=(0, np.nan, 5, 5))),
        (ValueError, "as many views", lambda: painter.draw_copies(copies, views=[(0, 0, 1, 1)])),
        (ValueError, "no copy 99", lambda: painter.draw_copies(copies, [99])),
        (ValueError, "over 4 GB", lambda: ge.Painter((4096, 4096)).draw_copies(copies)),
    ]:
        with pytest.raises(error, match=message):
            call()
    with pytest.raises(ValueError, match="LightLayer"):
        ge.Painter(SIZE, layers=[ge.LightLayer("night")]).draw_copies(copies)


def test_making_one_loads_no_opengl():
    program = "import sys, glengine as ge; ge.Painter((8, 8)); print('moderngl' in sys.modules)"
    assert python("-c", program).stdout.strip() == "False"

"""`Scene.sort_layers`, against painting each whole thing in turn."""

import numpy as np
import pytest
from support import BLUE, DATA, GREEN, RED, flat, needs_data, noise

import glengine as ge

pytestmark = pytest.mark.gl
ISLAND = DATA / "tiled/tiled/rpg/island.tmx"


def paint(size, things, corner=(0, 0)):
    """`things` are (key, left, top, pixels)."""
    picture = np.zeros((size[1] + 800, size[0] + 800, 3), np.uint8)
    for _, left, top, pixels in sorted(things, key=lambda thing: thing[0]):
        x, y = 400 + left - corner[0], 400 + top - corner[1]
        part = picture[y : y + pixels.shape[0], x : x + pixels.shape[1]]
        part[pixels[..., 3] > 0] = pixels[pixels[..., 3] > 0][:, :3]
    return picture[400:-400, 400:-400]


def crowd(world, rng, count, span, layers=("main",)):
    things, image = [], flat(6, 10)
    for n in range(count):
        (x, y), color = rng.integers(0, span, 2).tolist(), [*rng.integers(0, 256, 3).tolist(), 255]
        world.spawn(
            ge.Entity, image=image, position=(x, y), color=color, layer=layers[n % len(layers)]
        )
        things.append(((y + 5, 1, n % len(layers), n), x - 3, y - 5, flat(6, 10, color).pixels))
    return things


def write_map(
    folder, body, *, header='orientation="orthogonal" tilewidth="8" tileheight="8"', size=(4, 4)
):
    (path := folder / "map.tmx").write_text(
        f'<map {header} width="{size[0]}" height="{size[1]}">{body}</map>'
    )
    return path


def tileset_xml(folder, image, size, tiles=""):
    image.save(folder / "tiles.png")
    return (
        f'<tileset firstgid="1" name="t" tilewidth="{size[0]}" tileheight="{size[1]}">'
        f'<image source="tiles.png"/>{tiles}</tileset>'
    )


def layer_xml(name, cells, attributes="", inside=""):
    (rows, columns), data = np.shape(cells), ",".join(map(str, np.ravel(cells)))
    return (
        f'<layer name="{name}" width="{columns}" height="{rows}" {attributes}>{inside}'
        f'<data encoding="csv">{data}</data></layer>'
    )


@pytest.mark.parametrize("seed", range(6))
def test_things_of_many_tiles_on_two_layers_sort_whole(stage, seed):
    rng, app = np.random.default_rng(seed), stage((72, 56), pixel_art=True)
    tree = noise(24, 32, seed)
    ids, cells, things = (
        np.arange(1, 13, dtype=np.uint32).reshape(4, 3),
        np.zeros((2, 25, 24), np.uint32),
        [],
    )
    for row, column in np.argwhere(rng.random((5, 6)) < 0.7) * (5, 4):
        column += rng.integers(2)
        own, pixels = ids, tree.pixels
        if rng.random() < 0.3:
            own, pixels = own[:, ::-1] | np.uint32(ge.TileLayer.FLIP_X), pixels[:, ::-1]
        if rng.random() < 0.3:
            own, pixels = own[::-1] | np.uint32(ge.TileLayer.FLIP_Y), pixels[::-1]
        for (y, x), tile in np.ndenumerate(own):
            cells[rng.integers(2), row + y, column + x] = tile
        things.append(((8 * row + 35, 0), 8 * column - 5, 8 * row + 3, pixels))
    tileset = ge.Tileset(tree, (8, 8))
    for name, own in zip("ab", cells, strict=True):
        app.scene.add_layer(ge.TileLayer(name, tileset, own, position=(-5, 3)))
    app.scene.add_layer(ge.Layer("things"), below="main")
    app.scene.sort_layers("main", "b", "a", "things", "in another map")
    things += crowd(app.scene.world, rng, 300, 200, ("things", "main"))
    for x, y in rng.integers(-20, 160, (8, 2)).tolist():
        app.scene.camera.teleport((x + 36, y + 28))
        assert (app.screenshot()[..., :3] == paint((72, 56), things, (x, y))).all()


@pytest.mark.parametrize("seed", range(3))
def test_tall_isometric_tiles_sort_at_the_middles_of_their_cells(stage, tmp_path, seed):
    rng, app, art = np.random.default_rng(seed), stage((128, 96), pixel_art=True), noise(16, 24)
    ground = rng.random((8, 8)) < 0.3
    upper = ground & (rng.random((8, 8)) < 0.5)
    body = (
        tileset_xml(tmp_path, art, (16, 24))
        + layer_xml("ground", ground * 1)
        + layer_xml("upper", upper * 1, 'offsety="-16"')
    )
    app.scene.load_map(
        write_map(
            tmp_path,
            body,
            header='orientation="isometric" tilewidth="16" tileheight="8"',
            size=(8, 8),
        )
    )
    app.scene.sort_layers("ground", "upper", "main")
    things = crowd(app.scene.world, rng, 60, 110)
    for storey, cells in enumerate((ground, upper)):
        for row, column in np.argwhere(cells):
            x, y = 64 + 8 * (column - row), 4 + 4 * (column + row)
            things.append(((y, 0, storey, column), x - 8, y - 20 - 16 * storey, art.pixels))
    assert (app.screenshot()[..., :3] == paint((128, 96), things)).all()


def hides(app, feet, x=4):
    """Whether a tile covers the head of a tall figure whose feet are there."""
    figure = app.scene.world.spawn(ge.Entity, image=flat(2, 200, RED), position=(x, feet - 100))
    seen = tuple(app.screenshot()[1, x])
    figure.destroy()
    return seen != RED


def test_neighbours_whose_pixels_do_not_touch_are_apart(stage):
    app, sheet = stage((8, 32)), np.full((16, 8, 4), GREEN, np.uint8)
    sheet[8] = 0
    app.scene.add_layer(ge.TileLayer("t", ge.Tileset(ge.Image(sheet), (8, 8)), [[1], [2]]))
    app.scene.sort_layers("t", "main")
    assert hides(app, 7) and not hides(app, 8)


def test_a_wall_that_repeats_a_tile_stands_at_its_bottom_even_out_of_view(stage):
    app = stage((8, 8))
    wall = app.scene.add_layer(
        ge.TileLayer("t", ge.Tileset(flat(8, 24, GREEN), (8, 8)), [[1], [2], [2], [2], [3]])
    )
    app.scene.sort_layers("t", "main")
    assert hides(app, 39) and not hides(app, 40)
    wall[0, 3] = 0
    assert hides(app, 23) and not hides(app, 24)


def test_a_window_stays_on_its_wall(stage):
    app, sheet = stage((8, 16)), np.full((16, 16, 4), GREEN, np.uint8)
    sheet[:, 8:] = 0
    sheet[1:6, 10:14] = BLUE
    tileset = ge.Tileset(ge.Image(sheet), (8, 8))
    app.scene.add_layer(ge.TileLayer("wall", tileset, [[1], [3]]))
    app.scene.add_layer(ge.TileLayer("window", tileset, [[2], [0]]))
    app.scene.sort_layers("wall", "window", "main")
    assert tuple(app.screenshot()[3, 4]) == BLUE and not hides(app, 16)


@pytest.mark.parametrize(
    ("of_tile", "of_layer", "line"),
    [
        ("", "", 16),
        ('name="sort_offset" type="int" value="-3"', "", 5),
        ("", 'name="sort_offset" type="float" value="4"', 20),
        ('name="flat" type="bool" value="true"', "", 0),
        ("", 'name="flat" type="bool" value="true"', 0),
    ],
)
def test_properties_override_the_rule(stage, tmp_path, of_tile, of_layer, line):
    tile, layer = (
        f"<properties><property {each}/></properties>" * bool(each) for each in (of_tile, of_layer)
    )
    body = tileset_xml(tmp_path, flat(8, 16, GREEN), (8, 8), f'<tile id="0">{tile}</tile>')
    path, app = (
        write_map(tmp_path, body + layer_xml("t", [[1], [2]], inside=layer), size=(1, 2)),
        stage((8, 32)),
    )
    app.scene.sort_layers("t", "main")
    for _ in range(2):  # it holds for each map that is loaded
        app.scene.load_map(path)
        assert [hides(app, feet) for feet in range(2, 24)] == [feet < line for feet in range(2, 24)]


def test_each_layer_keeps_its_look_and_no_names_end_the_sorting(stage):
    app = stage((32, 16))
    tileset = ge.Tileset(noise(8, 8), (8, 8))
    app.scene.add_layer(
        ge.TileLayer("t", tileset, [[1]], tint="orange", opacity=0.5, position=(3, 2))
    )
    app.scene.add_layer(ge.TileLayer("hidden", tileset, [[1, 1]], visible=False))
    app.scene.add_layer(ge.Layer("moved", position=(16, 4), tint=(0, 255, 128), opacity=0.7))
    app.scene.world.spawn(ge.Entity, layer="moved", image=noise(4, 4), position=(2, 2), flash=0.5)
    app.scene.world.spawn(ge.Entity, layer="moved", shape=ge.Polygon([(6, 0), (14, 0), (9, 8)]))
    app.scene.sort_layers("t", "hidden", "moved")
    merged = app.screenshot().astype(int)
    app.scene.sort_layers()
    assert merged[..., :3].any() and abs(merged - app.screenshot()).max() <= 2


def test_what_cannot_be_sorted_says_so(stage):
    app = stage((8, 8))
    with pytest.raises(TypeError, match="names of layers"):
        app.scene.sort_layers(["main"])
    tileset = ge.Tileset(flat(8, 8, GREEN), (8, 8))
    app.scene.add_layer(ge.TileLayer("far", tileset, [[1]], parallax=0.5))
    app.scene.add_layer(ge.TileLayer("odd", tileset, [[0]], properties={"sort_offset": "low"}))
    app.scene.sort_layers("far", "odd")
    with pytest.warns(UserWarning) as caught:
        assert tuple(app.screenshot()[4, 4]) == GREEN
    assert "parallax" in str(caught[0].message) and "'low'" in str(caught[1].message)


@pytest.mark.parametrize("seed", range(4))
def test_with_no_entities_any_cells_look_as_they_do_unsorted(stage, seed):
    rng, app = np.random.default_rng(seed), stage((64, 48), pixel_art=True)
    sheet = rng.integers(0, 256, (12, 12, 4), np.uint8)
    sheet[..., 3] = 255 * (rng.random((12, 12)) < 0.9)
    tileset = ge.Tileset(ge.Image(sheet), (4, 4))
    for name in "abc":
        layer = app.scene.add_layer(ge.TileLayer(name, tileset, np.zeros((90, 70), int)))
        layer.cells[...] = (
            rng.integers(0, 12, (90, 70)) | rng.choice([0, 0, 0, 1, 2, 4, 8, 15], (90, 70)) << 28
        )
    for _ in range(6):
        app.scene.camera.teleport(rng.uniform(-30, 380, 2))
        app.scene.camera.zoom = rng.choice([0.25, 1, 3])
        app.scene.sort_layers()
        plain = app.screenshot()
        app.scene.sort_layers("a", "c", flat="b")
        assert (app.screenshot() == plain).all()


@needs_data
def test_a_hero_goes_behind_a_palm_in_front_of_it_and_over_the_pier(stage):
    app = stage((928, 752), pixel_art=True)
    app.scene.load_map(ISLAND)
    bare = app.screenshot()
    app.scene.sort_layers("Over", "main", flat="Fringe")
    assert (app.screenshot() == bare).all()
    hero = app.scene.world.spawn(ge.Entity, image=flat(60, 80, RED), pivot=(0.5, 1))
    crown, trunk, pier = (404, 378), (424, 434), (360, 230)
    for feet, point, is_seen in [
        ((400, 440), crown, False),
        ((400, 449), crown, True),
        ((424, 440), trunk, False),
        ((424, 449), trunk, True),
        ((360, 240), pier, True),
    ]:
        hero.position = feet
        assert (tuple(app.screenshot()[point[1], point[0]]) == RED) == is_seen


@pytest.mark.parametrize("seed", range(4))
def test_extreme_values_leave_the_next_frame_as_it_was(stage, seed):
    rng, app = np.random.default_rng(seed), stage((48, 48), pixel_art=bool(seed % 2))
    scene, tileset = app.scene, ge.Tileset(noise(12, 12), (4, 4))
    layers = [
        scene.add_layer(ge.TileLayer(n, tileset, rng.integers(0, 10, (40, 30)))) for n in "ab"
    ]
    scene.sort_layers("a", "b", "main")
    before = app.screenshot()
    looks = [
        {"image": noise(3, 5)},
        {"shape": ge.Circle(4)},
        {"shape": ge.Polygon([(0, 0), (9, 0), (0, 9)])},
    ]
    for look in looks:
        parent = scene.world.spawn(ge.Entity, **look)
        scene.world.spawn_many(ge.Entity, 40, parent=parent, **look)
    group, odd = (
        scene.world.all(ge.Entity),
        [0, 0.5, 1, -3, 20, 1e12, -1e300, np.inf, -np.inf, np.nan],
    )
    for _ in range(25):
        for name in ("pivot", "sort_origin", "draw_order", "flash", "outline_width", "scale"):
            values = getattr(group, name)
            values[...] = rng.choice(odd, values.shape)
        for layer in layers:
            layer.position = rng.choice(odd[:6], 2)
        scene.camera.teleport(rng.choice(odd[:6], 2))
        scene.camera.zoom, scene.camera.angle = rng.choice([1e-4, 1, 1e4]), rng.choice([0, 33])
        app.screenshot()
    group.destroy()
    layers[0].position = layers[1].position = (0, 0)
    scene.camera.teleport((24, 24))
    scene.camera.zoom, scene.camera.angle = 1, 0
    assert (app.screenshot() == before).all()

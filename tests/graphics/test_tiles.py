import numpy as np
import pytest
from support import BLACK, GREEN, RED, flat, noise

import glengine as ge

pytestmark = pytest.mark.gl


@pytest.mark.parametrize("pixel_art", [False, True])
def test_all_eight_flips(stage, pixel_art):
    app, image = stage(size=(64, 8), pixel_art=pixel_art), noise(8, 8)
    app.scene.add_layer(
        ge.TileLayer("t", ge.Tileset(image, (8, 8)), [[1 | f << 29 for f in range(8)]])
    )
    pixels = app.screenshot().astype(int)
    for flags in range(8):
        tile = image.pixels.transpose(1, 0, 2) if flags & 1 else image.pixels
        tile = tile[:: -1 if flags & 2 else 1, :: -1 if flags & 4 else 1]
        assert abs(pixels[:, 8 * flags : 8 * flags + 8] - tile).max() <= 1


@pytest.mark.parametrize("pixel_art", [False, True])
@pytest.mark.parametrize("opacity", [1, 0.5])  # at a half, an overlap would show as well as a gap
def test_no_seams_at_any_zoom_or_offset(stage, pixel_art, opacity):
    app, random = stage(size=(161, 97), pixel_art=pixel_art), np.random.default_rng(2)
    sheet = np.full((9, 18, 4), RED, np.uint8)
    sheet[1:8, 1:8] = sheet[1:8, 10:17] = GREEN
    cells = random.integers(1, 3, (2000, 2000)) | random.integers(0, 8, (2000, 2000)) << 29
    tileset = ge.Tileset(ge.Image(sheet), (7, 7), margin=1, spacing=2)
    app.scene.add_layer(ge.TileLayer("t", tileset, cells, position=(0.37, -0.21), opacity=opacity))
    for i in range(200):
        app.scene.camera.zoom = 2 ** random.uniform(-2, 4) if i % 2 else random.integers(1, 5) / 2
        place = random.uniform(500, 13_000, 2)
        app.scene.camera.position = place if i % 4 else place.round() + np.array([0.37, -0.21])
        colors = np.unique(app.screenshot().view(np.uint32)).view(np.uint8)
        assert colors.tolist() == [0, round(255 * opacity), 0, 255]


def test_changes_show_at_once_and_unknown_ids_are_empty(stage):
    app = stage()
    layer = app.scene.add_layer(
        ge.TileLayer("t", ge.Tileset(flat(8, 8, RED), (8, 8)), [[1, 0, 0, 0]])
    )
    app.screenshot()
    layer[0, 0], layer[1, 0] = 0, 1
    layer.cells[0, 2:] = (1, 0xFFFFFFF)
    assert [tuple(p) for p in app.screenshot()[4, 4:32:8]] == [BLACK, RED, RED, BLACK]
    app.scene.remove_layer("t")
    assert not app.screenshot()[..., :3].any()


def test_only_the_tiles_in_view_are_sent(stage):
    app, sent = stage(), []
    cells = np.ones((4096, 4096), np.uint32)
    app.scene.add_layer(ge.TileLayer("t", ge.Tileset(flat(8, 8), (8, 8)), cells))
    app.scene.camera.position = (9000, 9000)
    renderer = app._parts.screen.open_display().renderer
    renderer.batch = type(renderer.batch)(lambda quads, count, *_: sent.append(count))
    app.screenshot()
    assert 64 <= sum(sent) <= 100

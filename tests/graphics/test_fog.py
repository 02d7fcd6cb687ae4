import numpy as np
import pytest
from support import flat

import glengine as ge
from glengine.maps.orientation import GridLayout
from glengine.maps.tile_layer import data_of

pytestmark = pytest.mark.gl


def foggy(stage, **options):
    app = stage((128, 128))
    app.scene.background = "white"
    grid = ge.ai.Grid(np.ones((6, 7), bool), cell_size=16, position=(8, 16))
    return app, app.scene.add_layer(ge.FogLayer(grid, **options))


def masks(seed, shape=(6, 7)):
    random = np.random.default_rng(seed)
    return random.random(shape) < 0.3, random.random(shape) < 0.5


def picture(seen, explored):
    cells = np.where(seen, 255, np.where(explored, 102, 0))
    return np.pad(np.kron(cells, np.ones((16, 16), int)), ((16, 16), (8, 8)))


def test_cells_are_clear_dim_or_hidden_and_follow_the_camera(stage):
    app, fog = foggy(stage, soft=False, fade=0)
    assert not app.screenshot()[..., :3].any()
    for seed in range(3):
        fog.show(*masks(seed))
        assert abs(app.screenshot()[..., 0] - picture(*masks(seed))).max() <= 1
    app.scene.camera.position = (74, 64)
    assert abs(app.screenshot()[:, :118, 0] - picture(*masks(2))[:, 10:]).max() <= 1


def test_a_change_fades_in_and_another_goes_on_from_there(stage):
    app, fog = foggy(stage, fade=10 / 60, color="blue")
    levels = [app.screenshot()[64, 64, 0]]
    for seen in [True] * 6 + [False] * 12:
        fog.show(seen, False)
        app.step()
        levels.append(app.screenshot()[64, 64, 0])
    steps = np.diff(np.array(levels, int))
    assert (steps[:6] >= 0).all() and (steps[6:] <= 0).all() and abs(steps).max() < 60
    assert 100 < max(levels) < 200 and tuple(app.screenshot()[64, 64, :3]) == (0, 0, 255)


def test_soft_fog_leaves_the_middle_of_a_hidden_cell_dark(stage):
    app, fog = foggy(stage)
    fog.show(np.indices((6, 7))[1] < 4, False)
    row = app.screenshot()[64, :, 0]
    assert row[40] == 255 and row[63] > 220 and 20 < row[72] < 200 and not row[80:].any()


@pytest.mark.parametrize("orientation", ["isometric", "staggered", "hexagonal"])
def test_fog_lies_on_the_cells_of_any_orientation(stage, orientation):
    app = stage((128, 128))
    app.scene.background = "white"
    layer = ge.TileLayer("ground", ge.Tileset(flat(24, 16), (24, 16)), np.zeros((8, 5), int))
    side = 8 * (orientation == "hexagonal")
    data_of(layer).set_layout(GridLayout((24, 16), orientation, rows=8, side=side))
    fog = app.scene.add_layer(ge.FogLayer(ge.ai.Grid.from_layer(layer), soft=False))
    fog.show(seen := masks(0, (8, 5))[1], False)
    cells = [layer.cell_at((x + 0.5, y + 0.5)) for y in range(128) for x in range(128)]
    expected = np.reshape([cell is not None and seen[cell[::-1]] for cell in cells], (128, 128))
    assert expected.mean() > 0.1 and ((app.screenshot()[..., 0] > 128) != expected).mean() < 0.01


def test_bad_input_is_named():
    fog = ge.FogLayer(ge.ai.Grid(np.ones((6, 7), bool)))
    with pytest.raises(ValueError, match=r"explored must be an array \[y, x\] of shape \(6, 7\)"):
        fog.show(True, np.ones((7, 6), bool))
    with pytest.raises(TypeError, match="seen must hold True and False"):
        fog.show(np.ones((6, 7)))
    with pytest.raises(TypeError, match=r"needs a ge\.ai\.Grid"):
        ge.FogLayer("fog")
    with pytest.raises(ValueError, match="too large for fog"):
        ge.FogLayer(ge.ai.Grid(np.ones((1, 5000), bool)))


def test_a_screenshot_after_many_ticks_with_no_frame_shows_the_fog_as_it_is(stage):
    app, fog = foggy(stage, soft=False)
    app.draw()
    fog.show(*masks(1))
    app.step(60)
    assert abs(app.screenshot()[..., 0] - picture(*masks(1))).max() <= 1

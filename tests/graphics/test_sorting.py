import numpy as np
import pytest
from support import BLUE, GREEN, RED, flat

import glengine as ge

pytestmark = pytest.mark.gl


class Low(ge.Entity):
    pass


class High(ge.Entity):
    pass


@pytest.mark.parametrize(("seed", "count"), [(0, 40), (1, 300), (2, 9000)])
def test_against_painting_in_the_order_of_the_bottom_edges(stage, seed, count):
    rng, app = np.random.default_rng(seed), stage((96, 96))
    app.scene.layers["main"].y_sort = True
    images, boxes = {side: flat(side, side) for side in (2, 8, 14)}, []
    for n in range(count):
        side, (x, y) = int(rng.choice([2, 8, 14])), rng.integers(-20, 116, 2).tolist()
        color = rng.integers(0, 256, 3).tolist()
        look = {"shape": ge.Box(side, side)} if n % 4 == 1 else {"image": images[side]}
        app.scene.world.spawn((Low, High)[n % 2], position=(x, y), color=color, **look)
        boxes.append((y + side // 2, n % 2, n, x - side // 2, side, color))
    expected = np.zeros((196, 196, 3), np.uint8)
    for bottom, _, _, left, side, color in sorted(boxes):
        expected[50 + bottom - side : 50 + bottom, 50 + left : 50 + left + side] = color
    assert (app.screenshot()[..., :3] == expected[50:146, 50:146]).all()


def test_a_child_goes_with_its_parent_and_a_polygon_takes_its_turn(stage):
    app = stage((20, 40))
    app.scene.layers["main"].y_sort, world = True, app.scene.world
    hat = world.spawn(Low, image=flat(8, 8, RED), local_position=(0, -8))
    hat.parent = world.spawn(High, image=flat(8, 20, GREEN), position=(10, 20))
    wall = ge.Polygon([(-9, -12), (9, -12), (8, 12), (-8, 12)])
    wall = world.spawn(Low, shape=wall, color=BLUE, position=(10, 14))
    assert [tuple(app.screenshot()[y, 10]) for y in (4, 12, 20)] == [BLUE, RED, GREEN]
    wall.y = 19
    assert [tuple(app.screenshot()[y, 10]) for y in (12, 20)] == [BLUE, BLUE]

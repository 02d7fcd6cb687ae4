"""What is at rest, or moves together, does not shake."""

import numpy as np
import pytest
from support import BLUE, GREEN, RED, flat, noise

import glengine as ge

pytestmark = pytest.mark.gl


def frame(app, lag=0.0):
    return app._parts.screen.screenshot(lag)


def corner_of(pixels, color):
    return np.argwhere((pixels == color).all(axis=2)).min(axis=0)[::-1]


@pytest.mark.parametrize("kind", ["plain", "y_sort", "static", "sorted", "shifted", "turned"])
@pytest.mark.parametrize(("zoom", "scale"), [(1, 1), (3, 1), (1.37, 1), (1, 2.5)])
def test_props_and_tiles_move_as_one_picture(stage, kind, zoom, scale):
    app = stage((int(122 * scale), int(98 * scale)), pixel_art=True)
    scene, rng = app.scene, np.random.default_rng(1)
    app._parts.screen.paint = lambda lag, renderer, target, paint=app._parts.screen.paint: paint(
        lag,
        renderer,
        target._replace(size=(122, 98)),  # as in a larger window
    )
    scene.add_layer(ge.TileLayer("t", ge.Tileset(flat(4, 4, GREEN), (4, 4)), [[1]]))
    scene.layers["main"].y_sort = kind == "y_sort"
    scene.layers["main"].position = (0.4, 0.7) if kind == "shifted" else (0, 0)
    scene.sort_layers(*("t", "main") * (kind == "sorted"))
    count = 2000 if kind == "static" else 3
    places = np.vstack([rng.uniform(7, 9, (3, 2)), rng.uniform(500, 900, (count - 3, 2))])
    scene.world.spawn_many(ge.Entity, count, image=noise(5, 3), position=places)
    scene.camera.zoom, scene.camera.angle = zoom, 90 * (kind == "turned")
    app.step(12)
    seen = set()
    for _ in range(25):
        scene.camera.teleport(rng.uniform(2, 8, 2))
        lit = np.argwhere((pixels := frame(app))[..., :3].any(axis=2))
        (top, left), (bottom, right) = lit.min(axis=0), lit.max(axis=0)
        seen.add(pixels[top : bottom + 1, left : right + 1].tobytes())
    assert len(seen) == 1


@pytest.mark.parametrize("side", [4, 5])
@pytest.mark.parametrize(
    "following", [{}, {"smoothing": 0.05}, {"dead_zone": (6.5, 3)}, {"offset": (0.3, 0)}]
)
def test_a_followed_sprite_and_its_bar_hold_still(stage, side, following):
    def draw(canvas):
        with canvas.in_world():
            canvas.rect((*(hero.draw_position - (4, 8)), 8, 2), color=GREEN)

    app = stage((41, 40), draw, pixel_art=True)
    hero = app.scene.world.spawn(ge.Entity, image=flat(side, side, RED), velocity=(37, -30))
    app.scene.camera.follow(hero, **following)
    app.step(60)
    seen = set()
    for tick in range(30):
        app.step()
        pixels = frame(app, tick % 4 / 4)
        seen.add((*corner_of(pixels, RED), *corner_of(pixels, GREEN)))
    assert len(seen) == 1


def test_draw_position_is_blended_only_in_draw(stage):
    seen = []
    app = stage(draw=lambda canvas: seen.append(hero.draw_position))
    hero = app.scene.world.spawn(
        ge.Entity, image=flat(4, 4, BLUE), position=(10, 9), velocity=(480, 0)
    )
    app.step()
    assert corner_of(frame(app, 0.25), BLUE).tolist() == [14, 7] and seen[-1] == (16, 9)
    assert hero.draw_position == (18, 9)
    hero.teleport((40, 40))
    frame(app, 0.25)
    assert seen[-1] == (40, 40)
    hero.destroy()
    with pytest.raises(ge.StaleEntityError):
        _ = hero.draw_position


def test_a_games_own_draw_position_is_kept():
    class Mixin:
        def draw_position(self):
            return "mixed in"

    class Mixed(ge.Entity, Mixin):
        pass

    class Declared(ge.Entity):
        draw_position: float = 2

    class Annotated(ge.Entity):
        draw_position: tuple

    class Listed(ge.Entity):
        draw_position: list = [1]

    class Lazy(ge.Entity):
        def on_spawn(self):
            if not hasattr(self, "draw_position"):
                self.draw_position = [0, 0]

    world = ge.World()
    assert world.spawn(Lazy).draw_position == [0, 0]
    assert world.spawn(Mixed).draw_position() == "mixed in"
    assert world.spawn(Declared, draw_position=3).draw_position == 3
    assert not hasattr(world.spawn(Annotated), "draw_position")
    assert world.spawn(Annotated, draw_position=(1,)).draw_position == (1,)
    assert world.spawn(Listed).draw_position is not world.spawn(Listed).draw_position
    (plain := world.spawn(ge.Entity)).draw_position = "mine"
    assert plain.draw_position == "mine"

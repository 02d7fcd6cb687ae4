"""A crowd that stands still is kept on the GPU, and looks as it would if it were not."""

import moderngl
import numpy as np
import pytest
from support import noise

import glengine as ge
from glengine.graphics.static_batches import StaticBatches

pytestmark = pytest.mark.gl

PLACES = np.random.default_rng(1).integers(-100, 260, (1500, 2)) + 0.25
PLACES[-1] = 80, 60  # on top, in view


class Tree(ge.Entity):
    image = noise(6, 6)


class Stone(ge.Entity):
    image = noise(9, 9, seed=3)


def forest(stage, **values):
    app = stage((160, 120))
    app.scene.world.spawn(Stone, position=(70, 50))
    app.scene.world.spawn_many(Tree, len(PLACES), position=PLACES, **values)
    app.scene.world.spawn(ge.Entity, position=(90, 70), shape=ge.Circle(6))
    return app


def frame(app, lag=0.0):
    return app._parts.screen.screenshot(lag)


def last(app):
    return app.scene.world.all(Tree)[-1]


def assign(name, value, of=last):
    return lambda app: setattr(of(app), name, value)


def trees(app):
    return app.scene.world.all(Tree)


def camera(app):
    return app.scene.camera


def write_later(app):
    places = trees(app).position
    app.scene.world.after(0.22, places.__setitem__, -1, (20, 20))


def go_back(app):
    snapshot = app.scene.world.snapshot()
    last(app).x = 30
    app.step(12)
    app.draw()
    app.scene.world.restore(snapshot)
    last(app).y = 30


def faint_layer(app):
    return app.scene.add_layer(ge.Layer("faint", opacity=0.2)).name


def adopt(app):
    last(app).parent = stone = app.scene.world.all(Stone)[0]
    stone.velocity = (40, 0)


CHANGES = {
    "position": assign("position", (20, 30)),
    "x": assign("x", 20),
    "y": assign("y", 20),
    "teleport": lambda app: last(app).teleport((20, 30)),
    "velocity": assign("velocity", (60, 0)),
    "angle": assign("angle", 45),
    "angular_velocity": assign("angular_velocity", 300),
    "image": assign("image", noise(12, 12, seed=5)),
    "animation": assign("image", ge.Animation([noise(8, 8, n) for n in range(3)], fps=4.7)),
    "color": assign("color", "red"),
    "alpha": assign("alpha", 0.3),
    "scale": assign("scale", 3),
    "flip": assign("flip_x", True),
    "visible": assign("visible", False),
    "layer": lambda app: setattr(last(app), "layer", faint_layer(app)),
    "lifetime": assign("lifetime", 0.21),
    "destroy": lambda app: last(app).destroy(),
    "spawn": lambda app: app.scene.world.spawn(Tree, position=(5, 5), scale=3),
    "all at once": assign("alpha", 0.5, trees),
    "all places": assign("position", PLACES[::-1] + 3, trees),
    "numpy, later": write_later,
    "tween": lambda app: app.scene.world.tween(last(app), 0.1, delay=0.1, x=9, alpha=0.5),
    "steer": lambda app: app.scene.world.steer(last(app), speed=90, seek=(0, 0)),
    "parent": adopt,
    "body": lambda app: [
        setattr(app.scene.world, "gravity", (0, 900)),
        setattr(last(app), "shape", ge.Circle(3)),
        setattr(last(app), "body", "dynamic"),
    ],
    "bounds": lambda app: [
        setattr(app.scene.world, "bounds", (0, 0, 160, 120)),
        setattr(trees(app), "at_bounds", "stop"),
    ],
    "restore": go_back,
    "opacity": assign("opacity", 0.5, lambda app: app.scene.layers["main"]),
    "tint": assign("tint", "blue", lambda app: app.scene.layers["main"]),
    "a short pan": assign("position", (95, 52), camera),
    "a long pan": assign("position", (190, -20), camera),
    "zoom out": assign("zoom", 0.5, camera),
    "zoom in": assign("zoom", 8, camera),
}  # fmt: skip


def pictures(app, change):
    app.step(12)
    taken = [frame(app)]
    change(app)
    for ticks in (0, 1, 11, 1, 1, 12):
        app.step(ticks)
        taken += [frame(app), frame(app, 0.5)]
    return np.array(taken, int)


@pytest.mark.parametrize("name", CHANGES)
def test_every_change_shows(stage, name):
    kept, packed = forest(stage), forest(stage)
    packed.scene.world.every(1 / 60, lambda: trees(packed).position)  # so that it is never still
    ours, expected = pictures(kept, CHANGES[name]), pictures(packed, CHANGES[name])
    assert abs(ours - expected).max() <= 1 and (expected != expected[0]).any()


@pytest.mark.parametrize("values", [{}, {"angle": np.arange(len(PLACES))}])
def test_nothing_is_packed_or_uploaded(stage, monkeypatch, values):
    app, written = stage((160, 120)), []
    app.scene.world.spawn_many(Tree, len(PLACES), position=PLACES, **values)
    app.step(12)
    before, write = frame(app), moderngl.Buffer.write
    monkeypatch.setattr(StaticBatches, "_fill", None)
    monkeypatch.setattr(moderngl.Buffer, "write", lambda *a: written.append(write(*a)))
    for x in (90, 100, 80):
        app.scene.camera.position = x, 60
        app.step()
        pixels = frame(app)
    assert not written and (pixels == before).all() and before[..., :3].any()
    last(app).x += 1
    frame(app)
    assert written


def test_buffers_are_released(stage, monkeypatch):
    app, made, make = forest(stage), [], moderngl.Context.buffer
    frame(app)
    monkeypatch.setattr(
        moderngl.Context, "buffer", lambda *a, **k: made.append(make(*a, **k)) or made[-1]
    )
    for x in range(0, 1200, 60):
        last(app).x, app.scene.camera.position = x, (x % 240, 60)
        app.step(12)
        frame(app)
    alive = [each for each in made if not isinstance(each.mglo, moderngl.InvalidObject)]
    assert len(made) >= 20 and len(alive) <= 4

"""Pivots, sort origins and the draw order."""

import json
import pickle
import struct
import types

import numpy as np
import pytest
from support import BLUE, DATA, GREEN, RED, flat, needs_data, noise

import glengine as ge

pytestmark = pytest.mark.gl


class Low(ge.Entity, pivot=(0.5, 0.5), sort_origin=None, draw_order=0):
    pass


class High(Low):
    pass


@pytest.mark.parametrize("y_sort", [False, True])
@pytest.mark.parametrize(("seed", "count"), [(0, 30), (1, 400), (2, 9000)])
@pytest.mark.parametrize("orders", [[0], [-2.5, -0.0, 0, 1, 1e9]])
def test_against_painting_one_by_one(stage, y_sort, seed, count, orders):
    rng, app, art, things = (
        np.random.default_rng(seed),
        stage((64, 64), pixel_art=True),
        noise(4, 8),
        [],
    )
    app.scene.layers["main"].y_sort = y_sort
    for n in range(count):
        (x, y), (across, down) = rng.integers(-30, 94, 2).tolist(), rng.integers(-6, 10, 2).tolist()
        turns, flip, order = int(rng.integers(4)), bool(rng.integers(2)), float(rng.choice(orders))
        origin = None if rng.integers(2) else int(rng.integers(-9, 9))
        look = {"pivot": (across / 4, down / 8), "sort_origin": origin, "draw_order": order}
        app.scene.world.spawn(
            (Low, High)[n % 2], image=art, position=(x, y), angle=90 * turns, flip_x=flip, **look
        )
        around = np.zeros((32, 32, 4), np.uint8)  # with the pivot in its middle
        around[16 - down : 24 - down, 16 - across : 20 - across] = art.pixels
        depth = y + (8 - down if origin is None else origin)
        things.append(
            (order, depth * y_sort, n % 2, n, x, y, np.rot90(around[:, :: 1 - 2 * flip], -turns))
        )
    expected = np.zeros((164, 164, 3), np.uint8)
    for *_, x, y, pixels in sorted(things):
        expected[34 + y : 66 + y, 34 + x : 66 + x][pixels[..., 3] > 0] = pixels[pixels[..., 3] > 0][
            :, :3
        ]
    assert (app.screenshot()[..., :3] == expected[50:114, 50:114]).all()


def test_a_child_adds_its_parents_order_and_can_sort_by_itself(stage):
    app = stage((8, 8))
    app.scene.layers["main"].y_sort, world = True, app.scene.world
    hero = world.spawn(Low, image=flat(8, 8, RED), position=(4, 4))
    sword = world.spawn(High, image=flat(8, 8, GREEN), parent=hero)
    world.spawn(Low, image=flat(4, 8, BLUE), position=(2, 4), draw_order=1)
    assert [tuple(app.screenshot()[4, x]) for x in (1, 6)] == [BLUE, GREEN]
    hero.draw_order = 2
    assert tuple(app.screenshot()[4, 1]) == GREEN
    sword.sort_origin = 3
    assert tuple(app.screenshot()[4, 1]) == RED
    world.tween(sword, 0.1, sort_origin=5)
    app.step(10)
    assert tuple(app.screenshot()[4, 1]) == GREEN
    with pytest.raises(TypeError, match="sort_origin is None"):
        world.tween(hero, 1, sort_origin=5)
    with pytest.raises(ValueError, match="sort_origin"):
        hero.sort_origin = float("nan")


def packed(folder, frames, **meta):
    flat(8, 4, RED).save(folder / "sheet.png")
    areas = [
        {"frame": {"x": 4 * n, "y": 0, "w": 4, "h": 4}, **each} for n, each in enumerate(frames)
    ]
    (path := folder / "sheet.json").write_text(json.dumps({"frames": areas, "meta": meta}))
    return path


def aseprite_file(folder, chunk):
    frames = b"".join(
        struct.pack("<IHHH2xI", 16 + len(body), 0xF1FA, bool(body), 100, bool(body)) + body
        for body in (struct.pack("<IH", 6 + len(chunk), 0x2022) + chunk, b"", b"")
    )
    header = struct.pack("<IHHHHHI", 128 + len(frames), 0xA5E0, 3, 4, 8, 32, 1).ljust(128, b"\0")
    (path := folder / "sheet.aseprite").write_bytes(header + frames)
    return path


@pytest.mark.parametrize("y_sort", [False, True])
def test_each_frame_has_texturepackers_pivot_if_asked(stage, tmp_path, y_sort):
    path = packed(tmp_path, [{"pivot": {"x": 0, "y": 1}}, {"anchor": {"x": -3, "y": 0}}])
    assert ge.SpriteSheet.load(path)[0].pivot == (0.5, 0.5)
    sheet, app = ge.SpriteSheet.load(path, pivots=True), stage((32, 32))
    app.scene.layers["main"].y_sort = y_sort
    hero = app.scene.world.spawn(Low, image=sheet.animation(), position=(8, 8))

    def corner():
        return np.argwhere(app.screenshot()[..., 0]).min(axis=0)[::-1].tolist()

    assert corner() == [8, 4]
    app.step(7)
    assert corner() == [20, 8]
    hero.x = -10
    assert corner() == [2, 8]
    hero.x, hero.pivot = 8, (1, 1)
    assert corner() == [4, 4]


def test_aseprites_slices_give_pivots_from_their_frames_on(tmp_path):
    keys = [{"frame": 1, "bounds": {"x": 1, "y": 1, "w": 2, "h": 2}, "pivot": {"x": 0, "y": 3}}]
    path = packed(tmp_path, [{}, {}], slices=[{"keys": []}, {"name": "feet", "keys": keys}])
    assert [each.pivot for each in ge.SpriteSheet.load(path, pivots=True)] == [
        (0.5, 0.5),
        (0.25, 1),
    ]
    chunk = struct.pack("<II4xH", 2, 3, 1) + b"a"
    chunk += b"".join(struct.pack("<IiiII16xii", n, 1, 2, 2, 2, n, 6) for n in (0, 2))
    sheet = ge.SpriteSheet.load(aseprite_file(tmp_path, chunk), pivots=True)
    assert [each.pivot for each in sheet] == [(0.25, 1), (0.25, 1), (0.75, 1)]
    path = aseprite_file(tmp_path, chunk[:-3])
    assert len(ge.SpriteSheet.load(path)) == 3
    with pytest.raises(ge.FileError, match="slice is cut short"):
        ge.SpriteSheet.load(path, pivots=True)


@pytest.mark.parametrize("pivot", ["feet", {"x": 1}, {"x": 1e30, "y": 0}, {"x": "nan", "y": 0}])
def test_a_bad_pivot_matters_only_if_it_is_asked_for(tmp_path, pivot):
    path = packed(tmp_path, [{"pivot": pivot}])
    assert len(ge.SpriteSheet.load(path)) == 1
    with pytest.raises(ge.FileError, match=r"sheet\.json.*pivot"):
        ge.SpriteSheet.load(path, pivots=True)


def test_snapshots_and_pickles_keep_them(tmp_path):
    sheet = ge.SpriteSheet.load(packed(tmp_path, [{"pivot": {"x": 0, "y": 1}}, {}]), pivots=True)
    world, other = ge.World(), ge.World()
    world.spawn(Low, image=sheet.animation(), sort_origin=3, draw_order=2)
    world.spawn(Low, image=sheet[0], pivot=(0, 0), flash=0.5, outline_color="red")
    other.restore(world.snapshot())
    first, second = other.all(Low)
    assert [each.pivot for each in first.image.frames] == [(0, 1), (0.5, 0.5)]
    assert (first.sort_origin, second.sort_origin, second.flash) == (3, None, 0.5)
    assert other.checksum() == world.checksum()
    assert pickle.loads(pickle.dumps(sheet[0])).pivot == (0, 1)


@needs_data
def test_a_class_with_a_pivot_gets_ldtks_and_stays_where_the_editor_shows_it(stage):
    path, seen = DATA / "ldtk/Typical_2D_platformer_example.ldtk", []
    for keywords in ({}, {"pivot": (0.5, 0.5)}):
        app, cls = stage((900, 400)), types.new_class("Player", (ge.Entity,), keywords)
        level = app.scene.load_map(path, cls, level="Your_typical_2D_platformer")
        (player,) = app.scene.world.all(cls)
        box = next(each for each in level.objects if each.kind == "Player")
        player.image, player.visible = noise(*map(int, box.size)), True
        app.scene.camera.teleport(box.position)
        seen.append((player, app.screenshot()))
    (plain, before), (pivoted, after) = seen
    assert (before == after).all() and not hasattr(plain, "pivot")
    assert pivoted.pivot == (0.5, 1) and pivoted.y > plain.y
    for y in range(-30, 30):
        point = plain.position + ge.Vec2(0, y + 0.25)
        assert bool(plain.world.at_point(point, type(plain))) == bool(
            pivoted.world.at_point(point, type(pivoted))
        )

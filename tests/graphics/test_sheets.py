import json
import struct
import zlib
from contextlib import suppress
from random import Random

import numpy as np
import PIL.Image
import pytest
from PIL import ImageChops
from support import noise
from tampering import damaged_bytes

import glengine as ge

# Aseprite files are made from the published layout.


def layer(flags=1, opacity=255, mode=0, kind=0, level=0):
    tileset = bytes(4) * (kind == 2)
    return 0x2004, struct.pack("<6HB3xH", flags, kind, level, 0, 0, mode, opacity, 0) + tileset


def cel(number, pixels, x=0):
    head = struct.pack("<HhhBHh5xHH", number, x, 0, 255, 2, 0, pixels.shape[1], len(pixels))
    return 0x2005, head + zlib.compress(pixels.tobytes())


def tags(*listed):
    each = (
        struct.pack("<HHBH10xH", *rest, len(name.encode())) + name.encode()
        for name, *rest in listed
    )
    return 0x2018, struct.pack("<H8x", len(listed)) + b"".join(each)


def aseprite(*frames, depth=32, size=(4, 2)):
    """Frame n lasts 10 (n + 1) ms."""
    data = b""
    for n, chunks in enumerate(frames, 1):
        body = b"".join(struct.pack("<IH", len(part) + 6, kind) + part for kind, part in chunks)
        data += (
            struct.pack("<IHHH2xI", len(body) + 16, 0xF1FA, len(chunks), 10 * n, len(chunks)) + body
        )
    head = struct.pack("<I5HI", len(data) + 128, 0xA5E0, len(frames), *size, depth, 1)
    return head.ljust(128, b"\0") + data


A, B, C = (noise(4, 2, seed).pixels for seed in range(3))
LINK = (0x2005, struct.pack("<HhhBHh5xH", 0, 0, 0, 255, 1, 0, 1))
FILM = aseprite(
    [layer(), tags(("走", 0, 2, 2, 0), ("back", 1, 2, 1, 2)), cel(0, A)],
    [cel(0, B)],
    [cel(0, C)],
    [LINK],
)
PALETTE = (0x2019, struct.pack("<3I8xH4BH4B", 2, 0, 1, 0, 9, 9, 9, 255, 0, 1, 2, 3, 255))
INDEXED = aseprite([PALETTE, layer(), cel(0, np.array([[0, 1]], np.uint8))], depth=8)
TILES = np.concatenate([np.zeros((2, 2, 4), np.uint8), A[:, :2]])
TILED = aseprite(
    [
        (0x2023, struct.pack("<3I2H16xHI", 0, 6, 2, 2, 2, 0, 0) + zlib.compress(TILES.tobytes())),
        layer(kind=2),
        (
            0x2005,
            struct.pack("<HhhBHh5x3H4I10x", 0, 0, 0, 255, 3, 0, 2, 1, 32, 255, 256, 512, 1024)
            + zlib.compress(struct.pack("<2I", 1, 1 + 256)),
        ),
    ]
)


@pytest.fixture
def load(tmp_path):
    def load(data, name="a.aseprite"):
        (tmp_path / name).write_bytes(
            data if isinstance(data, bytes) else json.dumps(data).encode()
        )
        return ge.SpriteSheet.load(tmp_path / name)

    return load


def test_aseprite_layers(load, tmp_path):
    hidden = [layer(0, kind=1), layer(level=1), cel(2, B)]
    sheet = load(aseprite([layer(), cel(0, A), *hidden, layer(opacity=51), cel(3, C[:, :3], -1)]))
    expected = A.astype(float)
    expected[:, :2] += (C[:, 1:3] - expected[:, :2]) * 0.2
    assert abs(sheet[0].pixels - expected).max() <= 1
    assert (ge.Image.load(tmp_path / "a.aseprite").pixels == sheet[0].pixels).all()
    assert load(INDEXED)[0].pixels[0, :2].tolist() == [[0, 0, 0, 0], [1, 2, 3, 255]]
    assert (load(TILED)[0].pixels == np.hstack([A[:, :2], A[:, 1::-1]])).all()


@pytest.mark.parametrize(
    ("mode", "name"),
    {1: "multiply", 2: "screen", 3: "overlay", 4: "darker", 5: "lighter", 8: "hard_light",
     10: "difference", 16: "add", 17: "subtract"}.items(),
)  # fmt: skip
def test_aseprite_blends_as_pillow_does(load, mode, name):
    mixed = load(aseprite([layer(), cel(0, A), layer(mode=mode), cel(1, B)]))[0].pixels[..., :3]
    expected = getattr(ImageChops, name)(*(PIL.Image.fromarray(p[..., :3]) for p in (A, B)))
    assert abs(mixed - np.asarray(expected, int)).max() <= 2


def test_aseprite_frames_links_times_and_tags(load):
    sheet = load(FILM)
    assert all(
        (frame.pixels == want).all() for frame, want in zip(sheet, (A, B, C, B), strict=True)
    )
    assert sheet.tags == ("走", "back")
    a, b, c, _ = sheet
    assert sheet.animation("走") == ge.Animation([a, b, c], seconds=[0.01, 0.02, 0.03], yoyo=True)
    assert sheet.animation("back") == ge.Animation([c, b], seconds=[0.03, 0.02], times=2)
    assert sheet.animation("back", fps=5, times=1).duration == pytest.approx(0.4)
    with pytest.raises(ValueError, match="no tag 'bakc' \\(did you mean 'back'"):
        sheet.animation("bakc")


def test_a_grid_with_margin_and_spacing():
    image = noise(15, 10)
    sheet = ge.SpriteSheet(image, (4, 3), margin=1, spacing=1)
    assert len(sheet) == 6 and (sheet[4].pixels == image.pixels[5:8, 6:10]).all()
    assert sheet.animation(range(3, 6)).frames == (sheet[3], sheet[4], sheet[-1])
    with pytest.raises(ValueError, match="room for 0 frames"):
        ge.SpriteSheet(image, (16, 16))


def packed(tmp_path):
    """`walk_2` is trimmed, and turned clockwise."""
    page, whole = np.zeros((8, 8, 4), np.uint8), np.zeros((5, 6, 4), np.uint8)
    page[:2, :4], whole[1:3, 2:6] = A, B
    page[4:8, 5:7] = np.asarray(PIL.Image.fromarray(B).transpose(PIL.Image.Transpose.ROTATE_270))
    (tmp_path / "图").mkdir(exist_ok=True)
    ge.Image(page).save(tmp_path / "图/Page.png")
    frames = {
        "walk_10.png": {"frame": {"x": 0, "y": 0, "w": 4, "h": 2}},
        "walk_2.png": {
            "frame": {"x": 5, "y": 4, "w": 4, "h": 2},
            "rotated": True,
            "spriteSourceSize": {"x": 2, "y": 1, "w": 4, "h": 2},
            "sourceSize": {"w": 6, "h": 5},
        },
    }
    return {"frames": frames, "meta": {"image": "图\\page.png"}}, whole


@pytest.mark.parametrize("form", ["hash", "array", "multipack", "windows"])
def test_texturepacker(load, tmp_path, form):
    tree, whole = packed(tmp_path)
    listed = [{"filename": name, **frame} for name, frame in tree["frames"].items()]
    data = {
        "hash": tree,
        "array": tree | {"frames": listed},
        "multipack": {"textures": [{"image": "图/Page.png", "frames": [each]} for each in listed]},
        "windows": json.dumps(tree, indent=1).replace("\n", "\r\n").encode("utf-8-sig"),
    }[form]
    sheet = load(data, "a.json")
    assert (sheet["walk_2.png"].pixels == whole).all() and (sheet[0].pixels == A).all()
    assert sheet.animation("walk").frames == (sheet[1], sheet[0])


def test_aseprites_export(load, tmp_path):
    tree, _ = packed(tmp_path)
    tree["frames"]["walk_2.png"]["duration"] = 250
    tag = {"name": "hop", "from": 0, "to": 1, "direction": "pingpong_reverse", "repeat": "3"}
    tree["meta"]["frameTags"] = [tag]
    sheet = load(tree, "a.json")
    hop = sheet.animation("hop")
    assert sheet.tags == ("hop",) and hop.duration == pytest.approx(0.25 + 0.1 + 0.25 + 0.1)
    assert [hop.frame_at(t) for t in (0, 0.3, 0.4, 9)] == [sheet[n] for n in (1, 0, 1, 0)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"x": 5', '"x": 7', "a.json, frame 'walk_2.png' lies outside"),
        ('"w": 6', '"w": "wide"', r"a.json, frame 'walk_2.png': .*sourceSize.w"),
        ('"w": 6, "h": 5', '"w": 60000, "h": 60000', "over 65,536 frames or"),
        ("page.png", "gone.png", "a.json needs its image, but .*gone.png does not exist"),
        (
            '"image"',
            '"frameTags": [{"name": "a", "from": 1, "to": 2}], "image"',
            "tag 'a' is frames",
        ),
        ('"meta"', '"animations": {"a": ["b"]}, "meta"', "'a' lacks the frame 'b'"),
        ('"frames"', '"pictures"', "a.json, frames: Expected"),
    ],
)
def test_a_bad_description_is_named(load, tmp_path, old, new, message):
    with pytest.raises(ge.FileError, match=message):
        load(json.dumps(packed(tmp_path)[0]).replace(old, new).encode(), "a.json")


def test_damaged_sheets_open_or_raise_file_error(load, tmp_path):
    originals = [FILM, INDEXED, TILED, json.dumps(packed(tmp_path)[0]).encode()]
    random, opened = Random(1), 0
    for case in range(400):
        with suppress(ge.FileError):
            sheet = load(damaged_bytes(originals[case % 4], random))
            opened += all(sheet.animation(tag).frames for tag in (None, *sheet.tags))
    assert 25 < opened < 375

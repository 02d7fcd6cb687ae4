import contextlib
import os
import pickle
import struct
import zlib

import numpy as np
import PIL.features
import PIL.Image
import pytest
from support import noise

import glengine as ge


@pytest.mark.parametrize(
    ("mode", "suffix"),
    [("RGB", "bmp"), ("P", "gif"), ("L", "jpg"), ("LA", "png"), ("RGBA", "tga"), ("1", "png")],
)
def test_formats_and_modes(tmp_path, mode, suffix):
    PIL.Image.new("RGB", (5, 3), "white").convert(mode).save(tmp_path / f"a.{suffix}")
    image = ge.Image.load(tmp_path / f"a.{suffix}")
    assert image.size == (5, 3) and (image.pixels == 255).all()


def test_sixteen_bit_grey_is_scaled(tmp_path):
    PIL.Image.fromarray(np.full((2, 2), 0x8000, np.uint16)).save(tmp_path / "a.png")
    assert ge.Image.load(tmp_path / "a.png").pixels[0, 0].tolist() == [128, 128, 128, 255]


def tagged(path, orientation):
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    PIL.Image.fromarray(noise(6, 4).pixels[..., :3]).save(path, exif=exif)
    return path


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tiff", "avif"])
def test_a_picture_is_turned_as_its_exif_says(tmp_path, suffix):
    if suffix == "avif" and not ("avif" in PIL.features.modules and PIL.features.check("avif")):
        pytest.skip("this Pillow has no AVIF")
    stored = ge.Image.load(tagged(tmp_path / f"plain.{suffix}", 1)).pixels
    mirrored = np.fliplr(stored)
    shown = {2: mirrored, 3: np.rot90(stored, 2), 4: np.flipud(stored), 5: np.rot90(mirrored)}
    shown |= {6: np.rot90(stored, -1), 7: np.rot90(mirrored, -1), 8: np.rot90(stored)}
    for orientation, expected in shown.items():
        path = tagged(tmp_path / f"{orientation}.{suffix}", orientation)
        assert np.array_equal(ge.Image.load(path).pixels, expected), orientation


def test_a_silly_or_damaged_orientation_is_ignored(tmp_path):
    path = tagged(tmp_path / "a.jpg", 9)
    assert ge.Image.load(path).size == (6, 4)
    whole = tagged(path, 6).read_bytes()
    start = whole.index(b"Exif") + 6
    for at in range(start, start + 22):
        path.write_bytes(whole[:at] + b"\xf3" + whole[at + 1 :])
        assert sorted(ge.Image.load(path).size) == [4, 6]


def test_a_game_gets_the_turned_picture_and_a_map_the_one_that_its_editor_shows(stage, tmp_path):
    path = tagged(tmp_path / "a.png", 6)
    (tmp_path / "a.tmx").write_text(
        '<map width="1" height="1" tilewidth="2" tileheight="2"><imagelayer name="a">'
        '<image source="a.png"/></imagelayer></map>'
    )
    turned = [stage().scene.assets.image(path), ge.Animation([path]).frames[0]]
    turned += [ge.ImageLayer("a", path).image, ge.SpriteSheet(path, (4, 6))[0]]
    assert [each.size for each in turned] == [(4, 6)] * 4
    assert ge.Map.load(tmp_path / "a.tmx").layers["a"].image.size == (6, 4)


def with_size(png, side):
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda png: b"", "is empty"),
        (lambda png: b"hello", "not an image"),
        (lambda png: png[:200], "broken image"),
        (lambda png: with_size(png, 10_000), "limit"),
        (lambda png: with_size(png, 100_000), "limit"),
    ],
)
def test_a_broken_image_is_named(tmp_path, spoil, message):
    path = tmp_path / "ship.png"
    noise(32, 32).save(path)
    path.write_bytes(spoil(path.read_bytes()))
    with pytest.raises(ge.FileError, match=f"ship.png .*{message}"):
        ge.Image.load(path)


@pytest.mark.parametrize("suffix", ["png", "gif", "jpg", "bmp", "webp", "tga", "tiff"])
def test_a_damaged_image_opens_or_raises_file_error(tmp_path, suffix):
    path, random = tmp_path / f"a.{suffix}", np.random.default_rng(1)
    PIL.Image.fromarray(noise(6, 6).pixels[..., :3]).save(path)
    whole, opened = path.read_bytes(), 0
    for _ in range(80):
        data = bytearray(whole)
        data[random.integers(min(len(data), 200))] = random.integers(256)
        path.write_bytes(data)
        with contextlib.suppress(ge.FileError):
            opened += ge.Image.load(path).pixels.shape[2] == 4
    assert opened < 80


def test_a_failed_save_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    noise(4, 4).save(tmp_path / "a.png")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("glengine._core.files._sync", full)
    with pytest.raises(ge.FileError, match="a.png cannot be written: No space"):
        noise(9, 9).save(tmp_path / "a.png")
    assert os.listdir(tmp_path) == ["a.png"]
    assert np.array_equal(ge.Image.load(tmp_path / "a.png").pixels, noise(4, 4).pixels)


def test_bad_pixels_and_crops():
    with pytest.raises(TypeError, match="uint8"):
        ge.Image(np.zeros((2, 2, 4)))
    with pytest.raises(ValueError, match="shape"):
        ge.Image(np.zeros((2, 2), np.uint8))
    with pytest.raises(ValueError, match="width must be from 1 to 2"):
        noise(4, 4).crop(2, 0, 3, 1)


def test_the_same_part_is_the_same_image():
    sheet = noise(4, 4)
    part = sheet.crop(1, 2, 3, 1)
    assert sheet.crop(1, 2, 3, 1) is part and np.array_equal(part.pixels, sheet.pixels[2:3, 1:])
    assert np.array_equal(pickle.loads(pickle.dumps(sheet)).pixels, sheet.pixels)

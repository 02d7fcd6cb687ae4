import contextlib
import struct
import zlib

import numpy as np
import PIL.features
import PIL.Image
import pytest
from support import BLUE, GREEN, RED

import glengine as ge
from glengine.graphics import animated_picture

CLEAR = (0, 0, 0, 0)


def save(path, colors=(RED, GREEN, BLUE), **options):
    first, *rest = (PIL.Image.new("RGB", (6, 4), color[:3]) for color in colors)
    first.save(path, save_all=True, append_images=rest, **options)
    return path


def strip(sheet):
    """The top row of each frame."""
    return [[*map(tuple, sheet[n].pixels[0].tolist())] for n in range(len(sheet))]


@pytest.mark.parametrize("suffix", ["gif", "png", "webp", "avif", "tiff"])
def test_frames_and_their_times(tmp_path, suffix):
    if suffix == "avif" and not ("avif" in PIL.features.modules and PIL.features.check("avif")):
        pytest.skip("this Pillow has no AVIF")
    path = save(tmp_path / f"a.{suffix}", duration=[50, 200, 120], loop=0, lossless=True)
    sheet = ge.SpriteSheet.load(path)
    assert np.allclose([row[0] for row in strip(sheet)], [RED, GREEN, BLUE], atol=3)
    seconds = [0.1] * 3 if suffix == "tiff" else [0.05, 0.2, 0.12]
    assert sheet.animation() == ge.Animation([sheet[0], sheet[1], sheet[2]], seconds=seconds)


@pytest.mark.parametrize(
    ("suffix", "options", "plays"),
    [("gif", {}, 1), ("gif", {"loop": 2}, 3), ("png", {"loop": 2}, 2), ("webp", {"loop": 1}, 1)],
)
def test_it_plays_as_often_as_in_a_browser(tmp_path, suffix, options, plays):
    sheet = ge.SpriteSheet.load(save(tmp_path / f"a.{suffix}", duration=50, **options))
    assert sheet.animation().duration == pytest.approx(0.15 * plays)
    assert sheet.animation(times=5).duration == pytest.approx(0.75)


def test_a_gif_that_gives_next_to_no_time_gets_a_tenth_of_a_second(tmp_path):
    sheet = ge.SpriteSheet.load(save(tmp_path / "a.gif", duration=[0, 10, 20]))
    assert sheet.animation().duration == pytest.approx(0.22)


@pytest.mark.parametrize(
    ("disposal", "last"),
    [(1, [RED, GREEN, BLUE]), (2, [RED, CLEAR, BLUE]), (3, [RED, RED, BLUE])],
)
def test_a_gifs_disposal(tmp_path, disposal, last):
    def dot(x, color, disposal):
        """One pixel, which is the LZW codes clear, `color` and end, of three bits each."""
        control = struct.pack("<BBBBHBB", 0x21, 0xF9, 4, disposal << 2 | 1, 5, 0, 0)
        place = struct.pack("<BHHHHB", 0x2C, x, 0, 1, 1, 0)
        return control + place + struct.pack("<BBHB", 2, 2, 4 | color << 3 | 5 << 6, 0)

    head = b"GIF89a" + struct.pack("<HHBBB", 3, 1, 0x81, 0, 0)
    palette = bytes([0, 0, 0, *RED[:3], *GREEN[:3], *BLUE[:3]])
    dots = dot(0, 1, 1) + dot(1, 1, 1) + dot(1, 2, disposal) + dot(2, 3, 1)
    (tmp_path / "a.gif").write_bytes(head + palette + dots + b";")
    assert strip(ge.SpriteSheet.load(tmp_path / "a.gif"))[3] == last


def apng(*frames, count=None):
    """Each frame is (x, pixels, disposal, blend), in a picture of two by one."""
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", 2, 1, 8, 6, 0, 0, 0))]
    chunks.append((b"acTL", struct.pack(">II", count or len(frames), 0)))
    for n, (x, pixels, disposal, blend) in enumerate(frames):
        control = (max(2 * n - 1, 0), len(pixels), 1, x, 0, 1, 30, disposal, blend)
        chunks.append((b"fcTL", struct.pack(">5I2H2B", *control)))
        data = zlib.compress(b"\0" + b"".join(map(bytes, pixels)))
        chunks.append((b"fdAT", struct.pack(">I", 2 * n) + data) if n else (b"IDAT", data))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        for kind, body in [*chunks, (b"IEND", b"")]
    )


def test_an_apngs_disposal_and_blending(tmp_path):
    half = (0, 0, 255, 128)
    frames = (0, [RED, CLEAR], 0, 0), (0, [half, half], 2, 1), (0, [half], 1, 0), (1, [GREEN], 0, 1)
    (tmp_path / "a.apng").write_bytes(apng(*frames))
    sheet = ge.SpriteSheet.load(tmp_path / "a.apng")
    assert strip(sheet) == [[RED, CLEAR], [(127, 0, 128, 255), half], [half, CLEAR], [CLEAR, GREEN]]
    assert sheet.animation(times=1).duration == pytest.approx(4 / 30)


def test_the_picture_that_an_apng_keeps_for_other_viewers_is_no_frame(tmp_path):
    sheet = ge.SpriteSheet.load(save(tmp_path / "a.png", default_image=True))
    assert [row[0] for row in strip(sheet)] == [GREEN, BLUE]


@pytest.mark.parametrize("suffix", ["png", "webp"])
def test_every_frame_is_turned(tmp_path, suffix):
    exif = PIL.Image.Exif()
    exif[0x0112] = 8
    sheet = ge.SpriteSheet.load(save(tmp_path / f"a.{suffix}", exif=exif))
    assert [sheet[n].size for n in range(3)] == [(4, 6)] * 3


def test_what_is_refused(tmp_path, monkeypatch):
    assert len(ge.SpriteSheet.load(save(tmp_path / "one.gif", [RED]))) == 1
    (tmp_path / "short.png").write_bytes(apng(*[(0, [RED, RED], 0, 0)] * 2, count=3))
    save(tmp_path / "still.png", [RED]), save(tmp_path / "still.webp", [RED])
    for name, message in {
        "short.png": "is a broken image",
        "still.png": "is a still picture: for a grid",
        "still.webp": "is a still picture: for a grid",
    }.items():
        with pytest.raises(ge.FileError, match=f"{name} {message}"):
            ge.SpriteSheet.load(tmp_path / name)
    for limit, most in (("MAX_PIXELS", 71), ("MAX_FRAMES", 2)):
        with (
            monkeypatch.context() as patch,
            pytest.raises(ge.FileError, match=f"has over.* {most} "),
        ):
            patch.setattr(animated_picture, limit, most)
            ge.SpriteSheet.load(save(tmp_path / "a.gif"))


@pytest.mark.parametrize("suffix", ["gif", "png", "webp"])
def test_a_damaged_one_opens_or_raises_file_error(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(animated_picture, "MAX_PIXELS", 10_000)
    path, random, opened = save(tmp_path / f"a.{suffix}"), np.random.default_rng(1), 0
    whole = path.read_bytes()
    for turn in range(100):
        data = bytearray(whole)
        data[random.integers(len(data))] = random.integers(256)
        path.write_bytes(data if turn % 4 else data[: random.integers(len(data))])
        with contextlib.suppress(ge.FileError):
            opened += ge.SpriteSheet.load(path).animation().duration > 0
    assert 0 < opened < 100

"""Tiled's own pictures: those in the public data, and those that it draws of random maps."""

import json
import os
import shutil
import subprocess
from random import Random

import numpy as np
import pytest
from support import DATA, needs_data, noise, read_png

import glengine as ge
from glengine.graphics.map_picture import render_map

INDEX = json.loads((DATA / "tiled/index.json").read_bytes()) if DATA.is_dir() else []
# The index calls this one invalid, like its JSON twin, but it is sound and Tiled opens it.
MISFILED = "pytiled-parser/layer_tests/unknown_type/map.tmx"
needs_tiled = pytest.mark.skipif(not shutil.which("tmxrasterizer"), reason="Tiled is not installed")


def likeness(ours, theirs):
    assert ours.shape == theirs.shape
    return (abs(ours.astype(np.int16) - theirs).max(axis=2) <= 2).mean()


@needs_data
@pytest.mark.gl
@pytest.mark.parametrize("entry", INDEX, ids=lambda entry: entry["map"])
def test_a_public_map(entry):
    path = DATA / "tiled" / entry["map"]
    if "missing" in entry:  # the picture of an image layer
        with pytest.warns(RuntimeWarning, match=entry["missing"]):
            assert ge.Map.load(path).layers["Image Layer 1"].image is None
        return
    if not entry["valid"] and entry["map"] != MISFILED:
        with pytest.raises(ge.FileError, match="faketype|tileset.garbage"):
            ge.Map.load(path)
        return
    level = ge.Map.load(path)
    picture = render_map(level, objects="reference" not in entry)
    if "reference" in entry:
        assert likeness(picture, read_png(DATA / "tiled" / entry["reference"])) > 0.9995
    elif "with_objects" in entry:  # which lack those that come from templates
        assert likeness(picture, read_png(DATA / "tiled" / entry["with_objects"])) > 0.97
    assert picture.size


def tiled(*command):
    settings = {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(command[-1].parent)}
    subprocess.run(command, env=os.environ | settings, check=True, capture_output=True, timeout=60)


def as_tiled_draws(path):
    tiled("tmxrasterizer", "--no-smoothing", path, path.with_suffix(".png"))
    return read_png(path.with_suffix(".png"))


def write_map(folder, random, head, layers, tileset=""):
    width, height = random.choice([(16, 16), (32, 16), (24, 20)])
    noise(2 * width, 2 * height, 1).save(folder / "small.png")
    noise(2 * width + 8, height + 14, 2).save(folder / "large.png")
    (path := folder / "random.tmx").write_text(
        f'<map version="1.8" {head} width="7" height="6" tilewidth="{width}" tileheight="{height}">'
        f'<tileset firstgid="1" name="a" tilewidth="{width}" tileheight="{height}" {tileset}>'
        f'<image source="small.png"/></tileset>'
        f'<tileset firstgid="5" name="b" tilewidth="{width + 4}" tileheight="{height + 14}" '
        f'{tileset}><tileoffset x="{random.randint(-4, 4)}" y="{random.randint(-4, 4)}"/>'
        f'<image source="large.png"/></tileset>{layers}</map>'
    )
    return path


HEADS = [
    *(
        f'orientation="orthogonal" renderorder="{x}-{y}"'
        for x in ("left", "right")
        for y in ("up", "down")
    ),
    'orientation="isometric"',
    *(
        f'orientation="{kind}" hexsidelength="6" staggeraxis="{axis}" staggerindex="{index}"'
        for kind in ("staggered", "hexagonal")
        for axis in "xy"
        for index in ("odd", "even")
    ),
]


@needs_tiled
@pytest.mark.gl
@pytest.mark.parametrize("infinite", [0, 1])
@pytest.mark.parametrize("head", HEADS)
def test_a_random_map_in_both_syntaxes(tmp_path, head, infinite):
    random, layers = Random(f"{head}{infinite}"), ""
    flips = [0, 2, 4, 6] if "hexagonal" in head else range(8)

    def cells(count):
        ids = (random.choice([0, 0, 1, 2, 3, 4, 5, 6]) for _ in range(count))
        return ",".join(str(tile and tile | random.choice(flips) << 29) for tile in ids)

    for number, extra in enumerate(("", 'opacity="0.6" tintcolor="#80ff40"'), 1):
        corners = [(-16 * number, -16), (0, 0)] if infinite else ()
        chunks = (
            f'<chunk x="{x}" y="{y}" width="16" height="16">{cells(256)}</chunk>'
            for x, y in corners
        )
        layers += (
            f'<layer id="{number}" name="l" width="7" height="6" offsetx="{random.randint(-9, 9)}" '
            f'{extra}><data encoding="csv">{"".join(chunks) or cells(42)}</data></layer>'
        )
    path = write_map(tmp_path, random, f'{head} infinite="{infinite}"', layers)
    ours, theirs = render_map(ge.Map.load(path), objects=False), as_tiled_draws(path)
    assert ours.shape == theirs.shape
    # Tiled 1.8 frames an infinite isometric map too far left, and so cuts off its right corner.
    cut = 3 * ge.Map.load(path).tile_size[0] if infinite and "isometric" in head else 0
    assert likeness(ours[:, : ours.shape[1] - cut], theirs[:, cut:]) > 0.995
    tiled("tiled", "--export-map", "json", path, tmp_path / "random.tmj")
    assert np.array_equal(render_map(ge.Map.load(tmp_path / "random.tmj"), objects=False), ours)


@needs_tiled
@pytest.mark.gl
@pytest.mark.parametrize("alignment", ["unspecified", "topleft", "center", "right", "bottom"])
@pytest.mark.parametrize("head", [HEADS[0], HEADS[4]])
def test_tile_objects_land_where_tiled_shows_them(tmp_path, head, alignment):
    random = Random(alignment + head)
    objects = "".join(
        f'<object id="{number}" gid="{random.randint(1, 4) | random.randrange(4) << 30}" '
        f'x="{random.randint(0, 6) * 16}" y="{14 * number - number % 2 * 6}" '
        f'rotation="{random.choice([0, 90, 180, -90])}" SIZE/>'
        for number in range(1, 8)
    )
    layers = f'<objectgroup name="o" offsetx="3">{objects}</objectgroup>'
    path = write_map(
        tmp_path, random, head, layers.replace("SIZE", ""), f'objectalignment="{alignment}"'
    )
    width, height = ge.Map.load(path).tile_size
    path.write_text(
        path.read_text().replace(" rotation", f' width="{2 * width}" height="{height}" rotation')
    )
    assert likeness(render_map(ge.Map.load(path), objects=True), as_tiled_draws(path)) > 0.995


@pytest.mark.parametrize("head", [*HEADS[3:], 'orientation="oblique" skewx="5" skewy="-3"'])
def test_each_point_is_in_the_cell_whose_outline_holds_it(tmp_path, head):
    random, zeros = Random(head), ",".join("0" * 42)
    layers = f'<layer name="l" offsetx="5" offsety="-7"><data encoding="csv">{zeros}</data></layer>'
    level = ge.Map.load(write_map(tmp_path, random, head, layers))
    layer, (x, y), side = (
        level.layers["l"],
        np.divide(level.tile_size, 2),
        3 * ("hexagonal" in head),
    )
    outline = [(-x, -side), (0, -y), (x, -side), (x, side), (0, y), (-x, side)]
    if 'axis="x"' in head:
        outline = [(-side, -y), (side, -y), (x, 0), (side, y), (-side, y), (-x, 0)]
    elif "orthogonal" in head or "oblique" in head:
        across, down = np.array([(x, -1.5), (2.5, y)] if "oblique" in head else [(x, 0), (0, y)])
        outline = [across + down, down - across, -across - down, across - down]
    for cell in np.ndindex(7, 6):
        for corner in outline:
            assert layer.cell_at(layer.center_of(cell) + ge.Vec2(*corner) * 0.97) == cell
    assert layer.cell_at((-500, -500)) is None

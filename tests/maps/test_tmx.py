import base64
import contextlib
import gzip
import os
import zlib

import numpy as np
import pytest
import zstandard
from support import flat, noise

import glengine as ge

CELLS = np.array([[1, 2, 0], [4, 3 | 1 << 31, 1 | 7 << 29]], "<u4")
CSV = '<data encoding="csv">\n1,2,0,\n4,2147483651,3758096385\n</data>'
SOLID = '<properties><property name="solid" type="bool" value="true"/></properties>'
TILESET = '<tileset {} name="walls" tilewidth="4" tileheight="4"><image source="{}"/>{}</tileset>'


def packed(compression, data=None):
    squeeze = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}
    text = base64.encodebytes(squeeze[compression](data or CELLS.tobytes())).decode()
    return f'<data encoding="base64" compression="{compression}">\n {text}</data>'


def document(data=CSV, tileset=None, layers=None):
    tileset = tileset or TILESET.format('firstgid="1"', "art/Tiles.png", "")
    layers = layers or f'<layer name="ground" width="3" height="2">{data}</layer>'
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n'
        '<map orientation="orthogonal" width="3" height="2" tilewidth="4" tileheight="4">\n'
        f"{tileset}\n{layers}\n</map>\n"
    )


@pytest.fixture
def load(tmp_path):
    (tmp_path / "art").mkdir()
    noise(8, 8).save(tmp_path / "art/Tiles.png")

    def write_and_load(text):
        (tmp_path / "level.tmx").write_bytes(text.encode() if isinstance(text, str) else text)
        return ge.Map.load(tmp_path / "level.tmx")

    return write_and_load


XML = "<data>" + "".join(f'<tile gid="{c}"/>' if c else "<tile/>" for c in CELLS.flat) + "</data>"


@pytest.mark.parametrize(
    "data", [CSV, XML, *map(packed, ["", "zlib", "gzip", "zstd"])], ids=range(6)
)
def test_every_encoding(load, data):
    level = load(document(data))
    layer = level.layers["ground"]
    assert np.array_equal(layer.cells, CELLS) and layer[1, 1] == 3 and level.size == (12, 8)
    assert np.array_equal(layer.tileset.image(2).pixels, noise(8, 8).pixels[:4, 4:])


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("UTF-8", "UTF-16").encode("utf-16"),
        lambda text: text.replace("art/Tiles.png", "ART\\tiles.PNG"),
        lambda text: text.replace("<map ", '<!DOCTYPE map SYSTEM "http://localhost/map.dtd"><map '),
    ],
)
def test_files_as_people_save_them(load, resave):
    assert np.array_equal(load(resave(document())).layers["ground"].cells, CELLS)


def test_external_tilesets_with_margin_spacing_and_solid_tiles(load, tmp_path):
    sheet = noise(13, 13, seed=1)
    sheet.save(tmp_path / "art/草地.png")
    solid = f'<tile id="3">{SOLID}</tile>'
    (tmp_path / "art/é.tsx").write_text(
        TILESET.format('margin="1" spacing="3"', "草地.png", solid), "utf-8"
    )
    first = TILESET.format('firstgid="1"', "art/Tiles.png", "")
    layer = load(
        document(tileset=first + '<tileset firstgid="11" source="art/e\u0301.tsx"/>')
    ).layers["ground"]
    assert np.array_equal(layer.tileset.image(14).pixels, sheet.pixels[8:12, 8:12])
    assert layer.solid == {14} and 5 not in layer.tileset and len(layer.tileset) == 8


def shaped(objects, properties=""):
    tile = f'<tile id="0">{properties}<objectgroup>{objects}</objectgroup></tile>'
    return document(tileset=TILESET.format('firstgid="1"', "art/Tiles.png", tile))


@pytest.mark.parametrize(
    ("drawn", "inside", "outside"),
    [
        ('<object x="1" y="2" width="3" height="1"/>', (3.5, 2.5), (2, 3.5)),
        ('<object x="4" y="0" width="4" height="1" rotation="90"/>', (3.5, 3.5), (2.5, 0.5)),
        ('<object x="0" y="0" width="2" height="2"><ellipse/></object>', (1, 1.9), (1.9, 1.9)),
        ('<object x="0" y="0" width="4" height="2"><ellipse/></object>', (3.8, 1), (3.8, 1.9)),
        ('<object x="0" y="4"><polygon points="0,0 4,-4 4,0"/></object>', (3, 2), (1, 2)),
        ('<object x="0" y="1"><polyline points="0,0 2,0 2,2"/></object>', (2, 2), (1, 2)),
    ],
)
def test_shapes_drawn_on_a_tile_make_it_solid_there(load, drawn, inside, outside):
    world, layer = ge.World(), load(shaped(drawn + "<object><point/></object>")).layers["ground"]
    world.add_tiles(layer)
    assert layer.solid == {1} and layer.one_way == set()
    for (x, y), count in ((inside, 1), (outside, 0)):
        assert len(world.at_point((x, y), ge.Tile)) == count
        assert len(world.at_point((12 - y, 8 - x), ge.Tile)) == count  # with all three flips


def test_properties_make_a_shaped_tile_one_way_or_leave_it_open(load):
    box = '<object width="4" height="1"/>'
    assert load(shaped(box, SOLID.replace("solid", "one_way"))).layers["ground"].one_way == {1}
    assert not load(shaped(box, SOLID.replace("true", "false"))).layers["ground"].solid
    scenery = shaped(box).replace("<data", SOLID.replace("true", "false") + "<data")
    assert not load(scenery).layers["ground"].solid


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ("0,0 4,4 4,0 0,4", "cross or touch"),
        ("0,0 4", "must be like"),
        ("1,1 " * 300, "256 points"),
    ],
    ids=["crossing", "garbled", "long"],
)
def test_a_bad_tile_shape_is_refused(load, points, message):
    with pytest.raises(ge.FileError, match=f"level.tmx, line 3: .* of tile 0: .*{message}"):
        load(shaped(f'<object><polygon points="{points}"/></object>'))


def test_groups_pass_their_settings_down(load):
    level = load(
        document(
            layers=f'<layer name="a">{SOLID}{CSV}</layer><objectgroup name="things"/>'
            '<group offsetx="5" opacity="0.5" visible="0" parallaxx="0.5">'
            f'<layer name="a" offsetx="1" offsety="2" opacity="0.5">{CSV}</layer></group>'
        )
    )
    assert list(level.layers) == ["a", "things", "a 2"]
    low, _, high = level.layers.values()
    assert (low.solid, high.solid) == ({1, 2, 3, 4}, set())
    assert (high.position, high.opacity, high.visible, high.parallax) == (
        (6, 2),
        0.25,
        False,
        (0.5, 1),
    )


BOMB = '<!DOCTYPE map [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;&a;">]><map>&b;</map>'
BAD = {
    "the file is empty": "",
    "not valid XML": document()[:-20],
    "needs a width": '{"type": "map"}',
    "expected a Tiled <map>": "<svg/>",
    "entities": BOMB,
    "nested more than 64": document(layers="<group>" * 999 + "</group>" * 999),
    "encoding cannot be read": document().replace("UTF-8", "klingon"),
    'line 3: tileset "walls" needs art/Tils.png.*did you mean .Tiles.png': document().replace(
        "Tiles", "Tils"
    ),
    "not an image": document().replace("art/Tiles.png", "level.tmx"),
    "is a folder": document().replace("art/Tiles.png", "art"),
    "a tileset is missing.*gone.tsx": document(tileset='<tileset firstgid="1" source="gone.tsx"/>'),
    "expected a Tiled <tileset>": document(tileset='<tileset firstgid="1" source="level.tmx"/>'),
    "orientation must be one of": document().replace("orthogonal", "spherical"),
    "have no area": document().replace('"orthogonal"', '"oblique" skewx="4" skewy="4"'),
    "tilewidth must be a whole number": document().replace('tilewidth="4"', 'tilewidth="0"'),
    "width must be a number, not 'nan'": document().replace('width="3"', 'width="nan"'),
    "past the limit": document().replace('width="3" height="2"', 'width="60000" height="60000"'),
    r'line 4: layer "ground": cell \(1, 0\): there is no tile 5': document().replace(
        "1,2,0", "1,5,0"
    ),
    "has 5 tiles, but the layer's size needs 6": document().replace("1,2,0", "1,2"),
    "something other than a tile id": document().replace("1,2,0", "1,-2,0"),
    "one comma": document().replace("1,2,0", "1,2 2,0"),
    "32 bits": document().replace("1,2,0", "1,99999999999999999999999,0"),
    "not Base64": document('<data encoding="base64">é!</data>'),
    "zlib data is corrupt": document(packed("").replace('compression=""', 'compression="zlib"')),
    "zstd data is corrupt": document(packed("").replace('compression=""', 'compression="zstd"')),
    "'lzma' is unknown": document(packed("").replace('compression=""', 'compression="lzma"')),
    "more than the 6 tiles": document(packed("zlib", bytes(20_000_000))),
    "has more than the 6": document(packed("zstd", bytes(20_000_000))),
    "no <data>": document(" "),
    "<lyer> is not a kind of layer": document(layers="<lyer/>"),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_map_is_refused_with_its_name_and_the_cause(load, message):
    with pytest.raises(ge.FileError, match=f"level.tmx.*{message}"):
        load(BAD[message])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no pipes here")
def test_a_pipe_is_not_waited_on(tmp_path):
    os.mkfifo(tmp_path / "level.tmx")
    with pytest.raises(ge.FileError, match="not a regular file"):
        ge.Map.load(tmp_path / "level.tmx")


@pytest.mark.parametrize("data", [CSV, XML, packed("gzip"), packed("zstd")], ids=range(4))
def test_a_damaged_map_opens_or_raises_file_error(load, data):
    random, whole, opened = np.random.default_rng(1), document(data).encode(), 0
    for _ in range(400):
        at = random.integers(len(whole))
        patch = random.choice([b"", b"0", b"9", b"-", b"99999", b"A", b'"', b"\xff", b"1e99", b"."])
        with contextlib.suppress(ge.FileError):
            assert load(whole[:at] + patch + whole[at + random.integers(3) :]).size[0] > 0
            opened += 1
    assert 10 < opened < 390


def test_a_layer_from_an_array():
    tileset = ge.Tileset(flat(16, 8), (8, 8))
    source = np.array([[1, 0, 2]])
    layer = ge.TileLayer("t", tileset, source, position=(10, 0))
    layer[1, 0] = 2
    assert layer.cells.tolist() == [[1, 2, 2]] and source[0, 1] == 0
    assert [layer.cell_at((x, 3)) for x in (9, 10, 33.9, 34)] == [None, (0, 0), (2, 0), None]
    assert layer.center_of((1, 0)) == (22, 4)
    with pytest.raises(IndexError, match="3 by 1"):
        layer[-1, 0]
    with pytest.raises(ValueError, match="no tile 3"):
        layer[0, 0] = 3
    for cells in ([1, 2], [[1], [1, 2]], [[-1]], [[3]]):
        with pytest.raises(ValueError, match="cell"):
            ge.TileLayer("t", tileset, cells)
    with pytest.raises(ValueError, match="holds 0 tiles"):
        ge.Tileset(flat(4, 4), (8, 8))

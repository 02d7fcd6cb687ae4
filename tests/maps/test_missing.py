"""Tiled maps whose pictures are missing, or smaller than their tilesets say."""

import numpy as np
import pytest
from support import noise

import glengine as ge

SIZE = 'name="art" tilewidth="4" tileheight="4"'
HERE = (
    f'<tileset firstgid="1" {SIZE} tilecount="9" columns="3"><image source="a.png"/>{{}}</tileset>'
)
FRAME = '<frame tileid="{}" duration="100"/>'
GONE = {
    "sheet": f'<tileset firstgid="10" {SIZE}><image source="gone.png"/></tileset>',
    "file": '<tileset firstgid="10" source="gone.tsx"/>',
    "collection": f'<tileset firstgid="10" {SIZE}><tile id="0"><image source="gone.png"/></tile>'
    '<tile id="1"><image source="a.png"/></tile></tileset>',
    "frame": f'<tileset firstgid="10" {SIZE}><tile id="1"><image source="gone.png"/></tile>'
    f'<tile id="0"><image source="a.png"/><animation>{FRAME.format(1)}</animation></tile>'
    "</tileset>",
}


@pytest.fixture
def load(tmp_path):
    noise(10, 10).save(tmp_path / "a.png")

    def write_and_load(cells, rest="", tiles=""):
        (tmp_path / "a.tmx").write_text(
            f'<map width="2" height="1" tilewidth="4" tileheight="4">{HERE.format(tiles)}{rest}'
            f'<layer name="ground"><data encoding="csv">{cells}</data></layer></map>'
        )
        return ge.Map.load(tmp_path / "a.tmx")

    return write_and_load


@pytest.mark.parametrize("kind", GONE)
def test_a_missing_picture_is_an_error_only_if_it_is_shown(load, kind):
    with pytest.warns(RuntimeWarning, match=r"a.tmx, line 1: .*gone\..*No cell shows") as warned:
        assert load("1,4", GONE[kind]).layers["ground"].cells.tolist() == [[1, 4]]
    assert len(warned) == 1
    thing = '<objectgroup><object gid="10"/></objectgroup>'
    for cells, more in ((f"1,{10 | 1 << 31}", ""), ("1,1", thing)):
        with pytest.raises(ge.FileError, match=r"gone\..* does not exist"):
            load(cells, GONE[kind] + more)


def test_the_rest_of_a_collection_can_be_used(load):
    with pytest.warns(RuntimeWarning, match="gone.png"):
        assert load("1,11", GONE["collection"]).layers["ground"].tileset.image(11).size == (10, 10)


def test_many_missing_pictures_give_few_warnings(load):
    layers = "".join(f'<imagelayer><image source="{n}.png"/></imagelayer>' for n in range(50))
    with pytest.warns(RuntimeWarning) as warned:
        assert len(load("1,1", layers).layers) == 51
    assert len(warned) == 21 and "30 more" in str(warned[-1].message)


def test_tiled_counts_only_whole_tiles_whatever_the_file_says(load):
    tileset = load("1,3").layers["ground"].tileset
    assert len(tileset) == 4
    assert np.array_equal(tileset.image(3).pixels, noise(10, 10).pixels[4:8, :4])


def test_tiles_past_a_ragged_edge_are_left_empty(load):
    animated = f'<tile id="0"><animation>{FRAME.format(1)}{FRAME.format(8)}</animation></tile>'
    thing = '<objectgroup><object gid="7" x="4" y="4" width="4" height="4"/></objectgroup>'
    with pytest.warns(RuntimeWarning, match="tile [79] is past the edge") as warned:
        level = load("1,9", thing, animated)
    assert level.layers["ground"].cells.tolist() == [[1, 0]] and len(warned) == 2
    assert (level.objects[0].image, level.objects[0].position) == (None, (6, 2))

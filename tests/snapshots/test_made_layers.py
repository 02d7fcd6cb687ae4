import numpy as np
import pytest
from rooms import write_room
from support import noise

import glengine as ge
from glengine.world.snapshots.snapshot import forget

TILES = ge.Tileset(noise(32, 16), (16, 16), shapes={2: ge.Circle(5)})


class Stone(ge.Entity):
    shape = ge.Box(8, 8)


class Land(ge.Scene):
    grid: ge.ai.Grid

    def start(self):
        self.add_layer(ge.Layer("sky"), below="main")
        self.add_layer(ge.Layer("hud", parallax=0))


def carried(change):
    """Both apps' layers, checksums and pictures, after a restore in the second."""
    seen, data = [], None
    for _ in range(2):
        with ge.App(Land, size=(64, 64), headless=True) as app:
            if data is None:
                change(app.scene)
                data = bytes(app.scene.world.snapshot())
            else:
                forget()
                app.scene.world.restore(data)
            layers = [(name, type(each)) for name, each in app.scene.layers.items()]
            seen.append((layers, app.scene.world.checksum(), app.screenshot().tobytes()))
    assert seen[0] == seen[1]
    return app.scene, data


@pytest.mark.gl
def test_each_kind_comes_back_in_its_place(tmp_path):
    noise(8, 8, 1).save(tmp_path / "wall.png")

    def build(scene):
        chunk = scene.add_layer(ge.TileLayer("chunk", TILES, [[1, 2], [0, 1]], solid=[2]))
        chunk[0, 1] = 2
        scene.add_layer(ge.ImageLayer("wall", tmp_path / "wall.png", repeat_x=True), below="sky")
        scene.add_layer(ge.Layer("actors", y_sort=True, properties={"deep": 3}), above="main")
        scene.add_layer(ge.LightLayer(ambient="#a08060", casters=[Stone]), below="hud")
        scene.add_layer(ge.ParticleLayer("sparks", speed=(1, 2), sizes=[3, 4]))
        scene.grid = ge.ai.Grid.from_layer(chunk)
        scene.add_layer(ge.FogLayer(scene.grid, dim=0.3, opacity=0.2))
        scene.world.spawn(Stone, layer="actors", position=(40, 40))

    scene, _ = carried(build)
    assert scene.layers["actors"].properties == {"deep": 3}
    assert scene.layers["lights"].casters == (Stone,) and scene.layers["fog"].dim == 0.3
    assert scene.world.cast_ray((100, 8), (0, 8)).point.x == pytest.approx(29)


@pytest.mark.gl
def test_a_layer_that_the_game_removed_stays_away():
    scene, _ = carried(lambda scene: scene.remove_layer("sky"))
    assert list(scene.layers) == ["main", "hud"]


@pytest.mark.gl
def test_a_layer_of_the_same_name_and_another_size_is_replaced():
    def grow(scene):
        scene.remove_layer("sky")
        scene.add_layer(ge.TileLayer("sky", TILES, np.ones((3, 3), int)))

    assert carried(grow)[0].layers["sky"].cells.shape == (3, 3)


@pytest.mark.gl
def test_files_are_named_and_not_copied(tmp_path):
    noise(512, 512).save(tmp_path / "big.png")
    room = write_room(tmp_path / "room.tmx", rows=("12", "34"))

    def build(scene):
        scene.add_layer(ge.TileLayer("a", ge.Tileset(tmp_path / "big.png", (16, 16)), [[7]]))
        ground = scene.add_layer(ge.Map.load(room).layers["ground"])
        ground[0, 0] = 4
        scene.add_layer(ge.TileLayer("b", ground.tileset, [[3]], position=(40, 40)))

    assert len(carried(build)[1]) < 5000


def test_a_world_with_no_scene_gets_its_tiles():
    world, other = ge.World(), ge.World()
    world.add_tiles(ge.TileLayer("floor", TILES, [[1, 1]], solid=True))
    other.restore(world.snapshot())
    assert other.checksum() == world.checksum() and other.cast_ray((8, -20), (8, 20)).point == (
        8,
        0,
    )


def test_one_that_cannot_be_made_again_says_so(stage):
    class Water(ge.Layer):
        pass

    scene = stage().scene
    scene.add_layer(Water("water"))
    with pytest.warns(UserWarning, match="cannot make the layer 'water' again"):
        scene.world.snapshot()


@pytest.mark.parametrize("holder", ["scene", "entity", "declared list"])
def test_a_generator_is_not_dropped_in_silence(stage, holder):
    class Boss(ge.Entity):
        plans: list

    def pattern():
        yield 1

    scene = stage().scene
    boss = scene.world.spawn(Boss, plans=[pattern()] if holder == "declared list" else [])
    if holder != "declared list":
        (scene if holder == "scene" else boss).moves = pattern()
    with pytest.warns(UserWarning, match="cannot hold .*generator .*pattern"):
        scene.world.snapshot()

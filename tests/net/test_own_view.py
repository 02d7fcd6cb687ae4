from random import Random

import numpy as np
import pytest
from matches import BAD, Race, Soldier, agree

import glengine as ge

RED = [255, 0, 0, 255]


class Block(ge.Entity):
    shape, color = ge.Box(20, 20), "#ff0000"


def test_locally_visible_hides_and_is_in_no_checksum_or_snapshot():
    with ge.App(ge.Scene, headless=True, size=(100, 20)) as app:
        world = app.scene.world
        blocks = [world.spawn(Block, position=(10 + 20 * n, 10)) for n in range(5)]

        def shown():
            return [pixel == RED for pixel in app.screenshot()[10, 10::20].tolist()]

        app.step(30)  # so that they are drawn from a static batch
        checksum, snapshot = world.checksum(), world.snapshot()
        assert shown() == [True] * 5
        blocks[1].locally_visible = False
        world.all(Block).locally_visible[3] = False
        assert shown() == [True, False, True, False, True]
        assert (world.checksum(), world.snapshot()) == (checksum, snapshot)
        blocks[0].destroy()
        world.spawn(Block, locally_visible=False)
        world.restore(snapshot)
        assert shown() == [True, False, True, False, True]
        world.all(Block).locally_visible = False
        world.restore(bytes(snapshot))
        assert shown() == [False] * 5 and all(each.visible for each in blocks)


def test_any_layer_can_be_local_but_none_of_them_collides():
    image = ge.Image(np.full((8, 8, 4), 255, np.uint8))
    with ge.App(ge.Scene, headless=True) as app:
        scene, world = app.scene, app.scene.world
        before = world.checksum(), world.snapshot()
        tiles = ge.TileLayer("tiles", ge.Tileset(image, (8, 8)), [[1]], solid=True, local=True)
        for layer in (
            tiles,
            ge.FogLayer(ge.ai.Grid(np.ones((4, 4), bool)), local=True),
            ge.ImageLayer("sky", image, local=True),
            ge.LightLayer("lamps", local=True),
            ge.ParticleLayer("sparks", local=True),
        ):
            scene.add_layer(layer)
        order = list(scene.layers)
        assert (world.checksum(), world.snapshot()) == before
        world.restore(before[1])
        assert list(scene.layers) == order == list(world.fork().twin(scene).layers)
        with pytest.raises(ValueError, match="is local"):
            world.add_tiles(tiles)


def test_a_class_that_had_the_name_keeps_it():
    class Spy(ge.Entity):
        locally_visible: int = 5

    world = ge.World()
    spy, before = world.spawn(Spy), world.checksum()
    spy.locally_visible += 1
    assert spy.locally_visible == 6 and world.checksum() != before


@pytest.mark.parametrize("lockstep", [False, True])
def test_each_has_their_own_through_rollbacks(table, lockstep):
    class Foggy(Race):
        def start(self):
            super().start()
            self._spy, self.camera.local = self.world.spawn(Soldier), True

        def update(self, dt):
            super().update(dt)
            self.camera.position += ge.Vec2(self.input.held("d"), 1)

    room = table(2, **BAD)
    room.play(Foggy, lockstep=lockstep)
    room.run(40)
    app, scene = room.apps[1], room.apps[1].scene
    tileset = ge.Tileset(ge.Image(np.full((8, 8, 4), 255, np.uint8)), (8, 8))
    fog = scene.add_layer(ge.TileLayer("fog", tileset, np.ones((4, 4), int), local=True))
    scene._spy.locally_visible, tick = False, scene.world.tick
    app.input.press("d")
    random = Random(1)
    for turn in range(200):
        if turn == 100:
            fog[1, 1], fog.opacity = 0, 0.5
        room.run(1, random=random)
    assert agree(*(each.scene for each in room.apps)) > 180 and not room.matches[0].problem
    assert (fog[1, 1], fog.opacity, list(scene.layers)) == (0, 0.5, ["fog", "main"])
    assert scene.camera.position == (400 + scene.world.tick - tick, 300 + scene.world.tick)
    assert not scene._spy.locally_visible and room.apps[0].scene._spy.locally_visible

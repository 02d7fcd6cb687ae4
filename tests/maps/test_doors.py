import warnings

import pytest
from rooms import thing, write_room

import glengine as ge
from glengine.ai import State, StateMachine, Transition
from glengine.scripts import wait
from glengine.world.snapshots.snapshot import forget

STATES = [State("asleep", transitions=[Transition("awake", on="noise")]), State("awake")]


class Hero(ge.Entity):
    gold: int = 0


class Chest(ge.Entity):
    is_open: bool = False
    loot: list[str] = ["key"]
    guard: ge.Entity | None = None


class Slime(ge.Entity):
    health: int = 0
    ticks: int = 0
    deaths = 0

    def on_spawn(self):
        self.health, self.velocity = 3, (60, 0)
        self.brain = StateMachine(self, STATES)
        self.glow = self.world.spawn(Glow, parent=self)
        self.world.run_script(self.count())

    async def count(self):
        while True:
            await wait(1 / 60)
            self.ticks += 1

    def on_destroy(self):
        Slime.deaths += 1


class Glow(ge.Entity):
    pass


class Loot(ge.Entity):
    worth: int = 1


class Land(ge.Scene):
    hero: Hero
    here: ge.Map
    folder = None

    def start(self):
        self.hero = self.world.spawn(Hero)
        self.go("yard.tmx")

    def go(self, name, *keep):
        self.here = self.enter_map(self.folder / name, Chest, Slime, keep=[self.hero, *keep])

    def one(self, cls):
        (entity,) = self.world.all(cls)
        return entity


@pytest.fixture
def open_land(tmp_path, monkeypatch):
    write_room(tmp_path / "yard.tmx", thing(1, "Chest", 8, 8, guard=(2,)), thing(2, "Slime", 40, 8))
    write_room(tmp_path / "cave.tmx", thing(1, "Chest", 24, 24), rows=("33", "33"))
    monkeypatch.setattr(Land, "folder", tmp_path)
    monkeypatch.setattr(Slime, "deaths", 0)
    return lambda **options: ge.App(Land, headless=True, **options)


@pytest.fixture
def land(open_land):
    with open_land() as app:
        yield app.scene


def census(scene):
    return sorted(type(each).__name__ for each in scene.world.all(ge.Entity))


def play(land):
    chest, slime = land.one(Chest), land.one(Slime)
    chest.is_open, slime.health, slime.velocity, slime.position = True, 0, (0, 0), (5, 50)
    chest.loot.append("map")
    slime.brain.send("noise")
    slime.glow.alpha = 0.25
    land.world.spawn(Loot, worth=7, position=(1, 2), color="red")
    land.layers["ground"][1, 2] = 2
    land.layers["ground"].opacity = 0.5


def check_played(land):
    assert census(land) == ["Chest", "Glow", "Hero", "Loot", "Slime"]
    chest, slime, loot = land.one(Chest), land.one(Slime), land.one(Loot)
    assert (chest.is_open, chest.loot, chest.guard) == (True, ["key", "map"], slime)
    assert (slime.health, slime.velocity, slime.position) == (0, (0, 0), (5, 50))
    assert (slime.brain.state, slime.glow.parent, slime.glow.alpha) == ("awake", slime, 0.25)
    assert (loot.worth, loot.position, loot.color) == (7, (1, 2), ge.Color(255, 0, 0))
    assert (land.layers["ground"][1, 2], land.layers["ground"].opacity) == (2, 0.5)


def test_a_map_is_as_it_was_left(land):
    play(land)
    hero = land.hero
    for _ in range(3):
        land.go("cave.tmx")
        assert census(land) == ["Chest", "Hero"] and not land.one(Chest).is_open
        land.go("yard.tmx")
        check_played(land)
    assert hero.alive and Slime.deaths == 0


def test_what_was_destroyed_or_taken_along_does_not_come_back(land):
    slime = land.one(Slime)
    land.one(Chest).destroy()
    land.go("cave.tmx", Slime)
    assert census(land) == ["Chest", "Glow", "Hero", "Slime"] and slime.alive
    land.go("yard.tmx")
    assert census(land) == ["Hero"]
    land.go("cave.tmx")
    assert census(land) == ["Chest", "Glow", "Hero", "Slime"]
    land.go("yard.tmx")
    assert census(land) == ["Hero"]


def test_what_on_spawn_made_stays_destroyed(land):
    land.one(Glow).destroy()
    land.go("cave.tmx")
    land.go("yard.tmx")
    assert census(land) == ["Chest", "Hero", "Slime"]


def test_time_stands_still_there_and_scripts_start_again(land):
    land.app.step(10)
    ticks, position = land.one(Slime).ticks, land.one(Slime).position
    land.go("cave.tmx")
    land.app.step(30)
    land.go("yard.tmx")
    assert (land.one(Slime).ticks, land.one(Slime).position) == (ticks, position) and ticks > 5
    land.app.step(10)
    assert land.one(Slime).ticks == 2 * ticks


def test_a_restore_goes_back_through_a_door(land):
    play(land)
    data, checksum, layers = land.world.snapshot(), land.world.checksum(), list(land.layers)
    land.go("cave.tmx")
    land.world.restore(data)
    assert (land.world.checksum(), list(land.layers)) == (checksum, layers)
    land.go("cave.tmx")
    land.go("yard.tmx")
    check_played(land)


def test_a_snapshot_from_another_process_brings_its_map_and_those_that_were_left(open_land):
    with open_land() as app:
        play(app.scene)
        app.scene.go("cave.tmx")
        app.scene.layers["ground"][0, 0] = 1
        data, checksum = bytes(app.scene.world.snapshot()), app.scene.world.checksum()
    forget()
    with open_land() as app:
        land = app.scene
        land.world.restore(data)
        assert land.world.checksum() == checksum and land.here.size == (32, 32)
        assert land.layers["ground"].cells.tolist() == [[1, 3], [3, 3]]
        land.go("yard.tmx")
        check_played(land)


def test_a_door_passes_the_determinism_check(open_land):
    with open_land(check=True) as app:
        play(app.scene)
        for tick, name in enumerate(["cave.tmx", "yard.tmx"] * 2, 1):
            app.scene.world.after(tick / 20, app.scene.go, name)
        app.step(20)
        check_played(app.scene)


def test_a_broken_map_changes_nothing(land):
    checksum = land.world.checksum()
    write_room(land.folder / "bad.tmx", thing(1, "Slime", 0, 0, health="lots"))
    for name, error in (("none.tmx", "does not exist"), ("bad.tmx", "Slime.health")):
        with pytest.raises(ge.FileError, match=error):
            land.go(name)
    with pytest.raises(TypeError, match="keep takes"):
        land.go("cave.tmx", "hero")
    assert land.world.checksum() == checksum


@pytest.mark.parametrize(
    ("own", "properties", "expected"),
    [
        ("actors", {}, "actors"),
        ("main", {}, "main"),
        ("actors", {"layer": "main"}, "main"),
    ],
)
def test_a_class_keeps_its_own_layer(stage, tmp_path, own, properties, expected):
    class Walker(ge.Entity):
        layer = own

    class Bat(Walker):
        pass

    scene, path = stage().scene, write_room(tmp_path / "m.tmx", thing(1, "Bat", 0, 0, **properties))
    scene.add_layer(ge.Layer("actors"))
    scene.load_map(path, Bat)
    assert [each.layer for each in scene.world.all(Bat)] == [expected]
    scene.load_map(path, Bat)
    assert len(scene.world.all(Bat)) == 1 + bool(properties)


def test_switching_back_to_a_used_scene_warns(land):
    app = land.app
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        app.switch(ge.Scene)
    with pytest.warns(UserWarning, match="Land has been on the stack before"):
        app.switch(land)


def test_the_order_in_which_attributes_were_set_does_not_change_the_checksum(open_land):
    sums = []
    for order in (1, -1):  # loading a game can change it
        with open_land() as app:
            chest = app.scene.one(Chest)
            for name, value in [("loot", ["gem"]), ("guard", app.scene.hero)][::order]:
                vars(chest).pop(name, None)
                setattr(chest, name, value)
            app.scene.go("cave.tmx")
            sums.append(app.scene.world.checksum())
    assert sums[0] == sums[1]


def test_a_script_tidies_up_before_its_owner_is_left_behind(land):
    async def stroll(chest):
        try:
            await ge.scripts.walk(chest, (500, 8), 20)
        finally:
            chest.is_open = True

    land.world.run_script(stroll(land.one(Chest)), owner=land.one(Chest))
    land.app.step(5)
    land.go("cave.tmx")
    land.go("yard.tmx")
    assert land.one(Chest).is_open and land.one(Chest).velocity == (0, 0)

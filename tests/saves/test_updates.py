"""A game is saved, changed as updates change games, and loaded in a new process."""

import re
import shutil
from pathlib import Path

import pytest
from rooms import thing, write_room
from support import glengine, python

GAME = """
import sys
from dataclasses import dataclass, field
import glengine as ge
from glengine.scripts import wait

def migrate(old): pass
SAVES = ge.Saves("game", version=1, game_migrations={1: migrate}, folder="saves")

@dataclass
class Item:
    name: str
    weight: int = 1

class Hero(ge.Entity):
    image = "tiles.png"
    friction = 0.25
    gold: int = 0
    hearts: int = 3
    luck: float = 0.0
    title: str = "page"
    spells: list[str] = []
    bag: list[Item]
    speed = 10

class Chest(ge.Entity):
    coins: int = 0
    is_open: bool = False

class Bat(ge.Entity):
    def on_spawn(self):
        self.world.every(1, self.flap)

    def flap(self): pass

class Play(ge.Scene):
    waves: int = 0
    chapter: int = 1

    def start(self):
        self.add_layer(ge.Layer("actors"))
        self.go("yard.tmx", None)
        self.hero = self.world.spawn(Hero, bag=[], layer="actors")
        self.world.every(1, self.next_wave)

    def go(self, name, keep):
        self.enter_map(name, Chest, Bat, keep=keep or ())

    def next_wave(self):
        self.waves += 1

    async def intro(self):
        await wait(1)
        self.chapter = 2

def chests():
    return sorted((each.x, each.coins, each.is_open) for each in scene.world.all(Chest))

if len(sys.argv) == 1:
    ge.run(Play)
with ge.App(Play, headless=True) as app:
    scene = app.scene
    exec(sys.argv[1])
"""
PLAY = """
for name in ("yard.tmx", "cave.tmx"):
    scene.go(name, scene.hero)
    first, second, third = scene.world.all(Chest)
    first.is_open, first.coins, first.x = True, 0, 11
    third.destroy()
    scene.layers["ground"][1, 1] = 4
scene.hero.bag.append(Item("rope"))
scene.hero.hearts = 2
scene.world.tween(scene.hero, 1, luck=1.0).then(scene.hero, 0.5, luck=2.0)
scene.world.run_script(scene.intro())
app.step(30)
app.save_game(SAVES, "slot")
"""
LOAD = """
app.load_game(SAVES, "slot")
scene = app.scene; hero = scene.hero
app.step(90)
for _ in range(2):  # as loaded, and as saved and loaded again
    for name in ("%s", "cave.tmx"):
        scene.go(name, hero)
        assert %s, (name, chests())
    app.save_game(SAVES, "again"); app.load_game(SAVES, "again")
    scene = app.scene; hero = scene.hero
print("played on")
"""
THINGS = [thing(n, "Chest", 10 * n, 0, coins=5) for n in (1, 2, 3)] + [thing(4, "Bat", 0, 0)]
USUAL = "chests() == [(11, 0, True), (20, 5, False)]"


def update(check, *edits, migration=None, yard="yard.tmx", **room):
    if migration:
        edits += ("version=1", "version=2", "migrate(old): pass", f"migrate(old): {migration}")
    return edits, room, yard, check


def migrating(names):
    return update("", migration=f"old.rename_field('Hero', {names})")[0]


UPDATES = {
    "nothing": update(f"{USUAL} and (scene.waves, scene.chapter, hero.luck) == (2, 2, 2)"),
    "defaults": update(
        "(hero.gold, hero.title, hero.spells, hero.friction, hero.speed)"
        " == (0, 'page', [], .25, 20)",
        "gold: int = 0", "gold: int = 100", '"page"', '"knight"', "[str] = []", "[str] = ['fire']",
        "0.25", "0.75", "speed = 10", "speed = 20",
    ),
    "fields added": update(
        "(hero.mana, hero.bag[0].runes, scene.quests, hero.body) == (5, [], ['a'], 'static')",
        "    gold:", "    body = 'static'\n    mana: int = 5\n    gold:",
        "weight: int = 1", "weight: int = 1\n    runes: list = field(default_factory=list)",
        "    waves:", "    quests: list\n    waves:",
        "def start(self):", "def start(self):\n        self.quests = ['a']",
    ),
    "fields removed": update(
        "not any(hasattr(hero, n) for n in ('hearts', 'luck', 'title')) and hero.bag"
        " and not any(hasattr(each, 'coins') for each in scene.world.all(Chest))",
        "    hearts: int = 3\n", "", "    luck: float = 0.0\n", "", '    title: str = "page"\n', "",
        "    coins: int = 0\n", "", "each.coins", "0",
    ),
    "types": update(
        "repr((hero.hearts, hero.gold, chests()[0])) == '(2.0, 0, (11.0, 0.0, True))'",
        "hearts: int = 3", "hearts: float = 3", "gold: int = 0", "gold: int | None = None",
        "coins: int", "coins: float",
    ),
    "fields renamed and converted": update(
        "(hero.health, hero.charm, hero.bag[0].grams, scene.rounds) == (40, 2, 1000, 2)"
        f" and {USUAL}",
        "hearts", "health", "luck", "charm", "weight", "grams", "waves", "rounds",
        "is_open", "open",
        migration="old.rename_field('Hero', 'hearts', 'health');"
        "old.convert_field('Hero', 'health', lambda n: n * 20);"
        "old.rename_field('Hero', 'luck', 'charm'); old.rename_field('Play', 'waves', 'rounds');"
        "old.rename_field('Item', 'weight', 'grams'); old.rename_field('Chest', 'is_open', 'open');"
        "old.convert_field('Item', 'grams', lambda n: n * 1000)",
    ),
    "classes and methods renamed": update(
        "type(hero).__name__ == 'Knight' and (hero.lives, scene.waves, scene.chapter) == (2, 2, 2)",
        "Hero", "Knight", "Play", "Land", "Item", "Tool", "next_wave", "wave", "intro", "opening",
        "hearts", "lives",
        migration="old.rename_field('Hero', 'hearts', 'lives'); old.rename('Hero', 'Knight');"
        "old.rename('Play.next_wave', 'Play.wave'); old.rename('Play', 'Land');"
        "old.rename('Item', 'Tool'); old.rename('Land.intro', 'Land.opening')",
    ),
    "class, method and script removed": update(
        "len(scene.world.all(ge.Entity)) == 3 and (scene.waves, scene.chapter) == (0, 1)"
        " and hero.bag == [None]",
        "Chest, Bat", "Chest", "class Bat", "class Owl", "next_wave", "other", "intro", "outro",
        "Item", "Tool",
        migration="[old.remove(n) for n in ('Bat', 'Item', 'Play.next_wave', 'Play.intro')]",
    ),
    "layers and a map renamed": update(
        f"hero.layer == 'cast' and scene.layers['floor'][1, 1] == 4 and {USUAL}",
        "actors", "cast", "yard.tmx", "garden.tmx", yard="garden.tmx", ground="floor",
        migration="old.rename_layer('actors', 'cast'); old.rename_layer('ground', 'floor');"
        "old.rename_map('yard.tmx', 'garden.tmx')",
    ),
    "objects added, moved and edited": update(
        "chests() == [(11, 0, True), (25, 9, True), (50, 9, False)]"
        " and [type(each).__name__ for each in scene.world.all(ge.Entity)].count('Trap') == 1"
        " and not scene.world.all(Bat)",
        "class Bat", "class Trap(ge.Entity): pass\nclass Bat", "Chest, Bat", "Chest, Bat, Trap",
        things=[
            thing(5, "Chest", 50, 0, coins=9), thing(6, "Trap", 0, 0),
            thing(1, "Chest", 15, 0, coins=9), thing(2, "Chest", 25, 0, coins=9, is_open=True),
            thing(3, "Chest", 35, 0, coins=9),
        ],
    ),
    "map painted and made larger": update(
        "scene.layers['ground'].cells.tolist() == [[3, 2, 3, 3, 3], [3, 4, 3, 3, 3]]"
        " and list(scene.layers) == ['ground', 'roofs', 'things', 'main', 'actors']"
        " and scene.world.cast_ray((24, -20), (24, 20)).point == (24, 0)",
        rows=("32333", "33333"), more='<objectgroup name="roofs"/>',
    ),
    "script edited": update(
        "(scene.chapter, scene.waves) == (7, 2)",
        "        await wait(1)\n        self.chapter = 2",
        "        self.waves = 99\n        await wait(1)\n        await wait(0.1)\n"
        "        self.chapter = 7",
    ),
    "rebalanced": update(
        "(hero.hearts, hero.gold) == (9, 50)", "hearts: int = 3", "hearts: int = 9",
        migration="old.reset_field('Hero', 'hearts');"
        "old.then(lambda scene: setattr(scene.hero, 'gold', 50))",
    ),
}  # fmt: skip


@pytest.fixture(scope="module")
def first_release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    (folder / "game.py").write_text(GAME)
    for name in ("yard.tmx", "cave.tmx"):
        write_room(folder / name, *THINGS)
    done = python("-W", "error", "game.py", PLAY, cwd=folder)
    assert done.returncode == 0, done.stderr
    return folder


def release(first_release, folder, edits, room, yard):
    """In another folder, as an installer may put it."""
    shutil.copytree(first_release, folder, copy_function=shutil.copyfile)
    text, room = GAME, dict(room)
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    (folder / "game.py").write_text(text)
    (folder / "yard.tmx").unlink()
    things = room.pop("things", THINGS)
    for name in (yard, "cave.tmx"):
        write_room(folder / name, *things, **room)
    return folder


@pytest.mark.parametrize("name", UPDATES)
def test_an_old_save_plays_on(first_release, tmp_path, name):
    *change, yard, check = UPDATES[name]
    folder = release(first_release, tmp_path / "new", *change, yard)
    done = python("-W", "error", "game.py", LOAD % (yard, check), cwd=folder)
    assert done.stdout.strip() == "played on", done.stderr


def test_format_1_opens_whole(first_release, tmp_path):
    *change, yard, check = UPDATES["nothing"]
    folder = release(first_release, tmp_path / "new", *change, yard)
    shutil.copy(Path(__file__).with_name("maps-format-1.game"), folder / "saves/slot.game")
    done = python("-W", "error", "game.py", LOAD % (yard, check), cwd=folder)
    assert done.stdout.strip() == "played on", done.stderr


@pytest.mark.parametrize(
    ("edits", "line"),
    [
        ((), "slot.game: ok"),
        (("Bat", "Owl"), "FAILED: does not fit this version of the game: it needs the class Bat"),
        (("luck: float = 0.0", "luck: int = 0"), "Hero.luck is an int, so it cannot hold 0.5"),
        (("actors", "cast"), "it needs the layer 'actors'"),
        (("waves += 1", "waves += 1 // 0"), "FAILED: playing it raised ZeroDivisionError"),
        (("version=1", "version=3"), "is of version 2, and no migration takes that"),
        (("wait(1)", "wait(2)"), "ok; warning: the script Play.intro was saved at an await that"),
        (migrating("'heats', 'gold'"), "ok; warning: a migration names Hero.heats, which is not"),
        (migrating("'hearts', 'helth'"), "ok; warning: a migration turns hearts into Hero.helth"),
        ((*migrating("'hearts', 'health'"), "    hearts:", "    health:"), "slot.game: ok\n"),
        (("self.waves += 1", "self.app.save_game(SAVES, 'slot')"), "slot.game: ok"),
    ],
)
def test_the_tool_checks_a_folder(first_release, tmp_path, edits, line):
    folder = release(first_release, tmp_path / "new", edits, {}, "yard.tmx")
    shutil.copy(folder / "saves/slot.game", folder / "saves/twin.game")  # when its script has run
    before = {each: each.read_bytes() for each in (folder / "saves").iterdir()}
    done = glengine("check-saves", "game.py", "saves", cwd=folder)
    assert line in done.stdout and done.returncode == (not re.search(r"\bok\b", line)), done.stderr
    assert before == {each: each.read_bytes() for each in (folder / "saves").iterdir()}

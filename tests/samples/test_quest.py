import json
import random
import re

import polib
import pytest
from support import ROOT, python, tap

import glengine as ge
from benchmarks import quest_player
from glengine.samples.quest import menus, moth, screen, things, villagers
from glengine.samples.quest.adventure import Adventure
from glengine.saves.slots import move

LONGEST = 30_000  # ticks


@pytest.fixture(autouse=True)
def in_english_with_own_saves(tmp_path):
    move(screen.SAVES, tmp_path)  # it was made at import, in the user's folder
    screen.WORDS.language = "en"
    yield
    screen.WORDS.language = "en"


def opened(scene=Adventure, **options):
    return ge.App(scene, size=screen.SIZE, pixel_art=True, headless=True, **options)


def skipped(app):
    tap(app, "backspace")
    assert not app.scene.is_busy
    return app.scene


def play(app, is_done, answers=quest_player.ANSWERS):
    while not is_done():
        assert app.scene.world.tick < LONGEST
        quest_player.press_keys(app, answers)
        app.step()


def press(app, *keys):
    for key in keys:
        tap(app, key)
        app.step(2)


def test_it_ends_the_same_with_fifty_reloads_in_new_processes():
    ticks = {"cutscene": [], "conversation": [], "boss": [], "other": []}
    with opened() as app:
        game = app.scene

        def is_over():
            if game.is_busy:
                kind = "cutscene" if game.can_skip else "conversation"
            else:
                kind = "boss" if game.place == "lair" else "other"
            ticks[kind] += [] if quest_player.is_answering(game) else [game.world.tick]
            return "finished" in game.deeds

        play(app, is_over)
        assert {"shared flame", "returned locket", "opened cell"} < game.deeds
        assert isinstance(app.scene, menus.TheEnd)
        unbroken = game.world.checksum()

    chance, counts = random.Random(1), {"cutscene": 10, "conversation": 10, "boss": 5, "other": 25}
    moments = sorted(t for kind in ticks for t in chance.sample(ticks[kind], counts[kind]))
    saved = None
    for tick in [*moments, LONGEST]:
        leg = ROOT / "tests/programs/quest_leg.py"
        done = python("-W", "error", leg, tick, PYTHONHASHSEED=str(tick))
        assert done.returncode == 0, done.stderr
        loaded, reached = json.loads(done.stdout)
        assert saved in (None, loaded), f"before tick {tick}"
        saved = reached
    assert saved == unbroken


def test_the_opening_and_two_doors_pass_the_check():
    with opened(check=True) as app:
        game = app.scene
        play(app, lambda: game.has("sword") and game.place == "village")


def test_the_barrow_passes_the_check():
    with opened(check=True) as app:
        game = skipped(app)
        game.bag["star_sword"] = 1
        game.deeds.add("opened barrow")
        game.go("barrow", "village")
        play(app, lambda: "opened plates" in game.deeds)


def test_a_hero_who_has_not_met_the_keeper_can_only_take_the_flame():
    with opened() as app:
        game = skipped(app)
        game.bag["star_sword"], game.hero.health = 1, 50
        game.go("lair", "barrow")
        play(app, lambda: game.talk.line and game.talk.line.choices)
        assert len(game.talk.line.choices) == 1
        game.talk.choose(0)
        tap(app, "backspace")
        assert game.deeds == {"finished"} and game.place == "village"
        press(app, "enter")
        assert app.scene.is_busy and not app.scene.deeds  # a new game


def test_fainting_in_the_lair_costs_coins_and_heals_the_queen():
    with opened() as app:
        game = skipped(app)
        game.coins = 10
        game.go("lair", "barrow")
        skipped(app).world.all(moth.Moth).health = 1
        while game.place == "lair":
            assert game.world.tick < LONGEST
            app.step()
        play(app, lambda: not game.is_busy)
        assert (game.coins, game.hero.health) == (5, 4)
        game.go("lair", "barrow")
        assert game.world.all(moth.Moth).health.tolist() == [moth.HEALTH]


def test_the_locket_can_be_sold_and_the_spade_bought():
    with opened() as app:
        game = skipped(app)
        game.bag["locket"] = 1
        for name in ("pedlar", "farmer"):
            game.tell(quest_player.find(game, villagers.Villager, name=name).use(game))
            play(app, lambda: not game.is_busy, ("Sell it", "Pay 10 coins"))
        assert (game.bag, game.coins, game.deeds) == ({"spade": 1}, 30, {"sold locket"})


def test_holes_and_cut_bushes_stay_while_the_hero_is_indoors():
    with opened() as app:
        game = skipped(app)
        game.bag |= {"sword": 1, "spade": 1}
        bushes = len(game.world.all(things.Bush))
        game.hero.teleport(game.grid.center_of((21, 27)))
        game.hero.facing = ge.Vec2(0, -1)
        for button in ("pad_a", "pad_x"):
            tap(app, button)
            app.step(30)
        game.go("inn", "village")
        game.go("village", "inn")
        assert game.tiles("Ground").terrain_at((21, 26)) == "Dug"
        assert len(game.world.all(things.Bush)) == bushes - 1


def test_a_hero_who_just_misses_a_door_is_led_in():
    with opened() as app:
        game = skipped(app)
        game.hero.teleport(game.spot("cottage") + ge.Vec2(13, 0))
        app.input.press("up")
        app.step(45)
        assert game.place == "cottage"


@pytest.mark.gl
def test_a_gamepad_saves_in_a_cutscene_and_loads_from_the_title_in_arabic():
    """In its own process, since other tests leave second copies of the game's modules here."""
    done = python(str(ROOT / "tests/programs/quest_by_gamepad.py"))
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("language", ["zh", "ar"])
def test_every_message_is_translated(language):
    folder = ROOT / "samples/quest"
    source = " ".join(path.read_text("utf-8") for path in folder.glob("*.py"))
    literals = re.findall(r'(?:lazy|gettext)\(((?:\s*"[^"]*")+)', source)
    messages = {"".join(re.findall('"([^"]*)"', each)) for each in literals}
    catalogue = polib.pofile(folder / f"locale/{language}.po")
    assert {each.msgid for each in catalogue.translated_entries()} == messages

"""Plays `quest` from a save, or from the start, to a tick or to its end: quest_leg.py TICK"""

import json
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))  # last, so that an installed glengine comes first

import glengine as ge
from benchmarks import quest_player
from glengine.samples.quest import adventure, menus, screen

has_save = bool(screen.SAVES.games())
with ge.App(ge.Scene if has_save else adventure.Adventure, size=screen.SIZE, headless=True) as app:
    if has_save:
        app.load_game(screen.SAVES, "slot 1")
    game = app.scene
    loaded = game.world.checksum()
    while game.world.tick < int(sys.argv[1]) and "finished" not in game.deeds:
        quest_player.press_keys(app)
        app.step()
    menus.save(game, "slot 1")
    print(json.dumps([loaded, game.world.checksum()]))

"""The benchmarks' ordinary games still play."""

import json

import pytest
from support import python

pytestmark = pytest.mark.gl
PROGRAM = """
import os, runpy, sys
sys.path.append(os.getcwd())  # last, or the clone would hide an installed wheel
from benchmarks.scenes import dungeon
dungeon.measure = lambda frame: [frame() for _ in range(200)] and 0
runpy.run_module("benchmarks.ours." + sys.argv.pop(1), run_name="__main__")
"""


@pytest.mark.parametrize("game", ["platformer 6", "towers 30 200"])
def test_a_game_scores(game, request):
    done = python("-c", PROGRAM, *game.split(), cwd=request.config.rootpath, GALLIUM_NOOP="1")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["score"] > 0

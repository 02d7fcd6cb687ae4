"""Files are found beside the game's code, whatever calls lie between."""

import warnings

import numpy as np
import pytest
from support import python

import glengine as ge
from glengine._core.slips import warn_once

CALLS = {
    "directly": "ge.Image.load(NAME)",
    "in a thread pool": "ThreadPoolExecutor().submit(ge.Image.load, NAME).result()",
    "through a pool's map": "next(ThreadPoolExecutor().map(ge.Image.load, [NAME]))",
    "through asyncio": "asyncio.run(asyncio.to_thread(ge.Image.load, NAME))",
    "through an installed library": "np.vectorize(ge.Image.load, [object])(NAME).item()",
    "for an animation": "ThreadPoolExecutor().submit(ge.Animation, [NAME]).result().frames[0]",
}


@pytest.mark.parametrize("way", CALLS)
def test_a_file_is_found_beside_the_game(tmp_path, way):
    (game := tmp_path / "game").mkdir()
    ge.Image(np.zeros((3, 5, 4), np.uint8)).save(game / "a.png")
    ge.Image(np.zeros((1, 1, 4), np.uint8)).save(tmp_path / "b.png")
    (game / "main.py").write_text(
        "import asyncio, numpy as np, glengine as ge\n"
        "from concurrent.futures import ThreadPoolExecutor\n"
        f"for NAME in ('a.png', 'b.png'): print({CALLS[way]}.size)"
    )
    done = python(game / "main.py", cwd=tmp_path)
    assert done.stdout.splitlines() == ["(5, 3)", "(1, 1)"], done.stderr


def test_the_nearest_of_the_games_modules_wins_even_with_a_name_of_pythons(tmp_path):
    (inner := tmp_path / "inner").mkdir()
    for folder, side in ((tmp_path, 2), (inner, 7)):
        ge.Image(np.zeros((side, side, 4), np.uint8)).save(folder / "a.png")
    (inner / "turtle.py").write_text("import glengine as ge\nprint(ge.Image.load('a.png').size)")
    (tmp_path / "main.py").write_text("import sys\nsys.path.insert(0, 'inner')\nimport turtle")
    assert python("main.py", cwd=tmp_path).stdout.strip() == "(7, 7)"


def test_a_slip_is_told_once_at_the_games_line():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for key in ("a", "a", "b"):
            warn_once(key, key)
    assert [(str(each.message), each.filename) for each in caught] == [
        ("a", __file__),
        ("b", __file__),
    ]

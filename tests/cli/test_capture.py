import numpy as np
import PIL.Image
import pytest
from PIL import ImageSequence

from glengine.cli import main

pytestmark = pytest.mark.gl

GAME = """
import glengine as ge

class Play(ge.Scene):
    background = "black"

    def start(self):
        self.world.spawn(ge.Entity, shape=ge.Box(8, 8), position=(10, 10), velocity=(60, 0))

ge.run(Play, size=(160, 20))
"""


@pytest.mark.parametrize(("ending", "count"), [("gif", 20), ("WEBP", 30)])
def test_a_recording_keeps_the_games_pace(tmp_path, ending, count):
    (game := tmp_path / "game.py").write_text(GAME)
    film = tmp_path / f"电影.{ending}"
    assert (
        main(
            [
                "play",
                str(game),
                "--headless",
                "--frames",
                "90",
                "--skip",
                "30",
                "--capture",
                str(film),
            ]
        )
        == 0
    )
    clock, frames = 0, 0
    with PIL.Image.open(film) as file:
        for frame in ImageSequence.Iterator(file):
            lit = np.flatnonzero(np.asarray(frame.convert("L"))[10] > 128)
            assert lit.mean() == pytest.approx(40.5 + clock * 0.06, abs=0.6)
            clock, frames = clock + frame.info["duration"], frames + 1
    assert (frames, clock) == (count, 1000)


def test_mistakes(tmp_path, capsys):
    assert main(["play", "balls", "--capture", "a.mp4"]) == 1
    assert "must end in .gif or .webp" in capsys.readouterr().err
    assert (
        main(["play", "balls", "--headless", "--frames", "0", "--capture", str(tmp_path / "a.gif")])
        == 1
    )
    assert "no frame was recorded" in capsys.readouterr().err and not list(tmp_path.iterdir())

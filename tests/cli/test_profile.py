import json
from itertools import pairwise

import pytest
from support import glengine

from glengine._ext.core import profiler
from glengine.cli import main

pytestmark = pytest.mark.gl

GAME = """
import time
import numpy as np
import glengine as ge

class Sloth(ge.Entity):
    def update(self, dt):
        end = time.perf_counter() + 0.004
        while time.perf_counter() < end:
            pass

class Ball(ge.Entity):
    shape, body = ge.Circle(6), "dynamic"

    def update(self, dt):
        pass

class Play(ge.Scene):
    def start(self):
        print("the game's own words")
        self.world.sleep = False
        self.world.spawn(Sloth)
        self.world.spawn_many(Ball, 3, position=[(10, 10), (21.95, 10), (60, 60)])
        self.grid = ge.ai.Grid(np.ones((9, 9), bool))

    def update(self, dt):
        self.grid.find_path((0, 0), (8, 8))
        self.world.nearest((0, 0))

ge.run(Play, size=(64, 64))
"""


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "game.py").write_text(GAME)
    return tmp_path


def test_a_slow_update_is_timed_and_the_phases_add_up(game, capsys):
    """A busy machine can make any phase longer, so these are only bounds from below."""
    assert main(["profile", "game.py", "--headless", "--frames", "61", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    phases = report["phases"]
    assert report["frames"] == 60 and phases["Sloth.update"]["median"] >= 3.99
    assert {"input", "Play.update", "AI", "broad phase", "narrow phase", "solver"} <= phases.keys()
    assert {"queries", "packing", "upload"} <= phases.keys() and report["gpu"]["worst"] >= 0
    assert sum(spread["mean"] for spread in phases.values()) <= report["frame"]["mean"] + 0.01
    assert {name: n["median"] for name, n in report["counts"].items()} == {
        "entities": 4, "pairs": 1, "draw calls": 1,
    }  # fmt: skip

    events = json.loads((game / "game.trace.json").read_text())["traceEvents"]
    frames = [event for event in events if event["name"] == "frame"]
    slow = [event for event in events if event["name"] == "Sloth.update"]
    assert len(frames) == len(slow) == 60 and {event["ph"] for event in events} == {"X"}
    for frame, inner in zip(frames, slow, strict=True):
        assert frame["ts"] < inner["ts"] < inner["ts"] + 3990 < frame["ts"] + frame["dur"]
    inside = events[1 : events.index(frames[1])]
    assert all(a["ts"] + a["dur"] == pytest.approx(b["ts"]) for a, b in pairwise(inside))
    assert sum(event["dur"] for event in inside) == pytest.approx(frames[0]["dur"])


def test_the_table_points_at_the_slowest_phase(game, capsys, monkeypatch):
    def by_a_made_up_clock(stop=profiler.stop):
        marks, pairs = stop()
        lengths = {"Sloth.update": 4_000_000, "Ball.update": 500_000}
        return [(name, start, lengths.get(name, 1000)) for name, start, _ in marks], pairs

    monkeypatch.setattr(profiler, "stop", by_a_made_up_clock)
    assert main(["profile", "game.py", "--headless", "--frames", "20", "--trace", "t.json"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in lines[1:3]] == ["ms", "frame"]
    rows = [line.split()[:2] for line in lines[3:5]]
    assert rows == [["Sloth.update", "4.000"], ["Ball.update", "0.500"]]
    assert (game / "t.json").exists()


def test_a_game_with_no_frames(game):
    done = glengine("profile", "game.py", "--headless", "--frames", "1", cwd=game)
    assert done.returncode == 1 and "drew fewer than two frames" in done.stderr

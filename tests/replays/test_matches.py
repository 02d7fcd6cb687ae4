from pathlib import Path

from matches import Field, Soldier
from programs import old_match

import glengine as ge

HERE = Path(__file__).parent


def test_a_match_that_the_first_release_recorded_plays_with_every_checksum(recwarn):
    with ge.App(old_match.Lobby, headless=True, replay=HERE / "match-format-1.replay") as app:
        app.step(1000)
        assert (app.scene.counts, app.scene.left) == ([179, 126, 90], [("p3", 210), ("p1", 291)])
    assert not recwarn


def test_format_4_has_commands():
    assert (HERE / "format-4.replay").read_bytes().startswith(b"GLEPLAY\n\4\0\0\0")
    with ge.App(Field, headless=True, replay=HERE / "format-4.replay") as app:
        app.step(1000)
        assert app.scene.heard == [(3, "p2", 42)]
        assert app.scene.world.all(Soldier).orders.tolist() == [1] * 5 + [0] * 25

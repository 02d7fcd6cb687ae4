import numpy as np
import pytest

from glengine.app.pacing import Pacer


def states(app, key, ticks):
    seen = []
    for _ in range(ticks):
        app.step()
        seen.append(
            "".join(n[0] for n in ("pressed", "held", "released") if getattr(app.input, n)(key))
        )
    return seen


def test_a_held_key(stage):
    app = stage()
    app.input.press("space")
    assert states(app, "space", 2) == ["ph", "h"]
    app.input.release("space")
    assert states(app, "space", 2) == ["r", ""]


def test_no_tap_is_lost_between_ticks(stage):
    app = stage()
    for _ in range(3):
        app.input.press("mouse_left")
        app.input.release("mouse_left")
    assert states(app, "mouse_left", 4) == ["phr", "phr", "phr", ""]


def test_direction(stage):
    app = stage()
    for key, expected in (
        ("d", (1, 0)),
        ("right", (1, 0)),
        ("up", (0.5**0.5, -(0.5**0.5))),
        ("a", (0, -1)),
    ):
        app.input.press(key)
        app.step()
        assert tuple(app.input.direction()) == pytest.approx(expected)
    with pytest.raises(ValueError, match="did you mean 'space'"):
        app.input.held("Spacebar")


@pytest.mark.parametrize("frame_rate", [24, 60, 144])
def test_what_is_drawn_keeps_exactly_one_tick_behind_the_clock(frame_rate):
    pacer, ticks = Pacer(60, 0), 0
    for now in np.random.default_rng(1).uniform(0.5, 1.5, 500).cumsum() / frame_rate:
        ticks += pacer.ticks_due(now)
        assert 0 < pacer.lag <= 1 and ticks - pacer.lag == pytest.approx(now * 60 - 1)


def test_catching_up_is_capped_and_a_pause_owes_nothing():
    pacer = Pacer(60, 0)
    assert pacer.ticks_due(30) == 6 and pacer.ticks_due(30.001) == 0
    pacer.skip_to(99)
    assert pacer.ticks_due(99.001) == 0

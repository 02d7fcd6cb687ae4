from main import SIZE, Play

import glengine as ge


def test_running_right_collects_coins():
    with ge.App(Play, size=SIZE, headless=True) as app:
        app.input.press("right")
        app.step(120)  # two seconds
        assert app.scene.score >= 3

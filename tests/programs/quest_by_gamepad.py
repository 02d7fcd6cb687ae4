"""Saves in a cutscene of `quest`, and loads that from its title in Arabic, by gamepad alone."""

import glengine as ge
from glengine.samples.quest import screen
from glengine.samples.quest.adventure import Adventure
from glengine.samples.quest.title import Title

OPTIONS = {"size": screen.SIZE, "pixel_art": True, "headless": True}


def press(app, *keys):
    for key in keys:
        app.input.press(key)
        app.step()
        app.input.release(key)
        app.step(3)


with ge.App(Adventure, **OPTIONS) as app:
    app.run(1)
    app.step(90)
    press(app, "pad_start", "pad_down", "pad_a", "pad_a")
    assert isinstance(app.scene, Adventure)
assert screen.SAVES.games()[0].thumbnail.size == (160, 100)
screen.SAVES.save("language", "ar")
with ge.App(Title, **OPTIONS) as app:
    press(app, "pad_down", "pad_a", "pad_a")
    assert app.scene.ui.theme.right_to_left and "الشعلة" in str(app.scene.talk.line.text)

"""Works an app's widgets as a player would."""

import pytest

import glengine as ge


class Player:
    def __init__(self, app):
        self.app, self.input, self.ui = app, app.input, app.scene.ui

    def tap(self, *chords):
        """Each is a control, or several joined by +."""
        for chord in chords:
            for change in (self.input.press, self.input.release):
                for control in (
                    chord.replace("ctrl", "left_control").replace("shift", "left_shift").split("+")
                ):
                    change(control)
                    self.app.step()

    def point(self, where, ticks=1):
        self.input.pointer = where.rect.center if isinstance(where, ge.ui.Widget) else where
        self.app.step(ticks)

    def click(self, where):
        self.point(where)
        self.tap("mouse_left")

    def drag(self, start, *stops, rest=10, drop=True):
        self.point(start)
        self.input.press("mouse_left")
        self.app.step()
        for stop in stops:
            self.point(stop)
        self.app.step(rest)
        if drop:
            self.input.release("mouse_left")
            self.app.step()

    def type(self, text):
        for character in text:
            self.input.type(character)
        self.app.step()

    def scroll(self, where, turns):
        self.point(where)
        self.input.scroll((0, turns))
        self.app.step()


@pytest.fixture
def player(stage):
    """On an empty scene of 400 by 300. `heard` has what got past the widgets."""
    player = Player(stage((400, 300)))
    player.heard = []
    events = player.app.events
    events.subscribe(ge.events.Pressed, lambda event: player.heard.append(event.control))
    events.subscribe(ge.events.Typed, lambda event: player.heard.append(event.text))
    events.subscribe(ge.events.Scrolled, lambda event: player.heard.append("wheel"))
    return player

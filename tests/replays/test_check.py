import random
import time

import menagerie
import pytest

import glengine as ge


class Enemy(ge.Entity):
    health: float


def run_checked(update, ticks=20, **declared):
    def start(self):
        self.enemy, self.plain, self._private, self.bag = self.world.spawn(Enemy), 0, 0, []

    body = {"start": start, "update": update, "__annotations__": dict.fromkeys(declared, int)}
    with ge.App(type("Play", (ge.Scene,), body | declared), headless=True, check=True) as app:
        app.step(ticks)
        return app.scene


def on_tick_5(action):
    return lambda self, dt: self.world.tick == 4 and action(self)


def count_privately(self):
    self._private += 1
    self.enemy.health = self._private


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (
            lambda s: setattr(s.enemy, "health", random.random()),
            r"tick 5 of Play.* Enemy\.health\. ",
        ),
        (lambda s: setattr(s, "score", time.perf_counter_ns()), r"again, in Play\.score\. Look"),
        (lambda s: s.world.after(random.random(), print), "in a timer that calls print"),
        (lambda s: s.world.spawn_many(Enemy, random.randrange(10**5)), "in the number of Enemy"),
        (lambda s: setattr(s, "plain", 1), r"^Play\.plain changed in tick 5.*not declared"),
        (lambda s: s.bag.append(1), r"^Play\.bag changed"),
        (lambda s: setattr(s.enemy, "angry", True), r"^Enemy\.angry changed"),
        (count_privately, r"Enemy\.health.*depend on Play\._private"),
    ],
)
def test_it_names_the_cause(action, message):
    with pytest.raises(ge.DesyncError, match=message):
        run_checked(on_tick_5(action), score=0)


def test_an_honest_game_passes_and_its_effects_happen_once():
    calls = []

    def update(self, dt):
        self.score += 1
        self._private = time.perf_counter()
        if self.score == 3:
            self.enemy.destroy()
            saves = ge.Saves("game")
            saves.save("count", saves.load("count", 0) + 1)
            self.app.when_final(calls.append, "final")
        if self.score == 6:
            self.app.push(ge.Scene)
            self.app.pop()

    assert run_checked(update, score=0).score == 20
    assert calls == ["final"] and ge.Saves("game").load("count") == 1


def test_checking_does_not_change_the_game():
    with menagerie.open_app() as plain, menagerie.open_app(check=True) as checked:
        assert menagerie.trace(checked, 130) == menagerie.trace(plain, 130)

"""Title, play, pause and game over."""

import glengine as ge

from .battle import Battle
from .things import HEIGHT, WIDTH

INK, PAPER, GOLD, MUTED = "#10162a", "#f4f7ff", "#ffd166", "#b4c2de"
FLIGHT_KEYS = ("space", "left", "right", "up", "down", "w", "a", "s", "d")


def card(canvas: ge.Canvas, top: float, heading: str, lead: str, keys: dict[str, str]) -> None:
    middle = WIDTH / 2
    area = (middle - 230, top, 460, 166 + 30 * len(keys))
    canvas.rect(area, color=INK + "e0", radius=18)
    canvas.rect(area, color=PAPER + "40", radius=18, outline=2)
    canvas.text(heading, (middle, top + 56), size=52, color=GOLD, anchor="center")
    canvas.text(lead, (middle, top + 110), size=23, color=PAPER, anchor="center")
    for row, (key, action) in enumerate(keys.items()):
        y = top + 160 + 30 * row
        canvas.text(key, (middle - 10, y), size=18, color=PAPER, anchor="right")
        canvas.text(action, (middle + 10, y), size=18, color=MUTED, anchor="left")


def toggle_fullscreen(scene: ge.Scene) -> None:
    if scene.input.pressed("f11"):
        scene.app.fullscreen = not scene.app.fullscreen


class Title(Battle):
    def __init__(self, best: int = 0) -> None:
        self.best = best

    def update(self, dt: float) -> None:
        super().update(dt)
        toggle_fullscreen(self)
        if self.input.pressed("space") or self.input.pressed("enter"):
            self.app.switch(Play(self.best))
        elif self.input.pressed("escape"):
            self.app.quit()
        elif self.app.headless and self.world.time >= 1:
            self.app.switch(Play(self.best, demo=True))

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        keys = {
            "Arrows or WASD": "fly",
            "Space": "fire",
            "P": "pause",
            "Tab": "show the aces' plans",
            "F11": "full screen",
            "Esc": "quit",
        }
        card(canvas, 130, "ISLAND PATROL", "Press Space to take off", keys)


class Play(Battle):
    """As a `demo`, the autopilot flies until someone touches a key."""

    def __init__(self, best: int = 0, *, demo: bool = False) -> None:
        self.best = best
        self.demo = demo

    def controls(self) -> tuple[ge.Vec2, bool]:
        self.demo = self.demo and not any(map(self.input.held, FLIGHT_KEYS))
        if self.demo:
            return super().controls()
        return self.input.direction(), self.input.held("space")

    def update(self, dt: float) -> None:
        super().update(dt)
        toggle_fullscreen(self)
        if self.lives and (self.input.pressed("p") or self.input.pressed("escape")):
            self.app.push(Pause(max(self.best, self.score)))

    def pause(self) -> None:
        if self.app.paused:  # minimised: come back to the pause screen, not to a bullet
            self.app.push(Pause(max(self.best, self.score)))

    def out_of_lives(self) -> None:
        self.app.push(GameOver(self.score, self.best, demo=self.demo))

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        canvas.rect((0, 0, WIDTH, 40), color=INK + "b0")
        canvas.text(f"{self.score:,}", (14, 20), size=24, color=GOLD, anchor="left")
        canvas.text(f"Wave {max(self.wave, 1)}", (WIDTH / 2, 20), color=MUTED, anchor="center")
        for life in range(self.lives):
            canvas.image("art/player.png", (WIDTH - 26 - 34 * life, 20), scale=0.5)


class Menu(ge.Scene):
    overlay = True

    def leave_for(self, scene: ge.Scene) -> None:
        self.app.pop()
        self.app.switch(scene)

    def draw(self, canvas: ge.Canvas) -> None:
        canvas.rect((0, 0, WIDTH, HEIGHT), color=INK + "60")


class Pause(Menu):
    def __init__(self, best: int) -> None:
        self.best = best

    def update(self, dt: float) -> None:
        toggle_fullscreen(self)
        if self.input.pressed("p") or self.input.pressed("escape"):
            self.app.pop()
        elif self.input.pressed("q"):
            self.leave_for(Title(self.best))

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        card(canvas, 240, "PAUSED", "Stars add a gun", {"P or Esc": "fly on", "Q": "give up"})


class GameOver(Menu):
    def __init__(self, score: int, best: int, *, demo: bool) -> None:
        self.score = score
        self.best = max(best, score)
        self.demo = demo

    def update(self, dt: float) -> None:
        toggle_fullscreen(self)
        if self.input.pressed("enter"):
            self.leave_for(Play(self.best))
        elif self.input.pressed("escape") or (self.demo and self.world.time > 2):
            self.leave_for(Title(self.best))

    def draw(self, canvas: ge.Canvas) -> None:
        super().draw(canvas)
        lead = f"Score {self.score:,}      Best {self.best:,}"
        card(canvas, 240, "GAME OVER", lead, {"Enter": "fly again", "Esc": "title"})

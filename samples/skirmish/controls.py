"""The mouse and the keys. They change only the selection and the camera, and send commands."""

from typing import TYPE_CHECKING

import numpy as np

import glengine as ge

from .battle import footprint
from .orders import PLANS, Build, March, Plan, Produce
from .pieces import Building, Factory, Piece, Unit

if TYPE_CHECKING:
    from .play import Play

SCROLL, EDGE = 900, 4  # pixels a second, and how near the window's edge the pointer scrolls
GREEN, RED = "#9dffb0", "#ff7a6b"


class Controls:
    def __init__(self, game: "Play") -> None:
        self.game = game
        self.selected: list[Piece] = []
        self.plan: Plan | None = None  # what the next click builds
        self.corner: ge.Vec2 | None = None  # of the box that is being dragged
        self.ping = ge.Vec2(), GREEN, -1.0  # the last order's place, colour and time
        self.has_pointed = False

    def update(self, dt: float) -> None:
        keys = self.game.input
        self.scroll(dt)
        if self.game.team is None:
            self.selected, self.plan = [], None
            return
        if keys.pressed("space"):
            self.select_army()
        if self.plan:
            self.place(self.plan)
        elif keys.pressed("mouse_right"):
            self.send_to(self.game.minimap.pointed() or keys.world_pointer)
        elif keys.pressed("mouse_left") and not self.game.minimap.pointed():
            self.corner = keys.world_pointer
        if self.corner is not None and not keys.held("mouse_left"):
            self.select(self.box(self.corner))
            self.corner = None

    def scroll(self, dt: float) -> None:
        keys, camera = self.game.input, self.game.camera
        self.has_pointed |= bool(keys.pointer_delta)
        x, y = (
            self.has_pointed * ((size - EDGE <= at <= size) - (0 <= at < EDGE))
            for at, size in zip(keys.pointer, self.game.app.size, strict=True)
        )
        camera.position = camera.view.center + (keys.direction() + ge.Vec2(x, y)) * SCROLL * dt
        if keys.held("mouse_left") and self.corner is None and (to := self.game.minimap.pointed()):
            camera.teleport(to)

    def box(self, corner: ge.Vec2) -> ge.Rect:
        way = self.game.input.world_pointer - corner
        return ge.Rect.from_center(corner + way / 2, (abs(way.x) + 6, abs(way.y) + 6))

    def select(self, box: ge.Rect) -> None:
        """Buildings count only if the box holds no unit."""
        found = [each for each in self.game.world.in_rect(box, Piece) if self.is_own(each)]
        found = [each for each in found if isinstance(each, Unit)] or found
        kept = self.living() if self.game.input.held("left_shift") else []
        self.selected = list(dict.fromkeys(kept + found))

    def select_army(self) -> None:
        self.selected = [unit for unit in self.game.world.all(Unit) if self.is_own(unit)]

    def is_own(self, piece: Piece) -> bool:
        return piece.team == self.game.team

    def living(self) -> list[Piece]:
        self.selected = [piece for piece in self.selected if piece.alive]
        return self.selected

    def factories(self) -> list[Factory]:
        return [piece for piece in self.living() if isinstance(piece, Factory)]

    def send_to(self, to: ge.Vec2) -> None:
        if self.living():
            attack = not self.game.input.held("left_shift")
            self.game.input.send_command(March(self.selected, to, attack))
            self.acknowledge(to, RED if attack else GREEN)

    def produce(self, tanks: bool) -> None:
        self.game.input.send_command(Produce(self.factories(), tanks))

    def choose_plan(self, plan: Plan) -> None:
        self.plan = plan

    def place(self, plan: Plan) -> None:
        keys = self.game.input
        if keys.pressed("mouse_right"):
            self.plan = None
        elif keys.pressed("mouse_left") and not self.objection(plan):
            keys.send_command(Build(plan, keys.world_pointer))
            self.acknowledge(keys.world_pointer, GREEN)
            self.plan = None

    def objection(self, plan: Plan) -> str:
        game = self.game
        if game.team is None or game.minimap.pointed():
            return "Point at the ground"
        return game.objection(game.team, PLANS[plan], game.input.world_pointer)

    def acknowledge(self, at: ge.Vec2, color: str) -> None:
        """At once, since an order takes a moment to reach the other machines."""
        self.ping = at, color, self.game.world.time
        self.game.audio.play(self.game.assets.sound("../sound/coin.wav"), volume=0.15, pitch=0.7)

    def draw(self, canvas: ge.Canvas) -> None:
        """In the world's coordinates."""
        self.draw_marks(canvas)
        at, color, when = self.ping
        if (age := self.game.world.time - when) < 0.4:
            canvas.circle(at, 30 - 60 * age, color=color, outline=3)
        if self.corner is not None:
            canvas.rect(self.box(self.corner), color=GREEN + "28")
            canvas.rect(self.box(self.corner), color=GREEN, outline=1.5)
        if self.plan:
            area = footprint(PLANS[self.plan], self.game.input.world_pointer)
            objection = self.objection(self.plan)
            color = RED if objection else GREEN
            canvas.image(f"art/{self.plan}.png", area.center, color=color + "b0")
            canvas.text(objection, (area.center.x, area.y - 14), size=15, anchor="center")

    def draw_marks(self, canvas: ge.Canvas) -> None:
        rings: dict[float, list[ge.Vec2]] = {}
        for piece in self.living():
            if isinstance(piece, Building):
                area = footprint(type(piece), piece.position)
                canvas.rect(area.inflate(2), color=GREEN, outline=2, radius=6)
            else:
                rings.setdefault(piece.radius, []).append(piece.draw_position)
        for radius, places in rings.items():
            canvas.circle(np.array(places), radius + 2, color=GREEN + "d0", outline=1.2)
        for factory in self.factories():
            rally = self.game.routes.goals[factory.route]
            canvas.line(factory.position, rally, color=GREEN + "80", width=2)
            canvas.circle(rally, 6, color=GREEN)

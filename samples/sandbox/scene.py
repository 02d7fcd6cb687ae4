"""The playground, and its controls."""

import glengine as ge
from glengine.physics import DistanceJoint, MouseJoint

from . import toys

SIZE = (1200, 675)
BAR = 36
KEYS = (
    "Drag: move    Right click: drop a toy    Left, Right: drive    Space: fire    "
    "C: cut ropes    Tab: show physics    R: reset    Esc: quit"
)
LAND = [
    (0, 470), (150, 470), (190, 466), (225, 456), (255, 452), (285, 458), (315, 470), (380, 470),
    (396, 560), (440, 622), (530, 642), (620, 622), (664, 560), (680, 470), (720, 470), (770, 484),
    (820, 512), (860, 520), (1200, 520), (1200, 675), (0, 675),
]  # fmt: skip


class Sandbox(ge.Scene):
    background = "#171c2e"
    ropes: list[DistanceJoint]
    car: toys.Car
    belt: toys.Belt
    grip: MouseJoint | None = None

    def start(self) -> None:
        world = self.world
        world.gravity = (0, 900)
        world.bounds = (0, BAR, SIZE[0], SIZE[1] - BAR)
        world.spawn(toys.Ground, shape=ge.Polygon(LAND))
        toys.build_pyramid(world, 910, 520)
        toys.build_bridge(world, 384, 676, 475)
        hand = toys.build_ragdoll(world, 360, 170)
        wrecker = world.spawn(
            toys.Toy, shape=ge.Circle(26), position=(860, 330), density=3, color="#c8b6ff"
        )
        self.ropes = [
            toys.hang(hand, ge.Vec2(500, BAR), hand.position + ge.Vec2(10, 0)),
            toys.hang(wrecker, ge.Vec2(860, BAR), wrecker.position - ge.Vec2(0, 26)),
        ]
        self.belt = toys.build_loader(world, 110, 180)
        self.car = toys.Car(world, 90, 436)

    def update(self, dt: float) -> None:
        keys, pointer = self.input, self.reachable_pointer()
        self.drag(pointer)
        self.car.drive(keys.direction().x)
        if keys.pressed("mouse_right"):
            toys.drop_something(self.world, pointer)
        if keys.pressed("space"):
            muzzle = self.car.body.position + ge.Vec2(0, -44).rotate(self.car.body.angle)
            aim = (pointer - muzzle).normalize()
            self.world.spawn(toys.Cannonball, position=muzzle, velocity=aim * 1800)
        if keys.pressed("c"):
            self.ropes[0].destroy()
            self.ropes[1].destroy()
        if keys.pressed("tab"):
            self.show_physics = not self.show_physics
        if keys.pressed("r"):
            self.app.switch(Sandbox)
        if keys.pressed("escape"):
            self.app.quit()

    def reachable_pointer(self) -> ge.Vec2:
        return ge.Rect(0, BAR, SIZE[0], SIZE[1] - BAR).clamp(self.input.pointer)

    def drag(self, pointer: ge.Vec2) -> None:
        if self.grip and not (self.grip.alive and self.input.held("mouse_left")):
            self.grip.destroy()
            self.grip = None
        if self.grip:
            self.grip.target = pointer
        elif self.input.pressed("mouse_left"):
            hit = self.world.nearest(pointer, toys.Toy, within=12)
            if hit:
                self.grip = MouseJoint(hit.target, hit.point)

    def draw(self, canvas: ge.Canvas) -> None:
        for i in range(11):
            along = (16 * i + self.belt.surface_velocity.x * self.world.time) % 176 - 88
            canvas.circle((self.belt.x + along, self.belt.y - 3), 2, color="#ffd166")
        for rope in self.ropes:
            if rope.alive:
                canvas.line(*rope.anchors, color="#c99a6b", width=2)
        if self.grip and self.grip.alive:
            target, spot = self.grip.anchors
            canvas.line(target, spot, color="#ffffffb0", width=2)
            canvas.circle([tuple(target), tuple(spot)], 4)
        canvas.rect((0, 0, SIZE[0], BAR), color="#0e111c")
        bodies = self.world.all(toys.Toy)
        canvas.text(f"{len(bodies)} bodies", (14, BAR / 2), size=16, anchor="left")
        canvas.text(KEYS, (SIZE[0] - 14, BAR / 2), size=16, anchor="right", color="#aab2c8")

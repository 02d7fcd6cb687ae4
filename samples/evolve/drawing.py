"""The track, the walkers and the plot, on a canvas."""

from collections.abc import Iterable

import numpy as np

import glengine as ge

from . import cars, walkers
from .training import Training

SIZE, VIEW_WIDTH = (1280, 720), 940
PAPER, MUTED, LINES, PANEL = "#f4f7ff", "#9aa6c4", "#2a3148", "#151927"
GOLD, BLUE, RED = "#ffc857", "#4cc9f0", "#ff6b6b"
MIDDLE = np.array([VIEW_WIDTH / 2, SIZE[1] / 2])
PLOT = ge.Rect(VIEW_WIDTH + 56, 250, 256, 190)

ROAD = np.stack(cars.EDGES, 1).reshape(-1, 2)
STRIP = (np.arange(len(ROAD))[:, None] + (0, 1, 2)) % len(ROAD)


def draw_track(canvas: ge.Canvas, middle: np.ndarray) -> None:
    canvas.rect((0, 0, *SIZE), color="#1f4032")
    canvas.triangles(ROAD + middle, indices=STRIP, color="#383e52")
    for edge in cars.EDGES:
        points = (edge + middle).tolist()
        for n, point in enumerate(points):
            canvas.line(points[n - 1], point, width=4, color=RED if n % 4 < 2 else PAPER)
    for start, end in (cars.CENTRE + middle).reshape(-1, 4, 2)[:, 1:3].tolist():
        canvas.line(start, end, width=2, color="#ffffff30")
    inner, outer = (ge.Vec2(*edge[0] + middle) for edge in cars.EDGES)
    for n in range(20):
        middle_of_square = inner.lerp(outer, (n // 2 + 0.5) / 10) + ge.Vec2(0, n % 2 * 6)
        square = ge.Rect.from_center(middle_of_square, (6, 6))
        canvas.rect(square, color=PAPER if (n // 2 + n) % 2 else PANEL)


def draw_car(canvas: ge.Canvas, at: Iterable[float], angle: float, color: str) -> None:
    at = ge.Vec2(*at)
    canvas.rect(ge.Rect.from_center(at, (20, 11)), color=color, radius=3, angle=angle)
    cabin = ge.Rect.from_center(ge.Vec2.from_angle(angle, 2.5) + at, (5, 8))
    canvas.rect(cabin, color="#10131fb0", radius=1.5, angle=angle)


def draw_cars(canvas: ge.Canvas, task: cars.Cars) -> None:
    """The leader shows its rays."""
    draw_track(canvas, MIDDLE)
    places, angles = (task.cars.position + MIDDLE).tolist(), task.cars.angle.tolist()
    for place, angle in zip(places, angles, strict=True):
        draw_car(canvas, place, angle, BLUE + "a0")
    leader = int(task.cars.laps.argmax())
    for ray, distance in zip(cars.RAYS, task.look()[leader], strict=True):
        end = ge.Vec2.from_angle(angles[leader] + ray, distance) + places[leader]
        canvas.line(places[leader], end, width=1, color=GOLD + "90")
        canvas.circle(end, 2.5, color=GOLD)
    draw_car(canvas, places[leader], angles[leader], GOLD)


def draw_walkers(canvas: ge.Canvas, task: walkers.Walkers, look_at: float, record: float) -> None:
    zoom, shift = 2, np.array([VIEW_WIDTH * 0.6 - 2 * look_at, 540])
    canvas.rect((0, 0, VIEW_WIDTH, SIZE[1]), color=ge.Gradient("#1d2b53", "#7e5a7a"))
    ground = np.column_stack([walkers.X, walkers.Y]) * zoom + shift
    ground = ground[(ground[:, 0] > -100) & (ground[:, 0] < VIEW_WIDTH + 100)]
    canvas.polygon([*ground, (VIEW_WIDTH + 100, SIZE[1]), (-100, SIZE[1])], color="#2b2233")
    canvas.polyline(ground, width=5, color="#6abe6a")
    for metre in range(0, 80, 2):
        x = metre * walkers.METRE * zoom + shift[0]
        canvas.text(f"{metre} m", (x, 610), size=18, color=MUTED, anchor="top")
    if record > 0:
        x = record * walkers.METRE * zoom + shift[0]
        canvas.line((x, 540), (x, 300), width=3, color=PAPER)
        canvas.polygon([(x, 300), (x + 50, 318), (x, 336)], color=RED)
    limbs = task.world.all(walkers.Limb)
    places = np.hstack([task.hulls.position[:, None], limbs.position.reshape(-1, 4, 2)])
    angles = np.column_stack([task.hulls.angle, limbs.angle.reshape(-1, 4)])
    ranked = np.argsort(task.scores + 1000 * task.standing)[-30:].tolist()
    for copy in ranked:
        color = GOLD if copy == ranked[-1] else BLUE + ("48" if task.standing[copy] else "18")
        parts = zip((places[copy] * zoom + shift).tolist(), angles[copy].tolist(), strict=True)
        for n, (place, angle) in reversed(list(enumerate(parts))):
            shape = walkers.LIMB if n else walkers.HULL
            box = ge.Rect.from_center(place, (shape.width * zoom, shape.height * zoom))
            shade = "#c9962e" if color == GOLD and n > 2 else color  # the far leg
            canvas.rect(box, color=shade, radius=min(box.size) / 2, angle=angle)
    eye = ge.Vec2(17, -2).rotate(angles[ranked[-1], 0]) + places[ranked[-1], 0]
    canvas.circle(eye * zoom + shift, 6, color=PANEL)


def draw_plot(canvas: ge.Canvas, training: Training) -> None:
    top, last = max([1.0, *training.best]) * 1.1, max(len(training.best) - 1, 10)
    for n in range(5):
        y = PLOT.bottom - PLOT.height * n / 4
        canvas.line((PLOT.x, y), (PLOT.right, y), width=1, color=LINES)
        canvas.text(f"{top * n / 4:.1f}", (PLOT.x - 8, y), size=14, color=MUTED, anchor="right")
    canvas.text("generation 1", (PLOT.x, PLOT.bottom + 8), size=14, color=MUTED)
    canvas.text(last + 1, (PLOT.right, PLOT.bottom + 8), size=14, color=MUTED, anchor="top_right")
    curves = (training.best, GOLD, "best so far", 0), (training.average, BLUE, "average", 100)
    for values, color, name, offset in curves:
        canvas.text(name, (PLOT.x + offset, PLOT.y - 30), size=16, color=color)
        points = [
            (PLOT.x + PLOT.width * n / last, PLOT.bottom - PLOT.height * max(value, 0) / top)
            for n, value in enumerate(values)
        ]
        if len(points) > 1:
            canvas.polyline(points, width=2.5, color=color)
        if points:
            canvas.circle(points[-1], 4, color=color)

"""Flat tiles: terrains by their corners, floors, walls and what grows underfoot."""

import math
from collections.abc import Callable

from PIL import Image

from scripts.art.quest import brush as b
from scripts.art.quest.brush import Brush, Ramp, digits


def grass(seed: int) -> Image.Image:
    pen = Brush(16, 16, seed)
    pen.box(0, 0, 16, 16, b.GRASS[2])
    pen.speckle(4, b.GRASS[3], width=2)
    for _ in range(seed % 3):
        tuft = pen.chance.choice(("3.3 1.1 .1.", ".3... .1.3. 1..1.", "3.. 1.3 .11"))
        pen.rows(tuft, pen.chance.randrange(11), pen.chance.randrange(13), digits(b.GRASS))
    return pen.image


def plain(colors: Ramp, tone: int, seed: int, count: int = 9) -> Image.Image:
    pen = Brush(16, 16, seed)
    pen.box(0, 0, 16, 16, colors[tone])
    pen.speckle(count, colors[tone - 1], colors[tone + 1], width=2)
    return pen.image


def water(frame: int) -> Image.Image:
    pen = Brush(16, 16)
    pen.box(0, 0, 16, 16, b.WATER[2])
    for number, (x, y) in enumerate(((1, 3), (9, 11))):
        ripple = ("..... .333.", ".333. 3...3", ".343. .....")[(frame + number) % 3]
        pen.rows(ripple, x + frame % 2, y, digits(b.WATER))
    return pen.image


def thicket() -> Image.Image:
    pen = Brush(48, 48)
    pen.box(0, 0, 48, 48, b.PINE[0])
    for row in range(7):
        for column in range(7):
            x, y = column * 8 + row % 2 * 4, row * 8 + column % 2 * 3
            pen.ball(x, y, 5, 4.5, b.PINE, -0.8 + (row + column) % 2 * 0.5)
    return pen.image.crop((16, 16, 32, 32))


def cobbles(seed: int) -> Image.Image:
    pen = Brush(16, 16, seed)
    pen.box(0, 0, 16, 16, b.SAND[1])
    for y in range(0, 16, 4):
        for x in range(-(y % 8), 16, 8):
            pen.draw.rounded_rectangle(
                (x, y, x + 6, y + 2), 1, pen.chance.choice(("#c8bca8", "#bcae9c", "#d4c8b0"))
            )
    return pen.image


def patch(corners: int, fill: Image.Image, level: float, rim: Ramp, bank: Ramp = ()) -> Image.Image:
    """`fill` around the corners whose bits are set, from the top left in reading order.

    `rim` is the colours of its edge from the outside in. `bank` replaces them on its north side.
    """

    def height(x: float, y: float) -> float:
        u, v = (min(max((each + 0.5) / 16, 0), 1) for each in (x, y))
        weights = ((1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v)
        ripple = (
            math.sin(x * math.pi / 4 + 1)
            + math.sin(y * math.pi / 4)
            + math.sin((x + y) * math.pi / 8)
        )
        return sum(w for bit, w in enumerate(weights) if corners >> bit & 1) + 0.028 * ripple

    pen = Brush(16, 16)
    pen.put(fill)
    for y in range(16):
        for x in range(16):
            depth = math.floor((height(x, y) - level) * 15)
            colors = bank if bank and height(x, y + 4) - height(x, y - 4) > 0.2 else rim
            if depth < 0:
                pen.dot(x, y, "#00000000")
            elif depth < len(colors) and corners != 15:
                pen.dot(x, y, colors[depth])
    return pen.image


def dug(corners: int, seed: int) -> Image.Image:
    pen, rim = Brush(16, 16), (b.GRASS[1], b.EARTH[4], b.EARTH[3])
    pen.put(grass(0))
    pen.put(patch(corners, plain(b.EARTH, 2, seed, 16), 0.62, rim, (b.GRASS[0], *b.EARTH[:2])))
    return pen.image


SHORE, BANK = (
    (b.GRASS[1], b.SAND[2], b.WATER[4], b.WATER[3]),
    (b.GRASS[0], *b.EARTH[2:0:-1], *b.WATER[:2]),
)
# For each terrain, a tile from its corners and a variant's number.
TERRAINS: dict[str, Callable[[int, int], Image.Image]] = {
    "Dug": dug,
    "Road": lambda corners, n: patch(
        corners, plain(b.SAND, 2, n, 6), 0.42, (b.GRASS[1], b.SAND[1])
    ),
    "Cobbles": lambda corners, n: patch(corners, cobbles(n), 0.4, (b.SAND[0],)),
    "Water": lambda corners, n: patch(corners, water(n), 0.2, SHORE, BANK),
    "Thicket": lambda corners, n: patch(corners, thicket(), 0.2, (b.SHADOW, b.SHADOW, b.PINE[0])),
}


def flowers(colors: Ramp, seed: int) -> Image.Image:
    pen = Brush(16, 16, seed)
    for x, y in pen.chance.sample(((1, 1), (9, 3), (3, 9), (11, 10)), 3):
        pen.rows(".4. 4y3 .3. .g. gg.", x, y, digits(colors) | {"y": b.FIRE[2], "g": b.GRASS[0]})
    return pen.image


def litter(text: str, colors: Ramp) -> Image.Image:
    pen = Brush(16, 16)
    pen.rows(text, 3, 5, digits(colors))
    return pen.image


def planks(seed: int, colors: Ramp = b.WOOD) -> Image.Image:
    pen = Brush(16, 16, seed)
    for y in range(0, 16, 4):
        pen.box(0, y, 16, 4, colors[2])
        pen.box(0, y, 16, 3, colors[3])
        pen.box(pen.chance.randrange(24), y, 1, 3, colors[2])
    return pen.image


def flagstones(seed: int) -> Image.Image:
    pen, colors = Brush(16, 16, seed), b.ramp("000000 4a4c68 5e627e 6c718c 7c829c")
    for x, y, side in [(0, 0, 16)] if seed % 2 else [(x, y, 8) for x in (0, 8) for y in (0, 8)]:
        pen.block(x, y, side, side, colors, 2)
    pen.speckle(5, colors[1], colors[3], *[b.PINE[3]] * (seed == 2), width=2)
    if seed == 3:
        pen.line(colors[1], (3, 2), (6, 6), (5, 9), (9, 12))
    return pen.image


def wall_face(seed: int, is_home: bool) -> Image.Image:
    pen = Brush(16, 16, seed)
    if is_home:
        pen.box(0, 0, 16, 16, b.PLASTER[2])
        pen.box(0, 0, 16, 2, b.PLASTER[1])
        pen.block(0, 0, 3, 16, b.WOOD)
        pen.block(0, 12, 17, 4, b.WOOD)
        if seed == 3:
            pen.block(5, 2, 9, 9, b.WOOD)
            pen.rows("443.433 433.333 ....... 333.332 333.322", 6, 4, digits(b.WATER))
    else:
        pen.bricks(0, 0, 16, 16, b.CRYPT)
        pen.box(0, 15, 16, 1, b.CRYPT[0])
        if seed == 3:
            pen.rows("2332.23 .32...2 .2....3 .3..... .2.....", 4, 0, digits(b.PINE))
    return pen.image


def wall_top(open_sides: int, colors: Ramp) -> Image.Image:
    """The bits are north, east, south and west."""
    pen = Brush(16, 16)
    pen.box(0, 0, 16, 16, b.CRYPT[0])
    for bit, (x, y) in enumerate(((0, 0), (11, 0), (0, 11), (0, 0))):
        for along in (0, 8) if open_sides >> bit & 1 else ():
            pen.block(*((x, along, 5, 8) if bit % 2 else (along, y, 8, 5)), colors, 2)
    return pen.image


def tiles() -> dict[str, Image.Image]:
    made = {f"grass {n}": grass(n) for n in range(6)}
    for n, colors in enumerate((b.PLASTER, b.BLOSSOM, b.STRAW, b.BLUE)):
        made[f"flowers {n}"] = flowers(colors, n)
        made[f"planks {n}"], made[f"flagstones {n}"] = planks(n), flagstones(n)
        made[f"home face {n}"], made[f"crypt face {n}"] = wall_face(n, True), wall_face(n, False)
    for n in range(16):
        made[f"home top {n}"], made[f"crypt top {n}"] = wall_top(n, b.WOOD), wall_top(n, b.STONE)
    shade, wall, low = Brush(16, 16), Brush(16, 16), Brush(16, 16)
    shade.box(0, 0, 16, 4, b.SHADOW)
    wall.box(0, 0, 16, 16, "#ff000080")
    low.box(0, 0, 16, 16, "#ffff0080")
    return made | {
        "tufts": litter("..4....4.. 4.3.4..3.4 3.1.3.41.3 1.1.1.31.1 .000..100.", b.GRASS),
        "pebbles": litter(".43..... 4332.... .211..43 ......21", b.STONE),
        "lily": litter(".3333.. 334433. 333.... 233332. .2222..", b.LEAF),
        "bones": litter(".333..... 33332...3 30302..3. .332..3.. .2.2.33..", b.PLASTER),
        "shade": shade.image,
        "wall": wall.image,
        "low": low.image,
    }

"""Things of several tiles: trees, buildings and furniture."""

from PIL import Image

from scripts.art.quest import brush as b
from scripts.art.quest.brush import Brush, Ramp, digits
from scripts.art.quest.things import flame


def tree(leaves: Ramp, seed: int) -> Image.Image:
    pen = Brush(48, 64, seed)
    pen.block(20, 40, 8, 20, b.WOOD)
    pen.rows("..32222221.. .3222122211. 322.2212.111", 18, 58, digits(b.WOOD))
    pen.box(20, 44, 8, 6, b.WOOD[1])
    pen.line(b.WOOD[1], (23, 50), (23, 56))
    pen.ball(24, 28, 20, 19, leaves, -1.6)
    for y, reach in ((41, 11), (35, 16), (28, 17), (21, 15), (14, 9)):
        for x in range(24 - reach, 25 + reach, reach * 2 // (2 + reach // 7)):
            at = y + pen.chance.randint(-2, 2)
            pen.ball(x, at, 6, 5.5, leaves, (28 - at) / 17 + (24 - x) / 34 - 0.2)
    return pen.outlined((24, 59, 17, 5), leaves[0])


def pine() -> Image.Image:
    pen = Brush(48, 64)
    pen.block(21, 48, 6, 13, b.WOOD)
    for bottom, reach in ((50, 18), (39, 15), (28, 11), (18, 7)):
        for x in sorted(range(-reach, reach + 1, 3), key=lambda x: -abs(x)):
            tip = bottom + 3 - abs(x) // 4 + x % 2
            tone = 2 + (x < 0) + (x < 0 and x % 2) - (x > reach / 2)
            pen.draw.polygon(
                [(24, bottom - 16), (22 + x, tip - 2), (24 + x, tip), (26 + x, tip - 2)],
                b.PINE[tone],
            )
            pen.line(b.PINE[1], (22 + x, tip - 1), (24 + x, tip + 1), (26 + x, tip - 1))
    return pen.outlined((24, 59, 14, 4), b.PINE[0])


def house(cells: int, roof: Ramp, of_stone: bool = False, emblem: str = "") -> Image.Image:
    """Its door is in the middle cell."""
    width, middle = 16 * cells, 8 * cells
    pen = Brush(width, 80, cells)
    pen.box(3, 44, width - 6, 35, b.PLASTER[3])
    pen.bricks(3, 47 if of_stone else 71, width - 6, 32 if of_stone else 8, b.STONE)
    for x in (3, middle - 12, middle + 9, width - 6):
        pen.block(x, 46, 3, 33, b.WOOD)
    for x in (*range(12, middle - 22, 18), *range(width - 22, middle + 12, -18)):
        pen.block(x - 1, 55, 12, 12, b.WOOD)
        pen.rows(
            "4433.433 4333.333 3333.332 ........ 3333.322 3332.222 3322.222",
            x + 1,
            57,
            digits(b.STRAW),
        )
        pen.block(x - 2, 67, 14, 3, b.WOOD, 3)
        pen.rows(
            "r.gwg.rg.wgr ggrggggwgggg",
            x - 1,
            65,
            {"r": b.RED[3], "g": b.LEAF[3], "w": b.PLASTER[4]},
        )
    pen.draw.rounded_rectangle((middle - 8, 56, middle + 7, 84), 6, b.WOOD[0])
    for x in range(middle - 6, middle + 6, 3):
        pen.block(x, 58 + (x in (middle - 6, middle + 3)), 3, 21, b.WOOD)
    pen.box(middle + 3, 68, 2, 2, b.STRAW[3])
    pen.block(middle - 8, 78, 16, 2, b.STONE, 3)
    eaves = Brush(width, 80)
    eaves.box(3, 48, width - 6, 5, b.SHADOW)
    pen.put(eaves.image)
    for row, y in enumerate(range(43, 8, -5)):
        left, right = 1 + row, width - 1 - row
        pen.box(left, y, right - left, 6, roof[0])
        for x in range(left - row % 2 * 3, right, 6):
            tone = 2 + (pen.chance.random() < row / 7 - 0.1)
            start, end = max(x, left), min(x + 6, right)
            if end - start > 1:
                pen.block(start, y, end - start, 5, roof, tone)
                pen.box(start, y, end - start, 1, roof[tone - 1])
    pen.block(7, 9, width - 14, 4, roof, 3)
    pen.bricks(width - 26, 4, 9, 16, b.STONE)
    pen.block(width - 27, 2, 11, 3, b.STONE, 3)
    pen.draw.polygon([(middle - 14, 50), (middle, 31), (middle + 13, 50)], b.PLASTER[2])
    pen.line(b.WOOD[1], (middle - 15, 51), (middle, 31), (middle + 14, 51), width=3)
    pen.line(roof[4], (middle - 16, 50), (middle, 29), (middle + 15, 50))
    pen.block(middle - 13, 50, 26, 3, b.WOOD)
    pen.rows(emblem or ".1111. 144331 143331 133321 .1111.", middle - 3, 42, digits(b.STRAW))
    return pen.outlined()


def barrow() -> Image.Image:
    pen = Brush(112, 80, 2)
    pen.ball(56, 70, 54, 62, b.LEAF, -0.5)
    pen.speckle(420, b.LEAF[1], b.LEAF[2], b.LEAF[3], width=2)
    for x in (*range(8, 40, 9), *range(104, 72, -9)):
        pen.ball(x, 72, 6.5, 8 + x % 3, b.STONE)
    pen.box(44, 50, 24, 30, b.CRYPT[0])
    for x in (37, 64):
        pen.block(x, 50, 11, 30, b.STONE, 2)
        pen.rows("3.3 .3. 3.3 ... 333 3.. .33 ... .3. 333", x + 4, 58, digits(b.TEAL))
    pen.block(33, 41, 46, 11, b.STONE, 3)
    pen.rows("11.....11 1111.1111 .1110111. ..11011.. .11...11.", 51, 44, digits(b.STONE))
    return pen.outlined(ink=b.LEAF[0])


def beacon() -> Image.Image:
    pen = Brush(48, 48)
    pen.ball(24, 39, 21, 8, b.STONE, -1)
    pen.ball(24, 36, 21, 7, b.STONE[2:], -1)
    pen.bricks(17, 14, 14, 24, b.STONE)
    pen.block(14, 35, 20, 5, b.STONE, 3)
    pen.ball(24, 11, 12, 6, b.STRAW, -0.4)
    pen.ball(24, 8.5, 9, 2.5, b.EARTH, -2)
    return pen.outlined()


def pillar(is_rough: bool) -> Image.Image:
    pen = Brush(16, 32, 3)
    if is_rough:
        pen.ball(8, 20, 6.5, 15, b.STONE, 0.2)
        pen.box(0, 30, 16, 2, "#00000000")
        pen.rows(".33 3.. .3. ..3 33.", 6, 15, digits(b.TEAL))
        pen.speckle(22, b.LEAF[3], b.STONE[2])
    else:
        for x, tone in ((3, 3), (5, 4), (7, 3), (9, 2), (11, 1)):
            pen.box(x, 6, 2, 22, b.STONE[tone])
        for y in (2, 26):
            pen.block(1, y, 14, 5, b.STONE, 3)
    return pen.outlined((8, 29, 8, 3))


def lamp() -> Image.Image:
    pen = Brush(16, 32)
    pen.block(7, 10, 2, 19, b.CRYPT)
    pen.block(5, 27, 6, 3, b.STONE)
    pen.rows("..oo.. oooooo .3443. .3443. .2332. .oooo.", 5, 4, digits(b.FIRE) | {"o": b.CRYPT[2]})
    return pen.outlined((8, 30, 5, 2))


def fence() -> Image.Image:
    pen = Brush(16, 16)
    for y in (5, 10):
        pen.block(0, y, 17, 2, b.WOOD, 3)
    pen.block(6, 2, 4, 13, b.WOOD, 3)
    return pen.outlined(ink=b.WOOD[0])


def lump(colors: Ramp, top: str = "") -> Image.Image:
    pen = Brush(16, 16)
    for x in (5, 11, 8):
        pen.ball(x, 10 - (x == 8), 4, 4.6, colors)
    pen.rows(top, 7, 3, digits(b.LEAF))
    return pen.outlined((8, 13, 8, 3))


def barrel() -> Image.Image:
    pen = Brush(16, 16)
    pen.ball(8, 9, 6.5, 6.5, b.WOOD)
    pen.box(2, 10, 12, 1, b.STONE[3])
    pen.ball(8, 4.5, 5, 2.8, b.WOOD[2:], -1)
    return pen.outlined((8, 13, 8, 3))


def bed() -> Image.Image:
    pen = Brush(16, 32)
    pen.block(1, 1, 14, 30, b.WOOD)
    pen.block(3, 5, 10, 6, b.PLASTER, 3)
    pen.block(2, 11, 12, 17, b.BLUE)
    pen.block(2, 11, 12, 3, b.PLASTER, 3)
    pen.rows("3..3..3.. ......... .3..3..3. " * 3, 4, 16, digits(b.BLUE))
    return pen.outlined()


def table() -> Image.Image:
    pen = Brush(32, 32)
    for x in (3, 26):
        pen.block(x, 24, 3, 7, b.WOOD, 1)
    pen.block(1, 13, 30, 13, b.WOOD, 2)
    pen.block(9, 13, 14, 14, b.PLASTER, 3)
    pen.ball(16, 18, 4, 2.5, b.AMBER)
    pen.block(25, 14, 3, 4, b.STONE, 3)
    return pen.outlined((16, 29, 16, 3))


def shelves() -> Image.Image:
    pen = Brush(32, 32, 5)
    pen.block(1, 3, 30, 28, b.WOOD)
    for y in (6, 14, 22):
        pen.box(3, y, 26, 7, b.WOOD[0])
        for x in range(4, 27, 3):
            tall = pen.chance.randint(4, 6)
            pen.block(x, y + 7 - tall, 3, tall, pen.chance.choice((b.RED, b.BLUE, b.TEAL, b.STRAW)))
    return pen.outlined()


def hearth(is_lit: bool = True) -> Image.Image:
    pen = Brush(48, 32)
    pen.bricks(6, 1, 36, 30, b.STONE)
    pen.block(4, 8, 40, 3, b.WOOD, 3)
    pen.draw.rounded_rectangle((14, 14, 33, 30), 4, b.INK)
    for x, frame in ((20, 0), (28, 2), (24, 1)) * is_lit:
        flame(pen, x, 30, 3.5 + frame % 2, frame)
    return pen.outlined()


def anvil() -> Image.Image:
    pen = Brush(16, 16)
    pen.block(3, 10, 10, 5, b.WOOD)
    pen.rows(
        "44444444444443 .3333333332221 ....222221.... .....2211..... ...33222211...",
        1,
        5,
        digits(b.STONE),
    )
    return pen.outlined()


def rug() -> Image.Image:
    pen = Brush(48, 32)
    for inset, color in ((1, b.STRAW[3]), (2, b.RED[1]), (5, b.STRAW[2]), (6, b.RED[2])):
        pen.box(inset, inset, 48 - 2 * inset, 32 - 2 * inset, color)
    for x in (14, 24, 34):
        pen.draw.polygon([(x - 4, 16), (x, 11), (x + 4, 16), (x, 21)], b.RED[1], b.STRAW[3])
    return pen.image


def bridge() -> Image.Image:
    pen = Brush(96, 48)
    for x in range(2, 94, 4):
        pen.block(x, 10, 4, 30, b.WOOD, 3)
    for y in (5, 36):
        pen.block(1, y + 1, 94, 3, b.WOOD)
        for x in range(1, 96, 15):
            pen.block(x, y - 2, 4, 10, b.WOOD)
    return pen.outlined((48, 43, 40, 4), b.WOOD[0])


def nest() -> Image.Image:
    pen = Brush(48, 32, 1)
    pen.ball(24, 22, 22, 8, b.STRAW, -1)
    pen.speckle(200, b.STRAW[1], b.STRAW[3], width=3)
    for x, y in ((18, 15), (29, 14), (12, 19), (24, 19), (35, 19)):
        pen.ball(x, y, 4.5, 6, b.TEAL, 1)
    return pen.outlined()


def stamps() -> dict[str, Image.Image]:
    return {
        "oak": tree(b.LEAF, 1),
        "cherry": tree(b.BLOSSOM, 2),
        "maple": tree(b.AMBER, 3),
        "pine": pine(),
        "cottage": house(5, b.STRAW),
        "home": house(5, b.TEAL),
        "smithy": house(5, b.BLUE, True, "0000000 .00000. ...0... ..000.."),
        "inn": house(7, b.RED, False, "44444.. 0222000 02220.0 0222000 00000.."),
        "barrow": barrow(),
        "beacon": beacon(),
        "forge": hearth(is_lit=False),
        "menhir": pillar(True),
        "pillar": pillar(False),
        "pumpkin": lump(b.AMBER, ".3 22"),
        "rock": lump(b.STONE),
    } | {
        draw.__name__: draw()
        for draw in (lamp, fence, barrel, bed, table, shelves, hearth, anvil, rug, bridge, nest)
    }

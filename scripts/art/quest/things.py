"""Sprites of things. A 32 px one stands on the cell from (8, 16) to (24, 32)."""

from PIL import Image

from scripts.art.quest import brush as b
from scripts.art.quest.brush import Brush, Ramp, digits

HEART = ".33...22. 3443.2221 343222221 232222221 .2222221. ..22221.. ...221... ....1...."
KEY = ".333........ 34.23333333. 3...22222222 32.21...2.2. .211....1.1."
BLADE = """.........44 ........443 .......443. ......443.. .....443... .g..443.... .gg443.....
    ..gg3...... ..wgg...... .ww.gg..... gw........."""
SPADE = """........www .........ww ........w.w .......w... ......w.... ..33.w..... .3443......
    34432...... 34322...... 3322......."""
FOOT = (16, 29, 8, 3)


def flame(pen: Brush, x: int, y: int, size: float, frame: int) -> None:
    sway = (0, 1, 0, -1)[frame]
    for tone, part in ((1, 1.0), (2, 0.78), (3, 0.55), (4, 0.3)):
        radius = size * part
        pen.ball(x, y - radius, radius, radius, [b.FIRE[tone]])
        tip = (x + sway * part * 2, y - radius * (3.1 + frame % 2 * 0.4))
        pen.draw.polygon(
            [(x - radius, y - radius), (x + radius - 1, y - radius), tip], b.FIRE[tone]
        )


def fire(frame: int) -> Image.Image:
    pen = Brush(32, 32)
    flame(pen, 16, 27, 5.5, frame)
    return pen.image


def brazier(frame: int | None) -> Image.Image:
    pen = Brush(32, 32)
    pen.block(11, 27, 10, 3, b.STONE)
    pen.block(14, 22, 4, 6, b.STONE)
    pen.ball(16, 20, 7, 4, b.STONE)
    pen.ball(16, 18.5, 5, 2, b.EARTH, -2)
    pen.put(pen.outlined(FOOT))
    if frame is not None:
        flame(pen, 16, 20, 4, frame)
    return pen.image


def chest(is_open: bool) -> Image.Image:
    pen = Brush(32, 32)
    pen.block(9, 22, 14, 8, b.WOOD)
    pen.block(9, 13 if is_open else 17, 14, 6, b.RED, 2)
    for x in (9, 21):
        pen.block(x, 13 if is_open else 17, 2, 17 if is_open else 13, b.STRAW, 3)
    if is_open:
        pen.box(10, 19, 12, 4, b.INK)
    else:
        pen.box(9, 22, 14, 1, b.WOOD[0])
    pen.block(15, 22 + is_open, 3, 3, b.STRAW, 3)
    return pen.outlined(FOOT)


def pot() -> Image.Image:
    pen = Brush(32, 32)
    pen.ball(16, 24, 6.5, 6, b.AMBER, -0.5)
    pen.rows("1.1.1.1.1. .1.1.1.1.1", 11, 24, {"1": b.PLASTER[2]})
    pen.ball(16, 18.5, 4.5, 2.5, b.AMBER, 0.4)
    pen.ball(16, 18.5, 3, 1.2, [b.INK])
    return pen.outlined(FOOT)


def bush() -> Image.Image:
    pen = Brush(32, 32, 4)
    for x, y in ((13, 20), (19, 20), (12, 25), (20, 25), (16, 23)):
        pen.ball(x, y, 4.4, 4.4, b.LEAF, 0.9 - (y - 20) / 8)
    pen.speckle(25, b.RED[3], b.LEAF[4])
    return pen.outlined(FOOT, b.LEAF[0])


def sign() -> Image.Image:
    pen = Brush(32, 32)
    pen.block(15, 22, 3, 8, b.WOOD)
    pen.block(9, 15, 15, 9, b.WOOD, 3)
    pen.rows("111.11.111 .......... 11.1111.1.", 11, 18, digits(b.WOOD))
    return pen.outlined((16, 30, 5, 2))


def gate(has_lock: bool) -> Image.Image:
    pen = Brush(32, 32)
    for x in range(8, 24, 4):
        pen.block(x + 1, 12, 2, 19, b.STONE, 3)
    for y in (15, 26):
        pen.block(8, y, 16, 2, b.STONE)
    if has_lock:
        pen.block(13, 18, 7, 7, b.STRAW, 3)
        pen.box(16, 20, 1, 3, b.INK)
    return pen.outlined()


def plate(is_down: bool) -> Image.Image:
    pen = Brush(32, 32)
    pen.block(9, 17 + is_down, 14, 14 - is_down, b.TEAL if is_down else b.STONE, 2)
    paw = "..4.4.. 4.....4 ..444.. .44444. .44.44."
    pen.rows(paw, 12, 21 + is_down, digits(b.TEAL if is_down else b.STRAW))
    return pen.outlined()


def spikes(height: int) -> Image.Image:
    pen = Brush(32, 32)
    pen.block(8, 16, 16, 16, b.CRYPT, 2)
    for x, y in ((10, 21), (18, 21), (10, 29), (18, 29)):
        pen.box(x, y - 1, 4, 2, b.INK)
        rows = [".4..", ".43.", ".43.", "4432", "4432", "4332"][:height]
        pen.rows(" ".join(rows), x, y + 1 - height, digits([*b.STONE[1:], "#ffffff"]))
    return pen.image


def slash(frame: int) -> Image.Image:
    """It points right, from the middle."""
    pen, end = Brush(48, 48), (-15, 40, 75)[frame]
    for step in range(4):
        start = max(-75, end - 130 + 30 * step + 15 * frame)
        pen.draw.arc((2, 2, 45, 45), start, end, b.WATER[4] if step < 2 else "white", 1 + 2 * step)
    blade = Brush(48, 48)
    blade.block(30, 23, 14, 3, b.STONE, 3)
    blade.box(30, 21, 2, 7, b.STRAW[3])
    pen.put(blade.outlined().rotate(-end))
    return pen.image


def orb(colors: Ramp, across: float, down: float, mark: str = "") -> Image.Image:
    pen = Brush(16, 16)
    pen.ball(8, 8, across, down, colors, 0.4)
    pen.rows(mark, 6, 6, digits(colors))
    return pen.outlined()


def icon(text: str, colors: Ramp) -> Image.Image:
    pen, rows = Brush(16, 16), text.split()
    others = {"g": b.STRAW[3], "w": b.WOOD[3], "s": b.WATER[4]}
    pen.rows(text, 8 - len(rows[0]) // 2, 8 - len(rows) // 2, digits(colors) | others)
    return pen.outlined()


def frames() -> dict[str, list[Image.Image]]:
    potion = "..www.. ..sss.. ..s.s.. .s333s. s34322s s33222s s22221s .sssss."
    locket = ".g...g. g.....g g.....g .g...g. ..ggg.. .g432g. .g321g. ..ggg.."
    ore = "...343... .334432.. 3344322g. 32g322211 222221g11 .1221111."
    stills = {
        "brazier": brazier(None),
        "chest": chest(False),
        "chest_open": chest(True),
        "pot": pot(),
        "bush": bush(),
        "sign": sign(),
        "gate": gate(False),
        "gate_locked": gate(True),
        "plate": plate(False),
        "plate_down": plate(True),
        "spikes_down": spikes(0),
        "spikes_ready": spikes(2),
        "spikes_up": spikes(6),
        "heart": icon(HEART, b.RED),
        "heart_empty": icon(HEART, [b.CRYPT[1]] * 3 + [b.CRYPT[2]] * 2),
        "key": icon(KEY, b.STRAW),
        "sword": icon(BLADE, b.STONE),
        "star_sword": icon(BLADE, b.TEAL),
        "spade": icon(SPADE, b.STONE),
        "potion": icon(potion, b.RED),
        "locket": icon(locket, b.BLOSSOM),
        "star_iron": icon(ore, b.BLUE),
        "sun_seal": orb(b.AMBER, 6, 6, ".44. 4444 4444 .44."),
        "moon_seal": orb(b.BLUE, 6, 6, ".444 44.. 44.. .444"),
        "alarm": icon("44 44 43 33 33 .. 33", b.FIRE),
        "speech": icon(
            ".4444444. 444444444 440404044 444444444 .3333333. ..33..... ..3......", b.PLASTER
        ),
    }
    return {name: [image] for name, image in stills.items()} | {
        "fire": [fire(frame) for frame in range(4)],
        "brazier_lit": [brazier(frame) for frame in range(4)],
        "slash": [slash(frame) for frame in range(3)],
        "coin": [orb(b.STRAW, across, 4) for across in (3.6, 2.6, 1.2, 2.6)],
        "spore": [orb(b.BLOSSOM, radius, radius) for radius in (3, 3.7)],
    }


def frame(edge: Ramp, fill: str) -> Image.Image:
    """A nine-slice for the menus."""
    pen = Brush(12, 12)
    pen.draw.rounded_rectangle((0, 0, 11, 11), 2, b.INK)
    pen.draw.rounded_rectangle((1, 1, 10, 10), 1, fill, edge[2])
    pen.box(2, 1, 8, 1, edge[3])
    pen.box(2, 10, 8, 1, edge[1])
    return pen.image

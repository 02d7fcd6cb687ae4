"""Everyone who walks on two legs: one figure, dressed in different ways."""

from dataclasses import dataclass

from PIL import Image

from scripts.art.quest import brush as b
from scripts.art.quest.brush import Brush, Ramp

FAIR, TAN, DARK = ("#fcd4ac", "#e0a080"), ("#e0a878", "#b87858"), ("#a86c48", "#7c4838")
HEADS = {
    "down": """....HHHHHH.... ..HHLLLHHHHH.. .HHLLHHHHHHHh. .HHHHHHHHHHHh. .HHHhHHHhHHhh.
        .hHhSShSSShHh. .hhSESSSSEShh. .hsSESSSSESsh. ..sSRSSSSRSs.. ...ssSSSSss...""",
    "up": """....HHHHHH.... ..HHLLLHHHHH.. .HHLLHHHHHHHh. .HHLHHHHHHHHh. .HHHHHHHHHHhh.
        .hHHHHHHHHHhh. .hHHhHHHHhHhh. .hhHhhHHhhhhh. ..hhhhhhhhhh.. ...hhsssshh...""",
    "side": """....HHHHHH.... ..HHLLLHHHHH.. .HHLLHHHHHHHH. .HHHHHHHHHHHH. .HHHHHHhHHhHh.
        .hHHHHhSShSS.. .hHHhshSSESS.. .hhHhsSSSESS.. ..hhhhSSRSSS.. ...hhssSSSs...""",
}
SKULLS = {
    "down": ".hSSSSSSSSSSh. ..SEESSSSEEs.. ..SERSSSSREs.. ..sSSSEESSSs.. ....SESSES....",
    "side": ".hhhhSSSSSSS.. ..hhsSSSEESS.. ..hhsSSSERSS.. ....ssSSSSSE.. ......SESES...",
}


@dataclass(frozen=True)
class Look:
    hair: Ramp
    coat: Ramp
    trim: Ramp
    skin: tuple[str, str] = FAIR
    extras: str = ""


LOOKS = {
    "hero": Look(b.AMBER, b.BLUE, b.RED, extras="scarf tuft"),
    "elder": Look(b.PLASTER, b.VIOLET, b.STRAW, TAN, "bun skirt"),
    "smith": Look(b.CRYPT, b.RED, b.WOOD, DARK, "beard apron"),
    "farmer": Look(b.RED, b.LEAF, b.STRAW, FAIR, "hat apron"),
    "innkeeper": Look(b.WOOD, b.AMBER, b.PLASTER, TAN, "long apron skirt"),
    "child": Look(b.STRAW, b.BLOSSOM, b.PLASTER, FAIR, "pigtails skirt"),
    "pedlar": Look(b.STONE, b.TEAL, b.RED, DARK, "hat beard"),
    "thief": Look(b.PINE, b.STONE, b.PINE, TAN, "long scarf"),
    "ghost": Look(b.WATER[1:], b.WATER[1:], b.WATER[1:], ("#e8fcff", "#a8dcf0"), "beard skirt"),
    "skeleton": Look(b.STONE, b.CRYPT, b.PLASTER, ("#f0e8d8", "#b0a498"), "skull"),
}


def _legs(pen: Brush, way: str, stride: int) -> None:
    for side, x in ((1, 13), (-1, 17)):
        left, lift = (15 + side * (1 + 2 * stride), 0) if way == "side" else (x, side * stride > 0)
        pen.box(left, 22, 2, 3 - lift, b.CRYPT[2])
        pen.box(left - (way != "side" and side > 0), 25 - lift, 3, 2, b.WOOD[2 - (side < 0)])


def _body(pen: Brush, look: Look, way: str, stride: int, top: int, strikes: bool) -> None:
    x, width = (13, 7) if way == "side" else (12, 8)
    pen.block(x, top, width, 7, look.coat)
    pen.box(x, top + 4, width, 1, b.WOOD[1])
    if "skirt" in look.extras:
        pen.block(x - 1, top + 5, width + 2, 3, look.coat)
    if "apron" in look.extras and way != "up":
        pen.block(*((18, top + 1, 2) if way == "side" else (13, top + 1, 6)), 6, look.trim, 3)
    elif way == "down":
        pen.box(15, top + 4, 2, 1, b.STRAW[3])
    if "skull" in look.extras:
        for rib in (1, 3):
            pen.box(x + 1, top + rib, width - 2, 1, look.skin[0])
    if way == "side":
        hand = (22, top + 2) if strikes else (15 - 2 * stride, top + 4)
        pen.line(look.coat[3], (15, top + 1), hand, width=2)
        pen.box(*hand, 2, 2, look.skin[0])
    for side, left in () if way == "side" else ((1, 10), (-1, 20)):
        length = 3 - side * stride + (2 * side if strikes else 0)
        pen.box(left, top + 1, 2, length, look.coat[2 + side])
        pen.box(left, top + 1 + length, 2, 2, look.skin[side < 0])
    if "scarf" in look.extras:
        pen.block(x, top, width, 2, look.trim)
        if way == "side":
            pen.line(look.trim[2], (13, top + 1), (9, top + 2 - abs(stride)), width=2)
        else:
            pen.block(17 - (way == "up") * 2 + stride, top + 1, 3, 3 + (way == "up"), look.trim)


def _head(pen: Brush, look: Look, way: str, top: int) -> None:
    hair, extras, is_side = look.hair, look.extras, way == "side"
    colors = dict(zip("hHLSsER", (*hair[1:4], *look.skin, b.INK, "#f08878"), strict=True))
    if "bun" in extras:
        pen.ball(16 - 4 * is_side, top - 1, 3, 3, hair)
    for x in (8,) if is_side else (8, 24):
        if "pigtails" in extras:
            pen.ball(x, top + 7, 2, 4, hair)
        if "long" in extras:
            pen.block(x + (2 if x < 16 else -5), top + 5, 3, 7, hair)
    if "skull" in extras and way in SKULLS:
        pen.rows(" ".join(HEADS[way].split()[:5]), 9, top, colors)
        pen.rows(SKULLS[way], 9, top + 5, colors | {"R": b.TEAL[3]})
    else:
        pen.rows(HEADS[way], 9, top, colors)
    if "tuft" in extras:
        pen.rows("..LH .LH.", 15, top - 2, colors)
    if "beard" in extras and way != "up":
        beard = "HHHHHH hHHHHh .hHHh." if is_side else "HHHHssHHHH hHHHHHHHHh .hhHHHHhh. ...hhhh..."
        pen.rows(beard, 15 if is_side else 11, top + 8, colors)
    if "hat" in extras:
        pen.ball(16, top + 3, 9, 2.5, look.trim)
        pen.ball(16, top, 5, 3.5, look.trim, 0.6)
        pen.box(12, top + 2, 8, 1, look.coat[1])


def figure(look: Look, way: str, stride: int = 0, strikes: bool = False) -> Image.Image:
    pen, top = Brush(32, 32), 17 - abs(stride)
    _legs(pen, way, stride)
    _body(pen, look, way, stride, top, strikes)
    _head(pen, look, way, top - 10 + strikes)
    return pen.outlined((16, 27, 7, 2.5))


def frames() -> dict[str, list[Image.Image]]:
    clips = {}
    for name, look in LOOKS.items():
        for way in HEADS:
            clips[f"{name}_stand_{way}"] = [figure(look, way)]
            clips[f"{name}_walk_{way}"] = [figure(look, way, each) for each in (1, 0, -1, 0)]
            if name in ("hero", "skeleton"):
                clips[f"{name}_strike_{way}"] = [figure(look, way, 1, strikes=True)]
    curled = Brush(32, 32)
    curled.ball(16, 20, 6, 6, b.BLUE)
    curled.ball(18, 17, 4.5, 4, b.AMBER)
    curled.box(11, 20, 6, 2, b.RED[2])
    clips["hero_roll"] = []
    for turn in range(4):
        pen = Brush(32, 32)
        pen.put(curled.image.rotate(-90 * turn, center=(16, 20)))
        clips["hero_roll"].append(pen.outlined((16, 27, 7, 2.5)))
    return clips

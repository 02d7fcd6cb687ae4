"""The dog, the monsters and the moth."""

from PIL import Image, ImageOps

from scripts.art.quest import brush as b
from scripts.art.quest.brush import Brush

FUR, CREAM = b.AMBER[1:], b.PLASTER[2:]


def dog(way: str, stride: int, wag: int) -> Image.Image:
    pen, hop = Brush(32, 32), abs(stride)
    if way == "side":
        for x in (11 - stride, 13 + stride, 17 - stride, 19 + stride):
            pen.box(x, 24, 1, 3 - (x in (13, 17)), CREAM[0])
        pen.line(CREAM[1], (10, 21 - hop), (8 + wag, 17 - hop), width=2)
        pen.ball(15, 22 - hop, 6, 3, FUR, -0.5)
        pen.box(18, 20 - hop, 2, 4, b.TEAL[2])
        pen.ball(21, 18 - hop, 4, 3.5, FUR, -0.3)
        pen.box(22, 19 - hop, 4, 2, CREAM[1])
        pen.rows("a.a aaa", 18, 13 - hop, {"a": FUR[0]})
        pen.rows("e... ...e", 22, 17 - hop, {"e": b.INK})
        return pen.outlined((16, 27, 8, 2))
    pen.box(13, 24, 2, 3 - (stride > 0), CREAM[0])
    pen.box(17, 24, 2, 3 - (stride < 0), CREAM[0])
    if way == "down":
        pen.line(CREAM[1], (19, 22), (21 + wag, 19), width=2)
    pen.ball(16, 22 - hop, 4, 3.5, FUR, -0.5)
    pen.box(13, 21 - hop, 6, 1, b.TEAL[2])
    pen.ball(16, 17.5 - hop, 5, 3.8, FUR, -0.3)
    pen.rows("a......a aa....aa", 12, 12 - hop, {"a": FUR[0]})
    if way == "down":
        face = ".e.cc.e. .cceecc. ..cccc.. ...rr..."
        pen.rows(face, 12, 17 - hop, {"e": b.INK, "c": CREAM[1], "r": b.BLOSSOM[2]})
    else:
        pen.line(CREAM[1], (16, 24 - hop), (16 + 2 * wag, 21 - hop), width=2)
    return pen.outlined((16, 27, 6, 2))


def slime(squash: int) -> Image.Image:
    pen, down = Brush(32, 32), 5.5 - squash
    pen.ball(16, 27 - down, 7 + squash, down, b.VIOLET, 0.3)
    pen.rows(".ww ww.", 11, 18 + 2 * squash, {"w": "#ffffff"})
    pen.rows("e...e e...e ..e..", 14, 21 + squash, {"e": b.INK})
    return pen.outlined((16, 27, 8, 2.5))


def toadstool(puff: int) -> Image.Image:
    pen = Brush(32, 32)
    pen.ball(16, 23, 4.5, 4.5, b.PLASTER, 0.3)
    pen.ball(16, 16 + puff, 8 + puff, 5.5 - puff / 2, b.RED)
    for x, y in ((12, 14), (18, 13), (20, 17), (15, 18)):
        pen.box(x, y + puff, 2, 2, b.PLASTER[4])
    pen.rows("e..e e..e", 14, 23, {"e": b.INK})
    return pen.outlined((16, 27, 7, 2.5))


def mirrored(half: Brush) -> Brush:
    half.put(ImageOps.mirror(half.image))
    return half


def bat(flap: int) -> Image.Image:
    pen = Brush(32, 32)
    wing = [(14, 14), (9, 11 + flap), (4, 13 + 2 * flap), (8, 16 + flap), (10, 15), (13, 18)]
    pen.draw.polygon(wing, b.VIOLET[2])
    pen.line(b.VIOLET[3], *wing[:3])
    pen.box(13, 10, 1, 3, b.VIOLET[2])
    mirrored(pen).ball(16, 15.5, 3.5, 4, b.VIOLET, -0.3)
    pen.rows("e..e .... .ww.", 14, 14, {"e": b.FIRE[3], "w": "#ffffff"})
    return pen.outlined((16, 27, 4, 1.5))


def moth(spread: float, droop: int = 0) -> Image.Image:
    pen = Brush(64, 64)
    for x, y, across, down in ((11, 39, 10, 10), (16, 23 + droop, 14, 13)):
        at = 32 - x * spread
        pen.ball(at, y, across * spread, down, b.PLASTER, 0.3)
        pen.ball(at + 1, y, (across - 2) * spread, down - 2, b.VIOLET, 0.2)
        for turn in (-7, 0, 7):
            pen.line(b.VIOLET[1], (30, 31), (at - across * spread / 2, y + turn))
        pen.ball(at - 2, y, down * spread / 2.4, down / 2.4, b.FIRE, -0.2)
        pen.ball(at - 2, y, down * spread / 5, down / 5, b.CRYPT, -1)
    pen.line(b.STRAW[3], (30, 18), (28, 11), (23, 7))
    for x, y in ((28, 12), (27, 10), (25, 8), (23, 7)):
        pen.line(b.STRAW[4], (x, y), (x - 2, y + 2))
    mirrored(pen).ball(32, 39, 4.5, 11, b.AMBER)
    for y in (37, 41, 45):
        pen.box(29, y, 6, 1, b.WOOD[1])
    for x, y in ((28, 29), (36, 29), (32, 31), (32, 22)):
        pen.ball(x, y, 5.5, 5, b.PLASTER, 0.7)
    for x in (29, 35):
        pen.ball(x, 22, 2, 2.5, b.TEAL, -0.6)
    return pen.outlined()


def frames() -> dict[str, list[Image.Image]]:
    clips = {
        "slime": [slime(each) for each in (0, 1, 0, -1)],
        "toadstool": [toadstool(each) for each in (0, 0, 1, 1)],
        "bat": [bat(each) for each in (-3, 0, 3, 0)],
        "moth": [moth(each) for each in (1, 0.8, 0.5, 0.8)],
        "moth_rest": [moth(each, 8) for each in (0.9, 0.9, 0.85, 0.85)],
    }
    for way in ("down", "up", "side"):
        clips[f"dog_stand_{way}"] = [dog(way, 0, wag) for wag in (-1, 1)]
        clips[f"dog_walk_{way}"] = [dog(way, each, each) for each in (1, 0, -1, 0)]
    return clips

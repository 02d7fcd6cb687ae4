"""Hearts, coins, the clock and hints. They change sides for a right-to-left language."""

from __future__ import annotations

from typing import TYPE_CHECKING

import glengine as ge

from .foes import Foe
from .moth import HEALTH, Moth
from .screen import GOLD, INK, PAPER, SIZE, WORDS, ZOOM, lazy
from .sky import daylight
from .sprites import still

if TYPE_CHECKING:
    from .adventure import Adventure

WIDTH, HEIGHT = SIZE
ACT, ROLL, DIG, DRINK, BAG = lazy("Act"), lazy("Roll"), lazy("Dig"), lazy("Drink"), lazy("Bag")
MENU, SKIP = lazy("Menu"), lazy("Skip")


def goal(game: Adventure) -> str:
    if not game.damage:
        return WORDS.gettext("Ask for a sword at the smithy, under the blue roof")
    if not game.has("spade"):
        return WORDS.gettext("Get a spade from Tilly, in the south-west")
    if "opened barrow" not in game.deeds:
        if not game.has("key"):
            return WORDS.gettext("Dig in the ring of stones, in the south-east")
        return WORDS.gettext("Open the barrow, in the north-east")
    if "opened seals" not in game.deeds:
        return WORDS.gettext("Open the inner gate with two seals")
    return WORDS.gettext("Bring the flame home")


def at(x: float, y: float) -> ge.Vec2:
    return ge.Vec2(WIDTH - x if WORDS.right_to_left else x, y)


def write(canvas: ge.Canvas, text: object, at: ge.Vec2, size: float, color: str) -> None:
    anchor = "right" if WORDS.right_to_left else "left"
    canvas.text(text, at, size=size, anchor=anchor, color=color, outline=2, outline_color=INK)


def draw(game: Adventure, canvas: ge.Canvas) -> None:
    if game.story is None:  # before the first tick
        canvas.rect((0, 0, *SIZE), color=INK)
        return
    with canvas.in_world():
        draw_marks(game, canvas)
    if game.curtain > 0:
        canvas.rect((0, 0, *SIZE), color=(20, 18, 31, round(255 * min(game.curtain, 1))))
    if game.is_busy and game.can_skip:
        for y in (0, HEIGHT - 44):
            canvas.rect((0, y, WIDTH, 44), color=INK)
        draw_keys(game, canvas, {"skip": SKIP, "menu": MENU}, 22)
    elif "finished" not in game.deeds:
        draw_status(game, canvas)
    if not game.is_busy and "finished" not in game.deeds:
        canvas.rect((0, HEIGHT - 30, WIDTH, 30), color=f"{INK}90")
        keys = {"act": ACT, "roll": ROLL, "dig": DIG, "drink": DRINK, "bag": BAG, "menu": MENU}
        lacks = {"dig": not game.has("spade"), "drink": not game.has("potion")}
        draw_keys(game, canvas, {k: v for k, v in keys.items() if not lacks.get(k)}, HEIGHT - 15)


def draw_marks(game: Adventure, canvas: ge.Canvas) -> None:
    if game.held_up:
        name = "coin" if game.held_up == "coins" else game.held_up
        canvas.image(still(name), game.hero.draw_position - (0, 28))
    if game.in_reach is not None and game.in_reach.alive:
        canvas.image(still("speech"), game.in_reach.draw_position - (0, 25))
    if game.dog.is_pointing:
        canvas.image(still("alarm"), game.dog.draw_position - (0, 19))
    for foe in game.world.all(Foe):
        if foe.is_alert and foe.look and foe.visible:
            canvas.image(still("alarm"), foe.draw_position - (0, 24))


def draw_status(game: Adventure, canvas: ge.Canvas) -> None:
    for number in range(game.hero.hearts):
        heart = still("heart" if number < game.hero.health else "heart_empty")
        canvas.image(heart, at(32 + 34 * number, 32), scale=ZOOM)
    canvas.image(still("coin"), at(31, 68), scale=ZOOM)
    write(canvas, game.coins, at(54, 68), 24, GOLD)
    if game.has("potion"):
        canvas.image(still("potion"), at(124, 68), scale=ZOOM)
        write(canvas, game.bag["potion"], at(146, 68), 24, PAPER)
    dial = at(WIDTH - 40, 40)
    canvas.circle(dial, 25, color=INK)
    canvas.circle(
        dial,
        22,
        color=[a * b // 255 for a, b in zip(daylight(game.hour), (120, 190, 240), strict=True)],
    )
    sun = ge.Vec2.from_angle(15 * game.hour + (270 if game.is_night else 90))
    canvas.image(still("moon_seal" if game.is_night else "sun_seal"), dial + sun * 9, scale=2)
    for moth in game.world.all(Moth):
        canvas.rect((WIDTH / 2 - 153, 21, 306, 18), color=INK)
        canvas.rect((WIDTH / 2 - 150, 24, 300 * max(moth.health, 0) / HEALTH, 12), color="#a878d0")
    if game.place != "lair":
        width = ge.measure_text(text := goal(game), size=19).x + 24
        plate = ge.Rect.from_center(at(WIDTH - 72 - width / 2, 40), (width, 34))
        canvas.rect(plate, color=f"{INK}b0", radius=6)
        canvas.text(text, plate.center, size=19, anchor="center", color=PAPER)


def draw_keys(game: Adventure, canvas: ge.Canvas, keys: dict[str, object], y: float) -> None:
    x = 18.0
    for action, meaning in keys.items():
        for text, color, gap in ((game.key_for(action), GOLD, 6), (meaning, PAPER, 20)):
            write(canvas, text, at(x, y), 16, color)
            x += ge.measure_text(text, size=16).x + gap

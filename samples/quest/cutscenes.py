"""The story's scenes. The player can skip them, and can save in the middle of one."""

from __future__ import annotations

from typing import TYPE_CHECKING

import glengine as ge
from glengine.scripts import together, tween, wait, walk

from .conversations import MAREN
from .screen import lazy
from .sprites import Sprite, clip
from .things import Flame
from .villagers import Villager

if TYPE_CHECKING:
    from .adventure import Adventure
    from .moth import Moth

QUEEN = lazy("The Moth Queen")
EPILOGUE = {
    "saved pumpkins": lazy("Tilly's pumpkins won first prize. She named the fattest one Wren."),
    "returned locket": lazy("Nell wore the locket all winter, and never buried it again."),
    "sold locket": lazy("Nell watered the ground by the pond until the snow came."),
    "opened cell": lazy("One morning a purse lay on Wren's step, with a note: “Only borrowed.”"),
}


def flier(game: Adventure, at: ge.Vec2, scale: float = 1) -> Sprite:
    return game.world.spawn(Sprite, image=clip("moth", 12), position=at, scale=scale, draw_order=2)


def gather(game: Adventure) -> ge.Vec2:
    """Cut to the beacon at night. Returns where its flame goes."""
    game.hour = 22
    game.go("village", "start")
    game.hero.facing = ge.Vec2(0, -1)
    game.camera.follow(game.hero, offset=(0, -38), smoothing=0.3)
    return game.spot("beacon") + Flame.ON_BEACON


async def opening(game: Adventure) -> None:
    bowl = gather(game)
    flame = game.world.spawn(Flame, position=bowl)
    elder = next(each for each in game.world.all(Villager) if each.name == "elder")
    elder.follow(None)
    await walk(game.hero, game.hero.position - (0, 14), 20)
    await game.talk.say(
        lazy(
            "Three hundred years this flame has kept the winter out of Emberwick. Tonight, Wren, "
            "you become its keeper."
        ),
        MAREN,
    )
    game.sound("bark")
    game.theme = "barrow"
    moth = flier(game, bowl + ge.Vec2(210, -70))
    await together(
        tween(moth, 1.8, position=bowl + ge.Vec2(0, 2), ease="quad_out"),
        walk(elder, elder.position + ge.Vec2(-14, 6), 14),
    )
    game.sound("boom", 0.4)
    game.camera.shake(6, 0.6)
    flame.parent, flame.local_position = moth, ge.Vec2(0, 4)
    await wait(0.7)
    await tween(moth, 1.6, position=bowl + ge.Vec2(330, -150), ease="quad_in")
    moth.destroy()
    elder.face(game.hero.position)
    await game.talk.say(lazy("The Moth Queen! She has taken it to the old barrow."), MAREN)
    await game.talk.say(lazy("That is the shortest any keeper has ever kept it."), lazy("Wren"))
    await game.talk.say(
        lazy("Then fetch it back. Sleep now, and ask Bram for a sword at dawn."), MAREN
    )
    await tween(game, 1, curtain=1)
    game.hour = 7
    game.go("village", "start")


async def meeting(game: Adventure, moth: Moth) -> None:
    moth.teleport(moth.home - (0, 30))
    await walk(game.hero, moth.home + ge.Vec2(0, 24), 60)
    await game.talk.say(
        lazy(
            "So the village remembers the way here after all. Too late, little keeper. The flame "
            "is mine."
        ),
        QUEEN,
    )
    game.theme = "battle"
    moth.follow(moth.live(game))


async def ending(game: Adventure, moth: Moth) -> None:
    game.theme = "title"
    game.sound("boom")
    game.camera.shake(6, 1)
    moth.outline_width = 0
    await wait(1)
    await together(
        walk(moth, moth.home - (0, 26), 60), walk(game.hero, moth.home + ge.Vec2(0, 14), 60)
    )
    game.hero.face(moth.position)
    choices = [lazy("Take the flame")]
    if "heard keeper" in game.deeds:
        choices.append(lazy("Aldous is sorry. Let's share it"))
    plea = lazy("Enough. Take it, then. It will be so cold here.")
    if await game.talk.ask(plea, *choices, speaker=QUEEN):
        game.deeds.add("shared flame")
        await game.talk.say(
            lazy("Aldous... I thought he had forgotten us. One ember is all that we ever needed."),
            QUEEN,
        )
    await tween(game, 1.2, curtain=1)
    await homecoming(game)


async def homecoming(game: Adventure) -> None:
    bowl = gather(game)
    game.theme = "title"
    flame = game.world.spawn(Flame, position=game.hero.position - (0, 22), scale=0.5)
    await wait(1)
    await tween(flame, 1.5, position=bowl, scale=1, ease="sine_in_out")
    game.sound("found")
    game.puffs.burst(bowl, 40)
    await game.talk.say(lazy("It burns again. Well done, keeper. And well done, Biscuit."), MAREN)
    if "shared flame" in game.deeds:
        for angle in range(0, 360, 45):
            young = flier(game, bowl + ge.Vec2(260, angle / 3 - 90), 1 / 3)
            goal = bowl + ge.Vec2.from_angle(angle) * 36
            game.world.tween(young, 2 + angle / 200, position=goal, ease="sine_out")
        await wait(3)
        await game.talk.say(
            lazy(
                "In spring the eggs hatched. Ever since, moths have danced round the beacon, and "
                "no night in Emberwick is quite dark."
            )
        )
    else:
        await game.talk.say(
            lazy(
                "No moth was ever seen in Emberwick again. By the pond, at night, someone still "
                "sighs."
            )
        )
    for deed, line in EPILOGUE.items():
        if deed in game.deeds:
            await game.talk.say(line)
    game.finish()


async def fainting(game: Adventure) -> None:
    await together(tween(game.hero, 0.4, angle=90), tween(game, 1.4, curtain=1))
    game.hero.angle, game.hero.health, game.coins = 0, game.hero.hearts, game.coins // 2
    if game.place == "village":
        game.go("inn", "village")
    else:
        game.go("barrow", "lair" if game.place == "lair" else "village")
    await game.talk.say(lazy("Biscuit has dragged you to safety. Some coins fell out on the way."))

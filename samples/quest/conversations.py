"""What each villager says. What the hero chooses goes into `game.deeds`, and into the ending."""

from __future__ import annotations

from typing import TYPE_CHECKING

from glengine.scripts import tween

from .foes import Slime
from .puzzles import open_gate
from .screen import lazy
from .sprites import Actor

if TYPE_CHECKING:
    from .adventure import Adventure

MAREN, BRAM, TILLY = lazy("Elder Maren"), lazy("Bram the smith"), lazy("Farmer Tilly")
OLA, NELL, SILAS = lazy("Ola the innkeeper"), lazy("Little Nell"), lazy("Silas the pedlar")
ALDOUS, ROOK = lazy("The old keeper"), lazy("Rook the thief")
LATER = lazy("Not now")


async def pay(game: Adventure, price: int, seller: object) -> bool:
    if game.coins < price:
        await game.talk.say(lazy("Come back with a heavier purse."), seller)
        return False
    game.coins -= price
    return True


async def elder(game: Adventure, who: Actor) -> None:
    await game.talk.say(
        lazy(
            "We buried the barrow's key in the ring of stones, over the river. Tilly has a spade, "
            "and your dog has a nose."
        ),
        MAREN,
    )
    if "heard keeper" not in game.deeds:
        await game.talk.say(
            lazy(
                "Why would she rob us, after so long? Old Aldous would know. He walks by the pond "
                "at night."
            ),
            MAREN,
        )


async def smith(game: Adventure, who: Actor) -> None:
    if not game.damage:
        await game.talk.say(
            lazy("My forge is as cold as a fish. Take this, and bring our fire home."), BRAM
        )
        await game.receive("sword")
    elif not game.has("star_iron"):
        await game.talk.say(
            lazy(
                "Roll when something lunges, and hit it when it stops. And if you dig up star "
                "iron over the river, show me."
            ),
            BRAM,
        )
    else:
        offer = lazy("Star iron! I can beat that cold. There is enough for one thing.")
        choice = await game.talk.ask(
            offer, lazy("A keener blade"), lazy("A mail shirt"), speaker=BRAM
        )
        game.take("star_iron")
        if choice == 0:
            game.take("sword")
        else:
            game.hero.hearts += 1
        await game.receive("heart" if choice else "star_sword")


async def farmer(game: Adventure, who: Actor) -> None:
    has_pests = any(each.is_pest for each in game.world.all(Slime))
    if not has_pests and "saved pumpkins" not in game.deeds:
        game.deeds.add("saved pumpkins")
        await game.talk.say(lazy("Not a slime left! You've earned this, my girl."), TILLY)
        await game.receive("potion")
        if not game.has("spade"):
            await game.receive("spade")
    elif game.has("spade"):
        await game.talk.say(lazy("Dig where you like. Half the village has lost something."), TILLY)
    else:
        offer = lazy(
            "My spade? Get those slimes off my pumpkins and it's yours. Or you can buy it."
        )
        fight, buy = lazy("I'll fight them"), lazy("Pay 10 coins")
        if await game.talk.ask(offer, fight, buy, speaker=TILLY) and await pay(game, 10, TILLY):
            await game.receive("spade")


async def child(game: Adventure, who: Actor) -> None:
    if "returned locket" in game.deeds:
        await game.talk.say(lazy("When I'm big, I'll have a sword and a dog too."), NELL)
    elif "sold locket" in game.deeds:
        await game.talk.say(
            lazy("The pedlar has a locket just like Mum's. Isn't that funny?"), NELL
        )
    elif not game.has("locket"):
        await game.talk.say(
            lazy(
                "I buried Mum's locket near the pond, to grow a locket tree. Now I can't find it!"
            ),
            NELL,
        )
    elif (
        await game.talk.ask(
            lazy("Is that Mum's locket?"), lazy("Give it back"), LATER, speaker=NELL
        )
        == 0
    ):
        game.take("locket")
        game.deeds.add("returned locket")
        await game.talk.say(lazy("Thank you! Have my lucky charm. I only chewed it a bit."), NELL)
        await game.receive("heart")


async def pedlar(game: Adventure, who: Actor) -> None:
    if not game.has("locket"):
        await game.talk.say(
            lazy("I buy anything that shines, and I never ask whose it was."), SILAS
        )
    elif await game.talk.ask(
        lazy("What a pretty locket. Forty coins?"), LATER, lazy("Sell it"), speaker=SILAS
    ):
        game.take("locket")
        game.deeds.add("sold locket")
        game.coins += 40
        game.sound("coin")


async def innkeeper(game: Adventure, who: Actor) -> None:
    sleep = lazy("Sleep until morning") if game.is_night else lazy("Sleep until night")
    offer = lazy("The soup is cold, but the beds are free. What will it be?")
    choice = await game.talk.ask(offer, sleep, lazy("Tonic, 12 coins"), LATER, speaker=OLA)
    if choice == 0:
        await tween(game, 0.8, curtain=1)
        game.hour, game.hero.health = 7 if game.is_night else 21, game.hero.hearts
        game.sound("star")
        await tween(game, 0.8, curtain=0)
    elif choice == 1 and await pay(game, 12, OLA):
        await game.receive("potion")


async def ghost(game: Adventure, who: Actor) -> None:
    await game.talk.say(
        lazy(
            "Every autumn I carried one ember to the barrow, to keep the moth's eggs warm. Then I "
            "died, and nobody knew."
        ),
        ALDOUS,
    )
    await game.talk.say(
        lazy("She is no thief, child. She is a mother. Tell her that Aldous is sorry."), ALDOUS
    )
    game.deeds.add("heard keeper")


async def thief(game: Adventure, who: Actor) -> None:
    plea = lazy("Psst! I only came to borrow some treasure. Lift that latch, would you?")
    if await game.talk.ask(plea, lazy("Let her out"), LATER, speaker=ROOK):
        return
    await open_gate(game, "cell")
    await game.talk.say(
        lazy("A tip: no sword can reach the queen until she lands. And take this."), ROOK
    )
    await game.receive("potion")
    game.puffs.burst(who.position, 30, radius=6)
    who.visible = False
    game.coins //= 2
    await game.talk.say(lazy("She's gone. So is half of my purse."), lazy("Wren"))
    who.destroy()  # last, since that ends its scripts


CONVERSATIONS = {
    each.__name__: each for each in (elder, smith, farmer, child, pedlar, innkeeper, ghost, thief)
}

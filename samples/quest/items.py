"""What the hero can carry."""

from typing import NamedTuple

from .screen import lazy


class Item(NamedTuple):
    name: object
    about: object


ITEMS = {
    "sword": Item(lazy("Sword"), lazy("Short, plain and sharp. It cuts bushes and pots too.")),
    "star_sword": Item(lazy("Star sword"), lazy("It hums to itself, and hits twice as hard.")),
    "spade": Item(lazy("Spade"), lazy("It digs in grass. Try it wherever Biscuit barks.")),
    "potion": Item(lazy("Beetroot tonic"), lazy("It fills all your hearts, and tastes of mud.")),
    "key": Item(lazy("Barrow key"), lazy("Heavy, cold, and shaped like a moth.")),
    "locket": Item(lazy("Gold locket"), lazy("There is a tiny portrait inside.")),
    "star_iron": Item(lazy("Star iron"), lazy("It fell from the sky. A smith would love it.")),
    "sun_seal": Item(lazy("Sun seal"), lazy("One of two that open the barrow's inner gate.")),
    "moon_seal": Item(lazy("Moon seal"), lazy("One of two that open the barrow's inner gate.")),
    # These two are counted, and not kept in the bag.
    "coins": Item(lazy("Purse"), lazy("Ten coins!")),
    "heart": Item(lazy("Heart"), lazy("You can take one more hit.")),
}

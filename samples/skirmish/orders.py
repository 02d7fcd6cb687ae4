"""All that a player can do to the world."""

from typing import Literal

import glengine as ge

from .pieces import Factory, Piece, Turret

PLANS: dict[str, type[Factory | Turret]] = {"factory": Factory, "turret": Turret}
Plan = Literal["factory", "turret"]


class March(ge.Command):
    """Units go there. Factories send their new units there."""

    pieces: list[Piece]
    to: ge.Vec2
    attack: bool


class Build(ge.Command):
    plan: Plan
    at: ge.Vec2


class Produce(ge.Command):
    factories: list[Factory]
    tanks: bool

"""Entities and the world that simulates them. Nothing here needs a window."""

from glengine.world.character import Character
from glengine.world.collisions import Collisions, Contact, Tile, Wall, on_collision, on_separation
from glengine.world.entity import Entity
from glengine.world.group import Group
from glengine.world.light import Light
from glengine.world.queries import Hit, Hits
from glengine.world.timers import Timer
from glengine.world.world import World

__all__ = [
    "Character",
    "Collisions",
    "Contact",
    "Entity",
    "Group",
    "Hit",
    "Hits",
    "Light",
    "Tile",
    "Timer",
    "Wall",
    "World",
    "on_collision",
    "on_separation",
]

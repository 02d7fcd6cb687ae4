"""Entities and the world that simulates them. Nothing here needs a window."""

from glengine._ext.events.timers import Timer
from glengine.ecs.character import Character
from glengine.ecs.entity import Entity
from glengine.ecs.group import Group
from glengine.ecs.light import Light
from glengine.world.collisions import Collisions, Contact, Tile, Wall, on_collision, on_separation
from glengine.world.queries import Hit, Hits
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

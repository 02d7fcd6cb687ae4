"""Entities and the world that simulates them. Nothing here needs a window."""

from glengine.world.collisions import Collisions, Contact, Tile, Wall, on_collision
from glengine.world.entity import Entity
from glengine.world.group import Group
from glengine.world.world import World

__all__ = ["Collisions", "Contact", "Entity", "Group", "Tile", "Wall", "World", "on_collision"]

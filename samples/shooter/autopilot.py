"""Flies the player's plane when nobody else does."""

import numpy as np

import glengine as ge

from .things import HEIGHT, WIDTH, Enemy, Hazard, Pickup, Player


def steer(player: Player) -> ge.Vec2:
    """A direction of length 1 at most: towards a pickup or under a target, and away from danger."""
    world = player.world
    goal = ge.Vec2(WIDTH / 2, HEIGHT - 130)
    targets = [enemy for enemy in world.all(Enemy) if 0 < enemy.y < player.y - 120]
    if targets:
        goal = ge.Vec2(max(targets, key=lambda enemy: enemy.y).x, goal.y)
    for pickup in world.all(Pickup):
        if pickup.y > HEIGHT / 2:
            goal = pickup.position
    pull = capped((goal - player.position) / 50)

    hazards = world.all(Hazard)
    for ahead in (0.1, 0.3):
        away = np.array(player.position) - (hazards.position + hazards.velocity * ahead)
        for x, y in away[(away * away).sum(axis=1) < 70**2].tolist():
            pull += ge.Vec2(x or 1, y / 2).normalize() * 1.5
    return capped(pull)


def capped(vector: ge.Vec2) -> ge.Vec2:
    return vector / max(vector.length, 1)

"""Every kind of default, for the type checker."""

import glengine as ge


class Ball(ge.Entity):
    shape = ge.Circle(40)
    body = "dynamic"
    restitution = 1
    mass = 2
    color = "red"
    scale = 2
    velocity = (0, -600)
    lifetime = 2.0
    home: ge.Vec2 = ge.Vec2(1, 2)


class Small(Ball):
    shape = ge.Circle(4)


def speed(world: ge.World) -> float:
    thing = world.spawn(ge.Entity)
    thing.velocity, thing.color, thing.scale, thing.lifetime = (1, 2), "blue", 3, None
    world.all(Ball).position += 1
    world.all(Ball).color = "green"
    print(thing.velocity.length)
    return sum(ball.home.x for ball in world.all(Ball))

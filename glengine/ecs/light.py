"""Lights, which are entities so that they can move, be attached and be tweened."""

from glengine.ecs.entity import Entity


class Light(Entity):
    """Shines on a LightLayer in its `color`, as brightly as its `alpha`, fading out at `radius`.

    `cone` is the width of its beam in degrees, about its `angle`.
    """

    layer = "lights"
    radius: float = 200
    cone: float = 360
    shadows: bool = True

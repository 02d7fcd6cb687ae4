"""Puts what a changed file now holds into the things that were made from it."""

from typing import Any

from glengine._core import file_tracking
from glengine.app.screen import Screen
from glengine.assets.image import Image, replace_pixels
from glengine.assets.shader import Shader, reload_shader
from glengine.graphics.sheet_files import Contents
from glengine.maps.map import Map
from glengine.maps.objects import MapObject
from glengine.text.typesetter import forget_fonts

KEPT = ("_name", "shader", "y_sort")  # of a layer: no map says what they are


def refresh(screen: Screen, origin: file_tracking.Origin) -> bool:
    """Returns False if the scene has to start again instead. An error changes nothing."""
    old = origin.thing
    if isinstance(old, Shader):
        reload_shader(old, screen.open_display().renderer.check_shader)
        return True
    assert origin.again is not None
    new = file_tracking.gathering(origin.files, origin.again)
    if isinstance(old, Image):
        done = replace_pixels(old, new)
    else:
        done = _refresh_map(old, new) if isinstance(old, Map) else _refresh_sheet(old, new)
    forget_fonts()  # since a grid font is made from an image
    if screen.display is not None:
        screen.display.renderer.atlas.forget()
    return done


def _refresh_sheet(old: Contents, new: Contents) -> bool:
    pivots = [[frame.pivot for frame in each.frames] for each in (old, new)]
    if old[1:] != new[1:] or pivots[0] != pivots[1]:
        return False
    return all([replace_pixels(*pair) for pair in zip(old.frames, new.frames, strict=True)])


def _refresh_map(old: Map, new: Map) -> bool:
    """Objects have become entities that the game may hold, so a change to them takes a restart."""
    kinds = [[(name, type(layer)) for name, layer in each.layers.items()] for each in (old, new)]
    settings = [(each.bounds, each.background, each.properties) for each in (old, new)]
    objects = [list(map(_essence, each.objects)) for each in (old, new)]
    if kinds[0] != kinds[1] or settings[0] != settings[1] or objects[0] != objects[1]:
        return False
    for before, after in zip(old.objects, new.objects, strict=True):
        if before.image is not None and after.image is not None:
            replace_pixels(before.image, after.image)
    for layer, fresh in zip(old.layers.values(), new.layers.values(), strict=True):
        vars(layer).pop("_chunks", None)  # an image layer works them out again
        vars(layer).update({name: v for name, v in vars(fresh).items() if name not in KEPT})
    return True


def _essence(item: MapObject) -> dict[str, Any]:
    return vars(item) | {"source": "", "image": item.image is None, "shape": repr(item.shape)}

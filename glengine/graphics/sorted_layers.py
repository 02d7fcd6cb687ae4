"""Draws several layers as one, with their tiles and entities sorted from the top down."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from glengine._core.slips import warn_once
from glengine._ext.render.camera import Pose
from glengine._ext.render.draw_list import DrawList
from glengine._ext.render.tile_depths import TileDepths, join_tiles
from glengine._ext.vec2 import Vec2
from glengine.graphics.fog import FogLayer
from glengine.graphics.lights import LightLayer
from glengine.graphics.particles import ParticleLayer
from glengine.graphics.tile_traits import sort_offset_in, traits_of
from glengine.maps.image_layer import ImageLayer
from glengine.maps.layers import Layer, file_offset_of
from glengine.maps.objects import ObjectLayer, texts_of
from glengine.maps.tile_layer import TileLayer, data_of
from glengine.world.world import World, simulation_of

if TYPE_CHECKING:
    from glengine.graphics.renderer import Renderer

UNSORTED = ImageLayer, ParticleLayer, LightLayer, FogLayer
NO_PARALLAX = Vec2(1, 1)
GRID = 64  # a layer is placed to this part of a pixel, so that floats hold its tiles' edges exactly


def draw_layers_sorted(
    renderer: "Renderer",
    layers: Sequence[Layer],
    sorting: dict[str, bool],
    camera: Pose,
    world: World,
    lag: float,
    load: Callable[[Any], Any],
) -> None:
    """`sorting` has the names of those to sort, each with whether it is flat.

    They are drawn in the place of the highest of them.
    """
    store = simulation_of(world).store
    group = [each for each in layers if each.name in sorting and _can_sort(each)]
    top = layers.index(group[-1]) + 1 if group else 0
    below = [each for each in layers[:top] if each not in group]
    renderer.draw_layers(below, camera, world, store, lag, load)
    group = [each for each in group if each.visible]
    renderer.set_view(camera)
    held = store.hold()
    try:
        draws = renderer.sorter.start(renderer.batch)
        tile_layers = [each for each in group if isinstance(each, TileLayer)]
        depths = _find_depths(renderer, draws, tile_layers, sorting)
        for layer, own in zip(tile_layers, depths, strict=True):
            renderer.draw_tiles(layer, world.time, own)
        looks = tuple(
            (code, each.opacity, *_placing(each))
            for each in group
            if (code := store.code_of(each.name)) is not None
        )
        regions, locate = renderer.regions_of(world), renderer.locator(store, load)
        renderer.sorter.pack(renderer.batch, draws, store, looks, regions, locate, lag, True)
    finally:
        store.release(held)
    for each in group:
        if isinstance(each, ObjectLayer) and texts_of(each):
            renderer.set_view(camera.moved(-each.position))
            renderer.draw_own(each, world, lag)
    renderer.draw_layers(layers[top:], camera, world, store, lag, load)


def _can_sort(layer: Layer) -> bool:
    if isinstance(layer, UNSORTED):
        reason = "it is not a layer of tiles or entities"
    elif layer.shader is not None or layer.blend != "normal":
        reason = "it has a shader or a blend mode"
    elif layer.size is not None or layer.parallax != NO_PARALLAX:
        reason = "it has a size or parallax"
    else:
        return True
    warn_once(("unsorted", layer.name), f"{layer!r} is not sorted with the others, since {reason}")
    return False


def _placing(layer: Layer) -> tuple[float, float, int]:
    x, y = layer.position
    return x - x % (1 / GRID), y - y % (1 / GRID), int.from_bytes(layer.tint, "little")


def _find_depths(
    renderer: "Renderer", draws: DrawList, layers: list[TileLayer], sorting: dict[str, bool]
) -> list[TileDepths]:
    found: list[TileDepths] = []
    stacks: defaultdict[tuple[Any, ...], list[TileDepths]] = defaultdict(list)
    for layer in layers:
        tiles = data_of(layer)
        is_orthogonal = tiles.layout.orientation == "orthogonal"
        traits = traits_of(tiles.table, is_orthogonal=is_orthogonal).by_id
        offset = sort_offset_in(layer.properties, f"the layer {layer.name!r}")
        if not is_orthogonal:  # at the middle of the cell, on the ground under an upper storey
            offset -= tiles.layout.to_bottom_left.y + file_offset_of(layer).y
        is_flat = sorting[layer.name] or layer.properties.get("flat") is True
        found.append(TileDepths(draws, tiles.grid, traits, *_placing(layer), offset, is_flat))
        if is_orthogonal:
            stacks[tiles.table, tiles.cells.shape, layer.position].append(found[-1])
    for (table, *_), stack in stacks.items():
        _, has_joins, has_repeats = traits_of(table, is_orthogonal=True)
        if has_joins or len(stack) > 1:
            join_tiles(renderer.batch, stack, table.overhang, has_repeats)
    return found

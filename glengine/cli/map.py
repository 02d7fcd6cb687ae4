"""`glengine map`: work with map files."""

import argparse
import json
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glengine._core.files import locate
from glengine.cli.arguments import AddParser, output_path
from glengine.errors import FileError
from glengine.maps.tile_layer import data_of

if TYPE_CHECKING:
    from glengine.maps import Layer, Map


def register(add_parser: AddParser) -> None:
    actions = add_parser("map", help="work with a map").add_subparsers(
        required=True, metavar="ACTION"
    )
    parsers = {}
    for run, purpose in (
        (render, "draw a whole map into a PNG file"),
        (info, "describe a map"),
        (view, "pan and zoom over a map"),
    ):
        parsers[run] = parser = actions.add_parser(run.__name__, help=purpose)
        parser.add_argument("map", metavar="MAP")
        parser.add_argument("--level", metavar="NAME", help="just one, of a world or a project")
        parser.set_defaults(run=run)
    parsers[render].add_argument("output", metavar="OUT.png")
    parsers[render].add_argument("--no-objects", action="store_true", help="leave objects out")
    parsers[info].add_argument("--json", action="store_true", help="for a program to read")


def load(options: argparse.Namespace) -> "Map":
    from glengine.maps import Map

    return Map.load(locate(options.map, Path.cwd()), options.level)


def render(options: argparse.Namespace) -> int:
    from glengine.assets.image import Image
    from glengine.graphics.map_picture import render_map

    output, tile_map = output_path(options.output, ".png"), load(options)
    try:
        pixels = render_map(tile_map, objects=not options.no_objects)
    except ValueError as error:
        raise FileError(f"{options.map}: {error}") from None
    Image(pixels).save(output)
    return 0


def view(options: argparse.Namespace) -> int:
    from glengine.app import App
    from glengine.cli.map_viewer import Viewer

    viewer, title = Viewer(load(options)), Path(options.map).name
    with App(viewer, size=(1100, 720), title=title, resize="expand", pixel_art=True) as app:
        app.run()
    return 0


def info(options: argparse.Namespace) -> int:
    tile_map = load(options)
    layers = [_describe(layer) for layer in tile_map.layers.values()]
    if options.json:
        about = {name: getattr(tile_map, name) for name in ("orientation", "size", "tile_size")}
        about |= {"levels": list(tile_map.levels), "properties": tile_map.properties}
        print(json.dumps(about | {"layers": layers}, default=str, indent=2))
        return 0
    lines = [
        "{}, {} x {} px, in cells of {} x {}".format(
            tile_map.orientation, *tile_map.size, *tile_map.tile_size
        )
    ]
    lines += [
        f"level {name}: {area.width:g} x {area.height:g} px"
        for name, area in tile_map.levels.items()
    ]
    lines += [f"property {name} = {value}" for name, value in tile_map.properties.items()]
    for layer in layers:
        name, kind, is_visible = (layer.pop(key) for key in ("name", "kind", "visible"))
        facts = [f"{key} {value}" for key, value in layer.items() if value] + ["hidden"] * (
            not is_visible
        )
        lines.append(f'{kind} layer "{name}": {", ".join(facts) or "empty"}')
    for line in lines:  # a map's text must not steer the terminal
        print("".join(each if each.isprintable() else ascii(each)[1:-1] for each in line))
    return 0


def _describe(layer: "Layer") -> dict[str, Any]:
    from glengine.maps import ImageLayer, ObjectLayer, TileLayer

    about: dict[str, Any] = {"name": layer.name, "visible": layer.visible}
    if isinstance(layer, TileLayer):
        tiles = data_of(layer)
        count = int((tiles.ids() != 0).sum()) + len(tiles.extras)
        about |= {"kind": "tile", "cells": tiles.cells.shape[::-1], "tiles": count}
    elif isinstance(layer, ImageLayer):
        about |= {"kind": "image", "size": layer.image and layer.image.size}
    elif isinstance(layer, ObjectLayer):
        classes = Counter(each.kind for each in layer.objects if each.kind)
        about |= {"kind": "object", "objects": len(layer.objects), "classes": dict(classes)}
    return about | {"properties": layer.properties}

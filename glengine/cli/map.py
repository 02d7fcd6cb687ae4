"""`glengine map`: work with map files."""

import argparse
import sys
from pathlib import Path

from glengine.cli.arguments import AddParser, png_path
from glengine.errors import FileError
from glengine.files import locate


def register(add_parser: AddParser) -> None:
    actions = add_parser("map", help="work with a map").add_subparsers(
        required=True, metavar="ACTION"
    )
    parser = actions.add_parser("render", help="draw a whole map into a PNG file")
    parser.add_argument("map", metavar="MAP")
    parser.add_argument("output", metavar="OUT.png")
    parser.add_argument("--no-objects", action="store_true", help="leave object layers out")
    parser.set_defaults(run=render)


def render(options: argparse.Namespace) -> int:
    from glengine.graphics.offscreen import render_map
    from glengine.image import Image
    from glengine.maps import Map

    output = png_path(options.output)
    tile_map = Map.load(locate(options.map, Path.cwd()))
    try:
        pixels = render_map(tile_map)
    except ValueError as error:
        raise FileError(f"{options.map}: {error}") from None
    Image(pixels).save(output)
    for layer in tile_map.skipped:
        if not (options.no_objects and layer.startswith("object")):
            print(f"glengine: {options.map}: {layer} is not drawn yet", file=sys.stderr)
    return 0

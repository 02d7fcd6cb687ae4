"""The pixel art and the Tiled maps of the sample `quest`."""

from pathlib import Path

from scripts.art.quest import atlas, interiors, tileset, village


def write(folder: Path) -> None:
    atlas.write(folder)
    tiles = tileset.Tiles()
    tiles.write(folder)
    for plan in (village.village(tiles), *interiors.all_of_them(tiles)):
        plan.write(folder)

"""Lays the tiles out in one image, and describes them to Tiled."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from PIL import Image

from scripts.art.quest import ground, scenery

COLUMNS = 32
VARIANTS = 3  # of a terrain's full tile, and frames of water


def add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


def save(root: Element, path: Path) -> None:
    indent(root, " ")
    ElementTree(root).write(path, "UTF-8", xml_declaration=True)


class Tiles:
    """`ids` has each picture's tile ids, as rows. They count from 1, as in a map."""

    def __init__(self) -> None:
        single = ground.tiles()
        # The game knows the first two by their ids.
        pictures = {name: single[name] for name in ("wall", "low")} | single
        for terrain, draw in ground.TERRAINS.items():
            for corners in range(1, 16):
                for n in range(VARIANTS if terrain == "Water" or corners == 15 else 1):
                    pictures[f"{terrain} {corners} {n}"] = draw(corners, n)
        pictures |= sorted(scenery.stamps().items(), key=lambda item: item[1].height)
        self.ids: dict[str, list[list[int]]] = {}
        image = Image.new("RGBA", (16 * COLUMNS, 1024))
        x = y = bottom = 0
        for name, picture in pictures.items():
            across, down = picture.width // 16, picture.height // 16
            if x + across > COLUMNS:
                x, y = 0, bottom
            image.paste(picture, (16 * x, 16 * y))
            self.ids[name] = [
                [(y + row) * COLUMNS + x + column + 1 for column in range(across)]
                for row in range(down)
            ]
            # A gap, or the engine would take two things side by side for one.
            x, bottom = x + across + (name not in single and " " not in name), max(bottom, y + down)
        self.image = image.crop((0, 0, image.width, 16 * bottom))

    def __getitem__(self, name: str) -> int:
        return self.ids[name][0][0]

    def write(self, folder: Path) -> None:
        self.image.save(folder / "tiles.png", optimize=True)
        root = Element("tileset", version="1.8", name="tiles", tilewidth="16", tileheight="16")
        root.attrib |= {
            "tilecount": str(COLUMNS * self.image.height // 16),
            "columns": str(COLUMNS),
        }
        add(root, "image", source="tiles.png", width=self.image.width, height=self.image.height)
        for corners in range(1, 16):
            frames = [self[f"Water {corners} {n}"] - 1 for n in range(VARIANTS)]
            animation = add(add(root, "tile", id=frames[0]), "animation")
            for frame in frames:
                add(animation, "frame", tileid=frame, duration=350)
        sets = add(root, "wangsets")
        for terrain in ground.TERRAINS:
            self._describe(sets, terrain)
        save(root, folder / "tiles.tsx")

    def _describe(self, sets: Element, terrain: str) -> None:
        """Only digging has grass as its second terrain. The others lie over the ground."""
        is_soil = terrain == "Dug"
        wangset = add(sets, "wangset", name="Soil" if is_soil else terrain, type="corner", tile=-1)
        for name, color in [(terrain, "#7a4e3c")] + [("Grass", "#5c9c50")] * is_soil:
            add(wangset, "wangcolor", name=name, color=color, tile=-1, probability=1)
        for name in self.ids:
            kind, *numbers = name.split()
            is_frame = kind == "Water" and numbers[1] != "0"
            if (kind == terrain and not is_frame) or (is_soil and kind == "grass"):
                corners = int(numbers[0]) if kind == terrain else 0
                marks = (1 if corners >> bit & 1 else 2 * is_soil for bit in (1, 3, 2, 0))
                wangid = ",".join(f"0,{mark}" for mark in marks)
                add(wangset, "wangtile", tileid=self[name] - 1, wangid=wangid)

"""The platformer's tiles and backgrounds, and its levels as Tiled maps."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageColor

from scripts.art import levels
from scripts.art.dots import Dots
from scripts.art.sprites import INK

TILE, COLUMNS, FLIP_X = 16, 8, 1 << 31
# Tiles 0 to 15 are ground, by which of their sides are bare: 1 top, 2 right, 4 bottom, 8 left.
SLOPE, UNDER_SLOPE, PLANK, TUFT, FLOWER, PEBBLES = range(16, 22)
THINGS = {
    "P": "Start", "o": "Coin", "+": "Heart", "s": "Slime", "b": "Bat", "F": "Checkpoint",
    "D": "Door", "T": "Tree", "t": "Torch", "^": "Spikes", "L": "Lift",
}  # fmt: skip
HEIGHTS = {"T": 56, "F": 32, "D": 32, "^": 8, "s": 14, "P": 20}  # of those that stand


class Look(NamedTuple):
    sky: str
    crust: tuple[str, str, str]
    earth: tuple[str, str, str]
    far: tuple[str, str]
    bloom: str


LOOKS = {
    "meadow": Look(
        "#8fd3f4", ("#a4e07a", "#6cc46c", "#3f9d5f"), ("#8a5a3c", "#77493a", "#a06d45"),
        ("#a9d6ee", "#7cc0b4"), "#f4f7ff",
    ),
    "cave": Look(
        "#343b63", ("#b9c6ea", "#8c98c4", "#636c9c"), ("#6a6598", "#595584", "#7d78ad"),
        ("#3b436e", "#444c7a"), "#7dffd4",
    ),
}  # fmt: skip


def soil(look: Look, depth: np.ndarray, seed: int) -> np.ndarray:
    """By how far each pixel is under the surface."""
    rng = np.random.default_rng(seed)
    colors = [(0, 0, 0, 0)] + [
        (*ImageColor.getrgb(c), 255) for c in (INK, *look.crust, *look.earth)
    ]
    specks = rng.choice([5, 6, 7], (TILE, TILE // 2), p=[0.92, 0.05, 0.03]).repeat(2, axis=1)
    ragged = depth - (depth > 3) * np.tile([0, 0, 1, 1, 0, -1, 0, 1], 2)
    bands = np.digitize(ragged, [0, 1, 2, 5, 6])
    pixels: np.ndarray = np.array(colors, np.uint8)[np.where(bands < 5, bands, specks)]
    return pixels


def tiles(look: Look) -> Image.Image:
    y, x = np.mgrid[:TILE, :TILE]
    made = [soil(look, y if bare & 1 else y + 99, bare) for bare in range(16)]
    for bare, tile in enumerate(made):
        for bit, edge in ((2, x == TILE - 1), (4, y == TILE - 1), (8, x == 0)):
            tile[edge & bool(bare & bit)] = (*ImageColor.getrgb(INK), 255)
    made += [soil(look, x + y - TILE + 1, 20), soil(look, x + y + 1, 21)]
    plank, tuft, flower, pebbles = (Dots(TILE, TILE) for _ in range(4))
    plank.box(0, 0, 15, 5, INK)
    plank.box(0, 1, 15, 4, "#a06d45")
    plank.box(0, 1, 14, 2, "#d9a066")
    for at, height in ((3, 2), (5, 4), (7, 3), (12, 2)):
        tuft.box(at, TILE - height, at, 15, look.crust[2])
    flower.box(8, 11, 8, 15, look.crust[2])
    flower.oval(6, 8, 10, 12, look.bloom)
    flower.dot(8, 10, "#ffd166")
    pebbles.image.paste(Image.fromarray(soil(look, y + 99, 22)))
    pebbles.oval(4, 6, 10, 10, look.earth[1])
    pebbles.oval(4, 5, 9, 8, look.earth[2])
    made += [np.asarray(each.image) for each in (plank, tuft, flower, pebbles)]
    made += [np.zeros_like(made[0])] * (-len(made) % COLUMNS)
    rows = [np.hstack(made[i : i + COLUMNS]) for i in range(0, len(made), COLUMNS)]
    return Image.fromarray(np.vstack(rows))


def hills(color: str, level: int, seed: int, *, hanging: bool) -> Image.Image:
    """They join up when repeated."""
    rng, (y, x) = np.random.default_rng(seed), np.mgrid[:320, :512]
    waves = [(2, 18), (3, 13), (7, 6), (19, 9 * hanging)]
    line = level + sum(a * np.sin(x * n * np.pi / 256 + rng.uniform(0, 6)) for n, a in waves)
    pixels = np.full((*x.shape, 4), (*ImageColor.getrgb(color), 0), np.uint8)
    pixels[(y > line) | (hanging & (y < np.roll(line, 99, axis=1) - 110))] |= np.array(
        [0, 0, 0, 255], np.uint8
    )
    if not hanging and seed == 0:
        for left, top in ((40, 50), (220, 80), (380, 36)):
            for dx, dy, r in ((0, 0, 12), (17, -5, 17), (37, 0, 13), (52, 3, 8)):
                inside = (np.hypot(x - left - dx, y - top - dy) < r) & (y < top + 8)
                pixels[inside] = (244, 247, 255, 255)
    return Image.fromarray(pixels)


def tileset(name: str) -> str:
    shapes = {
        SLOPE: '<object id="1" x="0" y="16"><polygon points="0,0 16,-16 16,0"/></object>',
        PLANK: '<object id="1" x="0" y="0" width="16" height="6"/>',
    }
    shaped = "".join(
        f' <tile id="{tile}"><objectgroup>{shape}</objectgroup></tile>\n'
        for tile, shape in shapes.items()
    )
    return (
        f'<tileset firstgid="1" name="{name}" tilewidth="16" tileheight="16" tilecount="24" '
        f'columns="{COLUMNS}">\n <image source="{name}.png" width="128" height="48"/>\n'
        f"{shaped}</tileset>\n"
    )


def cells(rows: list[str]) -> dict[str, np.ndarray]:
    marks = np.pad(np.array([list(row) for row in rows]), 1, mode="edge")
    solid, rng = np.isin(marks, list("#/\\")), np.random.default_rng(1)
    here, above = marks[1:-1, 1:-1], marks[:-2, 1:-1]
    sides = solid[:-2, 1:-1], solid[1:-1, 2:], solid[2:, 1:-1], solid[1:-1, :-2]
    bare = sum(~side << bit for bit, side in enumerate(sides))
    chance = rng.random(here.shape)
    ground = np.select(
        [here == "/", here == "\\", here != "#", above == "/", above == "\\"],
        [SLOPE + 1, SLOPE + 1 | FLIP_X, 0, UNDER_SLOPE + 1, UNDER_SLOPE + 1 | FLIP_X],
        np.where((bare == 0) & (chance < 0.1), PEBBLES, bare) + 1,
    )
    grows = (here == " ") & (marks[2:, 1:-1] == "#")
    plants = grows * np.select([chance < 0.12, chance < 0.5], [FLOWER + 1, TUFT + 1])
    return {"plants": plants, "ground": ground, "planks": (here == "-") * (PLANK + 1)}


def objects(rows: list[str]) -> str:
    found = [(x, y, mark) for y, row in enumerate(rows) for x, mark in enumerate(row)]
    lines: list[str] = []
    for x, y, mark in sorted(each for each in found if each[2] in THINGS):
        middle = (y + 1) * TILE - HEIGHTS[mark] // 2 if mark in HEIGHTS else y * TILE + 8
        inside = "<point/>"
        if mark == "L":
            ends = [(a - x, b - y) for a, b, end in found if end == "l"]
            across, down = min(ends, key=lambda way: abs(way[0]) + abs(way[1]))
            named = zip(("across", "down"), (across * TILE, down * TILE), strict=True)
            listed = "".join(f'<property name="{k}" type="float" value="{v}"/>' for k, v in named)
            middle, inside = y * TILE + 5, f"<properties>{listed}</properties>{inside}"
        place = f'x="{x * TILE + 8}" y="{middle}"'
        lines.append(
            f' <object id="{len(lines) + 1}" type="{THINGS[mark]}" {place}>{inside}</object>'
        )
    return '<objectgroup name="things">\n' + "\n".join(lines) + "\n</objectgroup>\n"


def tmx(name: str, rows: list[str]) -> str:
    size = f'width="{len(rows[0])}" height="{len(rows)}"'
    text = (
        f'<?xml version="1.0" encoding="UTF-8"?>\n<map version="1.8" {size} '
        f'orientation="orthogonal" '
        f'tilewidth="16" tileheight="16" backgroundcolor="{LOOKS[name].sky}">\n{tileset(name)}'
    )
    for depth, parallax in (("far", 0.2), ("near", 0.45)):
        text += (
            f'<imagelayer name="{depth}" parallaxx="{parallax}" repeatx="1">'
            f'<image source="{name}_{depth}.png" width="512" height="320"/></imagelayer>\n'
        )
    for layer, grid in cells(rows).items():
        kind = {"ground": "solid", "planks": "one_way"}.get(layer)
        flag = f'<properties><property name="{kind}" type="bool" value="true"/></properties>'
        data = ",\n".join(",".join(map(str, row)) for row in grid.tolist())
        text += f'<layer name="{layer}" {size}>{flag if kind else ""}<data encoding="csv">\n'
        text += f"{data}\n</data></layer>\n"
    return text + objects(rows) + "</map>\n"


def write(folder: Path) -> None:
    for name, stretches in (("meadow", levels.MEADOW), ("cave", levels.CAVE)):
        look, rows, is_cave = LOOKS[name], levels.join(stretches), name == "cave"
        above, below = (3, 3) if is_cave else (6, 0)
        rows = [rows[0] if is_cave else " " * len(rows[0])] * above + rows
        rows += [rows[-1].replace("^", "#")] * max(below, 1)
        tiles(look).save(folder / f"{name}.png", optimize=True)
        for seed, (depth, level) in enumerate((("far", 150), ("near", 195))):
            picture = hills(look.far[seed], level, seed, hanging=is_cave)
            picture.save(folder / f"{name}_{depth}.png", optimize=True)
        (folder / f"{name}.tmx").write_text(tmx(name, rows))


def write_starter(folder: Path) -> None:
    rows = levels.join([levels.STARTER])
    (folder / "level.tmx").write_text(tmx("meadow", [" " * len(rows[0])] * 7 + rows))

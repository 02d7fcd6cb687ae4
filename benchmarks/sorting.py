"""Entities that are sorted among tiles, and sprites with effects."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import glengine as ge
from benchmarks.processes import run_ours
from benchmarks.table import Row, cpu_time, duration, figure, in_turns

SIZE = (1280, 720)
SIDE = 1024  # cells


def art(width: int, height: int) -> ge.Image:
    return ge.Image(np.random.default_rng(1).integers(0, 256, (height, width, 3), np.uint8))


def forest(kind: str) -> ge.TileLayer:
    """Every cell of 32 px has a tile: a whole tall one, or a sixth of a tree."""
    if kind == "joined":
        cells = np.tile(np.arange(1, 7).reshape(3, 2), (SIDE // 3, SIDE // 2))
        return ge.TileLayer("trees", ge.Tileset(art(64, 96), (32, 32)), cells)
    with TemporaryDirectory() as name:
        art(32, 96).save(Path(name, "tree.png"))
        Path(name, "forest.tmx").write_text(
            f'<map orientation="orthogonal" width="{SIDE}" height="{SIDE}" tilewidth="32" '
            'tileheight="32"><tileset firstgid="1" name="tree" tilewidth="32" tileheight="96">'
            f'<image source="tree.png"/></tileset><layer name="trees" width="{SIDE}" '
            f'height="{SIDE}"><data encoding="csv">{",".join("1" * SIDE**2)}</data></layer></map>'
        )
        layer = ge.Map.load(Path(name, "forest.tmx")).layers["trees"]
    assert isinstance(layer, ge.TileLayer)
    return layer


def frame(tiles: str, count: int, style: str) -> float:
    """Milliseconds of CPU for a tick and a frame, with every entity moving and in view."""
    rng = np.random.default_rng(2)
    with ge.App(ge.Scene, size=SIZE, headless=True) as app:
        scene = app.scene
        scene.world.bounds = (0, 0, *SIZE)
        scene.add_layer(forest(tiles))
        scene.layers["main"].y_sort = True
        if style == "sorted":
            scene.sort_layers("trees", "main")
        scene.world.spawn_many(
            ge.Entity,
            count,
            image=art(16, 24),
            position=rng.uniform(0, SIZE, (count, 2)),
            velocity=rng.uniform(-60, 60, (count, 2)),
            at_bounds="bounce",
            **({"flash": 0.5, "outline_width": 1} if style == "effects" else {}),
        )

        def run() -> None:
            app.step()
            app.draw()

        cpu_time(run, 20)
        return cpu_time(run, 2_000_000 // count)


def rows() -> Iterator[Row]:
    def measure(*arguments: object) -> float:
        return float(run_ours("sorting", *arguments, GALLIUM_NOOP="1"))

    for scene, tiles, count, style, other in (
        ("5,000 entities sorted among tall tiles", "tall", 5000, "sorted", "unsorted tiles"),
        ("50,000 of them", "tall", 50_000, "sorted", "unsorted tiles"),
        ("5,000 among trees of six tiles each", "joined", 5000, "sorted", "unsorted tiles"),
        ("5,000 with a flash and an outline each", "tall", 5000, "effects", "with neither"),
    ):
        ms = in_turns(
            ours=partial(measure, tiles, count, style), plain=partial(measure, tiles, count, "")
        )
        yield Row(
            f"{scene}, CPU per frame",
            duration(ms["ours"]),
            f"{other}: {duration(ms['plain'])}",
            f"{figure(ms['ours'] / ms['plain'])}x the time",
        )


if __name__ == "__main__":
    import sys

    print(json.dumps(frame(sys.argv[1], int(sys.argv[2]), sys.argv[3])))

"""Drawing and loading large tile maps."""

import base64
import json
import tempfile
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import glengine as ge
from benchmarks.processes import output_of, python_for, run_ours
from benchmarks.table import Row, compared, cpu_time, figure, in_turns

ART = ge.Image(np.random.default_rng(1).integers(0, 256, (256, 256, 3), np.uint8))
PYTMX = (
    "import pytmx, sys, time; start = time.process_time(); pytmx.TiledMap(sys.argv[1]);"
    "print((time.process_time() - start) * 1e3)"
)


def frame(side: int) -> float:
    """Milliseconds of CPU for a screen of 64 by 64 tiles."""
    cells = np.random.default_rng(2).integers(1, 257, (side, side), np.uint32)
    with ge.App(ge.Scene, size=(1024, 1024), headless=True) as app:
        app.scene.add_layer(ge.TileLayer("tiles", ge.Tileset(ART, (16, 16)), cells))
        app.scene.camera.position = (8 * side, 8 * side)
        app.draw()
        return cpu_time(app.draw, 2000)


def write_map(folder: Path, encoding: str) -> Path:
    cells = np.random.default_rng(3).integers(0, 257, 1024 * 1024, np.uint32)
    data = ",".join(map(str, cells.tolist()))
    if encoding == "base64":
        data = base64.b64encode(zlib.compress(cells.tobytes())).decode()
    ART.save(folder / "art.png")
    (path := folder / f"{encoding}.tmx").write_text(
        '<map orientation="orthogonal" width="1024" height="1024" tilewidth="16" tileheight="16">'
        '<tileset firstgid="1" name="art" tilewidth="16" tileheight="16" tilecount="256" '
        'columns="16"><image source="art.png" width="256" height="256"/></tileset>'
        f'<layer name="ground" width="1024" height="1024"><data encoding="{encoding}"'
        + ' compression="zlib"' * (encoding == "base64")
        + f">{data}</data></layer></map>"
    )
    return path


def pytmx(path: Path) -> float:
    return float(output_of(python_for("maps"), "-c", PYTMX, path).splitlines()[-1])


def rows() -> Iterator[Row]:
    def drawn(side: int) -> float:
        return float(run_ours("maps", side, GALLIUM_NOOP="1"))

    times = in_turns(large=partial(drawn, 4096), small=partial(drawn, 64))
    ratio = times["large"] / times["small"]
    yield Row(
        "A tile map of 4,096 x 4,096, CPU per frame",
        f"{figure(times['large'])} ms",
        f"one of 64 x 64: {figure(times['small'])} ms",
        f"{figure(ratio)}x the time",
    )
    with tempfile.TemporaryDirectory() as folder:
        for encoding, name in (("base64", "zlib"), ("csv", "CSV")):
            path = write_map(Path(folder), encoding)
            ours = partial(cpu_time, partial(ge.Map.load, path))
            times = in_turns(ours=ours, theirs=partial(pytmx, path))
            yield compared(
                f"Loading 1,024 x 1,024 tiles, as {name}", times["ours"], "pytmx", times["theirs"]
            )


if __name__ == "__main__":
    import sys

    print(json.dumps(frame(int(sys.argv[1]))))

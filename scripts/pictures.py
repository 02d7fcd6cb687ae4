"""Makes the menu's picture of each sample, and the README's moving one."""

import os
import tempfile
from pathlib import Path

from PIL import Image, ImageOps, ImageSequence

from glengine.cli import main
from glengine.cli.games import samples
from glengine.cli.menu import PICTURE

ROOT = Path(__file__).resolve().parents[1]
FRAMES = {
    "shooter": 2750,
    "swarm": 2300,
    "skirmish": 3300,
    "fireworks": 330,
    "experiment": 200,
    "maze": 200,
    "quest": 230,
    "evolve": 700,
}

if __name__ == "__main__":
    (folder := ROOT / "samples/art/pictures").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as work:
        os.environ["GLENGINE_SAVES"], shot = work, f"{work}/shot.png"
        for name in samples():
            frames = str(FRAMES.get(name, 90))
            main(["play", name, "--headless", "--frames", frames, "--screenshot", shot])
            picture = ImageOps.contain(
                Image.open(shot).convert("RGB"), PICTURE[2:], Image.Resampling.LANCZOS
            )
            picture.save(folder / f"{name}.webp", quality=75)
        film, scene = f"{work}/film.webp", ["--frames", "2820", "--skip", "2710"]
        main(["play", "shooter", "--headless", *scene, "--capture", film])
        small = [each.resize((400, 480)) for each in ImageSequence.Iterator(Image.open(film))]
        pace = round((2820 - 2710) / 60 / len(small) * 1000)
        options = {"save_all": True, "append_images": small[1:], "duration": pace, "quality": 70}
        small[0].save(ROOT / "docs/shooter.webp", "WEBP", **options)

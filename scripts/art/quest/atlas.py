"""Packs the sprites into one sheet, described as TexturePacker would."""

import json
from pathlib import Path

from PIL import Image

from scripts.art.quest import brush as b
from scripts.art.quest import creatures, people, things

WIDTH = 512


def write(folder: Path) -> None:
    clips = people.frames() | creatures.frames() | things.frames()
    sheet, places, frames = Image.new("RGBA", (WIDTH, 1024)), {}, {}
    x = y = bottom = 0
    for name in sorted(clips, key=lambda name: -clips[name][0].height):
        for number, image in enumerate(clips[name]):
            if (pixels := image.tobytes()) not in places:
                if x + image.width > WIDTH:
                    x, y = 0, bottom
                sheet.paste(image, (x, y))
                places[pixels] = {"x": x, "y": y, "w": image.width, "h": image.height}
                x, bottom = x + image.width, max(bottom, y + image.height)
            frames[f"{name}_{number}"] = {"frame": places[pixels]}
    sheet.crop((0, 0, WIDTH, bottom)).save(folder / "sprites.png", optimize=True)
    described = {"frames": frames, "meta": {"image": "sprites.png"}}
    (folder / "sprites.json").write_text(json.dumps(described, separators=(",", ":")) + "\n")
    things.frame(b.SAND, "#1e1a30f0").save(folder / "panel.png")
    things.frame(b.CRYPT, b.CRYPT[1]).save(folder / "button.png")
    things.frame(b.FIRE[1:], "#00000000").save(folder / "focus.png")

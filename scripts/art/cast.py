"""The pixel-art characters and things that several samples share, as one sheet with tags."""

import json
from pathlib import Path

from PIL import Image

from scripts.art.dots import Dots
from scripts.art.sprites import INK

WHITE, GOLD, RED = "#f4f7ff", "#ffd166", "#ef5b5b"


def fox(bob: int, near: tuple[int, int], far: tuple[int, int], tail: int) -> Image.Image:
    """Facing right. `near` and `far` are how far each foot is forward and up."""
    art, fur, shade = Dots(24, 20), "#f98b3f", "#c4562b"
    art.oval(1, 9 + tail, 8, 14 + tail, shade)
    art.oval(1, 9 + tail, 4, 13 + tail, WHITE)
    art.box(12 + far[0], 15 - far[1], 13 + far[0], 18 - far[1], "#5a3246")
    art.oval(8, 10 + bob, 15, 16 + bob, fur)
    art.oval(12, 12 + bob, 15, 16 + bob, WHITE)
    art.box(10 + near[0], 16 - near[1], 11 + near[0], 18 - near[1], "#7d4455")
    for x, color in ((13, shade), (8, fur)):
        art.polygon([(x, 6 + bob), (x + 1, 1 + bob), (x + 4, 5 + bob)], color)
    art.oval(7, 4 + bob, 17, 11 + bob, fur)
    art.oval(12, 8 + bob, 19, 11 + bob, WHITE)
    art.box(14, 6 + bob, 14, 7 + bob, INK)
    art.dot(19, 9 + bob, INK)
    art.box(9, 11 + bob, 14, 12 + bob, "#4cc9f0")
    return art.outlined()


def slime(squash: int, *, cross: bool = False) -> Image.Image:
    art = Dots(20, 14)
    body, shade = (RED, "#b23a48") if cross else ("#b48cf2", "#7a5cc7")
    art.oval(3 - squash, 3 + squash, 16 + squash, 18, shade)
    art.oval(4 - squash, 3 + squash, 16 + squash, 11 + squash, body)
    art.box(0, 13, 19, 13, "#00000000")
    art.box(6, 5 + squash, 7, 5 + squash, WHITE)
    for x in (11, 14):
        art.box(x, 7 + squash, x, 8 + squash, INK)
    return art.outlined()


def bat(lift: int | None) -> Image.Image:
    """Asleep, if its wings have no `lift`."""
    art = Dots(24, 16)
    for root, way in ((10, -1), (13, 1)) if lift is not None else ():
        tip = 8 - (lift or 0)
        points = [(0, 6), (4, tip - 2), (9, tip), (6, tip + 3), (4, tip + 2), (0, 10)]
        art.polygon([(root + way * x, y) for x, y in points], "#7a5cc7")
    art.oval(8, 4, 15, 11 if lift is not None else 13, "#b48cf2")
    for x in (9, 13):
        art.box(x, 2, x + 1, 4, "#b48cf2")
        art.box(x, 7 + (lift is None), x + 1, 8, INK if lift is None else GOLD)
    return art.outlined()


def coin(half: int) -> Image.Image:
    art = Dots(12, 12)
    art.oval(6 - half, 1, 5 + half, 10, "#d9932b")
    art.oval(6 - half, 1, max(4 + half, 6 - half), 9, GOLD)
    art.box(5, 3, 5, 7, "#fff3b0")
    return art.outlined()


def sparkle(age: int) -> Image.Image:
    art = Dots(17, 17)
    near, far = age * 2, min(age * 2 + 3, 8)
    for left, right in ((8 - far, 8 - near), (8 + near, 8 + far)):
        art.box(left, 8, right, 8, "#fff3b0")
        art.box(8, left, 8, right, "#fff3b0")
    for x in (7 - age, 9 + age):
        for y in (7 - age, 9 + age):
            art.dot(x, y, GOLD)
    return art.image


def heart() -> Image.Image:
    art = Dots(13, 12)
    art.oval(1, 1, 6, 6, RED)
    art.oval(6, 1, 11, 6, RED)
    art.polygon([(1, 5), (11, 5), (6, 10)], RED)
    art.box(3, 3, 4, 3, WHITE)
    return art.outlined()


def flag(wave: int | None) -> Image.Image:
    art = Dots(30, 32)
    art.box(14, 3, 15, 31, "#aebbd8")
    art.oval(13, 1, 16, 4, GOLD)
    for x in range(11):
        top = 19 if wave is None else 5 + (0, 0, 1, 1, 0, 0, -1, -1)[(x - 2 * wave) % 8] * (x > 1)
        art.box(16 + x, top + x // 3, 16 + x, top + 8 - x // 3, "#6b7696" if wave is None else RED)
    return art.outlined()


def door() -> Image.Image:
    art = Dots(28, 32)
    for inset, color in ((0, "#6b7696"), (1, "#aebbd8"), (4, "#d9932b"), (6, GOLD), (9, "#fff3b0")):
        art.oval(1 + inset, 1 + inset, 26 - inset, 26 - inset, color)
        art.box(1 + inset, 14, 26 - inset, 31, color)
    return art.outlined()


def torch(lean: int) -> Image.Image:
    art = Dots(10, 18)
    art.box(4, 9, 5, 16, "#8a5a3c")
    art.polygon([(2, 7), (4 + lean, 1 + abs(lean)), (7, 7), (6, 9), (3, 9)], "#f98b3f")
    art.oval(4, 5, 5, 8, "#fff3b0")
    return art.outlined()


def tree() -> Image.Image:
    art = Dots(44, 56)
    art.box(19, 30, 24, 55, "#8a5a3c")
    art.box(19, 30, 20, 55, "#6b4234")
    for shift, color in ((0, "#2c7a57"), (2, "#3f9d5f"), (6, "#6cc46c")):
        for x, y, r in ((12, 25, 11), (31, 25, 11), (22, 14, 13), (22, 28, 10)):
            art.oval(
                x - r + shift, y - r + shift // 2, x + r - shift // 2, y + r - 2 * shift, color
            )
    return art.outlined()


def spikes() -> Image.Image:
    art = Dots(16, 8)
    for x in (1, 6, 11):
        art.polygon([(x, 7), (x + 1, 1), (x + 2, 1), (x + 3, 7)], "#dfe6f5")
    return art.outlined()


def lift() -> Image.Image:
    art = Dots(48, 10)
    art.box(1, 1, 46, 6, "#6b7696")
    art.box(1, 1, 46, 2, "#dfe6f5")
    for x in (6, 21, 36):
        art.box(x, 6, x + 5, 8, "#4cc9f0")
    return art.outlined()


def write(folder: Path) -> None:
    strides = [(3, 0), (1, 0), (-1, 0), (-3, 1), (-1, 2), (2, 1)]
    run = [fox(int(i % 3 == 1), strides[i], strides[i - 3], i % 3 - 1) for i in range(6)]
    tags = {  # frames, milliseconds, and what else the tag says
        "idle": ([fox(bob, (0, 0), (0, 0), bob) for bob in (0, 1)], 420, {}),
        "run": (run, 70, {}),
        "jump": ([fox(0, (-2, 0), (2, 2), 2)], 100, {}),
        "fall": ([fox(0, (2, 1), (-2, 1), -3)], 100, {}),
        "slime": ([slime(n) for n in (-1, 0, 1)], 140, {"direction": "pingpong"}),
        "charge": ([slime(n, cross=True) for n in (-1, 0, 2)], 60, {"direction": "pingpong"}),
        "roost": ([bat(None)], 100, {}),
        "bat": ([bat(n) for n in (4, 1, -3)], 80, {"direction": "pingpong"}),
        "coin": ([coin(n) for n in (5, 4, 2, 1)], 90, {"direction": "pingpong"}),
        "sparkle": ([sparkle(n) for n in range(4)], 60, {"repeat": "1"}),
        "flag": ([flag(n) for n in range(4)], 110, {}),
        "torch": ([torch(n) for n in (-1, 0, 1)], 110, {"direction": "pingpong"}),
    }
    stills = {"heart": heart(), "pole": flag(None), "door": door(), "tree": tree()}
    stills |= {"spikes": spikes(), "lift": lift()}
    named = [
        (f"{tag} {n}", i, ms) for tag, (all_, ms, _) in tags.items() for n, i in enumerate(all_)
    ]
    named += [(name, image, 100) for name, image in stills.items()]
    sheet, frames, x, y, bottom = Image.new("RGBA", (256, 160)), {}, 0, 0, 0
    for name, image, milliseconds in named:
        x, y = (x, y) if x + image.width <= sheet.width else (0, bottom)
        sheet.paste(image, (x, y))
        area = {"x": x, "y": y, "w": image.width, "h": image.height}
        frames[name] = {"frame": area, "duration": milliseconds}
        x, bottom = x + image.width, max(bottom, y + image.height)
    listed = []
    for tag, (images, _, more) in tags.items():
        first = list(frames).index(f"{tag} 0")
        listed.append({"name": tag, "from": first, "to": first + len(images) - 1, **more})
    assert bottom <= sheet.height
    sheet.save(folder / "cast.png", optimize=True)
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(frames[name])}" for name in frames)
    meta = json.dumps({"image": "cast.png", "frameTags": listed}, indent=1)
    (folder / "cast.json").write_text(f'{{"frames": {{\n{lines}\n}},\n"meta": {meta}}}\n')
    frame().save(folder / "frame.png", optimize=True)


def frame() -> Image.Image:
    """A plate for a nine-slice, whose corners are 14 px."""
    art = Dots(20, 20)
    for inset, color in ((1, "#d9932b"), (2, "#6b4234"), (3, "#1f2640")):
        art.box(inset, inset, 19 - inset, 19 - inset, color)
    for x in (1, 15):
        for y in (1, 15):
            art.box(x, y, x + 3, y + 3, GOLD)
    return art.outlined().resize((40, 40), Image.Resampling.NEAREST)

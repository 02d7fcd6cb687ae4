"""Reads the frames of a GIF, an APNG, or another animated picture that Pillow knows."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from glengine.assets.animation import MAX_FRAMES
from glengine.assets.image import MAX_PIXELS, Image, from_picture, open_picture, orientation_of
from glengine.errors import FileError

if TYPE_CHECKING:
    import PIL.Image

USUAL_DELAY = 100  # ms, which browsers give a frame that asks for none, or in a GIF for 10


class Animated(NamedTuple):
    frames: list[Image]
    seconds: list[float]
    times: int  # 0 is for ever


def read_animated(data: bytes, path: Path) -> Animated | None:
    """None for a still picture."""
    with open_picture(data, path) as file:
        is_gif, loop = file.format == "GIF", file.info.get("loop")
        if file.format == "MPO" or not (
            is_gif or "duration" in file.info or getattr(file, "is_animated", False)
        ):
            return None
        # A GIF counts the repeats after its first play, and the others count plays.
        times = (1 if loop is None else loop and loop + 1) if is_gif else loop or 0
        animated, orientation = Animated([], [], times), None
        frames = _apng_frames(file, path) if file.format == "PNG" else _frames(file, path)
        for picture in frames:
            picture.load()  # which is when WebP and AVIF tell a frame's time
            delay = file.info.get("duration") or 0
            orientation = orientation or orientation_of(file)
            animated.frames.append(from_picture(picture, path, orientation))
            animated.seconds.append((delay if delay > 10 * is_gif else USUAL_DELAY) / 1000)
        if not animated.frames:
            raise ValueError("it has no frames")
    return animated


def _frames(file: "PIL.Image.Image", path: Path) -> Iterator["PIL.Image.Image"]:
    """The file, at each frame in turn."""
    pixels = 0
    for number in count():
        try:
            file.seek(number)
        except EOFError:
            if number < getattr(file, "n_frames", 0):
                raise EOFError(f"it ends after {number:,} of its frames") from None
            return
        pixels += file.width * file.height
        if number == MAX_FRAMES or pixels > MAX_PIXELS:
            raise FileError(f"{path} has over {MAX_FRAMES:,} frames or {MAX_PIXELS:,} pixels")
        yield file


def _apng_frames(file: Any, path: Path) -> Iterator["PIL.Image.Image"]:
    """Blended here, since Pillow pastes through a mask, which makes soft edges dark and thin."""
    import PIL.Image
    from PIL.PngImagePlugin import Blend, Disposal

    canvas = PIL.Image.new("RGBA", file.size)
    for number, _ in enumerate(_frames(file, path)):
        if file.default_image and not number:  # for viewers that cannot animate
            continue
        box, file.blend_op = file.info.get("bbox", (0, 0, *file.size)), Blend.OP_SOURCE
        part = PIL.Image.fromarray(from_picture(file.crop(box), path).pixels)
        beneath = canvas.crop(box)
        is_over = file.info.get("blend") == Blend.OP_OVER
        canvas.paste(PIL.Image.alpha_composite(beneath, part) if is_over else part, box)
        yield canvas
        if file.info.get("disposal") == Disposal.OP_BACKGROUND:
            canvas.paste((0, 0, 0, 0), box)
        elif file.info.get("disposal") == Disposal.OP_PREVIOUS:
            canvas.paste(beneath, box)

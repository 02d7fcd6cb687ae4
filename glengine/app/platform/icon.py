"""A window's icon, in the sizes that desktops show."""

import PIL.Image

from glengine.assets.image import Image

SIDES = (16, 32, 48, 128)


def icon_sizes(image: Image) -> list[PIL.Image.Image]:
    """Square pictures with `image` in the middle. A small one is enlarged as pixel art."""
    side, filters = max(image.size), PIL.Image.Resampling
    square = PIL.Image.new("RGBA", (side, side))
    corner = (side - image.size[0]) // 2, (side - image.size[1]) // 2
    square.paste(PIL.Image.fromarray(image.pixels), corner)
    return [
        square.resize((each, each), filters.LANCZOS if each % side else filters.NEAREST)
        for each in SIDES
    ]

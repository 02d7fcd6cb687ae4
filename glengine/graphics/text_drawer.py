"""The Python side of drawing text: it puts glyphs in the atlas, and draws images and underlines."""

import math
from typing import Any

import numpy as np

from glengine._ext.render.glyph_cache import GlyphCache
from glengine._ext.render.glyph_packer import draw_text
from glengine._ext.text.paragraph import Paragraph
from glengine._ext.vec2 import Vec2, positive_number
from glengine.assets.color import pack_color
from glengine.graphics.atlas import Lease, premultiply
from glengine.graphics.compositor import Compositor
from glengine.maps.objects import MapObject, TextStyle
from glengine.text.carets import boxes
from glengine.text.face import Face
from glengine.text.typesetter import default_typesetter

IMAGE_MIDDLE = 0.355  # ems above the baseline, where the middle of a line is
UNDERLINE_DROP, UNDERLINE_WIDTH = 0.12, 0.06


class TextDrawer:
    def __init__(self, compositor: Compositor, *, pixel_art: bool) -> None:
        self._compositor, self._hinted = compositor, not pixel_art
        self.glyphs = GlyphCache(self._rasterise)

    def release_unused(self) -> None:
        if self._compositor.atlas.is_fresh:
            self.glyphs.clear()

    def draw_object(self, item: MapObject, text_style: TextStyle, opacity: float) -> None:
        size, color, wraps, (across, down) = text_style
        way = Vec2((across - 0.5) * item.size.x, (down - 0.5) * item.size.y).rotate(item.angle)
        tint = pack_color((*color[:3], color.a * min(max(opacity * item.opacity, 0), 1)))
        width = item.size.x if wraps and item.size.x > 0 else None
        paragraph = default_typesetter().lay_out(
            item.text, positive_number(size, "size"), width, None
        )
        x, y = item.position + way
        how = {"x": x, "y": y, "across": across, "down": down, "align": across, "size": size}
        how |= {"angle": item.angle, "color": tint, "reveal": math.inf}
        draw_text(self._compositor, paragraph, how | {"outline": 0, "outline_color": 0})

    def draw_ornaments(self, paragraph: Paragraph, x: float, y: float, how: dict[str, Any]) -> None:
        """(x, y) is the paragraph's top left corner."""
        compositor, size, angle = self._compositor, how["size"], how["angle"]
        alpha = how["color"] >> 24
        for (start, end, look), scale, image in paragraph.ornaments:
            for box, baseline in boxes(
                paragraph, start, int(min(end, max(how["reveal"], 0))), how["align"]
            ):
                lift = -UNDERLINE_DROP if image is None else IMAGE_MIDDLE
                middle = Vec2(box.center.x, baseline - lift * scale) * size
                at, width = Vec2(x, y) + middle.rotate(angle), box.width * size
                if image is not None:
                    region, white = compositor.atlas.locate(image), alpha << 24 | 0xFFFFFF
                    compositor.batch.image(region, at.x, at.y, width, scale * size, angle, white)
                    continue
                color = how["color"]
                if look.color is not None:
                    color = (look.color >> 24) * alpha // 255 << 24 | look.color & 0xFFFFFF
                thickness = max(UNDERLINE_WIDTH * scale * size, compositor.drawer.pixel)
                compositor.batch.shapes(
                    np.array([at.x, at.y]), width, thickness, angle, 0, 0, color
                )

    def _rasterise(
        self, face: Face, glyph: int, pixels: float, shift: float, outline: float
    ) -> tuple[Any, ...] | None:
        image = face.draw(glyph, pixels, shift, outline, self._hinted)
        if image is None:
            return None
        # A clear border, for a soft edge when it is stretched or turned, inside the atlas's own.
        source, lease = image.pixels, Lease()
        padded = np.zeros((source.shape[0] + 4, source.shape[1] + 4, 4), np.uint8)
        padded[2:-2, 2:-2] = source[..., None] if source.ndim == 2 else premultiply(source)
        region = self._compositor.atlas.place(lease, padded)
        return lease, region, image.left - 1, image.top - 1, image.is_colored

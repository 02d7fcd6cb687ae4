"""Packs images into a few textures as they are first drawn."""

from dataclasses import dataclass

import moderngl
import numpy as np
from numpy.typing import NDArray

from glengine.image import Image, check_drawable

FIRST_SIDE = 256
PAGE_SIDE = 2048
LARGEST_SHARED = 1022  # a larger image gets a page of its own
SPARE_TEXELS = 4 * PAGE_SIDE**2

Region = tuple[int, int, int, int, int]  # page (from 1), x, y, width, height


@dataclass
class Shelf:
    y: int
    height: int
    used: int = 0


class Page:
    """One texture, filled shelf by shelf."""

    def __init__(self, gl: moderngl.Context, size: tuple[int, int], smooth: bool) -> None:
        self._gl = gl
        self._smooth = smooth
        self._shelves: list[Shelf] = []
        self.texture = self._new_texture(size)

    def find_room(self, width: int, height: int) -> tuple[int, int] | None:
        while True:
            side = self.texture.width
            for shelf in self._shelves:
                if height <= shelf.height <= height * 1.5 + 4 and shelf.used + width <= side:
                    shelf.used += width
                    return shelf.used - width, shelf.y
            top = self._shelves[-1].y + self._shelves[-1].height if self._shelves else 0
            if top + height <= side and width <= side:
                self._shelves.append(Shelf(top, height, width))
                return 0, top
            if side >= PAGE_SIDE:
                return None
            self._grow()

    def _grow(self) -> None:
        # Regions count in texels, so they stay true.
        old = self.texture
        self.texture = self._new_texture((2 * old.width, 2 * old.height))
        self.texture.write(old.read(), (0, 0, old.width, old.height))
        old.release()

    def _new_texture(self, size: tuple[int, int]) -> moderngl.Texture:
        texture = self._gl.texture(size, 4)
        texture.filter = (moderngl.LINEAR if self._smooth else moderngl.NEAREST,) * 2
        texture.repeat_x = texture.repeat_y = False
        return texture


class Atlas:
    def __init__(self, gl: moderngl.Context, smooth: bool) -> None:
        self._gl = gl
        self._smooth = smooth
        self.pages: list[Page] = []
        self._shared: list[int] = []
        self._regions: dict[Image, Region] = {}
        self._budget = SPARE_TEXELS
        self._just_cleared = False

    def locate(self, image: Image) -> Region:
        region = self._regions.get(image)
        if region is None:
            region = self._regions[image] = self._add(check_drawable(image))
        return region

    def sweep(self) -> bool:
        """Between frames: start afresh, and say so, if unused images may have piled up."""
        texels = sum(page.texture.width * page.texture.height for page in self.pages)
        if self._just_cleared:  # so this much is what one frame needs
            self._budget = 2 * texels + SPARE_TEXELS
        self._just_cleared = texels > self._budget
        if self._just_cleared:
            for page in self.pages:
                page.texture.release()
            self.pages, self._shared, self._regions = [], [], {}
        return self._just_cleared

    def _add(self, image: Image) -> Region:
        width, height = image.size
        pixels = premultiply(image.pixels)
        if max(width, height) > LARGEST_SHARED:
            self.pages.append(Page(self._gl, image.size, self._smooth))
            self.pages[-1].texture.write(pixels)
            return len(self.pages), 0, 0, width, height
        # A border of its own edge, so that filtering never reaches a neighbour.
        number, x, y = self._find_room(width + 2, height + 2)
        padded = np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge")
        self.pages[number - 1].texture.write(padded, (x, y, width + 2, height + 2))
        return number, x + 1, y + 1, width, height

    def _find_room(self, width: int, height: int) -> tuple[int, int, int]:
        for number in self._shared:
            if place := self.pages[number - 1].find_room(width, height):
                return number, *place
        self.pages.append(Page(self._gl, (FIRST_SIDE, FIRST_SIDE), self._smooth))
        self._shared.append(len(self.pages))
        return self._find_room(width, height)


def premultiply(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    result = pixels.copy()
    result[..., :3] = (pixels[..., :3] * pixels[..., 3:].astype(np.uint16) + 127) // 255
    return result

"""Packs images into a few textures as they are first drawn."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary, ref

import moderngl
import numpy as np
from numpy.typing import NDArray

from glengine._core.profiling import phase
from glengine.assets.image import Image, check_drawable
from glengine.assets.render_target import RenderTarget
from glengine.graphics.offscreen_targets import Surface, new_texture

FIRST_SIDE = 256
PAGE_SIDE = 2048
LARGEST_SHARED = 1022  # a larger image gets a page of its own
SPARE_TEXELS = 4 * PAGE_SIDE**2

Region = tuple[int, int, int, int, int]  # page (from 1), x, y, width, height


class Lease:
    """Keeps pixels in the atlas that belong to no image, for as long as it lives."""

    __slots__ = ("__weakref__",)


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
        self.texture = new_texture(gl, size, smooth)

    @property
    def size(self) -> tuple[int, int]:
        return self.texture.size

    def find_room(self, width: int, height: int, headroom: int) -> tuple[int, int] | None:
        """A new shelf is higher by `headroom`, for what may follow."""
        while True:
            side = self.texture.width
            for shelf in self._shelves:
                if height <= shelf.height <= height * 1.5 + 4 and shelf.used + width <= side:
                    shelf.used += width
                    return shelf.used - width, shelf.y
            top = self._shelves[-1].y + self._shelves[-1].height if self._shelves else 0
            if top + height <= side and width <= side:
                self._shelves.append(Shelf(top, min(height + headroom, side - top), width))
                return 0, top
            if side >= PAGE_SIDE:
                return None
            self._grow()

    def _grow(self) -> None:
        # Regions count in texels, so they stay true.
        old = self.texture
        self.texture = new_texture(self._gl, (2 * old.width, 2 * old.height), self._smooth)
        source, target = (self._gl.framebuffer([each]) for each in (old, self.texture))
        drawn_on = self._gl.fbo
        target.use()  # or the scissor of what is being drawn on would cut the copy
        self._gl.copy_framebuffer(target, source)  # on the GPU, so that nothing waits for it
        drawn_on.use()
        for each in (source, target, old):
            each.release()


class Atlas:
    """It keeps no image alive. A render target is a page by itself."""

    def __init__(self, gl: moderngl.Context, smooth: bool) -> None:
        self._gl = gl
        self._smooth = smooth
        self.pages: list[Page | Surface] = []
        self._shared: list[Page] = []
        self._regions: WeakKeyDictionary[Image | RenderTarget | Lease, Region] = WeakKeyDictionary()
        self._surfaces: dict[ref[RenderTarget], Surface] = {}
        self._vacant: list[int] = []  # the places in `pages` of surfaces that have gone
        self._texels, self._budget = 0, SPARE_TEXELS
        self.is_fresh = False
        self._has_changed = False  # since the last `release_unused`

    def locate(self, image: Image | RenderTarget) -> Region:
        region = self._regions.get(image)
        if region is None:
            self._has_changed = True
            region = self._regions[image] = (
                self._add(check_drawable(image))
                if isinstance(image, Image)
                else self._add_surface(self.surface_of(image))
            )
        return region

    @phase("upload")
    def place(self, lease: Lease, padded: NDArray[np.uint8]) -> Region:
        """Add premultiplied pixels, of which the outermost are a border."""
        self._has_changed = True
        region = self._regions[lease] = self._write(padded, headroom=len(padded) // 4)
        return region

    def surface_of(self, target: RenderTarget) -> Surface:
        surface = self._surfaces.get(ref(target))
        if surface is None:
            surface = self._surfaces[ref(target)] = Surface(self._gl, target.size, self._smooth)
            surface.clear()
        return surface

    def release_unused(self) -> bool:
        """Between frames: start afresh, and say so, if unused images may have piled up."""
        if not (self._has_changed or self._surfaces or self.is_fresh):
            return False
        self._has_changed = False
        for gone in [target for target in self._surfaces if target() is None]:
            (surface := self._surfaces.pop(gone)).release()
            self._vacant += [place for place, page in enumerate(self.pages) if page is surface]
        own = [page.texture for page in self.pages if isinstance(page, Page)]
        before, self._texels = self._texels, sum(each.width * each.height for each in own)
        if self.is_fresh:  # so this much is what one frame needs
            self._budget = 2 * self._texels + SPARE_TEXELS
        has_grown = not self.is_fresh and self._texels > max(before, PAGE_SIDE**2)
        self.is_fresh = self._texels > self._budget or (has_grown and self._is_mostly_dead())
        if self.is_fresh:
            for texture in own:
                texture.release()
            self.pages, self._shared, self._vacant = [], [], []
            self._regions.clear()
        return self.is_fresh

    def forget(self) -> None:
        """Start afresh with the next frame, since some image has been reloaded."""
        self._budget, self.is_fresh, self._has_changed = -1, False, True

    def _is_mostly_dead(self) -> bool:
        return 4 * sum(region[3] * region[4] for region in self._regions.values()) < self._texels

    def _add_surface(self, surface: Surface) -> Region:
        place = self._vacant.pop() if self._vacant else len(self.pages)
        self.pages[place : place + 1] = [surface]
        return place + 1, 0, 0, *surface.size

    @phase("upload")
    def _add(self, image: Image) -> Region:
        width, height = image.size
        pixels = premultiply(image.pixels)
        if max(width, height) > LARGEST_SHARED:
            self.pages.append(Page(self._gl, image.size, self._smooth))
            self.pages[-1].texture.write(pixels)
            return len(self.pages), 0, 0, width, height
        # A border of its own edge, so that filtering never reaches a neighbour.
        return self._write(np.pad(pixels, ((1, 1), (1, 1), (0, 0)), mode="edge"))

    def _write(self, padded: NDArray[np.uint8], headroom: int = 0) -> Region:
        height, width = padded.shape[:2]
        number, x, y = self._find_room(width, height, headroom)
        self.pages[number - 1].texture.write(padded, (x, y, width, height))
        return number, x + 1, y + 1, width - 2, height - 2

    def _find_room(self, width: int, height: int, headroom: int) -> tuple[int, int, int]:
        for page in self._shared:
            if place := page.find_room(width, height, headroom):
                return self.pages.index(page) + 1, *place
        self._shared.append(Page(self._gl, (FIRST_SIDE, FIRST_SIDE), self._smooth))
        self.pages.append(self._shared[-1])
        return self._find_room(width, height, headroom)


def premultiply(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    result = pixels.copy()
    result[..., :3] = (pixels[..., :3] * pixels[..., 3:].astype(np.uint16) + 127) // 255
    return result

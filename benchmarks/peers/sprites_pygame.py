"""The sprite scene on pygame-ce."""

import os

import pygame
from pygame._sdl2.video import Renderer, Texture

from benchmarks.scenes.sprites import HEIGHT, WIDTH, Body, Size, disc, main, starts


class Blits:
    """Software blits: Surface.fblits over a list of (surface, FRect) that is made once."""

    uses_opengl = False

    def __init__(self, size: Size, raster: bool) -> None:
        os.environ["SDL_FRAMEBUFFER_ACCELERATION"] = "0"  # present without llvmpipe
        pygame.display.init()
        self.size, self.raster = size, raster
        self.screen = pygame.display.set_mode((WIDTH, HEIGHT))
        self.image = pygame.image.frombytes(disc(*size), size, "RGBA").convert_alpha()
        if not raster:
            self.screen.set_clip((0, 0, 1, 1))

    def spawn(self, count: int) -> None:
        self.bodies = [
            Body(x, y, vx, vy, pygame.FRect(x, y, *self.size)) for x, y, vx, vy in starts(count)
        ]
        self.blits = [(self.image, body.view) for body in self.bodies]

    def update(self) -> None:
        for body in self.bodies:
            x = body.x = body.x + body.vx
            y = body.y = body.y + body.vy
            if x < 0.0 or x > 1280.0:
                body.vx = -body.vx
            if y < 0.0 or y > 720.0:
                body.vy = -body.vy
            body.view.topleft = (x, y)

    def draw(self) -> None:
        pygame.event.pump()
        self.screen.fill((0, 0, 0))
        self.screen.fblits(self.blits)
        if self.raster:
            pygame.display.flip()


class Textures(Blits):
    """The experimental pygame._sdl2 Renderer, on SDL's batching OpenGL back end."""

    uses_opengl = True

    def __init__(self, size: Size, raster: bool) -> None:
        os.environ.update(SDL_RENDER_DRIVER="opengl", SDL_RENDER_BATCHING="1")
        pygame.display.init()
        self.size = size
        self.window = pygame.Window(size=(WIDTH, HEIGHT))
        self.renderer = Renderer(self.window, vsync=False)
        surface = pygame.image.frombytes(disc(*size), size, "RGBA")
        self.image = Texture.from_surface(self.renderer, surface)

    def draw(self) -> None:
        pygame.event.pump()
        self.renderer.clear()
        for texture, rect in self.blits:
            texture.draw(None, rect)
        self.renderer.present()


if __name__ == "__main__":
    main({"pygame": Blits, "pygame-sdl2": Textures})

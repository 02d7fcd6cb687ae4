"""Runs an ordinary game on pygame-ce."""

import json
import os
from typing import Any

import pygame

from benchmarks.scenes.art import Picture
from benchmarks.scenes.dungeon import measure


def open_screen(size: tuple[int, int]) -> Any:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    pygame.font.init()
    return pygame.display.set_mode(size)


def load(picture: Picture) -> Any:
    return pygame.image.frombytes(picture.rgba, picture.size, "RGBA").convert_alpha()


def load_tiles(picture: Picture) -> list[Any]:
    """By their ids, which count from 1. They are opaque, which blits fastest."""
    sheet, (side, height) = load(picture), picture.size
    return [None, *(sheet.subsurface(0, y, side, side).convert() for y in range(0, height, side))]


def play(game: Any, screenshot: str | None = None) -> None:
    def frame() -> None:
        game.update()
        game.draw()

    print(json.dumps({"ms_frame": measure(frame), "score": game.score}))
    if screenshot:
        pygame.image.save(game.screen, screenshot)

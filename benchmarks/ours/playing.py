"""Runs an ordinary game on glengine."""

import json
from typing import Any

import numpy as np

import glengine as ge
from benchmarks.scenes.art import Picture
from benchmarks.scenes.dungeon import measure


def load(picture: Picture) -> ge.Image:
    return ge.Image(np.frombuffer(picture.rgba, np.uint8).reshape(*picture.size[::-1], 4))


def play(scene: Any, size: tuple[int, int], screenshot: str | None = None) -> None:
    with ge.App(scene, size=size, headless=True) as app:

        def frame() -> None:
            app.step()
            app.draw()

        print(json.dumps({"ms_frame": measure(frame), "score": scene.score}))
        if screenshot:
            ge.Image(app.screenshot()).save(screenshot)

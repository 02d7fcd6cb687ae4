"""Text and widgets."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

import glengine as ge
from benchmarks.processes import run_ours, run_peer
from benchmarks.scenes.scripts import LINES
from benchmarks.table import ROUNDS, Row, compared, duration, figure, in_turns, medians

SIZE = 200  # pixels to the em, at which the scripts are compared


def scene(*arguments: object) -> Any:
    return run_ours("ours.lettering", *arguments, GALLIUM_NOOP="1")


def ratio(name: str, time: float, other_name: str, other: float) -> Row:
    return Row(
        name,
        duration(time),
        f"{other_name}: {duration(other)}",
        f"{figure(time / other)}x the time",
    )


def shaping() -> Iterator[Row]:
    gaps, overlaps = [], []
    for path, text in LINES.values():
        font, picture = (
            ImageFont.truetype(path, SIZE, layout_engine=ImageFont.Layout.RAQM),
            Image.new("L", (4096, 400)),
        )
        ImageDraw.Draw(picture).text((20, 50 + 0.98 * SIZE), text, 255, font, anchor="ls")
        gaps.append(abs(ge.measure_text(text, size=SIZE, font=path).x / font.getlength(text) - 1))

        def draw(_: ge.Scene, canvas: ge.Canvas, text: str = text, path: Any = path) -> None:
            canvas.text(text, (20, 50), size=SIZE, font=path)

        sign = type("Sign", (ge.Scene,), {"draw": draw, "background": "black"})
        with ge.App(sign, size=picture.size, headless=True) as app:
            ours, theirs = app.screenshot()[..., 0], np.asarray(picture)
        overlaps.append(np.minimum(ours, theirs).sum() / np.maximum(ours, theirs).sum())
    result = f"widths within {max(gaps):.3%}, ink at least {min(overlaps):.0%} the same"
    yield Row("A line in each of ten scripts", "", "Pillow with raqm", result)


def changing() -> Iterator[Row]:
    fresh = {
        "The same, with strings that never repeat": (1000, "default"),
        "The same, with a ligature in each": (1000, "ligature"),
        "The same, in Arabic": (1000, "arabic"),
    }
    times = in_turns(
        ours=partial(scene, "labels", 1000, 7, "default"),
        theirs=partial(run_peer, "graphics", "labels_pyglet", GALLIUM_NOOP="1"),
        many=partial(scene, "labels", 10_000, 7, "default"),
        **{name: partial(scene, "labels", 1000, *each) for name, each in fresh.items()},
    )
    yield compared(
        "1,000 labels that change, CPU per frame", times["ours"], "pyglet", times["theirs"]
    )
    for name in fresh:
        yield compared(name, times[name], "pyglet, as above", times["theirs"])
    yield ratio("10,000 labels that change", times["many"], "1,000", times["ours"])


def cliffs() -> Iterator[Row]:
    rounds = [(scene("zooming", 0), scene("zooming", 1.5)) for _ in range(ROUNDS)]
    steady, zooming = (medians(each) for each in zip(*rounds, strict=True))
    yield ratio(
        "30 outlined labels while zooming", zooming["later"], "at a steady zoom", steady["later"]
    )
    first = (
        f"The same, in the first four seconds. The worst frame takes {duration(zooming['worst'])}"
    )
    yield ratio(first, zooming["first"], "at a steady zoom", steady["first"])
    times = in_turns(many=partial(scene, "sizes", 140), one=partial(scene, "sizes", 1))
    yield ratio("140 labels in 140 sizes", times["many"], "in one size", times["one"])


def lists() -> Iterator[Row]:
    counts = {"20": (20,), "10,000": (10_000,), "100,000": (100_000,), "checked": (10_000, "check")}
    times = in_turns(**{name: partial(scene, "rows", *each) for name, each in counts.items()})
    for count in ("10,000", "100,000"):
        yield ratio(f"An idle list of {count} rows", times[count], "20 rows", times["20"])
    yield ratio("10,000 rows, with each tick rolled back", times["checked"], "20 rows", times["20"])


def caches() -> Iterator[Row]:
    grown = run_ours("ours.lettering", "hour")  # with no rasteriser, Mesa never frees its uploads
    sizes = {name: f"{figure(megabytes)} MB" for name, megabytes in grown.items()}
    result = f"the atlas reaches {sizes['atlas']}"
    yield Row(
        "Peak memory's growth in an hour of changing text",
        sizes["whole"],
        f"half an hour: {sizes['half']}",
        result,
    )


PARTS = {each.__name__: each for each in (shaping, changing, cliffs, lists, caches)}


def rows() -> Iterator[Row]:
    for part in PARTS.values():
        yield from part()

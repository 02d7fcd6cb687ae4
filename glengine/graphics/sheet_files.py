"""Reads a sprite sheet: an Aseprite file, an animated picture, or a packer's JSON."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import numpy as np

from glengine._core.file_tracking import traced
from glengine._core.files import locate, read_file
from glengine.assets import aseprite
from glengine.assets.animation import MAX_FRAMES
from glengine.assets.image import (
    MAX_PIXELS,
    Image,
    name_of,
    named_image,
    read_aseprite,
    read_image,
    with_pivot,
)
from glengine.errors import FileError
from glengine.graphics.animated_picture import read_animated
from glengine.maps.json_tree import is_json, parse_json

NUMBERED = re.compile(r"(.*?)[ _/-]?(\d{1,9})(?:\.[A-Za-z]+)?")  # "walk_01.png"
Side = Annotated[int, msgspec.Meta(ge=1, le=1 << 16)]


class TagFrames(NamedTuple):
    frames: tuple[int, ...] | range
    yoyo: bool = False
    times: int = 0  # for ever


class Contents(NamedTuple):
    frames: list[Image]
    seconds: list[float]
    names: dict[str, int]
    tags: dict[str, TagFrames]
    times: int = 0  # that all the frames play, or 0 for ever


class Area(msgspec.Struct):
    w: Side
    h: Side
    x: int = 0
    y: int = 0


class Frame(msgspec.Struct, rename="camel"):
    frame: Area
    filename: str = ""
    rotated: bool = False  # a quarter turn clockwise; `frame` has the size from before that
    sprite_source_size: Area | None = None
    source_size: Area | None = None
    duration: Annotated[float, msgspec.Meta(ge=0, le=1e12)] = 100


class Point(msgspec.Struct):
    x: float
    y: float


class SliceKey(msgspec.Struct):
    frame: int
    bounds: Point
    pivot: Point | None = None


class Slice(msgspec.Struct):
    keys: list[SliceKey] = []


class Tag(msgspec.Struct):
    name: str
    first: int = msgspec.field(name="from")
    to: int
    direction: Literal["forward", "reverse", "pingpong", "pingpong_reverse"] = "forward"
    repeat: Annotated[int, msgspec.Meta(ge=0, le=1 << 16)] = 0


@traced
def read_sheet(path: Path, *, pivots: bool = False) -> Contents:
    try:
        return _read(path, pivots)
    except ValueError as error:
        raise FileError(f"{path}: {error}") from None


def _read(path: Path, pivots: bool) -> Contents:
    data = read_file(path)
    if aseprite.is_aseprite(data):
        images, sprite = read_aseprite(data, path, MAX_FRAMES)
        if pivots:
            _pin(images, aseprite.read_pivots(sprite))
        return Contents(images, sprite.seconds, {}, _tag_frames(path, sprite.tags, len(images)))
    if is_json(data):
        return _read_json(path, parse_json(path, data), pivots)
    if (animated := read_animated(data, path)) is None:
        raise FileError(
            f"{path} is a still picture: for a grid of frames, use "
            "ge.SpriteSheet(image, frame_size)"
        )
    return Contents(animated.frames, animated.seconds, {}, {}, animated.times)


def _typed(path: Path, place: str, value: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError as error:
        raise FileError(f"{path}, {place}: {error}") from None


def _read_json(path: Path, tree: dict[str, Any], pivots: bool) -> Contents:
    meta = _typed(path, "meta", tree.get("meta", {}), dict[str, Any])
    pages = tree.get("textures", [{"image": meta.get("image"), "frames": tree.get("frames")}])
    contents, pixels = Contents([], [], {}, {}), 0
    for page in _typed(path, "textures", pages, list[dict[str, Any]]):
        listed = _typed(path, "frames", page.get("frames"), dict[str, Any] | list[Any])
        name = _typed(path, "its image", page.get("image") or f"{path.stem}.png", str)
        try:
            picture = read_image(locate(name, path.parent))
        except FileError as error:
            raise FileError(f"{path} needs its image, but {error}") from None
        pixels += max(picture.size[0] * picture.size[1], 1 << 16)
        for key, value in listed.items() if isinstance(listed, dict) else enumerate(listed):
            frame: Frame = _typed(path, f"frame {key!r:.60}", value, Frame)
            whole = frame.source_size or frame.frame
            pixels += max(whole.w * whole.h, frame.frame.w * frame.frame.h)
            if pixels > 2 * MAX_PIXELS or len(contents.frames) == MAX_FRAMES:
                raise FileError(f"{path} has over {MAX_FRAMES:,} frames or {MAX_PIXELS:,} pixels")
            contents.names[frame.filename or str(key)] = len(contents.frames)
            image = _cut(picture, frame, f"{path}, frame {key!r:.60}")
            if pivots and (given := value.get("pivot") or value.get("anchor")):
                pivot = _typed(path, f"the pivot of frame {key!r:.60}", given, Point)
                image = with_pivot(image, pivot.x, pivot.y)
            contents.frames.append(image)
            contents.seconds.append((frame.duration or 100) / 1000)
    if not contents.frames:
        raise FileError(f"{path} has no frames")
    if pivots:
        _pin(
            contents.frames,
            _slice_pivots(_typed(path, "slices", meta.get("slices", []), list[Slice])),
        )
    tags = _typed(path, "frameTags", meta.get("frameTags", []), list[Tag])
    plain = [aseprite.Tag(*msgspec.structs.astuple(tag)) for tag in tags]
    contents.tags.update(
        _tag_frames(path, plain, len(contents.frames)) or _tags_from_names(contents.names)
    )
    animations = _typed(path, "animations", tree.get("animations", {}), dict[str, list[str]])
    for tag, names in animations.items():
        if missing := [each for each in names or ["any"] if each not in contents.names]:
            raise FileError(f"{path}: the animation {tag!r} lacks the frame {missing[0]!r}")
        contents.tags[tag] = TagFrames(tuple(contents.names[each] for each in names))
    return contents


def _slice_pivots(slices: list[Slice]) -> dict[int, tuple[float, float]]:
    """As `aseprite.read_pivots`."""
    found = (
        {
            key.frame: (key.bounds.x + at.x, key.bounds.y + at.y)
            for key in each.keys
            if (at := key.pivot)
        }
        for each in slices
    )
    return next(filter(None, found), {})


def _pin(frames: list[Image], pivots: Mapping[int, tuple[float, float]]) -> None:
    """Give each frame the pivot, in pixels, that was last set at or before it."""
    pivot = None
    for number, frame in enumerate(frames):
        if (pivot := pivots.get(number, pivot)) is not None:
            frames[number] = with_pivot(frame, pivot[0] / frame.size[0], pivot[1] / frame.size[1])


def _cut(picture: Image, frame: Frame, place: str) -> Image:
    """With what was trimmed put back, so that all frames keep their middle."""
    area, whole = frame.frame, frame.source_size or frame.frame
    width, height = (area.h, area.w) if frame.rotated else (area.w, area.h)
    if not (0 <= area.x <= picture.size[0] - width and 0 <= area.y <= picture.size[1] - height):
        raise FileError(f"{place} lies outside {name_of(picture)}")
    part = np.rot90(picture.pixels[area.y :, area.x :][:height, :width], frame.rotated)
    x, y = (at.x, at.y) if (at := frame.sprite_source_size) else (0, 0)
    pixels = np.zeros((whole.h, whole.w, 4), np.uint8)
    part = part[max(-y, 0) : max(whole.h - y, 0), max(-x, 0) : max(whole.w - x, 0)]
    pixels[max(y, 0) :, max(x, 0) :][: part.shape[0], : part.shape[1]] = part
    return named_image(pixels, place)


def _tag_frames(path: Path, tags: list[aseprite.Tag], count: int) -> dict[str, TagFrames]:
    found: dict[str, TagFrames] = {}
    for name, first, last, direction, repeat in tags:
        if not 0 <= first <= last < count:
            raise FileError(f"{path}: the tag {name!r} is frames {first} to {last}, of {count}")
        frames = range(first, last + 1)[:: -1 if "reverse" in direction else 1]
        found.setdefault(name, TagFrames(frames, "pingpong" in direction, repeat))
    return found


def _tags_from_names(names: dict[str, int]) -> dict[str, TagFrames]:
    """A tag for each set of names that differ only in a last number."""
    found: dict[str, list[tuple[int, int]]] = {}
    for name, frame in names.items():
        if len(name) < 300 and (match := NUMBERED.fullmatch(name)) and match[1]:
            found.setdefault(match[1], []).append((int(match[2]), frame))
    return {tag: TagFrames(tuple(frame for _, frame in sorted(found[tag]))) for tag in found}

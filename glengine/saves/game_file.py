"""The file of a saved game. docs/saved-games.md gives the format."""

import math
import struct
import warnings
import zlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np

from glengine.assets.image import Image
from glengine.errors import FileError
from glengine.saves.slot_files import Corrupt, SlotFiles

MAGIC = b"GLEGAME\n"
FORMAT = 1
HEADER = struct.Struct("<8sII")  # the magic, the format, and the CRC of the rest
ENDINGS = ".game", ".game-backup"
MAX_UNPACKED = 1 << 30
THUMBNAIL_WIDTH = 160

Side = Annotated[int, msgspec.Meta(ge=1, le=1024)]
Time = Annotated[float, msgspec.Meta(ge=0, le=3e10)]
Thumbnail = tuple[Side, Side, bytes]  # its width, its height and its packed RGB pixels
Summary = tuple[str, int, Time, bytes, Thumbnail | None]  # of a slot, as plain data for a replay


class GameFile(msgspec.Struct):
    version: Annotated[int, msgspec.Meta(ge=1)]
    time: Time
    scene: tuple[str, str]
    info: bytes
    thumbnail: Thumbnail | None
    world: bytes


@dataclass(frozen=True)
class SavedGame:
    """What a menu shows of a saved game. `time` is in the player's time zone."""

    slot: str
    version: int
    time: datetime
    info: Any
    thumbnail: Image | None


def encode(game: GameFile) -> bytes:
    body = msgspec.msgpack.encode(game)
    return HEADER.pack(MAGIC, FORMAT, zlib.crc32(body)) + body


def decode(data: bytes, path: Path) -> GameFile:
    if len(data) < HEADER.size or not data.startswith(MAGIC):
        raise Corrupt("it is not a saved game")
    (_, number, crc), body = HEADER.unpack_from(data), memoryview(data)[HEADER.size :]
    if number > FORMAT:
        raise FileError(f"{path} was saved by a newer glengine: update the game")
    if number < 1 or zlib.crc32(body) != crc:
        raise Corrupt("its checksum is wrong")
    try:
        return msgspec.msgpack.decode(body, type=GameFile)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Corrupt(error) from None


def pack(data: bytes) -> bytes:
    import zstandard

    if len(data) > MAX_UNPACKED:
        raise FileError(f"a saved game holds at most {MAX_UNPACKED >> 30} GB before it is packed")
    return zstandard.ZstdCompressor(level=1).compress(data)


def unpack(data: bytes, most: int = MAX_UNPACKED) -> bytes:
    import zstandard

    try:
        if not 0 <= zstandard.frame_content_size(data) <= most:
            raise Corrupt(f"it unpacks to more than {most:,} bytes")
        return zstandard.ZstdDecompressor().decompress(data)
    except zstandard.ZstdError as error:
        raise Corrupt(error) from None


def summaries(files: SlotFiles[GameFile]) -> list[Summary]:
    found: list[Summary] = []
    files = replace(files, version=math.inf)
    for slot in files.slots():
        try:
            good = files.read(slot)
        except FileError as error:  # one that cannot be read must not hide the others
            warnings.warn(str(error), RuntimeWarning, stacklevel=1)
        else:
            if good is not None:
                game = good[1]
                found.append((slot, game.version, game.time, game.info, game.thumbnail))
    return sorted(found, key=lambda each: -each[2])


def saved_game(summary: Summary) -> SavedGame:
    slot, version, time, info, thumbnail = summary
    try:
        info, image = msgspec.json.decode(info), None
        if thumbnail is not None:
            width, height, pixels = thumbnail
            pixels = unpack(pixels, width * height * 3)
            image = Image(np.frombuffer(pixels, np.uint8).reshape(height, width, 3))
    except (Corrupt, ValueError, RecursionError) as error:
        raise FileError(f"the saved game {slot!r} is corrupt: {error}") from None
    return SavedGame(slot, version, datetime.fromtimestamp(time, UTC).astimezone(), info, image)

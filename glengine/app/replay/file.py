"""The bytes of a replay: a header, and then chunks, each of which is whole by itself."""

import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec

from glengine._core.files import read_file
from glengine._core.side_effects import Answer
from glengine._ext.vec2 import finite_vector
from glengine.app.input.state import RawInput
from glengine.errors import FileError

MAGIC = b"GLEPLAY\n"
FORMAT = 4  # 2 adds the inputs "motion" and "drop", 3 adds "command", and 4 "order" and the trace
# Raise it whenever a correction changes how a game plays out. A header without one has 1.
SIMULATION = 2
START = struct.Struct("<8sI")
CHUNK = struct.Struct("<II")  # the length and the CRC-32 of deflated MessagePack
MAX_CHUNK = 128 << 20  # inflated
MAX_TICKS = 100_000  # in a chunk
VALUE_TYPES = {
    "set": float, "text": type(None), "pad": int, "focus": bool, "command": bool, "order": bytes,
}  # fmt: skip

Side = Annotated[int, msgspec.Meta(ge=1, le=4096)]
Count = Annotated[int, msgspec.Meta(ge=0)]


class Header(msgspec.Struct):
    scene: str
    seed: int
    tick_rate: Annotated[float, msgspec.Meta(ge=1, le=10_000)]
    size: tuple[Side, Side]
    headless: bool
    simulation: int = 1


class TickRecord(msgspec.Struct, array_like=True):
    """What reached the game from the end of the last tick to the end of this one."""

    tick: Count
    changes: list[tuple[str, int, int]]  # ("size", width, height) or ("paused", by game, by window)
    input: list[tuple[str, str, Any]]
    answers: list[Answer]
    checksum: int | None


class Trace(msgspec.Struct, array_like=True):
    """A machine's states before a desync: the tick, whether it is whole, and digests by name."""

    seed: int
    player: str
    states: list[tuple[Count, bool, dict[str, int]]]


class Chunk(msgspec.Struct, array_like=True):
    """The records that are not blank, of the ticks before `until`."""

    until: Count
    records: list[TickRecord]
    last: bool
    trace: Trace | None = None


def opening(header: Header) -> bytes:
    return START.pack(MAGIC, FORMAT) + packed(header)


def packed(content: Header | Chunk) -> bytes:
    data = zlib.compress(msgspec.msgpack.encode(content, enc_hook=tuple), 1)
    return CHUNK.pack(len(data), zlib.crc32(data)) + data


def read(path: Path) -> tuple[Header, Iterator[Chunk]]:
    """The chunks stop without a `last` one if the file is cut short."""
    data = read_file(path)
    if len(data) < START.size or not data.startswith(MAGIC):
        raise FileError(f"{path} is not a replay{'' if data else ': it is empty'}")
    if not 1 <= (version := START.unpack_from(data)[1]) <= FORMAT:
        raise FileError(f"{path} is of format {version}, and this glengine reads 1 to {FORMAT}")
    chunks = _split(path, memoryview(data)[START.size :])
    if not chunks:
        raise FileError(f"{path} is cut short before its first tick")
    return _unpacked(path, chunks[0], Header), _chunks(path, chunks[1:])


def _split(path: Path, data: memoryview) -> list[memoryview]:
    chunks: list[memoryview] = []
    while len(data) >= CHUNK.size:
        length, crc = CHUNK.unpack_from(data)
        chunk_data, data = data[CHUNK.size : CHUNK.size + length], data[CHUNK.size + length :]
        if len(chunk_data) < length:
            break
        if not length or zlib.crc32(chunk_data) != crc:
            raise FileError(f"{path} is corrupt: the checksum of chunk {len(chunks)} is wrong")
        chunks.append(chunk_data)
    return chunks


def _unpacked(path: Path, chunk_data: memoryview, kind: Any) -> Any:
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(chunk_data, MAX_CHUNK)
        if inflater.unconsumed_tail:
            raise FileError(f"{path} has a chunk of over the limit of {MAX_CHUNK >> 20} MB")
        return msgspec.msgpack.decode(data, type=kind)
    except (
        zlib.error,
        msgspec.DecodeError,
        UnicodeDecodeError,
        RecursionError,
        TypeError,
    ) as error:
        raise FileError(f"{path} is corrupt: {error}") from None


def _chunks(path: Path, chunks: list[memoryview]) -> Iterator[Chunk]:
    tick = 0
    for chunk_data in chunks:
        chunk: Chunk = _unpacked(path, chunk_data, Chunk)
        try:
            if not tick <= chunk.until <= tick + MAX_TICKS:
                raise ValueError("its ticks are out of order")
            for record in chunk.records:
                if not tick <= record.tick < chunk.until:
                    raise ValueError("its ticks are out of order")
                tick, record.input = record.tick + 1, [_raw_input(*each) for each in record.input]
                for change, *numbers in record.changes:
                    if change != "paused" and not all(1 <= side <= 1 << 16 for side in numbers):
                        raise ValueError(f"{numbers} is no size")
        except (TypeError, ValueError) as error:
            raise FileError(f"{path} is corrupt at tick {tick}: {error}") from None
        tick = chunk.until
        yield chunk


def _raw_input(kind: str, name: str, value: Any) -> RawInput:
    if kind in ("at", "pointer", "motion", "stick", "wheel"):
        return kind, name, finite_vector(value, kind)
    if kind == "drop" and type(value) is list:
        for path in value:
            bytes.decode(path, errors="surrogatepass")  # which checks it
        return kind, name, value
    if type(value) is not VALUE_TYPES.get(kind) or (kind == "set" and not -2 <= value <= 2):
        raise ValueError(f"{kind!r:.20} with {value!r:.20} is no input")
    return kind, name, value

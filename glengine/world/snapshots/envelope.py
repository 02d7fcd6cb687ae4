"""The layout of a snapshot's bytes: a header, then one MessagePack document."""

import struct
from typing import Any, TypedDict

import msgspec

from glengine._core.provenance import MAGIC
from glengine._ext.ecs.checksum import digest_bytes
from glengine.errors import SnapshotError

FORMAT = 2
HEADER = struct.Struct("<8sIQQ")  # the magic, the format, and the document's length and digest
MAX_BYTES = 4 << 30


class Table(TypedDict):
    """As ext/ecs/store_loader.pyx describes."""

    slots: memoryview
    columns: dict[str, memoryview]


# The types of the native parts that format 1 always has. A later subsystem checks its own.
FIRST_NATIVES: dict[str, Any] = {
    "generations": memoryview,
    "free": memoryview,
    "tables": list[Table],
    "solver": tuple[memoryview, memoryview, memoryview, float, int, bool] | None,
    "tracks": tuple[memoryview, memoryview, list[tuple[int, str]]] | None,
    "watches": list[memoryview],
}


class Contents(msgspec.Struct):
    """`parts` are values as `writer` encodes them, which may refer to `things` by number."""

    natives: dict[str, Any]
    parts: dict[str, Any]
    things: list[tuple[str, bool, Any]]


class RawContents(Contents):
    natives: dict[str, msgspec.Raw]


def pack(
    natives: dict[str, Any], parts: dict[str, bytes], things: bytes
) -> tuple[int, bytearray, slice]:
    """Its digest, its bytes, and where the natives are in them. The rest is encoded already."""
    data = bytearray(HEADER.size) + b"\x83\xa7natives"
    start = len(data)
    _encoder.encode_into(natives, data, -1)
    stop = len(data)
    data += b"\xa5parts"
    _encoder.encode_into({name: msgspec.Raw(part) for name, part in parts.items()}, data, -1)
    data += b"\xa6things"
    data += things
    digest = digest_bytes(memoryview(data)[HEADER.size :])
    HEADER.pack_into(data, 0, MAGIC, FORMAT, len(data) - HEADER.size, digest)
    return digest, data, slice(start, stop)


def natives_in(data: bytes, where: slice) -> dict[str, Any]:
    """Of what `pack` has made in this process, and so needs no check."""
    return _decode_natives(_natives_decoder.decode(memoryview(data)[where]))


def unpack(data: bytes) -> tuple[int, Contents]:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise TypeError(f"a snapshot is bytes, not {type(data).__name__}")
    view = memoryview(data if isinstance(data, bytes) else bytes(data))
    if not view or not MAGIC.startswith(view[: len(MAGIC)].tobytes()):
        raise SnapshotError(f"this is not a snapshot{'' if view else ': it is empty'}")
    if len(view) < HEADER.size:
        raise SnapshotError(f"the snapshot is cut short, after {len(view)} bytes")
    _, version, length, digest = HEADER.unpack_from(view)
    body = view[HEADER.size :]
    if version > FORMAT:
        raise SnapshotError(f"the snapshot is of format {version}, from a newer glengine")
    if len(body) > MAX_BYTES:
        raise SnapshotError(f"the snapshot is larger than the limit of {MAX_BYTES >> 30} GB")
    if len(body) < length:
        raise SnapshotError(f"the snapshot is cut short: it has {len(body):,} of {length:,} bytes")
    if version < 1 or len(body) != length or digest_bytes(body) != digest:
        raise SnapshotError("the snapshot is corrupt: its checksum is wrong")
    try:
        return digest, _decode(body)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError, TypeError) as error:
        raise SnapshotError(f"the snapshot is corrupt: {error}") from None


def _decode(body: memoryview) -> Contents:
    raw = _contents_decoder.decode(body)
    for name in FIRST_NATIVES.keys() - raw.natives.keys():
        raise msgspec.DecodeError(f"it has no {name}")
    return Contents(_decode_natives(raw.natives), raw.parts, raw.things)


def _decode_natives(raw: dict[str, msgspec.Raw]) -> dict[str, Any]:
    return {name: _native_decoders.get(name, _any_decoder).decode(raw[name]) for name in raw}


_encoder = msgspec.msgpack.Encoder()
_natives_decoder = msgspec.msgpack.Decoder(dict[str, msgspec.Raw])
_contents_decoder, _any_decoder = msgspec.msgpack.Decoder(RawContents), msgspec.msgpack.Decoder()
_native_decoders = {name: msgspec.msgpack.Decoder(kind) for name, kind in FIRST_NATIVES.items()}

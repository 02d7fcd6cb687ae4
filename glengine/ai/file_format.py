"""The layout that network files and checkpoints share: a header, then one MessagePack document."""

import struct
import zlib
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from glengine._core import side_effects
from glengine._core.files import MAX_FILE_BYTES, write_file
from glengine.errors import FileError

T = TypeVar("T")

HEADER = struct.Struct("<8sIII")  # the magic, the format, and the document's length and CRC-32


@dataclass(frozen=True)
class FileFormat(Generic[T]):
    """One kind of file. `noun` is what its errors call it."""

    noun: str
    magic: bytes
    version: int
    document: type[T]

    def write(self, path: Path, document: T) -> None:
        """In one step. A replay does not write, and an online match waits for its tick."""
        body = msgspec.msgpack.encode(document)
        if HEADER.size + len(body) > MAX_FILE_BYTES:
            raise FileError(f"{path} would be larger than the limit of {MAX_FILE_BYTES >> 20} MB")
        data = HEADER.pack(self.magic, self.version, len(body), zlib.crc32(body)) + body
        side_effects.write(self.noun, partial(write_file, path, data), (self.noun, path), data)

    def decode(self, path: Path, data: bytes) -> T:
        if not data or not self.magic.startswith(data[: len(self.magic)]):
            raise FileError(f"{path} is not a {self.noun}{'' if data else ': it is empty'}")
        if len(data) < HEADER.size:
            raise FileError(f"{path} is cut short, after {len(data)} bytes")
        (_, version, length, checksum), body = HEADER.unpack_from(data), data[HEADER.size :]
        if version > self.version:
            raise FileError(f"{path} is a {self.noun} of format {version}, from a newer glengine")
        if len(body) < length:
            whole = HEADER.size + length
            raise FileError(f"{path} is cut short: it has {len(data):,} of {whole:,} bytes")
        if version != self.version or len(body) != length or zlib.crc32(body) != checksum:
            raise FileError(f"{path} is corrupt: its checksum is wrong")
        try:
            return msgspec.msgpack.decode(body, type=self.document)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise FileError(f"{path} is corrupt: {error}") from None

"""A game's typed messages, as bytes."""

import dataclasses
import zlib
from collections.abc import Iterable
from typing import Any

import msgspec
import numpy as np

from glengine._ext.vec2 import Vec2, finite_vector

MAX_CLASSES = 256


class Messages:
    """A message is a byte for its class, and then MessagePack."""

    def __init__(self, classes: Iterable[type]) -> None:
        self._classes = list(classes)
        for cls in self._classes:
            if not isinstance(cls, type) or not (
                issubclass(cls, msgspec.Struct) or dataclasses.is_dataclass(cls)
            ):
                raise TypeError(f"a message is a dataclass or a msgspec.Struct, not {cls!r}")
        if len(self._classes) > MAX_CLASSES:
            raise ValueError(f"there can be {MAX_CLASSES} classes of message at most")
        self._decoders: list[Any] = [
            msgspec.msgpack.Decoder(cls, dec_hook=restore_vector) for cls in self._classes
        ]
        layouts = [(cls.__name__, _field_names(cls)) for cls in self._classes]
        self.digest = zlib.crc32(ascii(layouts).encode())

    def encode(self, message: object) -> bytes:
        if type(message) not in self._classes:
            raise TypeError(f"{type(message).__name__} is not among the connection's `messages`")
        number = self._classes.index(type(message))
        data = msgspec.msgpack.encode(message, enc_hook=simplify)
        try:  # so that the sender's mistake is not the receiver's problem
            self._decoders[number].decode(data)
        except msgspec.ValidationError as error:
            raise TypeError(
                f"{type(message).__name__} does not fit its own class: {error}"
            ) from None
        return bytes([number]) + data

    def decode(self, data: bytes) -> Any:
        """Raises ValueError."""
        try:
            return self._decoders[data[0]].decode(memoryview(data)[1:])
        except (IndexError, TypeError, RecursionError, msgspec.DecodeError) as error:
            raise ValueError(error) from None


def _field_names(cls: Any) -> list[str]:
    if issubclass(cls, msgspec.Struct):
        return list(cls.__struct_fields__)
    return [field.name for field in dataclasses.fields(cls)]


def simplify(value: object) -> object:
    if isinstance(value, Vec2 | np.generic | np.ndarray):
        return np.asarray(value).tolist()
    if isinstance(value, bytes):  # a subclass, as a snapshot is
        return bytes(value)
    raise TypeError(f"a message cannot hold {value!r:.80}")


def restore_vector(wanted: type, value: Any) -> object:
    if wanted is Vec2 and isinstance(value, list):
        return finite_vector(value, "a Vec2")
    raise TypeError(f"expected {wanted.__name__}")

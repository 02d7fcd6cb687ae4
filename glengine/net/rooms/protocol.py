"""What the rendezvous server and its clients say: MessagePack, over a WebSocket.

A host sends Open and gets Opened. A guest sends Knock, and both get a Call, in which the server
passes on a few Signals that it cannot read. Open, Knock and Denied are to keep their form.
"""

from typing import Annotated, Any

import msgspec

from glengine.net.rooms.codes import ALPHABET, HALF

PROTOCOL = 1
MAX_MESSAGE = 2048  # bytes
SIGNALS = 2  # from each end of a call: its key exchange, and its addresses

ROOM_PATTERN = rf"\A[{ALPHABET}]{{{HALF}}}\Z"

Port = Annotated[int, msgspec.Meta(ge=1, le=65535)]


class Open(msgspec.Struct, tag=True):
    protocol: int


class Knock(msgspec.Struct, tag=True):
    protocol: int
    room: str


class Opened(msgspec.Struct, tag=True):
    room: Annotated[str, msgspec.Meta(pattern=ROOM_PATTERN)]


class Denied(msgspec.Struct, tag=True):
    """The server's last word."""

    reason: str


class IceServers(msgspec.Struct):
    stun: tuple[str, Port] | None = None
    relay: tuple[str, Port] | None = None
    username: str = ""  # for the relay
    password: str = ""


class Call(msgspec.Struct, tag=True):
    call: int
    servers: IceServers


class Signal(msgspec.Struct, tag=True):
    call: int
    data: bytes


class Hangup(msgspec.Struct, tag=True):
    call: int
    reason: str


encode = msgspec.msgpack.encode


def decode(data: bytes | str, kind: Any) -> Any:
    """Raises ValueError."""
    try:
        return msgspec.msgpack.decode(data if isinstance(data, bytes) else b"", type=kind)
    except (msgspec.DecodeError, RecursionError) as error:
        raise ValueError(str(error)) from None

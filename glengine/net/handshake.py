"""The handshake: two ends agree on keys, and check that they play the same game.

The guest sends Hello and the host answers with an Offer, in clear. From then on all is encrypted:
the guest gives its Proof of the join code, and the host's Welcome holds its own. The host can
answer either with a Refusal. Hello and Refusal are to keep their form in every protocol.
"""

import hmac
from dataclasses import dataclass
from typing import Any

import msgspec

from glengine.net.cipher import KeyPair
from glengine.net.peer import Disconnected, Peer
from glengine.net.transport import printable

PROTOCOL = 1


class Hello(msgspec.Struct, tag="glengine"):
    protocol: int
    game: str
    version: str
    messages: int
    key: bytes


class Offer(msgspec.Struct, tag=True):
    key: bytes


class Proof(msgspec.Struct, tag=True):
    name: str
    proof: bytes


class Welcome(msgspec.Struct, tag=True):
    name: str
    proof: bytes


class Refusal(msgspec.Struct, tag=True):
    reason: str


@dataclass(frozen=True)
class GameInfo:
    game: str
    version: str
    messages: int  # a digest of their classes
    code: str
    name: str


class Refused(Disconnected):
    """The message is for the guest."""


def unpack(data: bytes, kind: Any) -> Any:
    try:
        return msgspec.msgpack.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Disconnected("is no glengine game") from None


pack = msgspec.msgpack.encode


class Handshake:
    """`name` is the other end's, once it has given it."""

    def __init__(self, peer: Peer, info: GameInfo) -> None:
        self.peer, self._info = peer, info
        self.name: str | None = None

    def handle_frame(self, data: bytes) -> None:
        raise NotImplementedError

    def _agree(self, keys: KeyPair, key: bytes, transcript: bytes, is_host: bool) -> None:
        try:
            self.peer.cipher = keys.agree(key, transcript, is_host=is_host)
        except ValueError:
            raise Disconnected("sent garbage") from None

    def _proof(self, role: bytes) -> bytes:
        assert self.peer.cipher is not None
        return self.peer.cipher.proof(role, self._info.code)


class GuestHandshake(Handshake):
    """A guest's side."""

    def __init__(self, peer: Peer, info: GameInfo) -> None:
        super().__init__(peer, info)
        self._keys = KeyPair()
        self._hello = pack(
            Hello(PROTOCOL, info.game, info.version, info.messages, self._keys.public)
        )
        peer.write(self._hello)

    def handle_frame(self, data: bytes) -> None:
        answer = unpack(data, (Offer if self.peer.cipher is None else Welcome) | Refusal)
        if isinstance(answer, Refusal):
            raise Disconnected(f"refused: {printable(answer.reason, 300)}")
        if isinstance(answer, Offer):
            self._agree(self._keys, answer.key, self._hello + data, False)
            self.peer.write(pack(Proof(self._info.name, self._proof(b"guest"))))
        elif hmac.compare_digest(answer.proof, self._proof(b"host")):
            self.name = printable(answer.name)
        else:
            raise Disconnected("does not have that join code")


class HostHandshake(Handshake):
    """A host's side. Once it has the `name`, the endpoint can check the code and `welcome` it."""

    _guest_proof = b""

    def handle_frame(self, data: bytes) -> None:
        if self.peer.cipher is not None:
            proof = unpack(data, Proof)
            self.name, self._guest_proof = printable(proof.name), proof.proof
            return
        hello, info = unpack(data, Hello), self._info
        if hello.protocol != PROTOCOL:
            raise Refused(f"it speaks glengine's protocol {PROTOCOL}, not {hello.protocol}")
        if hello.game != info.game:
            raise Refused(f"it is playing {info.game!r}, not {printable(hello.game)!r}")
        if hello.version != info.version:
            raise Refused(f"it has version {info.version!r}, not {printable(hello.version)!r}")
        if hello.messages != info.messages:
            raise Refused("its version of the game has other messages")
        keys = KeyPair()
        self.peer.write(offer := pack(Offer(keys.public)))
        self._agree(keys, hello.key, data + offer, True)

    def has_join_code(self) -> bool:
        return not self._info.code or hmac.compare_digest(self._guest_proof, self._proof(b"guest"))

    def welcome(self) -> None:
        self.peer.write(pack(Welcome(self._info.name, self._proof(b"host"))))

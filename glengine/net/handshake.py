"""The handshake: two ends agree on keys, and check that they play the same game.

The guest sends Hello and the host answers with an Offer, in clear. From then on all is encrypted.
A guest with a join code sends an Exchange, and the host answers with one, which turns the code into
a key. The guest gives its Proof of that key, and the host's Welcome holds its own. The host can
answer with a Refusal instead. Hello and Refusal are to keep their form in every protocol.
"""

import hmac
from dataclasses import dataclass
from typing import Any

import msgspec

from glengine.net.cipher import KeyPair
from glengine.net.pake import CodeExchange
from glengine.net.peer import Disconnected, Peer
from glengine.net.transport import printable

PROTOCOL = 2
JOIN_CODE = b"glengine join code"


class Hello(msgspec.Struct, tag="glengine"):
    protocol: int
    game: str
    version: str
    messages: int
    key: bytes


class Offer(msgspec.Struct, tag=True):
    key: bytes


class Exchange(msgspec.Struct, tag=True):
    message: bytes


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
        self._code_key = b""

    def handle_frame(self, data: bytes) -> None:
        raise NotImplementedError

    def _agree(self, keys: KeyPair, key: bytes, transcript: bytes, is_host: bool) -> None:
        try:
            self.peer.cipher = keys.agree(key, self.peer.secret, transcript, is_host=is_host)
        except ValueError:
            raise Disconnected("sent garbage") from None

    def _finish(self, exchange: CodeExchange, theirs: Exchange) -> None:
        try:
            self._code_key = exchange.key(theirs.message)
        except ValueError:
            raise Disconnected("sent garbage") from None

    def _proof(self, role: bytes) -> bytes:
        assert self.peer.cipher is not None
        return self.peer.cipher.proof(role, self._code_key)


class GuestHandshake(Handshake):
    """A guest's side."""

    def __init__(self, peer: Peer, info: GameInfo) -> None:
        super().__init__(peer, info)
        self._keys = KeyPair()
        self._hello = pack(
            Hello(PROTOCOL, info.game, info.version, info.messages, self._keys.public)
        )
        self._expected: type = Offer
        peer.write(self._hello)

    def handle_frame(self, data: bytes) -> None:
        answer = unpack(data, self._expected | Refusal)
        if isinstance(answer, Refusal):
            raise Disconnected(f"refused: {printable(answer.reason, 300)}")
        if isinstance(answer, Offer):
            self._agree(self._keys, answer.key, self._hello + data, False)
            if self._info.code:
                self._exchange = CodeExchange(self._info.code, JOIN_CODE, is_host=False)
                self._say(Exchange(self._exchange.message), expect=Exchange)
            else:
                self._prove()
        elif isinstance(answer, Exchange):
            self._finish(self._exchange, answer)
            self._prove()
        elif hmac.compare_digest(answer.proof, self._proof(b"host")):
            self.name = printable(answer.name)
        else:
            raise Disconnected("does not have that join code")

    def _prove(self) -> None:
        self._say(Proof(self._info.name, self._proof(b"guest")), expect=Welcome)

    def _say(self, message: Exchange | Proof, *, expect: type) -> None:
        self._expected = expect
        self.peer.write(pack(message))


class HostHandshake(Handshake):
    """A host's side. Once it has the `name`, the endpoint can check the code and `welcome` it.

    A `guess` at the join code waits until the endpoint allows it.
    """

    guess: Exchange | None = None
    _guest_proof = b""

    def handle_frame(self, data: bytes) -> None:
        if self.peer.cipher is not None:
            said = unpack(data, Proof if self.guess or self._code_key else Exchange | Proof)
            if isinstance(said, Exchange):
                self.guess = said
            else:
                self.name, self._guest_proof = printable(said.name), said.proof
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

    def allow_guess(self) -> None:
        assert self.guess is not None
        exchange = CodeExchange(self._info.code, JOIN_CODE, is_host=True)
        self._finish(exchange, self.guess)
        self.guess = None
        self.peer.write(pack(Exchange(exchange.message)))

    def guessed_right(self) -> bool:
        is_proved = hmac.compare_digest(self._guest_proof, self._proof(b"guest"))
        return bool(self._code_key) and is_proved

    def welcome(self) -> None:
        self.peer.write(pack(Welcome(self._info.name, self._proof(b"host"))))

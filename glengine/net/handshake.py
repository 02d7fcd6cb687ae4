"""How two ends agree on keys, and that they belong together.

The guest says Hello and the host answers with an Offer, in clear. From then on all is encrypted:
the guest gives its Proof of the join code, and the host's Welcome holds its own. The host can
answer either with a Refusal. Hello and Refusal are to keep their form in every protocol.
"""

import hmac
from dataclasses import dataclass
from typing import Any

import msgspec

from glengine.net.cipher import Secret
from glengine.net.peer import Broken, Line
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
class Terms:
    game: str
    version: str
    messages: int  # a digest of their classes
    code: str
    name: str


class Refused(Broken):
    """The message is for the guest."""


def unpack(data: bytes, kind: Any) -> Any:
    try:
        return msgspec.msgpack.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        raise Broken("is no glengine game") from None


pack = msgspec.msgpack.encode


class Greeting:
    """`name` is the other end's, once it has given it."""

    def __init__(self, line: Line, terms: Terms) -> None:
        self.line, self._terms = line, terms
        self.name: str | None = None

    def hear(self, data: bytes) -> None:
        raise NotImplementedError

    def _agree(self, secret: Secret, key: bytes, transcript: bytes, is_host: bool) -> None:
        try:
            self.line.cipher = secret.agree(key, transcript, is_host=is_host)
        except ValueError:
            raise Broken("sent garbage") from None

    def _proof(self, role: bytes) -> bytes:
        assert self.line.cipher is not None
        return self.line.cipher.proof(role, self._terms.code)


class Asking(Greeting):
    """A guest's side."""

    def __init__(self, line: Line, terms: Terms) -> None:
        super().__init__(line, terms)
        self._secret = Secret()
        self._hello = pack(
            Hello(PROTOCOL, terms.game, terms.version, terms.messages, self._secret.public)
        )
        line.write(self._hello)

    def hear(self, data: bytes) -> None:
        answer = unpack(data, (Offer if self.line.cipher is None else Welcome) | Refusal)
        if isinstance(answer, Refusal):
            raise Broken(f"refused: {printable(answer.reason, 300)}")
        if isinstance(answer, Offer):
            self._agree(self._secret, answer.key, self._hello + data, False)
            self.line.write(pack(Proof(self._terms.name, self._proof(b"guest"))))
        elif hmac.compare_digest(answer.proof, self._proof(b"host")):
            self.name = printable(answer.name)
        else:
            raise Broken("does not have that join code")


class Answering(Greeting):
    """A host's side. Once it has the `name`, it waits for the host to `judge` and `welcome`."""

    _given = b""

    def hear(self, data: bytes) -> None:
        if self.line.cipher is not None:
            proof = unpack(data, Proof)
            self.name, self._given = printable(proof.name), proof.proof
            return
        hello, terms = unpack(data, Hello), self._terms
        if hello.protocol != PROTOCOL:
            raise Refused(f"it speaks glengine's protocol {PROTOCOL}, not {hello.protocol}")
        if hello.game != terms.game:
            raise Refused(f"it is playing {terms.game!r}, not {printable(hello.game)!r}")
        if hello.version != terms.version:
            raise Refused(f"it has version {terms.version!r}, not {printable(hello.version)!r}")
        if hello.messages != terms.messages:
            raise Refused("its version of the game has other messages")
        secret = Secret()
        self.line.write(offer := pack(Offer(secret.public)))
        self._agree(secret, hello.key, data + offer, True)

    def judge(self) -> bool:
        return not self._terms.code or hmac.compare_digest(self._given, self._proof(b"guest"))

    def welcome(self) -> None:
        self.line.write(pack(Welcome(self._terms.name, self._proof(b"host"))))

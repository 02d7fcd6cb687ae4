"""One guest's introduction to a host, in signals that the server can neither read nor forge.

Both send their half of a key exchange. Under its key, the guest then sends its addresses, and the
host answers with its own. So a host tells nothing to a guest that does not know the code.
"""

import asyncio
from collections.abc import Awaitable, Callable

from glengine.net.cipher import Cipher, derive_cipher
from glengine.net.pake import CodeExchange
from glengine.net.rooms.ice import Agent, Description
from glengine.net.rooms.protocol import SIGNALS, decode, encode

SIGNAL_TIMEOUT = 10  # seconds
MAX_GUESSES = 100  # wrong ones in a room's life, of a million codes


class Code:
    """A room code, and how many wrong guesses at it the host will still check."""

    def __init__(self, room: str, secret: str) -> None:
        self.text, self.guesses = f"{room}-{secret}", MAX_GUESSES


class Introduction:
    """`as_host` and `as_guest` connect the agent, and return a secret that only the two share.

    They raise ConnectionError, whose message is for the guest.
    """

    def __init__(self, code: Code, send: Callable[[bytes], Awaitable[None]]) -> None:
        self._code, self._send = code, send
        self._inbox = asyncio.Queue[bytes | ConnectionError]()

    def deliver(self, signal: bytes | ConnectionError) -> None:
        """An error matters only if it comes while a signal is still missing."""
        if self._inbox.qsize() <= SIGNALS:
            self._inbox.put_nowait(signal)

    async def as_host(self, agent: Agent) -> bytes:
        secret, cipher = await self._exchange_keys(is_host=True)
        sealed = await self._receive()
        if self._code.guesses <= 0:
            raise ConnectionError("the room has closed")
        try:
            guest = _unseal(cipher, sealed)
        except ValueError:
            self._code.guesses -= 1
            raise ConnectionError("the room code is wrong") from None
        await self._send(cipher.encrypt(encode(await agent.describe())))
        await agent.reach(guest)
        return secret

    async def as_guest(self, agent: Agent) -> bytes:
        secret, cipher = await self._exchange_keys(is_host=False)
        await self._send(cipher.encrypt(encode(await agent.describe())))
        try:
            host = _unseal(cipher, await self._receive())
        except ValueError:
            raise ConnectionError("the host does not have that room code") from None
        await agent.reach(host)
        return secret

    async def _exchange_keys(self, *, is_host: bool) -> tuple[bytes, Cipher]:
        exchange = CodeExchange(self._code.text, b"glengine room", is_host=is_host)
        await self._send(exchange.message)
        try:
            secret = exchange.key(await self._receive())
        except ValueError:
            raise ConnectionError("the server passed on garbage") from None
        return secret, derive_cipher(secret, b"", b"glengine signals", is_host=is_host)

    async def _receive(self) -> bytes:
        try:
            async with asyncio.timeout(SIGNAL_TIMEOUT):
                signal = await self._inbox.get()
        except TimeoutError:
            raise ConnectionError(f"the room did not answer in {SIGNAL_TIMEOUT} s") from None
        if isinstance(signal, ConnectionError):
            raise signal
        return signal


def _unseal(cipher: Cipher, sealed: bytes) -> Description:
    description: Description = decode(cipher.decrypt(sealed) or b"", Description)
    return description

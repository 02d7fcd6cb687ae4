"""The rendezvous server. It introduces guests to hosts, and takes no part in a match."""

import asyncio
import base64
import hmac
import itertools
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import IPv6Address, IPv6Network, ip_address

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.exceptions import ConnectionClosed

from glengine.net.rooms.codes import random_half
from glengine.net.rooms.protocol import (
    MAX_MESSAGE,
    PROTOCOL,
    SIGNALS,
    Call,
    Denied,
    Hangup,
    IceServers,
    Knock,
    Open,
    Opened,
    Signal,
    decode,
    encode,
)

GREETING_TIMEOUT = 10  # seconds
CALL_TIMEOUT = 30  # seconds
SPARE_CONNECTIONS = 32  # for each address, beyond its rooms
RELAY_PASSWORD_LIFETIME = 24 * 3600  # seconds


@dataclass(frozen=True)
class Settings:
    rooms: int = 10_000
    rooms_per_address: int = 8
    tries_per_minute: int = 20  # to open or join a room, for each address
    room_minutes: float = 360
    behind_proxy: bool = False
    stun: tuple[str, int] | None = None
    relay: tuple[str, int] | None = None
    relay_secret: str = field(default="", repr=False)


@dataclass
class Room:
    host: ServerConnection
    guests: dict[int, ServerConnection] = field(default_factory=dict)  # by call
    allowance: int = 0  # messages that the host may still send


class Refused(Exception):
    """The message is for the player."""


class Rendezvous:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._calls = settings, itertools.count(1)
        self._rooms: dict[str, Room] = {}
        self._rooms_of, self._connections_of = Counter[str](), Counter[str]()  # by address
        self._tries_of, self._minute_ends = Counter[str](), 0.0

    async def listen(self, interfaces: list[str], port: int) -> Server:
        counts, settings = self._connections_of, self._settings

        class CountedConnection(ServerConnection):
            """Counts from the start, so that silent connections cannot use up the server's."""

            def connection_made(self, transport: asyncio.BaseTransport) -> None:
                super().connection_made(transport)
                self.origin = _subscriber((self.remote_address or [""])[0])
                counts[self.origin] += 1
                if counts[self.origin] > settings.rooms_per_address + SPARE_CONNECTIONS:
                    self.transport.abort()

            def connection_lost(self, exc: Exception | None) -> None:
                super().connection_lost(exc)
                _release(counts, self.origin)

        return await serve(
            self._serve,
            interfaces,  # type: ignore[arg-type]  # it goes to asyncio, which takes a list
            port,
            create_connection=ServerConnection if settings.behind_proxy else CountedConnection,
            compression=None,
            max_size=MAX_MESSAGE,
            max_queue=4,
            open_timeout=GREETING_TIMEOUT,
            close_timeout=2,
            server_header=None,
        )

    async def _serve(self, client: ServerConnection) -> None:
        address = self._address_of(client)
        try:
            async with asyncio.timeout(GREETING_TIMEOUT):
                greeting = decode(await client.recv(), Open | Knock)
            self._count_try(address)
            if greeting.protocol != PROTOCOL:
                raise Refused(f"the server speaks protocol {PROTOCOL}, not {greeting.protocol}")
            if isinstance(greeting, Open):
                await self._serve_host(client, address)
            else:
                await self._serve_guest(client, address, greeting.room)
        except Refused as refusal:
            await _tell(client, Denied(str(refusal)))
        except ValueError:
            await _tell(client, Denied("the server got garbage"))
        except TimeoutError:
            await _tell(client, Denied("the server got no answer in time"))
        except ConnectionClosed:
            pass

    async def _serve_host(self, host: ServerConnection, address: str) -> None:
        if self._rooms_of[address] >= self._settings.rooms_per_address:
            raise Refused("this address has too many rooms open")
        if len(self._rooms) >= self._settings.rooms:
            raise Refused("the server is full")
        while (name := random_half()) in self._rooms:
            pass
        room = self._rooms[name] = Room(host)
        self._rooms_of[address] += 1
        try:
            async with asyncio.timeout(self._settings.room_minutes * 60):
                await host.send(encode(Opened(name)))
                async for data in host:
                    message, room.allowance = decode(data, Signal | Hangup), room.allowance - 1
                    if room.allowance < 0:
                        raise Refused("the server got too many messages")
                    if (guest := room.guests.get(message.call)) is not None:
                        await _tell(guest, message)
        except TimeoutError:
            raise Refused("the room has expired") from None
        finally:
            del self._rooms[name]
            _release(self._rooms_of, address)
            for call, guest in list(room.guests.items()):
                await _tell(guest, Hangup(call, "the room has closed"))

    async def _serve_guest(self, guest: ServerConnection, address: str, name: str) -> None:
        if (room := self._rooms.get(name)) is None:
            raise Refused("the room code is wrong, or has expired")
        call = next(self._calls)
        room.guests[call] = guest
        room.allowance += SIGNALS + 1
        try:
            async with asyncio.timeout(CALL_TIMEOUT):
                await _tell(room.host, Call(call, self._ice_servers(self._address_of(room.host))))
                await _tell(guest, Call(call, self._ice_servers(address)))
                for _ in range(SIGNALS):
                    await _tell(room.host, Signal(call, decode(await guest.recv(), Signal).data))
                await guest.recv()  # which raises when it hangs up
                raise Refused("the server got too many messages")
        finally:
            del room.guests[call]
            await _tell(room.host, Hangup(call, "the guest left"))

    def _count_try(self, address: str) -> None:
        if (now := time.monotonic()) >= self._minute_ends:
            self._tries_of.clear()
            self._minute_ends = now + 60
        self._tries_of[address] += 1
        if self._tries_of[address] > self._settings.tries_per_minute:
            raise Refused("this address has tried too often: wait a minute")

    def _address_of(self, client: ServerConnection) -> str:
        if self._settings.behind_proxy and client.request is not None:
            # The proxy adds the last one. The client can make up those before it.
            chain = ",".join(client.request.headers.get_all("X-Forwarded-For"))
            return _subscriber(chain.rpartition(",")[2].strip())
        return _subscriber((client.remote_address or [""])[0])

    def _ice_servers(self, address: str) -> IceServers:
        """With a password that coturn's `use-auth-secret` accepts for a while."""
        settings = self._settings
        if settings.relay is None:
            return IceServers(settings.stun)
        secret = settings.relay_secret.encode()
        user = hmac.digest(secret, address.encode(), "sha256")[:8].hex()
        username = f"{int(time.time()) + RELAY_PASSWORD_LIFETIME}:{user}"
        password = base64.b64encode(hmac.digest(secret, username.encode(), "sha1")).decode()
        return IceServers(settings.stun or settings.relay, settings.relay, username, password)


def _subscriber(address: str) -> str:
    """What the limits count by. One home has a whole /64 of IPv6."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return ""
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address


def _release(counts: Counter[str], address: str) -> None:
    counts[address] -= 1
    if counts[address] <= 0:
        del counts[address]


async def _tell(client: ServerConnection, message: object) -> None:
    with suppress(ConnectionClosed):
        await client.send(encode(message))

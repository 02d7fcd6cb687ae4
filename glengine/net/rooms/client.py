"""A host's and a guest's sockets. They talk to the rendezvous server on the network's thread."""

import asyncio
import ssl
from collections import deque
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from typing import Any

import truststore
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from glengine.net import loop
from glengine.net.rooms import codes
from glengine.net.rooms.call import Code, Introduction
from glengine.net.rooms.channel import Channel
from glengine.net.rooms.ice import Agent
from glengine.net.rooms.protocol import (
    MAX_MESSAGE,
    PROTOCOL,
    Call,
    Denied,
    Hangup,
    Knock,
    Open,
    Opened,
    Signal,
    decode,
    encode,
)
from glengine.net.sockets import cause_of
from glengine.net.transport import Socket, Stream, printable

SERVER_TIMEOUT = 6  # seconds to connect and get an answer
MAX_CALLS = 32  # in progress at once
# Windows' default loop cannot send to an IPv6 address in the form that aioice gives it.
LOOP = asyncio.SelectorEventLoop

_tasks: set[asyncio.Task[None]] = set()  # asyncio itself holds them only weakly


def _spawn(work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
    _tasks.add(task := asyncio.create_task(work))
    task.add_done_callback(_tasks.discard)
    return task


class RoomSocket(Socket):
    """Once a channel is made, it needs neither the server nor this socket's own task."""

    _code: Code

    def __init__(self, url: str, interface: str, relay_only: bool, greeting: Open | Knock) -> None:
        self._url, self._interface, self._relay_only = url, interface, relay_only
        self._is_host = isinstance(greeting, Open)
        self._calls: dict[int, tuple[Introduction, asyncio.Task[None]]] = {}
        self._channels: tuple[Channel, ...] = ()
        self._unaccepted = deque[Channel]()
        self._server_problem = ""
        self._task = loop.start(self._run(greeting), LOOP)

    def accept(self) -> Channel | None:
        try:
            return self._unaccepted.popleft()
        except IndexError:
            return None

    def secret_of(self, stream: Stream) -> bytes:
        assert isinstance(stream, Channel)
        return stream.secret

    def datagrams(self) -> Iterator[tuple[bytes, Any]]:
        for channel in self._channels:
            for _ in range(len(channel.datagrams)):
                yield channel.datagrams.popleft(), channel

    def send_datagram(self, data: bytes, to: Channel) -> None:
        to.send_datagram(data)

    def close(self) -> None:
        self._task.cancel()
        loop.loop(LOOP).call_soon_threadsafe(self._abandon_calls)

    def _abandon_calls(self) -> None:
        for _, task in self._calls.values():
            task.cancel()
        while (channel := self.accept()) is not None:
            channel.close(b"")

    async def _run(self, greeting: Open | Knock) -> None:
        server_name = f"the server at {self._url}"
        try:
            async with asyncio.timeout(SERVER_TIMEOUT) as deadline, self._connect() as server:
                await server.send(encode(greeting))
                problem = await self._listen(server, deadline)
        except TimeoutError:
            problem = f"{server_name} did not answer in {SERVER_TIMEOUT} s"
        except ConnectionClosed:
            problem = f"{server_name} was cut off"
        except (OSError, ValueError, WebSocketException) as error:
            problem = f"{server_name} cannot be reached: {printable(cause_of(error), 150)}"
        self._server_problem = problem
        for introduction, _ in self._calls.values():
            introduction.deliver(ConnectionError(problem))
        self._check_if_over()

    def _connect(self) -> connect:
        is_secure = self._url.startswith("wss:")
        return connect(
            self._url,
            ssl=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT) if is_secure else None,
            proxy=None,  # a match needs UDP, which a proxy does not carry
            compression=None,
            max_size=2 * MAX_MESSAGE,
            open_timeout=None,
            close_timeout=1,
        )

    async def _listen(self, server: ClientConnection, deadline: asyncio.Timeout) -> str:
        """Returns why it stopped."""
        expected: Any = Opened if self._is_host else Call
        while True:
            try:
                message = decode(await server.recv(), expected | Denied)
            except ValueError:
                return f"the server at {self._url} sent garbage"
            deadline.reschedule(None)
            expected = Call | Signal | Hangup if self._is_host else Signal | Hangup
            if isinstance(message, Denied):
                return printable(message.reason, 150)
            if isinstance(message, Opened):
                self._code = Code(message.room, codes.random_half())
                self.address = self._code.text
            elif isinstance(message, Call):
                if self._code.guesses <= 0:
                    await _tell(server, Hangup(message.call, "the room has closed"))
                    return "the room has closed after too many wrong codes"
                await self._answer(server, message)
            elif message.call in self._calls:
                self._calls[message.call][0].deliver(
                    message.data
                    if isinstance(message, Signal)
                    else ConnectionError(printable(message.reason, 150))
                )

    async def _answer(self, server: ClientConnection, call: Call) -> None:
        if len(self._calls) >= MAX_CALLS or call.call in self._calls:
            await _tell(server, Hangup(call.call, "the host is busy: try again"))
            return
        introduction = Introduction(self._code, lambda data: _tell(server, Signal(call.call, data)))
        self._calls[call.call] = introduction, _spawn(self._serve(server, call, introduction))

    async def _serve(self, server: ClientConnection, call: Call, intro: Introduction) -> None:
        """The whole life of one peer's path."""
        agent = Agent(
            call.servers, self._interface, relay_only=self._relay_only, is_host=self._is_host
        )
        try:
            try:
                secret = await (intro.as_host if self._is_host else intro.as_guest)(agent)
                channel = Channel(agent, secret, is_host=self._is_host)
                self._add(channel)
            finally:
                del self._calls[call.call]
            await channel.run()
            self._channels = tuple(each for each in self._channels if each is not channel)
        except ConnectionError as error:
            if self._is_host:
                await _tell(server, Hangup(call.call, str(error)))
            else:
                self.problem = str(error)
        finally:
            self._check_if_over()
            await agent.close()

    def _add(self, channel: Channel) -> None:
        self._channels += (channel,)
        self._unaccepted.append(channel)

    def _check_if_over(self) -> None:
        """Without the server nobody can join, which ends a connection only when it is empty."""
        if self._server_problem and not self._calls and not self._channels:
            self.last_problem = self._server_problem


class HostSocket(RoomSocket):
    def __init__(self, url: str, interface: str, relay_only: bool) -> None:
        super().__init__(url, interface, relay_only, Open(PROTOCOL))


class GuestSocket(RoomSocket):
    def __init__(self, url: str, interface: str, relay_only: bool, code: str) -> None:
        room, secret = codes.halves(code)
        self._code = Code(room, secret)
        self.address = self._code.text
        super().__init__(url, interface, relay_only, Knock(PROTOCOL, room))

    def _add(self, channel: Channel) -> None:
        self.target = channel
        super()._add(channel)
        self._task.cancel()  # it has no more use for the server


async def _tell(server: ClientConnection, message: object) -> None:
    with suppress(ConnectionClosed):  # `_listen` finds that out
        await server.send(encode(message))

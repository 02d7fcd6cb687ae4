"""RFCOMM on an HCI adapter, through bumble. All that touches it runs on the network's thread."""

import asyncio
import threading
from collections import deque
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any, ClassVar

from bumble import hci, rfcomm
from bumble.core import AdvertisingData, PhysicalTransport
from bumble.device import Connection, Device, DeviceConfiguration
from bumble.transport import open_transport

from glengine.net import loop
from glengine.net.peer import MAX_BACKLOG
from glengine.net.sockets import BLUETOOTH_TIMEOUT, LINGER, cause_of
from glengine.net.transport import Advertisement, Scanner, Socket, printable

WINDOW = 1 << 16  # bytes that wait in bumble


class Adapter:
    """An adapter, which is open for as long as anything uses it."""

    _all: ClassVar[dict[str, "Adapter"]] = {}

    def __init__(self, name: str) -> None:
        self._name, self._lock, self._users = name, asyncio.Lock(), 0
        self._owned = AsyncExitStack()
        self._device: Device | None = None

    @classmethod
    def named(cls, name: str) -> "Adapter":
        return cls._all.setdefault(name, cls(name))

    @asynccontextmanager
    async def use(self) -> AsyncIterator[Device]:
        self._users += 1
        try:
            async with self._lock, asyncio.timeout(BLUETOOTH_TIMEOUT):
                if self._device is None:
                    self._device = await self._open()
            yield self._device
        finally:
            self._users -= 1
            async with self._lock:
                if not self._users:
                    self._device = None
                    await self._owned.aclose()

    async def _open(self) -> Device:
        source, sink = await self._owned.enter_async_context(await open_transport(self._name))
        options = {"classic_enabled": True, "le_enabled": False, "discoverable": False}
        settings = DeviceConfiguration(name="glengine", connectable=False, **options)  # type: ignore[arg-type]
        device = Device.from_config_with_hci(settings, source, sink)
        await device.power_on()
        return device


class RfcommStream:
    """A stream for the game's thread, on a link of bumble's."""

    def __init__(self, link: rfcomm.DLC, connection: Connection) -> None:
        self._link, self._connection = link, connection
        self._lock, self._incoming = threading.Lock(), bytearray()
        self._posted = 0  # bytes on their way to the other thread
        self.ended = asyncio.Event()
        link.sink = self._receive
        link.on("close", self.ended.set)
        connection.on("disconnection", lambda _: self.ended.set())

    def read(self, most: int) -> bytes:
        with self._lock:
            if self.ended.is_set() and not self._incoming:
                raise ConnectionResetError
            data = bytes(self._incoming[:most])
            del self._incoming[:most]
        return data

    def write(self, data: bytes) -> int:
        with self._lock:
            taken = data[: max(WINDOW - self._posted - len(self._link.tx_buffer), 0)]
            self._posted += len(taken)
        if taken:
            loop.loop().call_soon_threadsafe(self._send, taken)
        return len(taken)

    def close(self, rest: bytes) -> None:
        loop.start(self.disconnect(rest))

    async def disconnect(self, rest: bytes) -> None:
        with suppress(Exception):  # it is going, whatever state it is in
            self._send(rest)
            with suppress(TimeoutError):  # the peer disconnects once it has read the goodbye
                await asyncio.wait_for(self.ended.wait(), LINGER if rest else 0.2)
            if not self.ended.is_set():
                await asyncio.wait_for(self._connection.disconnect(), LINGER)
        self.ended.set()

    def _send(self, data: bytes) -> None:
        with self._lock:
            self._posted = max(self._posted - len(data), 0)
        if data and not self.ended.is_set():
            self._link.write(data)

    def _receive(self, data: bytes) -> None:
        with self._lock:  # bumble gives credit whether or not anything reads
            if len(self._incoming) > MAX_BACKLOG:
                self.ended.set()
            elif not self.ended.is_set():
                self._incoming += data


class AdapterTask:
    """Works with an adapter until it is closed."""

    problem = ""

    def _begin(self, adapter: str, failure: str) -> None:
        self._closing = asyncio.Event()
        self._finished = loop.start(self._run(adapter, failure))

    def close(self) -> None:
        loop.loop().call_soon_threadsafe(self._closing.set)

    async def _run(self, adapter: str, failure: str) -> None:
        cause = f"the Bluetooth adapter {adapter!r} cannot be opened"
        try:
            async with Adapter.named(adapter).use() as device:
                cause = failure
                await self._work(device)
        except Exception as error:  # bumble and its drivers have no common base
            self.problem = f"{cause}: {cause_of(error)}"

    async def _work(self, device: Device) -> None:
        raise NotImplementedError


class AdapterSocket(AdapterTask, Socket):
    def __init__(self) -> None:
        self._unaccepted: deque[RfcommStream] = deque()
        self._streams: list[RfcommStream] = []

    def accept(self) -> RfcommStream | None:
        return self._unaccepted.popleft() if self._unaccepted else None

    def _add(self, link: rfcomm.DLC) -> None:
        stream = RfcommStream(link, link.multiplexer.l2cap_channel.connection)
        self._streams = [each for each in self._streams if not each.ended.is_set()] + [stream]
        self._unaccepted.append(stream)

    async def _serve(self) -> None:
        await self._closing.wait()
        while self._unaccepted:
            self._unaccepted.popleft().close(b"")
        for stream in self._streams:
            await stream.ended.wait()


class HostSocket(AdapterSocket):
    def __init__(self, adapter: str, channel: int, advertisement: Advertisement) -> None:
        super().__init__()
        self._channel, self._name = channel, advertisement.name or advertisement.game
        self._begin(adapter, "cannot host over Bluetooth")

    async def _work(self, device: Device) -> None:
        with rfcomm.Server(device) as server:
            server.listen(self._add, self._channel)
            name = self._name.encode()[:200]
            device.inquiry_response = (
                bytes([len(name) + 1, AdvertisingData.COMPLETE_LOCAL_NAME]) + name
            )
            await device.set_connectable(True)
            await device.set_discoverable(True)
            self.address = device.public_address.to_string(False)
            await self._serve()
            await device.set_discoverable(False)
            await device.set_connectable(False)


class GuestSocket(AdapterSocket):
    def __init__(self, adapter: str, channel: int, address: str) -> None:
        super().__init__()
        self._channel, self.address = channel, address
        self._begin(adapter, f"{address} cannot be reached")

    async def _work(self, device: Device) -> None:
        peer = hci.Address(self.address, hci.Address.PUBLIC_DEVICE_ADDRESS)
        async with asyncio.timeout(BLUETOOTH_TIMEOUT):
            connection = await device.connect(peer, transport=PhysicalTransport.BR_EDR)
            try:
                # A system's own stack wants this before RFCOMM. Our encryption does not need it.
                if device.host.supports_command(hci.HCI_AUTHENTICATION_REQUESTED_COMMAND):
                    with suppress(hci.HCI_Error):
                        await connection.authenticate()
                        await connection.encrypt()
                multiplexer = await rfcomm.Client(connection).start()
                self._add(await multiplexer.open_dlc(self._channel))
            except BaseException:
                with suppress(Exception):
                    await asyncio.wait_for(connection.disconnect(), LINGER)
                raise
        await self._serve()


class Inquiry(AdapterTask, Scanner):
    def __init__(self, adapter: str) -> None:
        self._found: dict[str, str] = {}
        self._begin(adapter, "cannot scan for Bluetooth devices")

    async def _work(self, device: Device) -> None:
        device.on("inquiry_result", self._add_result)
        try:
            await asyncio.wait_for(device.start_discovery(), BLUETOOTH_TIMEOUT)
            await self._closing.wait()
            await asyncio.wait_for(device.stop_discovery(), LINGER)
        finally:
            device.remove_listener("inquiry_result", self._add_result)

    def _add_result(self, address: hci.Address, _: int, data: AdvertisingData, __: Any) -> None:
        kinds = (AdvertisingData.COMPLETE_LOCAL_NAME, AdvertisingData.SHORTENED_LOCAL_NAME)
        names = [value for kind, value in data.ad_structures if kind in kinds]
        at = address.to_string(False)
        if len(self._found) < 64 and (names or at not in self._found):
            self._found[at] = printable(names[0].decode(errors="replace")) if names else at
            self.hosts = tuple((at, name, False) for at, name in self._found.items())

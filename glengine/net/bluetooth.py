"""RFCOMM, through the system's sockets or an adapter of the game's own."""

import re
import shutil
import socket
import subprocess
import threading
from contextlib import ExitStack
from types import ModuleType

from glengine._core.validation import whole_number
from glengine.errors import DeviceError, NetError
from glengine.net.sockets import BLUETOOTH_TIMEOUT, Connector, Listener, cause_of
from glengine.net.transport import Advertisement, Scanner, Socket, Transport, printable

ADDRESS = r"(?:[0-9A-F]{2}:){5}[0-9A-F]{2}"
ANY = "00:00:00:00:00:00"
CHANNEL = 23
SCAN_SECONDS = 6


class Bluetooth(Transport):
    """Connects over RFCOMM. Both ends need the same `channel`. All messages are reliable.

    By default it uses the system's Bluetooth stack. With an `adapter`, such as "usb:0" or
    "hci-socket:0", it drives that adapter through bumble: `pip install glengine[bluetooth]`.
    """

    def __init__(self, adapter: str | None = None, *, channel: int = CHANNEL) -> None:
        if not isinstance(adapter, str | None):
            raise TypeError(f'adapter must be a name such as "usb:0", not {adapter!r}')
        self._adapter, self._channel = adapter, whole_number(channel, "channel", 1, 30)

    def _listen(self, advertisement: Advertisement) -> Socket:
        if self._adapter is not None:
            opened: Socket = _hci().HostSocket(self._adapter, self._channel, advertisement)
            return opened
        with ExitStack() as owned:
            listener = owned.enter_context(_socket())
            try:
                listener.bind((ANY, self._channel))
                opened = Listener(listener)
            except OSError as error:
                raise DeviceError(
                    f"cannot listen on Bluetooth's channel {self._channel}: {cause_of(error)}"
                ) from None
            owned.pop_all()
        threading.Thread(
            target=_make_discoverable, args=(opened, listener.getsockname()[0]), daemon=True
        ).start()
        return opened

    def _connect(self, address: str) -> Socket:
        wanted = address.strip().upper().replace("-", ":")
        if not re.fullmatch(ADDRESS, wanted):
            raise NetError(f'{address!r} is no address: expected one such as "B8:27:EB:12:34:56"')
        if self._adapter is not None:
            opened: Socket = _hci().GuestSocket(self._adapter, self._channel, wanted)
            return opened
        handle = _socket()

        def connect() -> socket.socket:
            with ExitStack() as owned:
                owned.enter_context(handle).settimeout(BLUETOOTH_TIMEOUT)
                handle.connect((wanted, self._channel))
                owned.pop_all()
            return handle

        return Connector(wanted, connect)

    def _scan(self, game: str) -> Scanner:
        scanner: Scanner = SystemScan() if self._adapter is None else _hci().Inquiry(self._adapter)
        return scanner


def _hci() -> ModuleType:
    try:
        from glengine.net import hci_adapter
    except ImportError:
        raise DeviceError(
            'a Bluetooth adapter needs bumble: pip install "glengine[bluetooth]"'
        ) from None
    return hci_adapter


def _socket() -> socket.socket:
    family, protocol = (getattr(socket, n, None) for n in ("AF_BLUETOOTH", "BTPROTO_RFCOMM"))
    remedy = 'give an adapter, as in Bluetooth("usb:0")'
    if family is None or protocol is None:
        raise DeviceError(f"this Python has no Bluetooth sockets: {remedy}")
    try:
        return socket.socket(family, socket.SOCK_STREAM, protocol)
    except OSError as error:
        raise DeviceError(f"the system has no Bluetooth ({cause_of(error)}): {remedy}") from None


def _bluez(*arguments: str) -> str:
    """What BlueZ's own tool prints, since Python's sockets cannot scan. Raises DeviceError."""
    if (tool := shutil.which("bluetoothctl")) is None:
        raise DeviceError("scanning needs BlueZ's bluetoothctl, or an adapter: give the address")
    try:
        done = subprocess.run(
            [tool, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=SCAN_SECONDS + 5,
        )
    except (OSError, subprocess.TimeoutExpired):
        raise DeviceError(
            "bluetoothctl does not answer: is the bluetooth service running?"
        ) from None
    text = done.stdout.decode(errors="replace")
    if done.returncode or "No default controller" in text:
        raise DeviceError(
            f"bluetoothctl says: {printable(text.strip().rpartition(chr(10))[2], 200)}"
        )
    return text


def _make_discoverable(opened: Socket, bound: str) -> None:
    try:
        found = re.search(f"Controller ({ADDRESS})", _bluez("show"))
        bound = found[1] if found else bound
        _bluez("discoverable", "on")  # which BlueZ ends by itself, by default after three minutes
    except DeviceError:
        pass  # a guest that is paired, or has the address, can join all the same
    opened.address = bound


class SystemScan(Scanner):
    def __init__(self) -> None:
        self._closing = threading.Event()
        threading.Thread(target=self._run, name="glengine scan", daemon=True).start()

    def close(self) -> None:
        self._closing.set()

    def _run(self) -> None:
        try:
            while not self._closing.wait(0.1):
                found = re.findall(f"^Device ({ADDRESS}) (.*)$", _bluez("devices"), re.M)[:64]
                self.hosts = tuple((at, printable(name.strip()), False) for at, name in found)
                _bluez("--timeout", str(SCAN_SECONDS), "scan", "on")
        except DeviceError as error:
            self.problem = str(error)

"""Real HCI, L2CAP and RFCOMM between bumble's virtual controllers, each behind a loopback port."""

import asyncio
import os
import socket
import sys
import threading
import time
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from bumble import hci
from bumble.controller import Controller
from bumble.link import LocalLink
from bumble.transport.tcp_server import open_tcp_server_transport_with_socket
from support import until

import glengine as ge
from benchmarks.duels import offline, online, script
from glengine.net import Bluetooth, bluetooth, hci_adapter, loop

ADDRESSES = ("F0:F1:F2:F3:F4:01", "F0:F1:F2:F3:F4:02")


class Inquiring(Controller):
    """bumble's own cannot answer an inquiry. Core Specification, volume 4, E, 7.1.1 and 7.7.38."""

    response, scans = b"", 0

    def on_hci_write_extended_inquiry_response_command(self, command):
        self.response = command.extended_inquiry_response
        return super().on_hci_write_extended_inquiry_response_command(command)

    def on_hci_write_scan_enable_command(self, command):
        self.scans = command.scan_enable
        return super().on_hci_write_scan_enable_command(command)

    def on_hci_write_inquiry_mode_command(self, command):
        return hci.HCI_StatusReturnParameters(hci.HCI_SUCCESS)

    on_hci_inquiry_cancel_command = on_hci_write_inquiry_mode_command

    def on_hci_inquiry_command(self, command):
        self._send_hci_command_status(hci.HCI_COMMAND_STATUS_PENDING, command.op_code)
        for other in (
            each for each in self.link.controllers if each is not self and each.scans & 1
        ):
            found = (1, other.public_address, 0, 0, 0, 0, -40, other.response)
            self.send_hci_packet(hci.HCI_Extended_Inquiry_Result_Event(*found))


@pytest.fixture
def adapters():
    async def power_up():
        air, made = LocalLink(), []
        for address in ADDRESSES:
            listener = socket.create_server(("127.0.0.1", 0))
            transport = await open_tcp_server_transport_with_socket(listener)
            Inquiring(address, transport.source, transport.sink, air, address)
            made.append((f"tcp-client:127.0.0.1:{listener.getsockname()[1]}", transport))
        return made

    async def power_down():
        while any(each._users for each in hci_adapter.Adapter._all.values()):
            await asyncio.sleep(0.02)
        for _, transport in made:
            await transport.close()

    made = loop.start(power_up()).result(60)
    yield [Bluetooth(name) for name, _ in made]
    loop.start(power_down()).result(60)


@dataclass
class Blob:
    data: bytes


def test_scan_join_transfer_and_a_match(adapters):
    with ExitStack() as owned:
        terms = {"code": "4711", "messages": [Blob], "timeout": 300}
        host = owned.enter_context(ge.net.host("game", via=adapters[0], name="客厅", **terms))
        until(lambda _: host.state == "open", host)
        with ge.net.find("game", via=adapters[1]) as search:
            until(lambda: search.hosts or search.problem)
            assert search.hosts == [ge.net.Found(ADDRESSES[0], "客厅", False)]
        guest = owned.enter_context(ge.net.join("game", host.address, via=adapters[1], **terms))
        assert until(lambda _, events: events, host, guest)[1] == [ge.net.Joined(0, "客厅")]
        blob = Blob(bytes(range(256)) * 250)
        guest.send(blob)
        assert until(lambda heard, _: heard, host, guest)[0] == [ge.net.Received(1, blob)]

        apps = [owned.enter_context(ge.App(ge.Scene, headless=True)) for _ in range(2)]
        scripts = [script(player, 250) for player in ("p1", "p2")]
        matches = online(apps, [host, guest], scripts, 150, lambda: time.sleep(0.002))
        expected = offline(scripts, 150, matches[0])
        assert [app.scene._log for app in apps] == [expected] * 2
        guest.close()
        assert until(bool, host)[0] == [ge.net.Left(1, "the guest left")]


def test_a_wrong_channel_or_adapter_is_reported(adapters):
    with ge.net.host("game", via=adapters[0]) as host:
        until(lambda _: host.state == "open", host)
        guest = ge.net.join("game", host.address, via=Bluetooth(adapters[1]._adapter, channel=5))
        assert f"{ADDRESSES[0]} cannot be reached" in until(bool, guest)[0][0].reason
    host = ge.net.host("game", via=Bluetooth("no-such-kind:0"))
    until(lambda _: host.state == "closed", host)
    assert "adapter 'no-such-kind:0' cannot be opened" in host.problem
    with pytest.raises(ge.NetError, match="is no address"):
        ge.net.join("game", "living room", via=adapters[0])


def test_a_python_without_bluetooth_says_what_to_do(monkeypatch):
    monkeypatch.delattr(socket, "AF_BLUETOOTH", raising=False)
    with pytest.raises(ge.DeviceError, match=r'no Bluetooth sockets: give an adapter.*"usb:0"'):
        ge.net.host("game", via=Bluetooth())


@pytest.mark.skipif(os.name != "posix", reason="its stand-ins are Unix sockets and a script")
def test_the_systems_path_on_stand_ins_for_its_sockets_and_its_tool(monkeypatch, tmp_path):
    class Rfcomm(socket.socket):
        def bind(self, address):
            super().bind(str(tmp_path / str(address[1])))

        def connect(self, address):
            assert address[0] == ADDRESSES[0]
            super().connect(str(tmp_path / str(address[1])))

    tool = tmp_path / "bluetoothctl"
    lines = f"Controller {ADDRESSES[0]} (public)\\nDevice {ADDRESSES[0]} Pi\\x1b[0m 5"
    tool.write_text(f'#!{sys.executable}\nprint("{lines}")')
    tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(bluetooth, "_socket", lambda: Rfcomm(socket.AF_UNIX))
    with ge.net.host("game", via=Bluetooth()) as host, ge.net.find("game", via=Bluetooth()) as seek:
        until(lambda _: seek.hosts and host.address, host)
        assert seek.hosts == [ge.net.Found(host.address, "Pi?[0m 5", False)]
        with ge.net.join("game", host.address.lower(), via=Bluetooth()) as guest:
            assert until(lambda _, events: events, host, guest)[1] == [ge.net.Joined(0, "")]
    # The scan has to stop before the stand-in goes.
    until(lambda: all(each.name != "glengine scan" for each in threading.enumerate()), seconds=60)

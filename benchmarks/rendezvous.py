"""The rendezvous server with many rooms open, and how long it takes to join one."""

import asyncio
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from statistics import median

import glengine as ge
from benchmarks.table import Row, figure

ROOMS, JOINS = 1000, 9


@contextmanager
def server(*options: str) -> Iterator[tuple["subprocess.Popen[str]", str]]:
    """The process of `glengine rendezvous` on a free port, and its address."""
    command = [sys.executable, "-m", "glengine", "rendezvous", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield process, process.stdout.readline().split()[-1]
        finally:
            process.kill()


def rows() -> Iterator[Row]:
    import resource

    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with server() as (process, address):
        empty = peak_megabytes(process.pid)
        seconds = asyncio.run(join_among_rooms(address))
        full = peak_megabytes(process.pid)
    title = f"The rendezvous server with {ROOMS:,} open rooms"
    yield Row(title, f"{figure(full)} MB", "", f"with none: {figure(empty)} MB")
    yield Row("Joining a room on it, on loopback", f"{figure(seconds * 1e3)} ms")


def peak_megabytes(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


async def join_among_rooms(address: str) -> float:
    """Each host has a loopback address of its own, so that the default limits hold."""
    from websockets.asyncio.client import connect

    from glengine.net.rooms.protocol import PROTOCOL, Open, Opened, decode, encode

    async with AsyncExitStack() as hosts:
        for number in range(ROOMS):
            source = f"127.1.{number // 250}.{number % 250 + 1}", 0
            opening = connect(f"ws://{address}", proxy=None, local_addr=source)
            host = await hosts.enter_async_context(opening)
            await host.send(encode(Open(PROTOCOL)))
            decode(await host.recv(), Opened)
        return median([await asyncio.to_thread(join, address) for _ in range(JOINS)])


def join(address: str) -> float:
    via = ge.net.Internet(address, interface="127.0.0.1")
    with ge.net.host("bench", via=via) as host:
        while host.state == "opening":
            host.receive()
            time.sleep(0.001)
        start = time.perf_counter()
        with ge.net.join("bench", host.address, via=via) as guest:
            while guest.state == "opening":
                host.receive(), guest.receive()
                time.sleep(0.001)
            assert guest.peers, guest.problem
            return time.perf_counter() - start

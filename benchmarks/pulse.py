"""A private PulseAudio server with a null sink, and a recording of what reaches it."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
from numpy.typing import NDArray

RATE = 48000


@contextmanager
def recording() -> Iterator[Callable[[], NDArray[np.float32]]]:
    """While it is open, a Mixer plays to the sink. It gives a function for the frames so far."""
    with tempfile.TemporaryDirectory() as folder:
        socket, tape = Path(folder, "socket"), Path(folder, "tape")
        own = dict.fromkeys(("HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"), folder)
        server = [
            *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"),
            f"--load=module-native-protocol-unix socket={socket} auth-anonymous=1",
            f"--load=module-null-sink sink_name=out format=float32le rate={RATE} norewinds=1",
        ]
        recorder = ["parec", "-d", "out.monitor", "--format=float32le", f"--rate={RATE}"]
        with patch.dict(os.environ, own, PULSE_SERVER=f"unix:{socket}"), _running(server, None):
            _wait(socket.exists)
            _wait(lambda: not subprocess.run(["pactl", "info"], capture_output=True).returncode)
            with _running([*recorder, "--latency-msec=10"], tape):
                _wait(lambda: tape.stat().st_size > 0)
                yield lambda: np.fromfile(tape, np.float32, tape.stat().st_size // 8 * 2).reshape(
                    -1, 2
                )


@contextmanager
def _running(command: list[str], output: Path | None) -> Iterator[None]:
    with (
        open(output or os.devnull, "wb") as out,
        subprocess.Popen(command, stdout=out, stderr=subprocess.DEVNULL) as process,
    ):
        try:
            yield
        finally:
            process.terminate()


def _wait(condition: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 20
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("PulseAudio did not start")
        time.sleep(0.02)

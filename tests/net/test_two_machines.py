"""Two processes, each in a network namespace of its own. It needs root, `ip` and TAP devices."""

import os
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support import ROOT

PROGRAMS = ROOT / "tests/programs"


def ip(*words):
    return subprocess.run(["ip", *words], capture_output=True).returncode == 0


def test_they_find_each_other_and_finish_a_match_through_loss():
    wire, *machines = (f"glengine{os.getpid()}{part}" for part in ("wire", "a", "b"))
    with ExitStack() as owned:

        def start(space, *arguments):
            command = ["ip", "netns", "exec", space, sys.executable, *arguments]
            pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
            process = owned.enter_context(subprocess.Popen(command, text=True, **pipes))
            owned.callback(process.kill)
            return process

        for space in (wire, *machines):
            if not (
                shutil.which("ip") and os.path.exists("/dev/net/tun") and ip("netns", "add", space)
            ):
                pytest.skip("network namespaces cannot be made here")
            owned.callback(ip, "netns", "delete", space)
        cable = start(wire, PROGRAMS / "lossy_wire.py", "tap1", "tap2")
        assert cable.stdout.readline() == "ready\n"
        for number, space in enumerate(machines, 1):
            assert ip("-n", wire, "link", "set", f"tap{number}", "netns", space)
            assert ip("-n", space, "address", "add", f"10.77.0.{number}/24", "dev", f"tap{number}")
            assert ip("-n", space, "link", "set", f"tap{number}", "up")
        roles = zip(machines, ("host", "join"), strict=True)
        players = [start(space, PROGRAMS / "duellist.py", role, "4711") for space, role in roles]
        outcomes = [player.communicate(timeout=150)[0] for player in players]
        lost, frames = map(int, cable.communicate("stop\n", timeout=5)[0].split())
    print(*outcomes, f"{lost} of {frames} frames were lost")
    assert outcomes[0] == outcomes[1] and "[5, " in outcomes[0] and "False" in outcomes[0]
    assert lost > frames / 15 > 50

"""Network namespaces for tests, and programs in them. They need root, `ip` and TAP devices."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

PROGRAMS = ROOT / "tests/programs"
beyond_ci = pytest.mark.skipif(
    not os.environ.get("GLENGINE_TEST_INTERNET"), reason="`make test-internet` runs it"
)


def ip(*words):
    return subprocess.run(["ip", *words], capture_output=True).returncode == 0


def link_of(space, name):
    return subprocess.check_output(["ip", "-n", space, "link", "show", name], text=True)


def namespaces(owned, *parts):
    spaces = [f"glengine{os.getpid()}{part}" for part in parts]
    for space in spaces:
        if not (
            shutil.which("ip") and os.path.exists("/dev/net/tun") and ip("netns", "add", space)
        ):
            pytest.skip("network namespaces cannot be made here")
        owned.callback(ip, "netns", "delete", space)
    return spaces


def start(owned, space, *arguments):
    command = ["ip", "netns", "exec", space, sys.executable, *arguments]
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    process = owned.enter_context(subprocess.Popen(command, text=True, **pipes))
    owned.callback(process.kill)
    return process

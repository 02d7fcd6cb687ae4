"""Writing a file in one step, with stand-ins for what Windows and macOS do."""

import errno
import os
import sys
from types import SimpleNamespace

import pytest

import glengine as ge
from glengine._core import files


@pytest.fixture
def scanner(monkeypatch):
    """Holds every file for the next `scanner.tries` attempts to rename or remove one."""
    scanner = SimpleNamespace(tries=0)
    monkeypatch.setattr(files, "PAUSES", (0, 0, 0))

    def held(change):
        def attempt(*arguments, **options):
            if scanner.tries:
                scanner.tries -= 1
                raise PermissionError(errno.EACCES, "Access is denied")
            return change(*arguments, **options)

        return attempt

    for name in ("replace", "rename", "unlink"):
        monkeypatch.setattr(os, name, held(getattr(os, name)))
    return scanner


def test_a_save_waits_for_a_scanner(scanner, tmp_path):
    saves = ge.Saves("game", folder=tmp_path)
    scanner.tries = 3
    saves.save("a", 1)
    assert saves.load("a") == 1 and os.listdir(tmp_path) == ["a.json"]
    scanner.tries = 3
    saves.delete("a")
    assert os.listdir(tmp_path) == []


def test_a_file_that_stays_held_is_left_whole(scanner, tmp_path):
    (tmp_path / "a").write_bytes(b"old")
    scanner.tries = 5
    with pytest.raises(ge.FileError, match="a cannot be written: Access is denied"):
        files.write_file(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"old" and os.listdir(tmp_path) == ["a"]


@pytest.mark.parametrize("supported", [True, False])
def test_a_mac_is_asked_to_empty_its_drives_cache_first(tmp_path, monkeypatch, supported):
    calls = []

    def fcntl(descriptor, command):
        calls.append((command, (tmp_path / "a").exists()))
        if not supported:
            raise OSError(errno.EINVAL, "Operation not supported")

    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC=51))
    monkeypatch.setattr(os, "fsync", lambda descriptor: calls.append("fsync"))
    files.write_file(tmp_path / "a", b"new")
    assert calls[0] == (51, False) and ("fsync" in calls) != supported
    assert (tmp_path / "a").read_bytes() == b"new"


def test_windows_keeps_some_names_for_devices(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "sys", SimpleNamespace(platform="win32"))
    for name in ("CON", "nul.png", "aux .tar.gz", "COM¹.json", "conout$"):
        with pytest.raises(ge.FileError, match="keeps that name for a device"):
            files.write_file(tmp_path / name, b"")
    files.write_file(tmp_path / "console.png", b"")
    assert os.listdir(tmp_path) == ["console.png"]

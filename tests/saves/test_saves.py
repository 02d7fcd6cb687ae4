import collections
import contextlib
import datetime
import enum
import itertools
import os
import shutil
import signal
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import python

import glengine as ge


@dataclass
class Progress:
    name: str
    place: ge.Vec2
    stars: dict[int, int]
    hard: bool = False


@pytest.fixture
def saves(tmp_path):
    return ge.Saves("game", folder=tmp_path / "saves")


def contents(saves):
    return {path.name: path.read_bytes() for path in saves.folder.iterdir()}


def test_data_comes_back_plain_or_typed(saves):
    assert saves.load("一", default=5) == 5 and saves.slots() == []
    saves.save("一", Progress("Zoë", ge.Vec2(0.1, 2), {1: np.int64(3)}))
    saves.save("slot 2.old", None)
    assert saves.load("一") == {"name": "Zoë", "place": [0.1, 2], "stars": {"1": 3}, "hard": False}
    assert saves.load("一", type=Progress) == Progress("Zoë", ge.Vec2(0.1, 2), {1: 3})
    with pytest.raises(ge.FileError, match="一.json does not hold what the game expects"):
        saves.load("一", type=list[int])
    assert saves.slots() == ["slot 2.old", "一"]
    saves.save("一", [1])
    saves.delete("一")
    assert saves.slots() == ["slot 2.old"]


class Suit(enum.IntEnum):
    CUPS = 1


@dataclass
class Loose:
    bag: dict
    more: list | None = None


@dataclass
class Further(Progress):
    secret: int = 0


HERO = Progress("Zoë", ge.Vec2(1, 2), {1: 3})


@pytest.mark.parametrize(
    ("data", "kind", "said"),
    [
        ({1: "sword"}, dict[int, str], "data has the key 1, which will come back as a string"),
        ({"a": [{1.5: 0}]}, dict[str, list[dict[float, int]]], r"data\['a'\]\[0\] has the key 1.5"),
        ({Suit.CUPS: 0}, dict[Suit, int], "data has the key <Suit"),
        ([(1, 2)], list[tuple[int, int]], r"data\[0\], of type tuple, will come back as a plain"),
        ({1, 2}, set[int], "of type set"),
        (b"ab", bytes, "of type bytes"),
        (Suit.CUPS, Suit, "of type Suit"),
        (datetime.date(2020, 1, 2), datetime.date, "of type date"),
        ([ge.Vec2(1, 2), None], list[ge.Vec2 | None], "of type Vec2"),
        (ge.Color(1, 2, 3), ge.Color, "of type Color"),
        (np.array([1.5]), np.ndarray, "of type ndarray"),
        ({"hero": HERO}, dict[str, Progress], "of type Progress"),
    ],
)
def test_what_comes_back_changed_warns_unless_its_type_is_known(saves, data, kind, said):
    with pytest.warns(RuntimeWarning, match=f"in the slot 'a', .*{said}") as warned:
        saves.save("a", data)
    assert warned[0].filename == __file__ and repr(saves.load("a")) != repr(data)
    assert repr(saves.load("a", type=kind)) == repr(data)
    saves.save("a", data)
    saves.save("b", data, type=kind)


@pytest.mark.parametrize(
    ("data", "options", "said"),
    [
        (Loose({1: 2}), {}, "data.bag has the key 1"),
        (Loose({}, [(1,)]), {}, r"data.more\[0\], of type tuple"),
        (Further("", ge.Vec2(), {}), {"type": Progress}, "Further, will come back as Progress"),
        ({1: "a", "1": "b"}, {"type": dict[str, str]}, "has the key 1"),
        (collections.defaultdict(int), {}, "of type defaultdict"),
    ],
)
def test_a_type_that_does_not_restore_it_still_warns(saves, data, options, said):
    with pytest.warns(RuntimeWarning, match=said):
        saves.save("a", data, **options)


@pytest.mark.parametrize(
    "kind", [int, float, str, bool, int | None, list[int], tuple[int, int], dict[str, float], Loose]
)
def test_saving_warns_of_a_value_that_loading_refuses(saves, kind, monkeypatch):
    monkeypatch.setattr("glengine._core.files._sync", lambda descriptor: None)
    scalars = [None, True, 3, 1200.0, np.float32(0.5), "a"]
    holders = {list[int]: lambda v: [1, v], tuple[int, int]: lambda v: (1, v), Loose: Loose}
    holders[dict[str, float]] = lambda v: {"a": v}
    for data in [*scalars, *map(holders.get(kind, lambda v: [v]), scalars)]:
        with warnings.catch_warnings(record=True, action="always") as warned:
            saves.save("a", data, type=kind)
        with pytest.raises(ge.FileError) if warned else contextlib.nullcontext():
            saves.load("a", type=kind)
        assert all("will refuse it" in str(each.message) for each in warned)


def test_any_data_comes_back_the_same_or_warns(saves, monkeypatch):
    monkeypatch.setattr("glengine._core.files._sync", lambda descriptor: None)
    words = st.text(max_size=2)
    leaves = st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | words

    def holders(parts):
        keyed = (st.dictionaries(keys, parts, max_size=2) for keys in (words, st.integers()))
        return st.one_of(st.lists(parts, max_size=3), st.tuples(parts), *keyed)

    @settings(max_examples=60)
    @given(st.recursive(leaves, holders, max_leaves=5))
    def check(data):
        with warnings.catch_warnings(record=True, action="always") as warned:
            saves.save("a", data)
        assert bool(warned) == (saves.load("a") != data)

    check()


def test_a_save_of_format_1_opens(tmp_path):
    fixtures = Path(__file__).with_name("format-1")
    folder = shutil.copytree(fixtures, tmp_path / "old", copy_function=shutil.copyfile)
    loaded = ge.Saves("game", version=3, folder=folder).load("hero", type=Progress)
    assert loaded == Progress("Zoë 勇者", ge.Vec2(0.1, -2e9), {1: 3, 20: 0}, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only there can a test move the data folder")
def test_the_folder_is_the_users(tmp_path, monkeypatch):
    monkeypatch.delenv("GLENGINE_SAVES")
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    ge.Saves("My Game").save("a", 1)
    assert (tmp_path / "My Game/a.json").is_file()


def test_migrations_run_in_order_and_a_newer_save_is_left_alone(saves):
    saves.save("a", [1])
    steps = {1: lambda data: [*data, 2], 2: lambda data: {"all": data}}
    newer = ge.Saves("game", version=3, migrations=steps, folder=saves.folder)
    assert newer.load("a") == {"all": [1, 2]} and saves.load("a") == [1]
    with pytest.raises(ge.FileError, match="version 1, and no migration"):
        ge.Saves("game", version=2, folder=saves.folder).load("a")
    newer.save("a", newer.load("a"))
    (saves.folder / "b.json").write_text('{"format": 2, "payload": "?"}')
    before = contents(saves)
    for slot in "ab":
        for call in (saves.load, lambda slot: saves.save(slot, 0)):
            with pytest.raises(ge.FileError, match=f"{slot}.json was saved by a newer"):
                call(slot)
    assert contents(saves) == before


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:30],
        lambda data: bytes(len(data)),
        lambda data: data.replace(b"new", b"now"),
        lambda data: data.replace(b"new", b"\xffew"),
        lambda data: b'{"format":1,"version":1,"data":' + b"[" * 200_000,
        lambda data: b"[]",
    ],
)
def test_a_corrupt_save_is_kept_aside_and_the_last_good_copy_used(saves, spoil):
    saves.save("a", "old")
    saves.save("a", "new")
    path = saves.folder / "a.json"
    path.write_bytes(broken := spoil(path.read_bytes()))
    with pytest.warns(RuntimeWarning, match="a.json is corrupt.*last good copy is used"):
        assert saves.load("a") == "old"
    assert saves.load("a") == "old" and saves.slots() == ["a"]
    path.write_bytes(b"again")
    with pytest.warns(RuntimeWarning, match="kept as a.json.corrupt2"):
        saves.save("a", "newest")
    assert contents(saves)["a.json.corrupt1"] == broken and b"old" in contents(saves)["a.backup"]


def test_no_changed_byte_gives_other_data(saves):
    saves.save("a", {"gold": 12345, "name": "x"})
    path = saves.folder / "a.json"
    whole = path.read_bytes()
    for at in range(len(whole)):
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
        with warnings.catch_warnings(action="ignore"), contextlib.suppress(ge.FileError):
            assert saves.load("a") in (None, {"gold": 12345, "name": "x"})


def test_a_file_edited_in_notepad_opens(saves):
    saves.folder.mkdir()
    (saves.folder / "a.json").write_bytes(
        b'\xef\xbb\xbf{"format": 1,\r\n"version": 1, "data": 7}\r\n'
    )
    assert saves.load("a") == 7


@pytest.mark.parametrize(
    "name",
    [
        "",
        "..",
        "../x",
        "/tmp/x",
        "a/b",
        r"..\x",
        "C:x",
        "a\0",
        ".a",
        "a.",
        "NUL",
        "x" * 101,
        "\udc80",
    ],
    ids=ascii,
)
def test_a_name_cannot_leave_the_folder(saves, name):
    for call in (saves.load, saves.delete, lambda slot: saves.save(slot, 1), ge.Saves):
        with pytest.raises(ValueError, match="name must be"):
            call(name)
    assert not saves.folder.exists()


def test_what_cannot_be_kept_is_refused(saves):
    saves.save("a", 1)
    loop, deep = [], []
    loop.append(loop)
    for _ in range(101):
        deep = [deep]
    for data, message in (
        ([float("nan")], "cannot hold nan"),
        (loop, "nested"),
        (deep, "nested"),
        (print, "cannot hold"),
    ):
        with pytest.raises((TypeError, ValueError), match=message):
            saves.save("a", data)
    assert saves.load("a") == 1


def test_a_write_that_runs_out_of_room_leaves_the_old_save_whole(saves):
    resource = pytest.importorskip("resource", reason="Windows cannot limit a file's size")
    saves.save("a", "old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, limits[1]))
    try:
        with pytest.raises(ge.FileError, match="a.json cannot be written"):
            saves.save("a", "new" * 9999)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert saves.load("a") == "old" and contents(saves).keys() == {"a.json", "a.backup"}


def kill_while_saving(folder):
    """Runs in a process of its own, which has no threads and so can fork."""
    saves, cut = ge.Saves("game", folder=folder), 0
    for calls in itertools.count():
        saves.save("a", "old")
        if (child := os.fork()) == 0:
            left = itertools.count(calls, -1)

            def die(frame, event, _, left=left):
                if frame.f_globals["__name__"] == "glengine._core.files" and not next(left):
                    os.kill(os.getpid(), signal.SIGKILL)

            sys.setprofile(lambda *call: call[1] == "c_return" and die(*call))
            saves.save("a", "new" * 9999)
            os._exit(0)
        was_killed = os.waitpid(child, 0)[1]
        assert saves.load("a") in ("old" * bool(was_killed), "new" * 9999)
        for draft in saves.folder.glob(".*.part"):
            cut += 1
            draft.unlink()
        if not was_killed:
            return print(cut)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
def test_killing_a_process_at_each_step_of_a_save_never_loses_the_last_one(tmp_path):
    code = f"import test_saves; test_saves.kill_while_saving({str(tmp_path)!r})"
    here = Path(__file__).parent
    done = python(
        "-W", "error", "-c", code, PYTHONPATH=f"{here}:{here.parent}", OPENBLAS_NUM_THREADS="1"
    )
    assert done.returncode == 0, done.stderr
    assert int(done.stdout) > 5  # that many kills came in the middle of a write


def test_drafts_that_a_crash_left_are_cleared_in_time(saves):
    saves.folder.mkdir()
    old, new = (saves.folder / f".{digit * 12}.part" for digit in "01")
    old.touch(), new.touch(), os.utime(old, (0, 0))
    saves.save("a", 1)
    assert new.exists() and not old.exists()

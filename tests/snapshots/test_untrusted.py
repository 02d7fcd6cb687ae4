from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest
from support import noise

import glengine as ge
from glengine.world.snapshots.snapshot import forget

CALLS = []


def rest(guard, dt):
    guard.naps += 1


STATES = [
    ge.ai.State(
        "rest", update=rest, transitions=[ge.ai.Transition("up", when=lambda g: g.naps > 9)]
    ),
    ge.ai.State("up"),
]


class Guard(ge.Entity):
    naps: int = 0


class Rang(ge.Event):
    pass


@dataclass
class Purse:
    coins: float = 0


@ge.net.allow
def gift(scene):
    scene.log.append("gift")


def erase(*_):
    CALLS.append("erase")


async def erase_later():
    await ge.scripts.wait(1)
    CALLS.append("script")


class Eraser:
    def __init__(self):
        erase()


class Finalized:
    def __del__(self):
        pass


class Callable:
    __call__ = erase


class Honest(ge.Scene):
    """It uses each way to have the engine call it later."""

    log: list
    held: object = None

    def start(self):
        self.log, self._erase = [], erase

    def begin(self):
        world, guard = self.world, self.world.spawn(Guard)
        guard.machine = ge.ai.StateMachine(guard, STATES)
        self.held = defaultdict(Purse), Guard, Purse(), {"gift": gift}, ge.ai.Network([2, 1])

        def nested():
            self.log.append("nested")

        world.after(0.1, nested)
        world.after(0.1, partial(self.note, "partial"))
        world.every(0.1, lambda: self.log.append("lambda"), times=2)
        world.after(0.3, world.spawn(Guard).destroy)
        self.world.after(
            0.2,
            self.log.append,
            "long call",
        )
        self.events.subscribe(Rang, self.hear, owner=self)
        self.events.post(Rang(), 0.2)
        world.tween(self.held[2], 0.2, coins=5, on_end=self.end)
        world.run_script(self.story())

    def note(self, text):
        self.log.append(text)

    def hear(self, event):
        self.log.append("heard")

    def end(self):
        self.log.append("tweened")

    async def story(self):
        await self.chapter()

    async def chapter(self):
        await ge.scripts.until(lambda: len(self.log) > 3)
        await ge.scripts.wait(0.1)
        self.log.append("told")

    def wipe(self):
        erase()

    @property
    def trap(self):
        return erase() or 0.0


def test_an_honest_game_needs_no_marks():
    with ge.App(Honest, headless=True) as first, ge.App(Honest, headless=True) as second:
        first.scene.begin()
        for _ in range(8):
            first.step(3)
            data = bytes(first.scene.world.snapshot())
            forget()
            second.scene.world.restore(data, trusted=False)
            first.step()
            second.step()
            assert second.scene.world.checksum() == first.scene.world.checksum()
        assert len(second.scene.log) == 8


def forgeries(scene):
    """Made through other names, as a peer's changed copy of the game could."""
    world = scene.world
    later, run, blend = world.after, getattr(world, "run_" + "script"), world.tween
    return {
        "erase": lambda: later(0.1, erase),
        "erase, in a partial": lambda: later(0.1, partial(erase, 1)),
        "erase, as an argument": lambda: later(0.1, scene.note, erase),
        "erase, as an attribute": lambda: setattr(scene, "held", [erase]),
        "Honest.wipe": lambda: later(0.1, scene.wipe),
        "App.quit": lambda: later(0.1, scene.app.quit),
        "setattr": lambda: later(0.1, setattr, scene, "log", None),
        "Eraser": lambda: later(0.1, Eraser),
        "Callable": lambda: later(0.1, Callable()),
        "Finalized": lambda: setattr(scene, "held", Finalized()),
        "<lambda>": lambda: later(0.1, lambda: erase("unlisted")),
        "erase_later": lambda: run(erase_later()),
        "trap": lambda: blend(scene, 1, trap=1),
    }


@pytest.mark.parametrize(
    "name",
    [
        "erase",
        "erase, in a partial",
        "erase, as an argument",
        "erase, as an attribute",
        "Honest.wipe",
        "App.quit",
        "setattr",
        "Eraser",
        "Callable",
        "Finalized",
        "<lambda>",
        "erase_later",
        "trap",
    ],
)
def test_a_forged_one_calls_nothing_else(name, only_this_game):
    with ge.App(Honest, headless=True) as forger, ge.App(Honest, headless=True) as victim:
        forgeries(forger.scene)[name]()
        data, before = bytes(forger.scene.world.snapshot()), victim.scene.world.checksum()
        forget()
        CALLS.clear()
        with pytest.raises(ge.SnapshotError, match=name.partition(",")[0]):
            victim.scene.world.restore(data, trusted=False)
        assert victim.scene.world.checksum() == before and not CALLS
        victim.scene.world.restore(data)


@pytest.fixture
def only_this_game(monkeypatch):
    """Every test module that is loaded would count as part of the game."""
    from glengine.world.snapshots.code import Finder

    all_code = Finder.all_code
    monkeypatch.setattr(
        Finder, "all_code", lambda self: {c for c in all_code(self) if c.co_filename == __file__}
    )


@dataclass
class Level:
    data: bytes


def test_one_from_a_connection_is_not_trusted_unless_the_game_says_so(only_this_game):
    pytest.importorskip("cryptography")  # which emulated ARM64 goes without
    terms = {"via": ge.net.Link(), "messages": [Level]}
    with (
        ge.App(Honest, headless=True, seed=4711) as forger,
        ge.App(Honest, headless=True) as victim,
        ge.net.host("g", **terms) as host,
        ge.net.join("g", host.address, **terms) as guest,
    ):
        while not guest.peers:
            host.receive(), guest.receive()
        forgeries(forger.scene)["erase"]()
        data = forger.scene.world.snapshot()
        guest.send(Level(data[:12]))  # which must not cast doubt on every other snapshot
        host.receive()
        victim.scene.world.restore(bytes(data))
        guest.send(Level(data))
        received = host.receive()[0].message.data
        with pytest.raises(ge.SnapshotError, match=r"calls erase.*ge\.net\.allow"):
            victim.scene.world.restore(received)
        victim.scene.world.restore(received, trusted=True)
        assert victim.scene.world.checksum() == forger.scene.world.checksum()


@pytest.mark.parametrize("home", ["/home/ada/game", "C:\\Games\\Mine", "\\\\server\\share"])
def test_another_machines_paths_become_this_ones(tmp_path, monkeypatch, home):
    (tmp_path / "art").mkdir()
    noise(4, 4).save(tmp_path / "art/hurt.png")
    monkeypatch.chdir(tmp_path)
    theirs, ours = ge.World(), ge.World()
    guard = theirs.spawn(Guard, image=f"{home}/art/hurt.png")
    guard._files = [Path(f"{home}/art/hurt.png"), Path(f"{home}/absent.txt"), Path("art/x")]
    data = bytes(theirs.snapshot())
    forget()
    ours.restore(data, trusted=False)
    (twin,) = ours.all(Guard)
    assert Path(twin.image) == tmp_path / "art/hurt.png" and ours.checksum() == theirs.checksum()
    assert twin._files == [tmp_path / "art/hurt.png", Path("absent.txt"), Path("art/x")]

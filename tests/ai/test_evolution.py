"""Driving a run by hand, and carrying it through pickles, snapshots and checkpoints."""

import copy
import gc
import io
import pickle
import random
import signal
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np
import pytest
from support import python
from tampering import ROUNDS, damage_tree, opened, sealed

import glengine as ge
from glengine.ai import Evolution, minimize, progress
from glengine.ai.file_format import HEADER

FIXTURE = Path(__file__).with_name("fixtures") / "format-1.checkpoint"
BOX = [(-5, 5)] * 3
SMALL = {"bounds": BOX, "population": 9, "generations": 12, "seed": 4}
KINDS = [
    SMALL,
    SMALL | {"elite": 2, "maximize": True, "selection": "tournament"},
    SMALL | {"bits": 7, "elite": 0, "ranked": False, "seed": -(2**70) - 1},
    SMALL | {"bounds": None, "bits": 3, "selection": "roulette"},
]


def sphere(x):
    return sum(column * column for column in x.T)


def outcome(result):
    return result.x.tolist(), result.value, result.history.tolist()


def finish(run):
    while not run.done:
        run.tell(sphere(run.ask()))
    return outcome(run.result)


@pytest.mark.parametrize("options", KINDS)
def test_ask_and_tell_equal_stepping(options):
    expected = outcome(minimize(sphere, **options))
    assert finish(Evolution(None, **options)) == expected
    run = Evolution(sphere, **options)
    run.ask()[:] = np.nan
    assert np.array_equal(run.ask(), run.ask())
    run.step(3)
    assert finish(run) == expected


def test_slips_leave_the_run_whole():
    run = Evolution(None, **SMALL)
    with pytest.raises(TypeError, match="use ask"):
        run.step()
    for _ in range(2):
        with pytest.raises(ge.Error, match=r"from ask\(\)"):
            run.tell(np.zeros(9))
        values = sphere(run.ask())
        with pytest.raises(ValueError, match=r"NaN for .* in row 5"):
            run.tell(np.where(np.arange(9) == 5, np.nan, values))
        with pytest.raises(ValueError, match=r"shape \(9,\), not of shape \(8,\)"):
            run.tell(values[1:])
        with pytest.raises(TypeError, match="real numbers"):
            run.tell(None)
        run.tell(values.tolist())
    assert finish(run) == outcome(minimize(sphere, **SMALL))
    with pytest.raises(ge.Error, match="finished its 12 generations"):
        run.ask()
    run = Evolution(lambda x: run.ask(), **SMALL)
    with pytest.raises(ge.Error, match="already stepping"):
        run.step()


@pytest.mark.parametrize("selection", ["boltzmann", "roulette", "tournament"])
@pytest.mark.parametrize("elite", [0, 1, 2, 6, 14, 15, 30])
def test_any_elite_converges(elite, selection):
    for seed in range(3):
        options = {"elite": elite, "selection": selection, "seed": seed, "generations": 500}
        assert minimize(lambda x: sphere(x - 1), [(-5, 5)] * 10, **options).value < 1e-3


@pytest.mark.parametrize("options", [{}, {"bits": 10}, {"bits": 10, "gray": False}, {"bits": 52}])
def test_a_start_takes_the_place_of_the_first_rows(options):
    start, bounds = [(-5, 5, 2), (0.3, -1.2, 2)], [(-5, 5), (-5, 5), (2, 2)]
    run = Evolution(None, bounds, start=start, **options)
    with pytest.raises(ge.Error, match="call that first"):
        run.tell(np.zeros(60))
    half_step = 5 / (2 ** options.get("bits", 99) - 1)
    assert abs(run.ask()[:2] - start).max() <= half_step + 2e-15
    assert np.array_equal(run.ask()[2:], Evolution(None, bounds, **options).ask()[2:])


@pytest.mark.parametrize("options", KINDS)
def test_survivors_start_another_run(options):
    run = Evolution(sphere, **options)
    assert run.survivors().shape == (0, 3)
    run.step(4)
    rows = run.survivors()
    assert (np.diff(sphere(rows)) * (-1 if "maximize" in options else 1) >= 0).all()
    assert np.array_equal(Evolution(None, start=rows, **options).ask(), rows)
    assert minimize(sphere, BOX, start=[0, 0, 0], generations=1).value == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": [1, 2]}, "rows of 3 numbers"),
        ({"start": np.zeros((10, 3))}, "at most 9 rows"),
        ({"start": [(0, 0, 0), (0, 0, 6)]}, r"start\[1, 2\] is 6.0, outside"),
        ({"start": [0, np.nan, 0]}, "is nan"),
        ({"start": "best"}, "array of individuals"),
        ({"batch": 0}, "batch must be at least 1"),
        ({"executor": ThreadPoolExecutor(1)}, "needs a Python fitness"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        Evolution(None, **SMALL | options)


@pytest.mark.parametrize("options", KINDS)
def test_a_pickle_or_a_copy_goes_on_from_any_point(options):
    expected, run = outcome(minimize(sphere, **options)), Evolution(None, **options)
    while not run.done:
        assert finish(pickle.loads(pickle.dumps(run))) == expected
        values, twin = sphere(run.ask()), copy.deepcopy(run)
        twin.tell(values)
        assert finish(twin) == expected
        run.tell(values)
    assert finish(pickle.loads(pickle.dumps(run))) == expected


def test_a_pickle_keeps_the_fitness_and_leaves_the_executor_and_the_file(tmp_path):
    with ThreadPoolExecutor(2) as pool:
        run = Evolution(sphere, executor=pool, checkpoint=tmp_path / "run", **SMALL)
        run.step(2)
    twin = pickle.loads(pickle.dumps(run))
    twin.step(99)
    assert outcome(twin.result) == outcome(minimize(sphere, **SMALL))
    assert Evolution(sphere, checkpoint=tmp_path / "run", **SMALL).generation == 2


class School(ge.Scene):
    """One run of each sort. The last is asked in one tick and told in the next."""

    runs: list
    rows: np.ndarray | None = None

    def start(self):
        fitnesses = "rosenbrock", lambda x: sphere(x), self.score, None
        self.runs = [Evolution(f, **options) for f, options in zip(fitnesses, KINDS, strict=True)]

    def score(self, x):
        return sphere(x) + self.world.tick

    def update(self, dt):
        for run in self.runs[:-1]:
            run.step()
        if self.rows is not None:
            self.runs[-1].tell(sphere(self.rows))
        self.rows = self.runs[-1].ask() if self.rows is None else None


@pytest.mark.parametrize("ticks", [0, 1, 4, 5])
def test_snapshots_hold_runs(ticks):
    with ge.App(School, headless=True, check=True) as app:
        app.step(ticks)
        world, runs = app.scene.world, list(app.scene.runs)
        data, before = world.snapshot(), world.checksum()
        app.step(9)
        expected = [outcome(run.result) for run in runs], world.checksum()
        world.restore(data)
        assert app.scene.runs == runs and runs[0].generation == ticks and world.checksum() == before
        app.step(9)
        assert ([outcome(run.result) for run in runs], world.checksum()) == expected
        data = bytes(bytearray(data))
    with ge.App(School, headless=True) as app:
        app.scene.world.restore(data)
        app.step(9)
        runs = app.scene.runs
        assert ([outcome(run.result) for run in runs], app.scene.world.checksum()) == expected


class Track:
    def __init__(self):
        self.world = ge.World()

    def race(self, x):
        self.world.step()
        return sphere(x)


class Garage(ge.Scene):
    held: Evolution
    captured: Evolution
    by_scene: Evolution

    def start(self):
        track, self._track = Track(), Track()
        self.held = Evolution(Track().race, **SMALL)
        self.captured = Evolution(lambda x: track.race(x), **SMALL)
        self.by_scene = Evolution(self._track.race, **SMALL)

    def update(self, dt):
        for run in (self.held, self.captured, self.by_scene):
            run.step()


def test_a_fitness_that_cannot_be_rebuilt_warns_and_leaves_a_run_that_works(tmp_path):
    with ge.App(Garage, headless=True) as app:
        app.step(3)
        (tmp_path / "save").write_bytes(app.scene.world.snapshot())
    del app
    gc.collect()  # as in another process, the tracks' worlds are gone
    with ge.App(Garage, headless=True) as app:
        with pytest.warns(RuntimeWarning, match="not restored, because of its fitness"):
            app.scene.world.restore((tmp_path / "save").read_bytes())
        app.step()
        scene = app.scene
        assert [run.generation for run in (scene.held, scene.captured, scene.by_scene)] == [1, 1, 4]


class Pupil(ge.Entity):
    run: Evolution


def test_a_snapshots_bytes_name_no_file_and_need_no_executor(tmp_path):
    world, other = ge.World(), ge.World()
    with ThreadPoolExecutor(1) as pool:
        run = Evolution(sphere, executor=pool, checkpoint=tmp_path / "secret", **SMALL)
        world.spawn(Pupil, run=run).run.step(2)
    data = bytes(bytearray(world.snapshot()))
    other.restore(data)
    assert b"secret" not in data and other.checksum() == world.checksum()
    (twin := other.all(Pupil)[0].run).step(99)
    assert outcome(twin.result) == outcome(minimize(sphere, **SMALL))


def test_a_fitness_may_restore_the_world_that_holds_its_run():
    def rewinding(x):
        world.restore(data)
        return sphere(x)

    world, run = ge.World(), Evolution(rewinding, **SMALL)
    world.spawn(Pupil, run=run)
    data = world.snapshot()
    run.step(99)
    assert outcome(run.result) == outcome(minimize(sphere, **SMALL))


@pytest.mark.filterwarnings("ignore:an Evolution was not restored")
@pytest.mark.parametrize("options", KINDS)
def test_a_forged_snapshot_is_refused_or_works(options):
    world, draw = ge.World(), random.Random(1)
    world.spawn(Pupil, run=(run := Evolution("rosenbrock", **options)))
    run.step(3)
    run.ask()
    data = world.snapshot()
    for _ in range(300 * ROUNDS):
        tree, other = opened(data), ge.World()
        damage_tree(next(each for each in tree["things"] if each[0] == "evolution"), draw)
        try:
            other.restore(sealed(tree))
        except ge.SnapshotError:
            continue
        if isinstance(run := getattr(other.all(Pupil)[0], "run", None), Evolution) and not run.done:
            run.tell(sphere(run.ask()))


@pytest.mark.parametrize("options", KINDS)
def test_a_run_resumes_from_its_checkpoint(options, tmp_path):
    def interrupted(x):
        if next(calls) % 4 == 3:
            raise KeyboardInterrupt
        return sphere(x)

    calls, result = iter(range(99)), None
    options = options | {"start": [1, 0, 1]}
    while result is None:
        with suppress(KeyboardInterrupt):
            result = minimize(interrupted, checkpoint=tmp_path / "run", **options)
    assert outcome(result) == outcome(minimize(sphere, **options)) and next(calls) == 12 + 3
    assert outcome(minimize(lambda x: 1 / 0, checkpoint=tmp_path / "run", **options)) == outcome(
        result
    )
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


PRESSED = f"""
import os, signal, glengine as ge
signal.signal(signal.SIGINT, signal.default_int_handler)
calls = iter(range(99))
def fitness(x):
    if next(calls) == 5:
        os.kill(os.getpid(), signal.SIGINT)
    return abs(x).sum(axis=1)
print(ge.ai.minimize(fitness, checkpoint="run", **{SMALL}).history.tolist())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_a_program_that_ctrl_c_ended_resumes_when_it_is_run_again(tmp_path):
    runs = [python("-c", PRESSED, cwd=tmp_path) for _ in range(3)]
    assert [run.returncode for run in runs] == [-signal.SIGINT, -signal.SIGINT, 0]
    assert runs[2].stdout == f"{minimize(lambda x: abs(x).sum(axis=1), **SMALL).history.tolist()}\n"


@pytest.mark.skipif(sys.platform == "win32", reason="needs setitimer")
def test_ctrl_c_at_any_moment_leaves_a_run_that_goes_on():
    def press(*_):
        if armed:
            armed.clear()
            raise KeyboardInterrupt

    options, armed, presses = SMALL | {"generations": 4000, "elite": 1}, [], 0
    run, former = Evolution(sphere, **options), signal.signal(signal.SIGALRM, press)
    signal.setitimer(signal.ITIMER_REAL, 0.0003, 0.0003)
    try:
        while not run.done:
            try:
                armed.append(True)
                run.step(9) if run.generation % 2 else run.tell(sphere(run.ask()))
                armed.clear()
            except KeyboardInterrupt:
                presses += 1
                run = pickle.loads(pickle.dumps(run)) if presses < 20 else run
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, former)
    assert presses and outcome(run.result) == outcome(minimize(sphere, **options))


def test_format_1_goes_on_opening(tmp_path):
    (tmp_path / "run").write_bytes(FIXTURE.read_bytes())
    run = Evolution(None, checkpoint=tmp_path / "run", **SMALL)
    assert run.generation == 5 and finish(run) == outcome(minimize(sphere, **SMALL))
    assert Evolution(None, checkpoint=tmp_path / "run", **SMALL).done


def test_a_wrong_checkpoint_is_refused_and_left_alone(tmp_path):
    data, path = FIXTURE.read_bytes(), tmp_path / "run"
    for content, options, message in [
        (data, {"seed": 5}, "run with seed=4, not 5"),
        (data, {"bounds": [(-5, 6)] * 3}, "other bounds"),
        (data[:-9], {}, "cut short"),
        (data[:-1] + b"!", {}, "corrupt"),
        (b"my notes", {}, "not a checkpoint"),
        (data, {"checkpoint": tmp_path / "absent/run"}, "folder does not exist"),
        (data, {"checkpoint": tmp_path}, "is a folder"),
    ]:
        path.write_bytes(content)
        with pytest.raises(ge.FileError, match=message):
            minimize(sphere, **SMALL | {"checkpoint": path} | options)
        assert path.read_bytes() == content


def test_a_forged_checkpoint_is_refused_or_works(tmp_path):
    draw, path, whole = random.Random(1), tmp_path / "run", FIXTURE.read_bytes()
    for turn in range(200 * ROUNDS):
        tree = msgspec.msgpack.decode(whole[HEADER.size :])
        damage_tree(tree["population"] if turn % 4 else tree, draw)
        body = msgspec.msgpack.encode(tree)
        path.write_bytes(HEADER.pack(whole[:8], 1, len(body), zlib.crc32(body)) + body)
        with suppress(ge.FileError):
            run = copy.copy(Evolution(None, checkpoint=path, **SMALL))
            assert max(map(abs, finish(run)[0])) <= 5


def test_a_replay_resumes_as_its_recording_did_and_writes_nothing(tmp_path):
    class Training(ge.Scene):
        run: Evolution

        def start(self):
            self.run = Evolution(sphere, checkpoint=tmp_path / "run", **SMALL)

        def update(self, dt):
            self.run.step()

    (tmp_path / "run").write_bytes(FIXTURE.read_bytes())
    for mode in ("record", "replay"):
        with ge.App(Training, headless=True, **{mode: tmp_path / "a.replay"}) as app:
            app.step(3)
            assert app.scene.run.generation == 8
        assert (tmp_path / "run").exists() == (mode == "record")
        (tmp_path / "run").unlink(missing_ok=True)


@pytest.mark.parametrize(
    ("is_terminal", "wanted", "delay"), [(1, 1, 0), (0, 1, 0), (1, 0, 0), (1, 1, 999)]
)
def test_the_bar_is_only_for_long_runs_on_a_terminal(is_terminal, wanted, delay, monkeypatch):
    pytest.importorskip("tqdm")
    expected, screen = outcome(minimize(sphere, **SMALL)), io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "DELAY", delay)
    assert outcome(minimize(sphere, progress=wanted, **SMALL)) == expected
    if is_terminal and wanted and not delay:
        assert "12/12" in screen.getvalue() and f"best {expected[1]:.6g}" in screen.getvalue()
    else:
        assert not screen.getvalue()


def test_a_finished_run_says_how_to_go_on():
    run = Evolution(sphere, **SMALL)
    assert repr(run) == "<Evolution at generation 0 of 12>"
    run.step(12)
    assert repr(run) == f"<Evolution at generation 12 of 12, best {run.result.value:g}>"
    with pytest.raises(ge.Error, match=r"start=run.survivors\(\)"):
        run.ask()
    with pytest.warns(UserWarning, match="assigning `generations` does not change") as caught:
        run.generations = 50
    assert run.done and caught[0].filename == __file__


def test_a_game_can_keep_its_own_attributes_on_a_run():
    class Named(Evolution):
        pass

    Evolution(None, BOX).level = 3
    Named(None, BOX).population = "sheep"


def test_habits_from_other_optimisers_are_explained():
    with pytest.raises(TypeError, match=r"Evolution\(None, bounds\)"):
        Evolution(BOX)
    with pytest.raises(ValueError, match="axis=1"):
        minimize(np.sum, BOX)


@pytest.mark.parametrize("executor", [4, ThreadPoolExecutor])
def test_an_executor_is_checked_at_once(executor):
    with pytest.raises(TypeError, match="executor must be an object such as"):
        Evolution(sphere, BOX, executor=executor)

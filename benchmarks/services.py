"""Sound, tweens and timers."""

import json
import math
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import soundfile

import glengine as ge
from benchmarks import pulse
from benchmarks.processes import run_ours
from benchmarks.table import Row, compared, cpu_time, figure, in_turns

MANY = 100_000
FORMATS = ("wav", "ogg", "opus", "mp3", "bare.mp3", "flac")


def rows() -> Iterator[Row]:
    speed = 1e3 / in_turns(second=partial(cpu_time, busy_mixer()))["second"]
    yield Row(
        "Mixing 128 resampled stereo voices",
        f"{figure(1e3 / speed)} ms for 1 s",
        "",
        f"{figure(speed)}x real time",
    )
    breaks = underruns()
    yield Row(
        "Breaks in a recording while Python computes for 200 ms, 10 times, on a 20 ms buffer",
        str(breaks),
    )
    times = in_turns(
        python=partial(cpu_time, python_tweens(), 5),
        group=partial(cpu_time, our_tweens(together=True), 50),
        single=partial(cpu_time, our_tweens(together=False), 50),
    )
    for key, how in (("group", "started by one call"), ("single", "each with its own timing")):
        yield compared(f"100,000 tweens, {how}", times[key], "plain Python", times["python"])
    times = in_turns(
        none=partial(cpu_time, timers(0), 2000), many=partial(cpu_time, timers(MANY), 2000)
    )
    ratio = times["many"] / times["none"]
    yield Row(
        "A tick with 10 timers due and 100,000 waiting",
        f"{figure(times['many'] * 1e3)} µs",
        f"itself with none waiting: {figure(times['none'] * 1e3)} µs",
        f"{figure(ratio)}x the time",
    )
    grown = max(map(streaming_memory, FORMATS))
    yield Row("Ten minutes of streamed music, the worst of five formats", f"{figure(grown)} MB")


def busy_mixer() -> Callable[[], object]:
    random, mixer = ge.Random(1), ge.audio.Mixer(offline=True)
    for _ in range(128):
        sound = ge.audio.Sound(random.uniform(-1, 1, (44100, 2)), 44100)
        pitch, pan = random.uniform(0.5, 2), random.uniform(-1, 1)
        mixer.play(sound, times=math.inf, pitch=pitch, pan=pan, volume=0.1)
    assert len(mixer.voices) == 128
    return partial(mixer.render, mixer.rate)


def underruns() -> int:
    """A streamed tone and a looped one, through PulseAudio. A gap or repeat puts a kink in them."""
    tone = 0.4 * np.sin(2 * np.pi * 240 * np.arange(pulse.RATE) / pulse.RATE)
    with tempfile.TemporaryDirectory() as folder, pulse.recording() as recorded:
        soundfile.write(Path(folder, "tone.wav"), tone, pulse.RATE, "FLOAT")
        with ge.audio.Mixer(buffer=0.02) as mixer:
            mixer.play(ge.audio.Music.load(Path(folder, "tone.wav")), times=math.inf, pan=-1)
            mixer.play(ge.audio.Sound(tone, pulse.RATE), times=math.inf, pan=1)
            time.sleep(0.5)
            start = len(recorded())
            for _ in range(10):
                until = time.perf_counter() + 0.2
                while time.perf_counter() < until:
                    sum(i * i for i in range(1000))
                mixer.update()
            time.sleep(0.1)
            frames = recorded()[start:]
    assert len(frames) > 2 * pulse.RATE and frames.std(axis=0).min() > 0.2
    kinks = np.flatnonzero(np.abs(np.diff(frames, 2, axis=0)).max(axis=1) > 1e-3)
    return int((np.diff(kinks, prepend=-9) > 3).sum())


class Dot(ge.Entity):
    pass


def our_tweens(*, together: bool) -> Callable[[], object]:
    world = ge.World()
    dots = world.spawn_many(Dot, MANY)
    if together:
        world.tween(dots, 1000, x=np.arange(MANY), ease="quad_out")
    else:
        for i, dot in enumerate(dots):
            world.tween(dot, 1000 + i / 100, x=i, ease="quad_out")
    world.step()
    return world.step


class PlainDot:
    __slots__ = ("x",)
    x: float


def python_tweens() -> Callable[[], object]:
    """As lean as such a loop gets: tuples, slots, and the easing written in place."""
    tweens = [(PlainDot(), 0.0, float(i), 0.0, 1000 + i / 100) for i in range(MANY)]

    def tick(now: float = 1.0) -> None:
        for dot, start, end, began, seconds in tweens:
            t = (now - began) / seconds
            if t > 1:
                t = 1
            dot.x = start + (end - start) * t * (2 - t)

    return tick


def timers(waiting: int) -> Callable[[], object]:
    world = ge.World()
    for i in range(waiting):
        world.after(1e6 + i, int)
    for _ in range(10):
        world.every(1 / 60, int)
    return world.step


def streaming_memory(ending: str) -> float:
    kind = {"format": "OGG", "subtype": "OPUS"} if ending == "opus" else {}
    second = 0.3 * np.sin(np.outer(np.arange(48000), (0.05, 0.07)))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"long.{ending}")
        bitrate = {"bitrate_mode": "CONSTANT", "compression_level": 0.5} if "mp3" in ending else {}
        with soundfile.SoundFile(path, "w", 48000, 2, **kind, **bitrate) as file:
            for _ in range(600):
                file.write(second)
        if ending == "bare.mp3":  # with no LAME header
            path.write_bytes(path.read_bytes().replace(b"Info", bytes(4), 1))
        return float(run_ours("services", path))


def resident() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6


def play_through(path: str) -> float:
    """The most that the resident memory grows by, in MB, from opening a file to its end."""
    mixer = ge.audio.Mixer(offline=True)
    before = most = resident()
    voice = mixer.play(ge.audio.Music.load(path))
    while voice.active:
        mixer.render(4800)
        most = max(resident(), most)
    assert voice.time > 599.9
    return most - before


if __name__ == "__main__":
    print(json.dumps(play_through(sys.argv[1])))

"""Where the time of each frame goes."""

import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple

from glengine._ext.core import profiler

if TYPE_CHECKING:
    from glengine.graphics.renderer import Renderer

LIVE_FRAMES, MAX_FRAMES = 240, 100_000  # the latest are kept
MAX_EVENTS = 1_000_000  # in a trace, which has the first
GPU_DELAY = 4  # frames until a timer is read, so that nothing waits for the GPU


class Frame(NamedTuple):
    milliseconds: float
    phases: dict[str, float]
    counts: dict[str, int]


class Profile:
    """It starts with the frame after the first, which is mostly loading."""

    def __init__(self, *, live: bool) -> None:
        self.live = live
        self.frames: deque[Frame] = deque(maxlen=LIVE_FRAMES if live else MAX_FRAMES)
        self.gpu: deque[float] = deque(maxlen=self.frames.maxlen)
        self._laps: list[tuple[str, int, int]] = []
        self._began: float | None = None
        self._calls = self._drawn = 0

    def begin_frame(self) -> None:
        self._began = time.perf_counter()
        profiler.start()

    def end_frame(self, entities: int) -> None:
        if self._began is None:
            return
        took, (marks, pairs) = time.perf_counter() - self._began, profiler.stop()
        phases: dict[str, float] = {}
        for name, _, length in marks:
            phases[name] = phases.get(name, 0) + length / 1e6
        counts = {"entities": entities, "pairs": pairs, "draw calls": self._calls}
        self.frames.append(Frame(took * 1e3, phases, counts))
        if marks and not self.live and len(self._laps) < MAX_EVENTS:
            self._laps += [("frame", marks[0][1], sum(mark[2] for mark in marks)), *marks]

    def stop(self) -> None:
        profiler.stop()

    @contextmanager
    def drawing(self, renderer: "Renderer") -> Iterator[None]:
        profiler.enter("upload")
        timers, calls = renderer.timers(GPU_DELAY), renderer.drawer.calls
        timer = timers[self._drawn % GPU_DELAY] if timers else None
        if timer is not None and self._drawn > GPU_DELAY:
            self.gpu.append(timer.elapsed / 1e6)
        with timer or nullcontext():
            yield
            profiler.enter("upload")
        self._drawn, self._calls = self._drawn + 1, renderer.drawer.calls - calls

    def summary(self, last: int = MAX_FRAMES) -> dict[str, Any]:
        """Plain data, in milliseconds, with the costliest phase first."""
        frames = list(self.frames)[-last:]
        names = {name for frame in frames for name in frame.phases}
        phases = {name: _spread([f.phases.get(name, 0) for f in frames]) for name in names}
        counts = (
            {name: [f.counts[name] for f in frames] for name in frames[0].counts} if frames else {}
        )
        return {
            "frames": len(frames),
            "frame": _spread([frame.milliseconds for frame in frames]),
            "phases": dict(sorted(phases.items(), key=lambda item: -item[1]["mean"])),
            "gpu": _spread(list(self.gpu)[-last:]) if self.gpu else None,
            "counts": {name: _spread(values) for name, values in counts.items()},
        }

    def trace(self) -> dict[str, Any]:
        """In Chrome's trace event format, which Perfetto opens."""
        zero = self._laps[0][1] if self._laps else 0
        events = [
            {
                "name": name,
                "ph": "X",
                "ts": (at - zero) / 1e3,
                "dur": length / 1e3,
                "pid": 1,
                "tid": 1,
            }
            for name, at, length in self._laps
        ]
        return {"traceEvents": events, "displayTimeUnit": "ms"}


def _spread(values: Sequence[float]) -> dict[str, float]:
    ordered = sorted(values) or [0.0]
    return {
        "mean": sum(ordered) / len(ordered),
        "median": (ordered[len(ordered) // 2] + ordered[(len(ordered) - 1) // 2]) / 2,
        "p99": ordered[len(ordered) * 99 // 100],
        "worst": ordered[-1],
    }


def rows_of(summary: dict[str, Any]) -> list[tuple[str, ...]]:
    """The cells of a table: a heading, the times, and the counts."""
    columns, whole = ("median", "p99", "worst"), summary["frame"]["mean"] or 1

    def row(name: str, spread: dict[str, float], share: bool) -> tuple[str, ...]:
        last = f"{spread['mean'] / whole:.1%}" if share else ""
        return name, *(f"{spread[column]:.3f}" for column in columns), last

    rows = [("ms", "median", "99%", "worst", "share"), row("frame", summary["frame"], False)]
    rows += [row(name, spread, True) for name, spread in summary["phases"].items()]
    rows += [row("GPU, alongside", summary["gpu"], False)] if summary["gpu"] else []
    counted = summary["counts"].items()
    return rows + [(name, *(f"{n[column]:,.0f}" for column in columns), "") for name, n in counted]

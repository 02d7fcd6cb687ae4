from collections.abc import Callable, Iterable
from typing import Any

from glengine._ext.ecs.store import Handle, Store
from glengine._ext.snapshots.encoder import NativeState

NEARLY: float

class Timer(NativeState):
    @property
    def active(self) -> bool: ...
    @property
    def remaining(self) -> float: ...
    def cancel(self) -> None: ...

class TimerQueue:
    store: Store
    now: float
    tweened: float
    def __new__(cls, store: Store) -> TimerQueue: ...
    def __len__(self) -> int: ...
    def add(
        self,
        first: float,
        period: float,
        times: float,
        callback: Callable[..., object],
        arguments: tuple[Any, ...],
        owner: object,
    ) -> Timer: ...
    def blank(self) -> Timer: ...
    def waiting(self) -> tuple[Timer, ...]: ...
    def cancel_all(self) -> object: ...
    def resume(self, timers: Iterable[Timer]) -> None: ...

def set_up(
    timer: Timer,
    first: float,
    period: float,
    times: float,
    calls: float,
    callback: Callable[..., object],
    arguments: tuple[Any, ...],
    owner: Handle | None,
) -> None: ...
def callback_of(timer: Timer) -> Any: ...
def store_of(timer: Timer) -> Store | None: ...
def first_due(timers: Iterable[Timer]) -> float: ...

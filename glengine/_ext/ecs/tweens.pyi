import numpy as np
from numpy.typing import NDArray

from glengine._ext.ecs.store import Store
from glengine._ext.ecs.store_loader import StoreLoader

_Buffer = bytes | memoryview
_Timing = tuple[float, float, float, str, bool]

class Tracks:
    def __new__(cls, store: Store) -> Tracks: ...
    def __len__(self) -> int: ...
    def add(
        self,
        serial: int,
        timing: _Timing,
        ids: NDArray[np.uint64],
        name: str,
        parts: tuple[int, ...],
        ends: NDArray[np.float64],
    ) -> None: ...
    def cancel(self, serial: int) -> None: ...
    def step(self, now: float) -> None: ...
    def catch_up(self, now: float) -> None: ...
    def dump(self) -> tuple[bytes, bytes, list[tuple[int, str]]]: ...
    def load(
        self,
        loader: StoreLoader,
        group_data: _Buffer,
        track_data: _Buffer,
        fields: list[tuple[int, str]],
    ) -> None: ...
    def digest(self) -> int: ...

def fraction(timing: _Timing, now: float) -> tuple[float, bool]: ...

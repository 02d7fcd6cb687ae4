from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._ext.arena import Arena
from glengine._ext.store import Store
from glengine._ext.table import Table

MAX_PAIRS: int
HIT: np.dtype[Any]

class Overlaps:
    def __new__(cls, store: Store, arena: Arena) -> Overlaps: ...
    def take(self) -> NDArray[Any]: ...
    def entities(self, firsts: tuple[Table, ...], seconds: tuple[Table, ...]) -> None: ...
    def scenery(self, tables: tuple[Table, ...], tiles: bool) -> None: ...

class Watch:
    checksum: int
    def keep_new(self, search: Overlaps) -> int: ...

from typing import Any

import numpy as np
from numpy.typing import NDArray

KINDS: dict[str, tuple[type[np.generic], tuple[int, ...]]]
BUILT_IN_KINDS: dict[str, str]

class Layout:
    name: str
    index: int
    @property
    def kind(self) -> str: ...

class Table:
    entity_class: Any
    layouts: tuple[Layout, ...]
    spell: int
    def __len__(self) -> int: ...

def join(parts: list[tuple[Table, int]]) -> None: ...
def view(parts: list[tuple[Table, int]]) -> NDArray[Any]: ...

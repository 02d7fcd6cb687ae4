from typing import Any

from numpy.typing import NDArray

class ArrayView:
    def lend(self) -> NDArray[Any] | None: ...
    def is_array(self, value: object) -> bool: ...

class ChangeTracker:
    def poll(self) -> int: ...

from collections.abc import Callable
from typing import Any

class GlyphCache:
    def __new__(
        cls, rasterise: Callable[[Any, int, float, float, float], tuple[Any, ...] | None]
    ) -> GlyphCache: ...
    @property
    def count(self) -> int: ...
    def clear(self) -> None: ...

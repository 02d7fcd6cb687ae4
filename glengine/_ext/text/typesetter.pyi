from collections.abc import Callable, Hashable
from typing import TypeVar

from glengine._ext.text.paragraph import GlyphStyle, Paragraph
from glengine.assets.image import Image

R = TypeVar("R")

def visual_order(runs: list[R], levels: list[int]) -> list[R]: ...
def cached(key: Hashable, length: int, make: Callable[[], Paragraph]) -> Paragraph: ...
def forget_paragraphs() -> None: ...

class NativeTypesetter:
    def __init__(self, style: GlyphStyle, ascent: float, descent: float) -> None: ...
    @property
    def ascent(self) -> float: ...
    @property
    def descent(self) -> float: ...
    def lay_out(
        self,
        text: object,
        size: float,
        width: float | None,
        load_image: Callable[[str], Image] | None,
    ) -> Paragraph: ...

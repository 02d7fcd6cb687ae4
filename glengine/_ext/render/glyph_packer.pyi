from collections.abc import Callable
from typing import Any

from glengine._ext.render.compositor import NativeCompositor
from glengine._ext.render.text_layout import Paragraph

LINE_HEIGHT: float

class Strike:
    def __new__(cls, locate: Callable[[int], tuple[float, ...]], phases: int) -> Strike: ...

def lay_out(text: object, font: Any, size: float, width: float | None) -> Paragraph: ...
def draw_text(
    compositor: NativeCompositor,
    text: object,
    scaled_font: tuple[Any, float, float, Strike, Strike | None],
    x: float,
    y: float,
    across: float,
    down: float,
    align: float,
    width: float | None,
    angle: float,
    color: int,
    outline_color: int,
) -> None: ...

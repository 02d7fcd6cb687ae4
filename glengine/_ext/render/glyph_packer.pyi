from collections.abc import Callable

from glengine._ext.render.batch import Batch
from glengine._ext.render.text_layout import Paragraph

LINE_HEIGHT: float

class Strike:
    def __new__(cls, locate: Callable[[int], tuple[float, ...]], phases: int) -> Strike: ...
    def pack(
        self,
        batch: Batch,
        text: Paragraph,
        x: float,
        y: float,
        across: float,
        down: float,
        align: float,
        size: float,
        texel: float,
        angle: float,
        grid: tuple[float, float],
        color: int,
    ) -> None: ...

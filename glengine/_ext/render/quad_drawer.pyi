from typing import Any

class ProgramState:
    def __new__(cls, program: Any) -> ProgramState: ...

class NativeDrawer:
    surface: Any
    calls: int
    def __init__(self, atlas: Any, blank: Any, surface_class: type, orphans: bool) -> None: ...
    @property
    def view(self) -> bytes: ...
    @property
    def pixel(self) -> float: ...
    @property
    def tint(self) -> tuple[float, float, float, float]: ...
    def draw(
        self,
        quads: memoryview,
        count: int,
        page: int,
        has_shapes: bool,
        has_effects: bool,
        model: bytes | None,
        shading: tuple[Any, float] | None,
    ) -> None: ...
    def replace(self, buffer: Any, data: memoryview) -> None: ...
    def render(
        self, pipeline: Any, count: int, page: int, model: bytes | None, shift: tuple[int, int]
    ) -> None: ...

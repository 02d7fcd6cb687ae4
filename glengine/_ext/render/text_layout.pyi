from collections.abc import Callable

MAX_CHARACTERS: int

class Paragraph:
    @property
    def lines(self) -> int: ...
    @property
    def width(self) -> float: ...

class Typesetter:
    def __new__(
        cls, advance: Callable[[str], float], kerning: Callable[[str, str], float]
    ) -> Typesetter: ...
    @property
    def characters(self) -> list[str]: ...
    def lay_out(self, text: str, width: float) -> Paragraph: ...

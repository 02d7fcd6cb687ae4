"""Which player a latecomer becomes."""

from collections.abc import Sequence


class Seats:
    """It remembers who sat where by the name that they joined with."""

    def __init__(self) -> None:
        self._names: dict[int, str] = {}

    def assign(self, player: int, name: str) -> None:
        self._names[player] = name

    def choose(self, vacant: Sequence[int], name: str) -> int:
        """Their own from before, or else one that nobody has had, or else the first."""
        return min(vacant, key=lambda n: (self._names.get(n) != name, n in self._names))

"""Looking for hosts."""

from dataclasses import dataclass
from typing import Self

from glengine._core import side_effects
from glengine.net.lan import choose_transport
from glengine.net.transport import Transport, check_text

Seen = tuple[list[tuple[str, str, bool]], str]


@dataclass(frozen=True)
class Found:
    """A host that a search found. If it is `locked`, it needs a join code."""

    address: str
    name: str
    locked: bool


def find(game: str, *, via: Transport | None = None) -> "Search":
    """Start looking for the hosts of a game, by default on the LAN."""
    return Search(check_text(game, "game", 1), choose_transport(via))


class Search:
    """A search for hosts, as `find` returns. It runs until you close it."""

    def __init__(self, game: str, via: Transport) -> None:
        self._scanner = side_effects.act("find", lambda: via._scan(game), game)
        self._seen: Seen = ([], "")
        self._closed = False
        self._app = side_effects.current()
        if self._app is not None:
            self._app.jobs.each_tick.append(self._refresh)
            self._app.jobs.closers.append(self.close)

    @property
    def hosts(self) -> list[Found]:
        """The hosts that are available now, oldest first."""
        return [Found(*each) for each in self._latest()[0]]

    @property
    def problem(self) -> str:
        """Why the search failed, or an empty string."""
        return self._latest()[1]

    def close(self) -> None:
        self._closed = True
        if self._scanner is not None:
            self._scanner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _latest(self) -> Seen:
        if self._app is None:  # in an app, it changes only between ticks
            self._refresh()
        return self._seen

    def _refresh(self) -> bool:
        def look() -> Seen:
            scanner = self._scanner
            return self._seen if scanner is None else (list(scanner.hosts), scanner.problem)

        if not self._closed:
            self._seen = side_effects.ask("hosts", look, Seen, self._seen)
        return not self._closed

"""The game's side of the leaderboard. It is used only if ISLAND_PATROL_BOARD has its address."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

import glengine as ge

from .records import PLACES, Entry


def post(entry: Entry) -> None:
    _ask(lambda _: None, json=asdict(entry))


def look(show: Callable[[list[Entry]], None]) -> None:
    """Calls `show` with the best scores, unless the server is away or makes no sense."""

    def take(request: "ge.net.Request") -> None:
        with suppress(ge.NetError, ValueError, TypeError, KeyError, OverflowError):
            rows = request.result().json()[:PLACES]
            show(
                [Entry(str(row["name"])[:10], int(row["score"]), int(row["wave"])) for row in rows]
            )

    _ask(take)


def _ask(on_done: "Callable[[ge.net.Request], None]", **body: object) -> None:
    if address := os.environ.get("ISLAND_PATROL_BOARD"):
        url = f"{'' if '://' in address else 'http://'}{address.rstrip('/')}/scores"
        ge.net.fetch(url, timeout=5, max_size=1 << 16, on_done=on_done, **body)  # type: ignore[arg-type]

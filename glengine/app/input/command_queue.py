"""Commands that have been taken from the input, and their way to the handlers."""

import warnings
from collections import deque
from collections.abc import Callable
from typing import Any

from glengine.errors import Error, FileError
from glengine.events.dispatcher import Dispatcher
from glengine.world.world import simulation_of

MAX_WAITING = 10_000


class CommandQueue:
    def __init__(self, dispatcher: Dispatcher) -> None:
        self.waiting: deque[bytes] = deque()
        self.local_player: Callable[[], str | None] = lambda: "p1"
        self._dispatcher = dispatcher

    def encode(self, command: Any, queued: int) -> bytes:
        """`queued` is how much input has yet to be taken."""
        from glengine.app.input.commands import encode

        if len(self.waiting) + queued >= MAX_WAITING:
            raise Error(f"{MAX_WAITING:,} commands are waiting: is the game sending one in a loop?")
        return encode(command, getattr(command, "player", "") or self.local_player() or "")

    def check(self, data: bytes) -> None:
        """Raises ValueError."""
        from glengine.app.input.commands import decode

        decode(data, self._dispatcher)

    def send_offline(self, world: Any) -> None:
        """One that only a covered scene listens to waits for that scene, as it would in a match."""
        from glengine.app.input.commands import decode

        for _ in range(len(self.waiting)):
            try:
                decoded = decode(data := self.waiting.popleft(), self._dispatcher)
            except ValueError as error:
                raise FileError(f"the replay does not fit this game: {error}") from None
            hearing = self._dispatcher.worlds_hearing(decoded.cls)
            if hearing and world not in hearing and None not in hearing:
                self.waiting.append(data)
            elif (
                event := decoded.to_event(simulation_of(world).store, decoded.player)
            ) is not None:
                self._dispatcher.send(event)

    def send_shared(self, data: bytes, player: str, world: Any) -> None:
        """A handler that fails does so on every machine. Only the sender's game stops for that."""
        from glengine.app.input.commands import decode

        decoded = decode(data, self._dispatcher)
        try:
            if (event := decoded.to_event(simulation_of(world).store, player)) is not None:
                self._dispatcher.send(event)
        except Exception as error:
            if player == self.local_player():
                raise
            message = f"a {decoded.cls.__name__} from {player} was cut short by {error!r:.200}"
            warnings.warn(message, RuntimeWarning, stacklevel=1)

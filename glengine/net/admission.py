"""Lets latecomers into a match, on its host.

One follows the match from a snapshot, as a spectator does, and is seated when it has caught up.
"""

from collections.abc import Callable

from glengine.net.input_frames import JOINS, InputLog
from glengine.net.input_relay import PeerSync
from glengine.net.match_messages import Start
from glengine.net.match_setup import MatchSetup

INTERVAL = 15  # ticks between two snapshots


class Admission:
    """It changes the session's `peers`, and its set of `absent` players."""

    def __init__(
        self, setup: MatchSetup, log: InputLog, peers: dict[int, PeerSync], absent: set[int]
    ) -> None:
        self._setup, self._log, self._peers, self._absent = setup, log, peers, absent
        names = setup.connection.peers
        self._names = {seat: names.get(peer, "") for peer, seat in setup.players_by_peer.items()}
        self._next = 0

    def seat(self, peer: PeerSync, tick: int) -> None:
        """Its player joins in that tick, or as soon after as there is no frame for yet."""
        log, player = self._log, peer.player
        assert player is not None
        log.fill_as_absent(player, tick)
        log.add(player, log.layouts[player].idle(JOINS))
        peer.plays_from = log.known[player]
        self._absent.remove(player)

    def admit_next(self, tick: int, delay: int, snapshot: Callable[[], bytes]) -> None:
        """`snapshot` gives the state before `tick`, for which everyone's input is known."""
        setup = self._setup
        assert setup.start is not None
        for number, ready in setup.waiting().items() if tick >= self._next else ():
            name, player = setup.connection.peers[number], None
            if number in self._peers:
                continue  # it has to leave first
            if not ready.watches:
                if (player := self._seat_for(name)) is None:
                    setup.decline(number, "has no seat left in this match")
                    continue
                if not self._log.is_absent_from(player, tick):
                    continue  # or it would take its forerunner's joining for its own
                self._names[player] = name
            if setup.admit(number, Start(setup.start.seed, player, delay, tick), snapshot()):
                self._peers[number] = PeerSync(player, [tick] * len(self._log.known), tick, None)
            self._next = tick + INTERVAL
            return

    def _seat_for(self, name: str) -> int | None:
        """Their own from before, or else one that nobody has had, or else the first."""
        vacant = sorted(self._absent - {peer.player for peer in self._peers.values()})
        names = self._names
        return min(vacant, key=lambda seat: (names.get(seat) != name, seat in names), default=None)

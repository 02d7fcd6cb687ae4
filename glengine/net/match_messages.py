"""The messages of a match. Replays hold them, so a field is only ever added at the end."""

from typing import Annotated

import msgspec

MAX_PLAYERS = 8
MAX_DELAY = 120  # ticks

Tick = Annotated[int, msgspec.Meta(ge=0, le=1 << 40)]
Player = Annotated[int, msgspec.Meta(ge=0, lt=MAX_PLAYERS)]
Delay = Annotated[int, msgspec.Meta(ge=0, le=MAX_DELAY)]
Lead = Annotated[int, msgspec.Meta(ge=-1000, le=1000)]  # in ticks
Runs = list[tuple[Annotated[int, msgspec.Meta(ge=1, le=1024)], bytes]]  # of equal frames


class Ready(msgspec.Struct, tag=0, array_like=True):
    """From a guest. With no `settings` it has stopped waiting."""

    settings: str | None
    watches: bool = False


class Start(msgspec.Struct, tag=1, array_like=True):
    """With a `tick`, the match is under way, and its snapshot has been sent just before this."""

    seed: int
    player: Player | None  # None for a spectator
    delay: Delay
    tick: Tick | None = None

    @property
    def match(self) -> int:
        """What tells its Inputs from those of the match before."""
        return self.seed % 65536


class Mismatch(msgspec.Struct, tag=2, array_like=True):
    settings: str


class Inputs(msgspec.Struct, tag=3, array_like=True):
    match: int
    tick: Tick
    lead: Lead  # over the receiver, as the sender sees it
    known: list[Tick]  # how many of each player's frames the sender has
    streams: list[tuple[Player, Tick, Runs]]
    check: tuple[Tick, int] | None  # the checksum before a tick that is confirmed
    last: str | None  # why the sender is leaving
    delay: Delay | None = None  # from the host of a lockstep match
    desync: Tick | None = None  # with `last`: the tick whose checksums differed


class Declined(msgspec.Struct, tag=4, array_like=True):
    reason: str


class SnapshotPart(msgspec.Struct, tag=5, array_like=True):
    data: bytes


decoder = msgspec.msgpack.Decoder(Ready | Start | Mismatch | Inputs | Declined | SnapshotPart)

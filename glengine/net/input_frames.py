"""One player's input in one tick, as bytes.

A frame has a byte for whether the player is there, two for each action, and the pointer if the
match shares that. Any commands follow, as deflated MessagePack.
"""

import struct
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from glengine._ext.vec2 import LIMIT, Vec2

PRESENT, LEAVES, GONE, JOINS = range(4)
HELD, PRESSED, RELEASED = 1, 2, 4  # in an action's first byte; its second is its value
MAX_ACTIONS = 32
MAX_COMMAND = 1 << 16  # bytes
POINTER = struct.Struct("<ff")
RAW_DEFLATE = -15
# A player's commands, in bytes for each tick and at once. A short one counts as MIN_COST.
COMMAND_RATE, COMMAND_BURST, MIN_COST = 1024, 2 * MAX_COMMAND, 64


class FrameLayout(NamedTuple):
    actions: int
    has_pointer: bool = False

    @property
    def size(self) -> int:
        """Without commands."""
        return 1 + 2 * self.actions + POINTER.size * self.has_pointer

    def pack(
        self,
        actions: Iterable[tuple[bool, bool, bool, float]],
        pointer: Vec2 | None,
        commands: Sequence[bytes],
    ) -> bytes:
        frame = bytearray([PRESENT])
        for held, pressed, released, value in actions:
            flags = HELD * held | PRESSED * pressed | RELEASED * released
            frame += bytes([flags, round(255 * value)])
        if pointer is not None:
            frame += POINTER.pack(*(min(max(each, -LIMIT / 2), LIMIT / 2) for each in pointer))
        if commands:
            frame += zlib.compress(msgspec.msgpack.encode(commands), wbits=RAW_DEFLATE)
        return bytes(frame)

    def idle(self, presence: int = PRESENT) -> bytes:
        return bytes([presence]) + bytes(self.size - 1)

    def predict_next(self, frame: bytes) -> bytes:
        """The likeliest next frame: what is down stays down, and the pointer stays where it is."""
        guess = bytearray(frame[: self.size])
        guess[0] = GONE if frame[0] in (LEAVES, GONE) else PRESENT
        for at in range(1, 2 * self.actions, 2):
            is_tap = frame[at] & PRESSED and frame[at] & RELEASED
            guess[at : at + 2] = (0, 0) if is_tap else (frame[at] & HELD, frame[at + 1])
        return bytes(guess)

    def has_news(self, frame: bytes) -> bool:
        """Whether the next frame cannot stand in for it."""
        flags = frame[1 : 2 * self.actions : 2]
        return len(frame) > self.size or any(each & (PRESSED | RELEASED) for each in flags)

    def pointer_of(self, frame: bytes) -> Vec2:
        return Vec2(*POINTER.unpack_from(frame, 1 + 2 * self.actions))

    def commands_of(self, frame: bytes) -> list[bytes]:
        """Raises ValueError for a frame that `pack` cannot have made."""
        if len(frame) < self.size or frame[0] > JOINS:
            raise ValueError("a frame is malformed")
        if self.has_pointer and not all(abs(each) < LIMIT for each in self.pointer_of(frame)):
            raise ValueError("the pointer is nowhere")
        if len(frame) == self.size:
            return []
        inflater = zlib.decompressobj(RAW_DEFLATE)
        try:
            data = inflater.decompress(frame[self.size :], 2 * COMMAND_BURST)
            if inflater.unconsumed_tail or inflater.unused_data or len(frame) > 2 * COMMAND_BURST:
                raise ValueError("a frame is too large")
            commands = msgspec.msgpack.decode(data, type=list[bytes])
        except (zlib.error, msgspec.DecodeError) as error:
            raise ValueError(f"a frame is malformed: {error}") from None
        if not commands:
            raise ValueError("a frame is malformed")
        return commands


class CommandBudget:
    """A token bucket that fills by ticks, so that a sender knows what its host will accept."""

    def __init__(self) -> None:
        self._tokens, self._tick = COMMAND_BURST, 0

    def spend(self, tick: int, command: bytes) -> bool:
        self._tokens = min(self._tokens + (tick - self._tick) * COMMAND_RATE, COMMAND_BURST)
        self._tick, cost = tick, max(len(command), MIN_COST)
        if cost > self._tokens:
            return False
        self._tokens -= cost
        return True


class InputLog:
    """Each player's frames, by tick. Those before `known[player]` have arrived."""

    def __init__(self, layouts: Sequence[FrameLayout], first: int, known: int) -> None:
        self.layouts, self.known = layouts, [known] * len(layouts)
        self.frames = [dict.fromkeys(range(first - 1, known), each.idle()) for each in layouts]
        self.mispredicted: int | None = None  # the first tick that ran on a wrong prediction
        self._used: dict[int, list[bytes]] = {}
        self._oldest = first - 1

    def add(self, player: int, frame: bytes) -> None:
        tick = self.known[player]
        self.frames[player][tick] = frame
        self.known[player] += 1
        if tick in self._used and self._used[tick][player] != frame:
            self.mispredicted = tick if self.mispredicted is None else min(tick, self.mispredicted)

    def repeat(self, player: int, end: int) -> None:
        """Give the player frames with nothing new, up to that tick."""
        while self.known[player] < end:
            self.add(player, self._predict(player))

    def fill_as_absent(self, player: int, end: int) -> None:
        while self.known[player] < end:
            had_left = self.frames[player][self.known[player] - 1][0] in (LEAVES, GONE)
            self.add(player, self.layouts[player].idle(GONE if had_left else LEAVES))

    def is_absent_from(self, player: int, tick: int) -> bool:
        frames = self.frames[player]
        return all(
            frames[each][0] in (LEAVES, GONE) for each in range(tick - 1, self.known[player])
        )

    def use(self, tick: int) -> list[bytes]:
        """The frames to run a tick on, with predictions for those that have not arrived."""
        self._used[tick] = frames = [
            self.frames[player][tick] if tick < known else self._predict(player)
            for player, known in enumerate(self.known)
        ]
        return frames

    def discard_before(self, end: int) -> None:
        while self._oldest < end:
            for frames in self.frames:
                frames.pop(self._oldest, None)
            self._used.pop(self._oldest, None)
            self._oldest += 1

    def _predict(self, player: int) -> bytes:
        return self.layouts[player].predict_next(self.frames[player][self.known[player] - 1])

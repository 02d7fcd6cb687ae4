"""One player's input in one tick: a byte for whether they are there, and two for each action."""

from collections.abc import Iterable

PRESENT, LEAVES, GONE = range(3)
HELD, PRESSED, RELEASED = 1, 2, 4  # in an action's first byte; its second is its value
MAX_ACTIONS = 32


def frame_of(actions: Iterable[tuple[bool, bool, bool, float]]) -> bytes:
    frame = bytearray([PRESENT])
    for held, pressed, released, value in actions:
        frame += bytes([HELD * held | PRESSED * pressed | RELEASED * released, round(255 * value)])
    return bytes(frame)


def idle(actions: int, presence: int = PRESENT) -> bytes:
    return bytes([presence]) + bytes(2 * actions)


def predict_next(frame: bytes) -> bytes:
    """The likeliest next frame: what is down stays down."""
    guess = bytearray(frame)
    guess[0] = GONE if frame[0] else PRESENT
    for at in range(1, len(frame), 2):
        is_tap = frame[at] & PRESSED and frame[at] & RELEASED
        guess[at : at + 2] = (0, 0) if is_tap else (frame[at] & HELD, frame[at + 1])
    return bytes(guess)

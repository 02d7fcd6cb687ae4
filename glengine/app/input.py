"""The keyboard and mouse, as each tick sees them."""

from collections import deque
from string import ascii_lowercase, digits

from glengine._ext.vec2 import Vec2, finite_vector
from glengine.checked import Checked
from glengine.errors import suggestion
from glengine.geometry.types import VecLike

# GLFW's names. They go by a key's place on a US keyboard, so WASD is a cluster on any layout.
KEYS = (
    *ascii_lowercase,
    *digits,
    *(f"f{number}" for number in range(1, 13)),
    *(f"kp_{digit}" for digit in digits),
    *("kp_add", "kp_subtract", "kp_multiply", "kp_divide", "kp_decimal", "kp_enter"),
    *("left", "right", "up", "down", "space", "enter", "escape", "tab", "backspace"),
    *("insert", "delete", "home", "end", "page_up", "page_down", "caps_lock", "pause"),
    *(f"{side}_{key}" for side in ("left", "right") for key in ("shift", "control", "alt")),
    *("apostrophe", "comma", "minus", "period", "slash", "semicolon", "equal", "backslash"),
    *("left_bracket", "right_bracket", "grave_accent"),
)
BUTTONS = ("mouse_left", "mouse_right", "mouse_middle")
_NAMES = frozenset(KEYS + BUTTONS)


def _check(key: str) -> str:
    if key not in _NAMES:
        raise ValueError(
            f"there is no key or button called {key!r}{suggestion(key, sorted(_NAMES))}"
        )
    return key


class Input:
    """The state of the keys and mouse buttons. It changes only between ticks.

    A tap shorter than a tick still counts as pressed and held for one. `pointer` is the mouse's
    place on the screen, in the game's own pixels; a test may assign it.
    """

    pointer: Checked[VecLike, Vec2] = Checked(finite_vector)

    def __init__(self) -> None:
        self._events: deque[tuple[str, bool]] = deque()
        self._down: set[str] = set()
        self._pressed: set[str] = set()
        self._released: set[str] = set()
        self.pointer = (0, 0)

    def held(self, key: str) -> bool:
        """Whether the key is down in this tick."""
        return _check(key) in self._down or key in self._pressed

    def pressed(self, key: str) -> bool:
        """Whether the key went down just before this tick. Auto-repeat does not count."""
        return _check(key) in self._pressed

    def released(self, key: str) -> bool:
        """Whether the key came up just before this tick."""
        return _check(key) in self._released

    def direction(self) -> Vec2:
        """Where the arrows or WASD point: a vector of length 1, or zero."""
        held = self._down | self._pressed
        x = ("right" in held or "d" in held) - ("left" in held or "a" in held)
        y = ("down" in held or "s" in held) - ("up" in held or "w" in held)
        return Vec2(x, y).normalize()

    def press(self, key: str) -> None:
        """Push a key down from the next tick on, as the player would. For tests and demos."""
        self._events.append((_check(key), True))

    def release(self, key: str) -> None:
        """Let a key up again."""
        self._events.append((_check(key), False))

    def _advance(self) -> None:
        self._pressed.clear()
        self._released.clear()
        while self._events:
            key, down = self._events[0]
            if down and key in self._pressed:
                break  # a second tap gets a tick of its own
            self._events.popleft()
            if down:
                self._down.add(key)
                self._pressed.add(key)
            elif key in self._down:
                self._down.remove(key)
                self._released.add(key)

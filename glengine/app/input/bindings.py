"""The names of keys, buttons and sticks, and the actions that they are bound to."""

from collections.abc import Iterable, Mapping

from glengine.errors import suggestion

# GLFW's names. They go by a key's place on a US keyboard, so WASD is a cluster on any layout.
KEYS = (
    *"abcdefghijklmnopqrstuvwxyz0123456789",
    *(f"f{number}" for number in range(1, 13)),
    *(f"kp_{digit}" for digit in range(10)),
    *("kp_add", "kp_subtract", "kp_multiply", "kp_divide", "kp_decimal", "kp_enter"),
    *("left", "right", "up", "down", "space", "enter", "escape", "tab", "backspace"),
    *("insert", "delete", "home", "end", "page_up", "page_down", "caps_lock", "pause"),
    *(f"{side}_{key}" for side in ("left", "right") for key in ("shift", "control", "alt")),
    *("apostrophe", "comma", "minus", "period", "slash", "semicolon", "equal", "backslash"),
    *("left_bracket", "right_bracket", "grave_accent"),
)
BUTTONS = ("mouse_left", "mouse_right", "mouse_middle", "mouse_back", "mouse_forward")
PADS = range(1, 9)
PAD_BUTTONS = (  # in GLFW's order, and named as on an Xbox pad
    *("a", "b", "x", "y", "left_bumper", "right_bumper", "back", "start", "guide"),
    *("left_thumb", "right_thumb", "up", "right", "down", "left"),
)
TRIGGERS = ("left_trigger", "right_trigger")
STICKS = ("left_stick", "right_stick")
WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
PAD_CONTROLS = (*PAD_BUTTONS, *TRIGGERS, *(f"{stick}_{way}" for stick in STICKS for way in WAYS))

# Each name that a game can use, with the real controls that it stands for.
CONTROLS = {
    **{name: (name,) for name in KEYS + BUTTONS},
    **{f"pad_{part}": tuple(f"pad{pad}_{part}" for pad in PADS) for part in PAD_CONTROLS},
    **{f"pad{pad}_{part}": (f"pad{pad}_{part}",) for pad in PADS for part in PAD_CONTROLS},
}
MOVING = {
    f"move_{way}": (way, letter, f"pad_{way}", f"pad_left_stick_{way}")
    for way, letter in zip(WAYS, "adws", strict=True)
}


# Where a label is not simply the name's words, capitalised.
SIGNS = {
    **{"apostrophe": "'", "comma": ",", "minus": "-", "period": ".", "slash": "/"},
    **{"semicolon": ";", "equal": "=", "backslash": "\\", "grave_accent": "`"},
    **{"left_bracket": "[", "right_bracket": "]"},
    **{"kp_add": "Keypad +", "kp_subtract": "Keypad -", "kp_multiply": "Keypad *"},
    **{"kp_divide": "Keypad /", "kp_decimal": "Keypad ."},
}


def usual_label(control: str) -> str:
    """As on a US keyboard."""
    return SIGNS.get(control) or control.replace("kp_", "keypad_").replace("_", " ").title()


class Bindings:
    """An action stands for its controls, and for one of its own name that touch and tests press."""

    def __init__(self) -> None:
        self.actions: dict[str, tuple[str, ...]] = {}
        self._meanings = {name: frozenset(real) for name, real in CONTROLS.items()}
        self.update(MOVING)

    def update(self, bindings: Mapping[str, Iterable[str]]) -> None:
        checked = {action: _check(action, controls) for action, controls in bindings.items()}
        for action, controls in checked.items():
            self.actions[action] = controls
            real = (each for control in controls for each in CONTROLS[control])
            self._meanings[action] = frozenset((action, *real))

    def meaning_of(self, name: str) -> frozenset[str]:
        meaning = self._meanings.get(name)
        if meaning is None:
            hint = suggestion(name, self._meanings)
            raise ValueError(f"there is no key, button or action called {name!r}{hint}")
        return meaning

    def one_for(self, name: str) -> str:
        """The real control to press for a name. For any pad's, that is the first pad's."""
        self.meaning_of(name)
        return CONTROLS.get(name, (name,))[0]

    def actions_of(self, control: str) -> tuple[str, ...]:
        return tuple(action for action in self.actions if control in self._meanings[action])


def _check(action: str, controls: Iterable[str]) -> tuple[str, ...]:
    if not isinstance(action, str) or isinstance(controls, str):
        raise TypeError(f"expected an action's name and its controls, not {action!r}, {controls!r}")
    if action in CONTROLS:
        raise ValueError(f"{action!r} is a key or a button, so an action needs another name")
    listed = tuple(controls)
    for control in listed:
        if not (isinstance(control, str) and control in CONTROLS):
            hint = suggestion(control, CONTROLS)
            raise ValueError(f"{action}: there is no key or button called {control!r}{hint}")
    return listed

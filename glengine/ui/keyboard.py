"""An on-screen keyboard, for a player who has only a gamepad or a touch screen."""

from collections.abc import Callable
from functools import partial

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.graphics.canvas import Canvas
from glengine.ui.controls import Button
from glengine.ui.events import Event, Key, Text
from glengine.ui.layout import Panel, Row
from glengine.ui.style import Style

PLAIN = ("1234567890", "qwertyuiop", "asdfghjkl-", "zxcvbnm.:_")
SHIFTED = ("!?@#&+=*()", "QWERTYUIOP", "ASDFGHJKL/", "ZXCVBNM,;'")


class OnScreenKeyboard(Panel):
    def __init__(
        self,
        style: Style,
        send: Callable[[Event], object],
        on_done: Callable[[], object],
        *,
        has_enter: bool,
    ) -> None:
        color = None if "panel" in style.skins else style.sunken
        super().__init__(padding=style.gap, spacing=style.gap / 2, color=color)
        self._send, self._keys = send, list[Button]()
        side, gap = 1.8 * style.size, style.gap / 2
        for letters in PLAIN:
            # A keyboard is the same way round in any layout.
            keys = [
                Button(c, partial(self._press, len(self._keys) + n), width=side, height=side)
                for n, c in enumerate(letters)
            ]
            self._keys += keys
            self.add(Row(*keys[:: -1 if style.is_mirrored else 1], spacing=gap))
        actions: dict[str, Callable[[], object]] = {
            "Shift": self._shift,
            "Space": partial(send, Text(" ")),
            "Erase": partial(send, Key("backspace")),
            **({"Enter": partial(send, Text("\n"))} if has_enter else {}),
            "Done": on_done,
        }
        wide = (
            Button(text, do, width=side, height=side, grow=True) for text, do in actions.items()
        )
        self.add(Row(*wide, spacing=gap))

    def _press(self, number: int) -> None:
        self._send(Text(str(self._keys[number].text)))

    def _shift(self) -> None:
        letters = "".join(SHIFTED if self._keys[0].text == PLAIN[0][0] else PLAIN)
        for key, letter in zip(self._keys, letters, strict=True):
            key.text = letter


def draw_keyboard_icon(canvas: Canvas, style: Style, middle: Vec2) -> None:
    unit = style.size / 10
    frame = Rect.from_center(middle, (12 * unit, 9 * unit))
    canvas.rect(frame, color=style.faint, radius=unit, outline=unit / 2)
    for across in (-3, -1, 1, 3):
        canvas.circle(middle + Vec2(across, -1.5) * unit, 0.6 * unit, color=style.faint)
    bar = Rect.from_center(middle + Vec2(0, 1.5 * unit), (7 * unit, unit))
    canvas.rect(bar, color=style.faint)

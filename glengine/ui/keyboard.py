"""A keyboard on the screen, for a player who has only a gamepad or a finger."""

from collections.abc import Callable
from functools import partial

from glengine.ui.controls import Button
from glengine.ui.layout import Panel, Row
from glengine.ui.text_field import TextField
from glengine.ui.theme import Style

PLAIN = ("1234567890", "qwertyuiop", "asdfghjkl-", "zxcvbnm.:_")
SHIFTED = ("!?@#&+=*()", "QWERTYUIOP", "ASDFGHJKL/", "ZXCVBNM,;'")


class Keyboard(Panel):
    def __init__(self, field: TextField, style: Style, close: Callable[[], None]) -> None:
        super().__init__(padding=style.gap, spacing=style.gap / 2, color=style.sunken)
        self.field, self._close, self._keys = field, close, list[Button]()
        side, gap = 1.8 * style.size, style.gap / 2
        for letters in PLAIN:
            row = self.add(Row(spacing=gap))
            for letter in letters:
                press = partial(self._press, len(self._keys))
                self._keys.append(row.add(Button(letter, press, width=side, height=side)))
        actions: dict[str, Callable[[], object]] = {
            "Shift": self._shift,
            "Space": partial(field._type, " "),
            "Erase": partial(field._key, "backspace"),
            "Done": self._finish,
        }
        wide = (
            Button(text, do, width=side, height=side, grow=True) for text, do in actions.items()
        )
        self.add(Row(*wide, spacing=gap))

    def _press(self, number: int) -> None:
        self.field._type(str(self._keys[number].text))

    def _shift(self) -> None:
        letters = "".join(SHIFTED if self._keys[0].text == PLAIN[0][0] else PLAIN)
        for key, letter in zip(self._keys, letters, strict=True):
            key.text = letter

    def _finish(self) -> None:
        self._close()
        self.field._activate(by_pad=False)

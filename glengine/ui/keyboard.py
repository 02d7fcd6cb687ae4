"""An on-screen keyboard, for a player who has only a gamepad or a touch screen."""

from collections.abc import Callable
from functools import partial

from glengine.ui.controls import Button
from glengine.ui.layout import Panel, Row
from glengine.ui.theme import Style

PLAIN = ("1234567890", "qwertyuiop", "asdfghjkl-", "zxcvbnm.:_")
SHIFTED = ("!?@#&+=*()", "QWERTYUIOP", "ASDFGHJKL/", "ZXCVBNM,;'")


class OnScreenKeyboard(Panel):
    def __init__(
        self,
        style: Style,
        on_text: Callable[[str], object],
        on_key: Callable[[str], object],
        on_done: Callable[[], object],
    ) -> None:
        super().__init__(padding=style.gap, spacing=style.gap / 2, color=style.sunken)
        self._on_text, self._keys = on_text, list[Button]()
        side, gap = 1.8 * style.size, style.gap / 2
        for letters in PLAIN:
            row = self.add(Row(spacing=gap))
            for letter in letters:
                press = partial(self._press, len(self._keys))
                self._keys.append(row.add(Button(letter, press, width=side, height=side)))
        actions: dict[str, Callable[[], object]] = {
            "Shift": self._shift,
            "Space": partial(on_text, " "),
            "Erase": partial(on_key, "backspace"),
            "Done": on_done,
        }
        wide = (
            Button(text, do, width=side, height=side, grow=True) for text, do in actions.items()
        )
        self.add(Row(*wide, spacing=gap))

    def _press(self, number: int) -> None:
        self._on_text(str(self._keys[number].text))

    def _shift(self) -> None:
        letters = "".join(SHIFTED if self._keys[0].text == PLAIN[0][0] else PLAIN)
        for key, letter in zip(self._keys, letters, strict=True):
            key.text = letter

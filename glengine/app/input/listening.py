"""Lets `last_pressed` hear the keys that widgets take."""


class Listening:
    """A press that activates a widget is the exception, or a button that starts a wait for a key
    would end that wait too. It is heard only by a game that began to ask just after such a press.
    """

    def __init__(self) -> None:
        self.heard: str | None = None  # in this tick
        self._tick = 0
        self._asked_in = self._activated_in = -9
        self._is_waiting = False

    def begin_tick(self) -> None:
        self.heard, self._tick = None, self._tick + 1

    def note_taken(self, control: str, *, activates: bool) -> None:
        is_waiting = self._is_waiting and self._asked_in == self._tick - 1
        if control != "mouse_left" and (is_waiting or not activates):
            self.heard = control
        if activates:
            self._activated_in = self._tick

    def note_asked(self) -> None:
        if self._asked_in < self._tick - 1:
            self._is_waiting = self._activated_in >= self._tick - 1
        self._asked_in = self._tick

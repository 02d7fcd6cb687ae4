"""Text with a caret, a selection and a history. It knows nothing of how it looks."""

import re
from bisect import bisect_left, bisect_right
from collections import deque
from typing import NamedTuple

from glengine.text import segmentation

UNDO_STEPS = 100
LINE_ENDS = re.compile("\r\n|[\r\x85\u2028\u2029]")
UNTYPABLE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\ud800-\udfff\ufeff\u202a-\u202e\u2066-\u2069]")


class State(NamedTuple):
    text: str
    caret: int
    anchor: int  # the other end of the selection


class TextEditor:
    def __init__(self) -> None:
        self.text, self.caret, self.anchor = "", 0, 0
        self.edges = [0]  # of its graphemes, which are the places for the caret
        self._undone: list[State] = []
        self._history: deque[State] = deque(maxlen=UNDO_STEPS)
        self._last_kind = ""  # of the latest edit, which one of the same kind joins

    @property
    def selection(self) -> tuple[int, int]:
        return min(self.caret, self.anchor), max(self.caret, self.anchor)

    @property
    def selected(self) -> str:
        return self.text[slice(*self.selection)]

    def replace_all(self, text: str, *, keeps_history: bool) -> None:
        """The game has assigned it. The caret stays as far from the end as it was."""
        caret = max(len(text) - (len(self.text) - self.caret), 0)
        self._set(State(text, caret, caret))
        if not keeps_history:
            self._history.clear()
            self._undone.clear()

    def move_to(self, index: int, *, selects: bool) -> None:
        self.caret, self._last_kind = index, ""
        self.anchor = self.anchor if selects else index

    def beside(self, way: int, *, by_word: bool) -> int:
        """The next place for the caret, forward or back."""
        edges = self.edges
        if by_word:
            words = segmentation.word_edges(segmentation.clean(self.text))
            # Forward it stops at the ends of words, and back at their starts.
            edges = [e for e in words if not self.text[e - (way > 0) : e + (way < 0)].isspace()]
        if way > 0:
            return next(iter(edges[bisect_right(edges, self.caret) :]), len(self.text))
        return next(reversed(edges[: bisect_left(edges, self.caret)]), 0)

    def select_word(self, index: int) -> None:
        words = segmentation.word_edges(segmentation.clean(self.text))
        number = min(bisect_right(words, index), len(words) - 1)
        self.anchor, self.caret = words[max(number - 1, 0)], words[number]

    def insert(self, text: str, max_length: int, kind: str = "") -> None:
        """In place of the selection, as many whole characters as there is room for."""
        (start, end), old = self.selection, self.text
        room = max(max_length - len(old) + end - start, 0)
        if len(text) > room:
            edges = segmentation.grapheme_edges(text[: room + 1])
            text = text[: edges[bisect_right(edges, room) - 1]]
        if text or start < end:
            if not kind or kind != self._last_kind or start < end:
                self._history.append(self._state())
            self._undone.clear()
            self._set(State(old[:start] + text + old[end:], start + len(text), start + len(text)))
            self._last_kind = "" if text.isspace() else kind

    def delete(self, way: int, *, by_word: bool) -> None:
        """The selection, or else what is beside the caret."""
        start, end = self.selection
        if start == end:
            start, end = sorted((start, self.beside(way, by_word=by_word)))
        if start < end:
            if self._last_kind != "delete" or self.caret != self.anchor:
                self._history.append(self._state())
            self._undone.clear()
            self._set(State(self.text[:start] + self.text[end:], start, start))
            self._last_kind = "delete"

    def undo(self) -> None:
        if self._history:
            self._undone.append(self._state())
            self._set(self._history.pop())
        self._last_kind = ""

    def redo(self) -> None:
        if self._undone:
            self._history.append(self._state())
            self._set(self._undone.pop())
        self._last_kind = ""

    def _state(self) -> State:
        return State(self.text, self.caret, self.anchor)

    def _set(self, state: State) -> None:
        self.text = state.text
        self.edges = edges = segmentation.grapheme_edges(segmentation.clean(state.text))
        self.caret, self.anchor = (edges[bisect_left(edges, index)] for index in state[1:])


def typable(text: str, most: int, *, line_feed: str) -> str:
    """What a field takes of typed or pasted text. Only as much as could fit is looked at."""
    text = LINE_ENDS.sub("\n", text[: 2 * most + 2]).replace("\n", line_feed)
    return UNTYPABLE.sub("", text)

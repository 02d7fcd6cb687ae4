"""Where a field's text and caret are on the screen, and how keys and the pointer move the caret."""

import math
from contextlib import nullcontext

from glengine._ext.rect import Rect
from glengine._ext.text.paragraph import Paragraph
from glengine._ext.vec2 import Vec2
from glengine.assets.color import Color
from glengine.graphics.canvas import Canvas
from glengine.text import carets
from glengine.ui.events import Key
from glengine.ui.node import Node
from glengine.ui.text_editor import TextEditor

DOUBLE_CLICK = 0.4  # seconds


class TextBox:
    """Its lengths are in pixels. All that moves is decided in ticks, and never by `draw`."""

    def __init__(self, node: Node) -> None:
        self.editor, self._node = TextEditor(), node
        self._paragraph, self._laid_out_for = Paragraph(), tuple[object, ...]()
        self._scroll = Vec2()
        self._goal_x: float | None = None  # in ems, which up and down keep to
        self._last_press, self._drags_from = (-math.inf, -1), Vec2()  # its time and its caret

    @property
    def lines(self) -> int:
        return self._node.options.get("lines") or 1

    def show(self, text: str, *, keeps_history: bool) -> None:
        """Bring it up to date with the field."""
        if text != self.editor.text:
            self.editor.replace_all(text, keeps_history=keeps_history)
        style, width = self._node.style, self._wrap_width()
        if (wanted := (text, style, self._area().size, self.lines)) != self._laid_out_for:
            ems = math.inf if width is None else width / style.size + 1e-9
            self._paragraph, self._laid_out_for = style.typesetter.lay_out_plain(text, ems), wanted
            self._paragraph.widen(0 if width is None else width / style.size)
            self._follow_caret()

    def press(self, at: Vec2, *, selects: bool, time: float) -> None:
        index, (before, last_index) = self._index_at(at), self._last_press
        self.editor.move_to(index, selects=selects)
        if time - before < DOUBLE_CLICK and index == last_index:
            self.editor.select_word(index)
        self._last_press, self._drags_from, self._goal_x = (time, index), at, None

    def drag(self, at: Vec2) -> None:
        if at != self._drags_from or not self._node.rect.contains(at):
            self.editor.move_to(self._index_at(at), selects=True)
            self._drags_from = at
            self._follow_caret()

    def scroll(self, turns: float) -> bool:
        """Returns whether it moved."""
        before = self._scroll
        self._scroll_to(before - Vec2(0, turns * self._node.style.height * (self.lines > 1)))
        return self._scroll != before

    def move_caret(self, key: Key) -> bool:
        """Returns False if it is not a key for that, or leads out of the text."""
        editor, paragraph, name = self.editor, self._paragraph, key.name
        number, line = carets.line_of(paragraph, editor.caret, carets.START)
        goal_x, self._goal_x = self._goal_x, None
        if name in ("left", "right"):
            way = 1 if (name == "right") != line.right_to_left else -1
            index = editor.beside(way, by_word=key.shortcut)
            if editor.selected and not key.shift:
                index = editor.selection[way > 0]
        elif name in ("home", "end"):
            is_whole = key.shortcut or self.lines == 1
            places = editor.edges if is_whole else carets.carets_in(paragraph, number, editor.edges)
            index = places[-(name == "end")]
        elif name in ("up", "down", "page_up", "page_down") and self.lines > 1:
            step = (self.lines if name.startswith("page") else 1) * (1 if "down" in name else -1)
            goal = min(max(number + step, 0), paragraph.line_count - 1)
            if goal == number:
                return key.shift
            self._goal_x = x = (
                carets.caret_x(paragraph, line, editor.caret) if goal_x is None else goal_x
            )
            index = carets.caret_at(
                paragraph, x, paragraph.line(goal, 0)[5], carets.START, editor.edges
            )
        else:
            return False
        editor.move_to(index, selects=key.shift)
        self._follow_caret()
        return True

    def draw(self, canvas: Canvas, placeholder: object, color: Color, idle: float | None) -> None:
        """It has a caret and a selection unless `idle`, the time since the last input, is None."""
        style, editor, area, corner = self._node.style, self.editor, self._area(), self._corner()
        text, size, width = (
            self._paragraph if editor.text else placeholder,
            style.size,
            self._wrap_width(),
        )
        whole = style.measure(text, size, width)
        fits = whole.x <= area.width and whole.y <= area.height + 1
        with nullcontext() if fits else canvas.clip(area.inflate(2)):
            if idle is not None:
                for box, _ in carets.boxes(self._paragraph, *editor.selection, carets.START):
                    box = Rect(*(each * size for each in box)).move(corner)
                    canvas.rect(box, color=style.accent._replace(a=90))
            at = (
                corner
                if editor.text or not style.is_mirrored
                else Vec2(area.right - whole.x, area.y)
            )
            canvas.text(text, at, size=size, color=color, font=style.font, width=width)
            if idle is not None and idle % 1 < 0.6:
                caret = self._caret_rect().move(corner)
                bar = round(caret.x), caret.y, max(size / 10, 1), caret.height
                canvas.rect(bar, color=style.accent)

    def _area(self) -> Rect:
        """What the text is seen in."""
        rect, style = self._node.rect, self._node.style
        line = (style.typesetter.ascent + style.typesetter.descent) * style.size
        top = max(((rect.height if self.lines == 1 else style.height) - line) / 2, 0)
        width = max(rect.width - 2 * style.size - style.gap, 1)
        area = Rect(rect.x + style.gap, rect.y + top, width, max(rect.height - 2 * top, line))
        return style.mirror(area, rect)

    def _wrap_width(self) -> float | None:
        return self._area().width if self.lines > 1 else None

    def _corner(self) -> Vec2:
        """The paragraph's top left. Text that runs from the right lies against that side."""
        area, style = self._area(), self._node.style
        is_leftward = style.is_mirrored or self._paragraph.line(0, 0)[7]
        spare = max(area.width - self._paragraph.width * style.size, 0)
        return Vec2(area.x + spare * is_leftward, area.y) - self._scroll

    def _index_at(self, at: Vec2) -> int:
        x, y = (at - self._corner()) / self._node.style.size
        return carets.caret_at(self._paragraph, x, y, carets.START, self.editor.edges)

    def _caret_rect(self) -> Rect:
        size, (_, line) = (
            self._node.style.size,
            carets.line_of(self._paragraph, self.editor.caret, carets.START),
        )
        x = carets.caret_x(self._paragraph, line, self.editor.caret)
        return Rect(x * size, line.top * size, 0, (line.bottom - line.top) * size)

    def _follow_caret(self) -> None:
        caret, (width, height), (x, y) = self._caret_rect(), self._area().size, self._scroll
        self._scroll_to(
            Vec2(min(max(x, caret.x - width), caret.x), min(max(y, caret.bottom - height), caret.y))
        )

    def _scroll_to(self, scroll: Vec2) -> None:
        whole = Vec2(self._paragraph.width, self._paragraph.height) * self._node.style.size
        room = whole - self._area().size
        self._scroll = Rect(0, 0, max(room.x, 0), max(room.y, 0)).clamp(scroll)

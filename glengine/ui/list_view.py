"""A list that has widgets only for the rows in view."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from glengine._core.validation import Checked, whole_number
from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.graphics.canvas import Canvas
from glengine.ui.displays import Label
from glengine.ui.events import Activate, Event, Key, Reveal, Tick
from glengine.ui.node import Node, Traits, snap_to_pixels
from glengine.ui.scroll_view import Scrolling
from glengine.ui.style import Style
from glengine.ui.widget import Callback, Widget, call, check_callback, check_length, node_of

MAX_ITEMS = 10_000_000
ROWS, EMS = 8, 12  # its size, unless it is given one


def check_items(value: Sequence[Any], name: str) -> Sequence[Any]:
    if isinstance(value, str | dict) or not (
        hasattr(value, "__len__") and hasattr(value, "__getitem__")
    ):
        raise TypeError(f"{name} must be a list or another sequence, not {value!r:.60}")
    if len(value) > MAX_ITEMS:
        raise ValueError(f"there can be {MAX_ITEMS:,} {name}, not {len(value):,}")
    return value


class ListRow(Widget):
    """The frame around what a game made for one item."""

    _widget_traits = Traits(part="row", blocks_pointer=True)

    def __init__(self, item: object, content: Widget, choose: Callable[[], object]) -> None:
        super().__init__()
        self.item, self.is_selected, self._choose = item, False, choose
        self._widget_node.add(node_of(content))

    def _content_size(self, style: Style) -> Vec2:
        size = self._widget_node.children[0].measure(style)
        return Vec2(size.x + 2 * style.gap, max(size.y + style.gap / 2, 1.7 * style.size))

    def _arrange_children(self, style: Style) -> list[tuple[Node, Rect]]:
        rect, places = self._rect, []
        for child, size in self._widget_node.measure_children():
            size = Vec2(child.widget.width or max(rect.width - 2 * style.gap, 0), size.y)
            places.append(
                (child, snap_to_pixels(Vec2(rect.x + style.gap, rect.center.y - size.y / 2), size))
            )
        return places

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        look = "selected" if self.is_selected and state != "disabled" else state
        if not style.draw_skin(canvas, "row", self._rect, look) and look not in (
            "idle",
            "disabled",
        ):
            color = style.control if look == "hovered" else style.chosen
            canvas.rect(self._rect, color=color, radius=style.radius)

    def _handle_input(self, event: Event) -> bool:
        is_chosen = isinstance(event, Activate) and self._widget_node.takes_focus
        if is_chosen:
            self._choose()
        return is_chosen


class ListView(Scrolling):
    """A scrolling list of any number of `items`. `make_row(item)` gives the widget for one.

    Rows are made as they come into view, and are all as high as the first, or `row_height`. When
    the player picks one, `selected` becomes its index and `on_select(item)` is called. The list
    follows items that are added, removed or replaced. After a change inside one, assign `items`.
    """

    items: Checked[Sequence[Any], Sequence[Any]] = Checked(check_items)
    make_row: Checked[Any, Callback] = Checked(check_callback)
    row_height: Checked[float | None, float | None] = Checked(check_length)
    selected: Checked[int | None, int | None] = Checked(
        lambda value, name: None if value is None else whole_number(value, name)
    )
    on_select: Checked[Any, Callback] = Checked(check_callback)

    _widget_traits = Traits(part="list", blocks_pointer=True, ticks=True)

    def __init__(
        self,
        items: Sequence[Any],
        make_row: Callable[[Any], Widget] = Label,
        *,
        row_height: float | None = None,
        selected: int | None = None,
        on_select: Callable[[Any], object] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self._to_reveal: int | None = None  # a row, when it is next laid out
        self._rows: dict[int, ListRow] = {}
        self._count, self._pitch, self._made_for = 0, 1.0, range(0)
        self._first: tuple[Style, Vec2] | None = None  # the size of the first row in a style
        self.items, self.make_row, self.row_height = items, make_row, row_height
        self.selected, self.on_select = selected, on_select

    def scroll_to(self, index: int) -> None:
        """Bring a row into view. -1 is the last."""
        if index == -1 and not len(self.items):
            return
        if not -len(self.items) <= whole_number(index, "index", -MAX_ITEMS) < len(self.items):
            raise IndexError(f"the list has no row {index}: it has {len(self.items)}")
        self._notice_changes()
        self._to_reveal = index % len(self.items)
        self._widget_node.invalidate()

    def focus(self) -> None:
        """Give the focus to the selected row, or else to the top one, and scroll that into view."""
        super().focus()
        if self.selected is not None:
            self._go_to_row(self.selected, 0)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in ("items", "make_row", "on_select"):
            self._first = None
            for row in self._rows.values():
                row.item = self  # which no item is, so it is made again

    def _content_size(self, style: Style) -> Vec2:
        self._count = len(self.items)
        if self.selected is not None and self.selected >= self._count:
            self.selected = None
        if self._count and (self._first is None or self._first[0] is not style):
            self._first = style, node_of(self._row(0)).measure(self._widget_node.inner_style)
        width, height = self._first[1] if self._first else (0, style.height)
        self._pitch = round(self.row_height or height) or 1
        return self._fitted_size(
            Vec2(max(width + style.size, EMS * style.size), ROWS * self._pitch), style
        )

    def _arrange_children(self, style: Style) -> list[tuple[Node, Rect]]:
        viewport = self._set_extent(Vec2(0, self._count * self._pitch), style)
        if self._to_reveal is not None:
            self._widget_node.send(Reveal(self._row_rect(self._to_reveal)))
        self._to_reveal = None
        self._made_for, focused = self._wanted(), self._focused_row()
        kept = {*self._made_for, *([focused[0]] if focused and focused[0] < self._count else [])}
        for index in self._rows.keys() - kept:
            self._widget_node.remove(node_of(self._rows.pop(index)))
        places = []
        for index in sorted(kept):
            row = self._row(index)
            row.is_selected = index == self.selected
            node_of(row).measure(self._widget_node.inner_style)
            rect = self._row_rect(index)
            places.append((node_of(row), Rect(viewport.x, rect.y, rect.width, rect.height)))
        self._widget_node.children[:] = [node for node, _ in places]
        if focused is not None and self._count:  # its row may have been made again
            self._choose_in_row(min(focused[0], max(kept)), focused[1])
        return places

    def _scroll_to(self, offset: Vec2) -> bool:
        has_moved = super()._scroll_to(offset)
        if self._wanted() != self._made_for:
            self._widget_node.invalidate()
        return has_moved

    def _draw(self, canvas: Canvas, style: Style, state: str) -> None:
        style.draw_skin(canvas, "list", self._rect, state)
        super()._draw(canvas, style, state)

    def _handle_input(self, event: Event) -> bool:
        if isinstance(event, Tick):
            self._notice_changes()
        if isinstance(event, Key) and (focused := self._focused_row()) is not None:
            (index, number), page = focused, max(int(self._viewport().height / self._pitch) - 1, 1)
            steps = {"up": -1, "down": 1, "page_up": -page, "page_down": page}
            steps |= {"home": -self._count, "end": self._count}
            if event.name in steps and len(self.items):
                goal = min(max(index + steps[event.name], 0), len(self.items) - 1)
                self._go_to_row(goal, number)
                return goal != index or event.name not in ("up", "down")
            if event.name in ("left", "right"):
                number += 1 if event.name == self._widget_node.style.side("right") else -1
                return 0 <= number < len(self._controls_in(index)) and self._choose_in_row(
                    index, number
                )
        return super()._handle_input(event)

    def _wanted(self) -> range:
        """The rows in view, and one more each way for the focus to move to."""
        top, pitch = self._offset.y, self._pitch
        height = min(self._viewport().height, self._widget_tree().scene.app.size[1] * 2)
        return range(
            max(int(top / pitch) - 1, 0), min(math.ceil((top + height) / pitch) + 1, self._count)
        )

    def _row_rect(self, index: int) -> Rect:
        viewport = self._viewport()
        return Rect(viewport.x, viewport.y + index * self._pitch, viewport.width, self._pitch)

    def _is_stale(self, index: int, row: ListRow) -> bool:
        # Other sequences may give a new object each time.
        is_list = isinstance(self.items, list)
        return row.item is self or (is_list and row.item is not self.items[index])

    def _notice_changes(self) -> None:
        rows = self._rows.items()
        if len(self.items) != self._count:
            if not isinstance(self.items, list):
                self.items = self.items
            self._widget_node.invalidate()
        elif any(self._is_stale(index, row) for index, row in rows):
            self._widget_node.invalidate()

    def _row(self, index: int) -> ListRow:
        row, node = self._rows.get(index), self._widget_node
        if row is None or self._is_stale(index, row):
            if row is not None:
                node.remove(node_of(self._rows.pop(index)))
            item = self.items[index]
            content = (self.make_row or Label)(item)
            if not isinstance(content, Widget):
                raise TypeError(f"make_row must return a widget, not {content!r:.60}")
            if (old := node_of(content).parent) is not None and isinstance(old.widget, ListRow):
                old.remove(node_of(content))  # a game may keep a widget for each item
            row = self._rows[index] = ListRow(item, content, partial(self._select, index))
            has_controls = any(each.takes_focus for each in node_of(content).walk())
            node_of(row).set_traits(takes_focus=self.on_select is not None or not has_controls)
            node.add(node_of(row))
        return row

    def _select(self, index: int) -> None:
        if index < len(self.items) and not self._is_stale(index, self._rows[index]):
            self.selected = index
            call(self.on_select, self.items[index])

    def _controls_in(self, index: int) -> list[Node]:
        return [each for each in node_of(self._rows[index]).walk() if each.takes_focus]

    def _focused_row(self) -> tuple[int, int] | None:
        """The index of the row that has the focus, and the number of the control in it."""
        focus = self._widget_tree().focus
        current = focus.current
        for index, row in self._rows.items():
            if current is not None and node_of(row) in current.lineage():
                return index, self._controls_in(index).index(current)
        return None

    def _go_to_row(self, index: int, number: int) -> None:
        self.scroll_to(index)
        self._widget_tree().lay_out()
        if index in self._rows:  # as it is unless the list is hidden
            self._choose_in_row(index, number)

    def _choose_in_row(self, index: int, number: int) -> bool:
        if controls := self._controls_in(index):
            self._widget_tree().focus.chosen = controls[min(number, len(controls) - 1)]
        return bool(controls)

"""Offers the app's input to a scene's widgets, and has them drawn as that leaves them."""

from glengine._ext.rect import Rect
from glengine._ext.vec2 import Vec2
from glengine.graphics.canvas import Canvas
from glengine.ui.dragging import Carried, source_of
from glengine.ui.events import Activate, Control, Key, Text, Tick, Wheel
from glengine.ui.host import HostDevices, HostScene
from glengine.ui.navigation import ACTIVATE_KEYS, DIRECTIONS, is_function_key, key_for
from glengine.ui.node import Node
from glengine.ui.painting import Marks, draw_carried, draw_node, draw_tree
from glengine.ui.pointing import Gesture
from glengine.ui.tooltips import Tooltips
from glengine.ui.tree import WidgetTree

REPEAT_DELAY, REPEAT_INTERVAL = 0.4, 0.08  # seconds, for a key that is held
REPEATING_KEYS = (*DIRECTIONS, "backspace", "delete", "page_up", "page_down")
PICK_UP_KEYS = ("space", "pad_x")


class InputRouter:
    """`press`, `type` and `scroll` return whether a widget used the input.

    Each lays the widgets out first, so that a replay does not depend on when frames were drawn.
    """

    def __init__(self, scene: HostScene, devices: HostDevices) -> None:
        self.tree, self._devices = WidgetTree(scene, devices), devices
        self.activations = 0  # how often the player has clicked a widget, or pressed Enter on one
        self._tooltips = Tooltips(self.tree)
        self._gesture: Gesture | None = None
        self._picked: Carried | None = None  # by a key
        self._held: tuple[str, float] | None = None  # a control, and the time until it repeats
        self._keys_since: Vec2 | None = None  # where the pointer has lain since a key was used
        self._was_listening = False  # in this tick

    def press(self, control: str) -> bool:
        tree = self.tree
        tree.lay_out()
        if tree.listener is not None and tree.listener.send(Control(control)):
            self._was_listening = True
            return True
        if control == "mouse_left":
            return self._press_pointer()
        if used := self._press_key(*key_for(control)):
            tree.idle_time, self._held = 0.0, (control, REPEAT_DELAY)
            self._keys_since = tree.scene.input.pointer
        return used or (tree.modal is not None and not is_function_key(control))

    def release(self, control: str, *, live: bool) -> None:
        """It is not `live` if its scene has been covered, or the window has lost the focus."""
        if self._held is not None and self._held[0] == control:
            self._held = None
        if control == "mouse_left":
            gesture, self._gesture = self._gesture, None
            if gesture is not None and live:
                self.tree.lay_out()
                self.activations += gesture.finish()

    def type(self, text: str) -> bool:
        tree = self.tree
        tree.lay_out()
        if self._was_listening:
            return True
        target = tree.text_target
        return (target is not None and target.send(Text(text))) or tree.modal is not None

    def scroll(self, turns: Vec2) -> bool:
        tree = self.tree
        if self._devices.is_modifier_down("shift") and not turns.x:
            turns = Vec2(turns.y, 0)
        target = tree.target_at(tree.scene.input.pointer)
        menu = tree.popup.node if tree.popup is not None and tree.popup.is_menu else None
        is_used = target is not None and menu in (None, target.root) and target.bubble(Wheel(turns))
        return is_used or menu is not None or tree.modal is not None

    def tick(self) -> None:
        tree, dt = self.tree, self._devices.dt
        tree.lay_out()
        tree.time, tree.idle_time = tree.time + dt, tree.idle_time + dt
        self._was_listening = False
        if tree.popup is not None and tree.popup.owner.root.tree is not tree:
            tree.close_popup()
        if tree.listener is not None and not tree.holds(tree.listener):
            tree.listener = None
        if self._picked is not None and tree.focus.current is None:
            self._picked = None
        if self._gesture is not None:
            self._gesture.follow()
        for node in tree.ticking():
            if node.root.tree is tree:  # one before it may have taken it away
                node.send(Tick(dt))
        self._repeat(dt)
        self._follow_tooltips(dt)

    def draw(self, canvas: Canvas, *, live: bool) -> None:
        """Hover and focus are shown only if it is `live`, which a covered scene is not."""
        tree, carried = self.tree, self._carried()
        tree.lay_out()
        if not live:
            draw_tree(canvas, tree, Marks())
        elif carried is not None:
            target = carried.target(tree)
            ringed = tree.focus.current if carried.grip is None else target
            draw_tree(canvas, tree, Marks(target, None, ringed, carried.source))
            draw_carried(canvas, tree, carried)
        else:
            hovered, pressed = (
                tree.target_at(tree.scene.input.pointer),
                None if self._gesture is None else self._gesture.pressed,
            )
            draw_tree(canvas, tree, Marks(hovered, pressed, tree.focus.current))
            if (tooltip := self._tooltips.laid_out()) is not None:
                draw_node(canvas, tooltip, Rect(0, 0, *tree.scene.app.size), Marks())

    def _carried(self) -> Carried | None:
        return self._picked if self._gesture is None else self._gesture.carried

    def _press_pointer(self) -> bool:
        tree, focus = self.tree, self.tree.focus
        target, popup = tree.target_at(tree.scene.input.pointer), tree.popup
        tree.idle_time, self._picked, self._keys_since = 0.0, None, None
        if popup is not None and (target is None or target.root is not popup.node):
            tree.close_popup()
            if popup.is_menu:
                return True
        if focus.chosen not in focus.controls():
            focus.chosen = None
        if target is None:
            return tree.modal is not None
        if focus.can_have(target) and (tree.takes_keys(target) or target.traits.takes_text):
            focus.chosen = target
        self._gesture = Gesture(tree, target, shift=self._devices.is_modifier_down("shift"))
        return True

    def _press_key(self, name: str, by_pad: bool) -> bool:
        tree, is_down = self.tree, self._devices.is_modifier_down
        tree.lay_out()
        if name == "escape" and self._carried() is not None:
            self._gesture = self._picked = None
            return True
        if name == "escape" and tree.popup is not None:
            tree.close_popup()
            return True
        # Windows reports AltGr as Ctrl and Alt.
        is_shortcut = is_down("command") or (is_down("control") and not is_down("alt"))
        key, focus, popup = (
            Key(name, is_down("shift"), is_shortcut, by_pad),
            tree.focus.current,
            tree.popup,
        )
        if not name or (first := focus or tree.modal) is None:
            return False
        if first.bubble(key) or (popup and name not in DIRECTIONS and popup.owner.send(key)):
            return True
        return focus is not None and self._navigate(focus, key)

    def _navigate(self, start: Node, key: Key) -> bool:
        focus = self.tree.focus
        if key.name in (*ACTIVATE_KEYS, *PICK_UP_KEYS):
            return self._activate(start, key.name, key.by_pad)
        if start not in focus.controls():  # a text field that was clicked gives the keys back
            if key.name.startswith("pad_"):
                return False
            focus.chosen = None
        elif key.name in DIRECTIONS:
            focus.move(start, key.name)
        elif key.name == "tab":
            focus.move_on(start, -1 if key.shift else 1)
        else:
            return False
        return True

    def _activate(self, node: Node, name: str, by_pad: bool) -> bool:
        focus, source = self.tree.focus, source_of(node.lineage())
        if self._picked is not None:
            picked, self._picked = self._picked, None
            picked.drop(self.tree)
            return True
        if name in ACTIVATE_KEYS and not (source and name in PICK_UP_KEYS):
            focus.chosen = node if node in focus.controls() else None
            self.activations += 1
            if node.send(Activate(by_pad)) or source is None:
                return True
        if source is not None:
            focus.chosen, self._picked = node, Carried(source, source.options["drag_data"], None)
        return source is not None

    def _repeat(self, dt: float) -> None:
        if self._held is not None:
            control, wait = self._held
            self._held = control, (wait - dt if wait > dt else REPEAT_INTERVAL)
            name, by_pad = key_for(control)
            if wait <= dt and name in REPEATING_KEYS:
                self.tree.idle_time = 0.0
                self._press_key(name, by_pad)

    def _follow_tooltips(self, dt: float) -> None:
        tree, pointer = self.tree, self.tree.scene.input.pointer
        if self._keys_since != pointer:
            self._keys_since = None
        if self._carried() or tree.listener or (self._gesture and not self._gesture.pressed):
            self._tooltips.follow((), dt)
        elif self._keys_since is None:
            self._tooltips.follow(tree.under(pointer), dt)
        else:
            self._tooltips.follow(
                () if (focus := tree.focus.current) is None else focus.lineage(), dt
            )

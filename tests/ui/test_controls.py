import numpy as np
import pytest
from support import noise

import glengine as ge
from glengine import ui


class Form(ge.Scene):
    def start(self):
        self._log = log = []
        self.name = ui.TextField(max_length=8, on_submit=lambda text: log.append(f"<{text}>"))
        self.volume = ui.Slider(4, high=10, step=2, on_change=log.append)
        self.sound = ui.Toggle("Sound", on_change=log.append)
        self.ok, self.no = (ui.Button(t, lambda t=t: log.append(t)) for t in ("OK", "No"))
        self.panel = self.ui.add(
            ui.Panel(self.name, self.volume, self.sound, ui.Row(self.ok, self.no))
        )

    @ge.on(ge.events.Pressed)
    def leaked(self, event):
        self._log.append(f"game: {event.control}")

    @ge.on(ge.events.Tap)
    @ge.on(ge.events.Typed)
    def leaked_too(self, event):
        self._log.append(f"game: {type(event).__name__}")


@pytest.fixture(params=[False, True], ids=["plain", "checked"])
def app(request):
    class Quiet(Form):
        leaked = leaked_too = None

    with ge.App(Quiet if request.param else Form, headless=True, check=request.param) as app:
        yield app


def tap(app, *controls):
    for control in controls:
        app.input.press(control)
        app.step()
        app.input.release(control)
        app.step()


def click(app, point):
    app.input.pointer = point
    tap(app, "mouse_left")


def test_rows_columns_and_anchors(stage):
    scene = stage((400, 300)).scene
    a, b, c = ui.Widget(width=30, height=10), ui.Widget(grow=True), ui.Widget(width=50, height=40)
    row = ui.Row(a, b, c, spacing=5, width=200)
    below = ui.Widget(height=7)
    panel = scene.ui.add(
        ui.Panel(row, below, padding=10, spacing=3), "bottom_right", margin=(20, 4)
    )
    assert tuple(panel.rect) == (160, 226, 220, 70) and tuple(below.rect) == (170, 279, 200, 7)
    assert [tuple(w.rect) for w in (a, b, c)] == [
        (170, 251, 30, 10),
        (205, 236, 110, 40),
        (320, 236, 50, 40),
    ]
    row.align, b.visible = "end", False
    assert (tuple(a.rect), c.rect.x) == ((170, 266, 30, 10), 205)
    label = scene.ui.add(ui.Label("one two", size=20), "top")
    assert label.rect.center.x == pytest.approx(200, abs=1) and label.rect.height == 25
    label.width = 40
    assert label.rect.height == 50


def test_by_mouse(app):
    form = app.scene
    click(app, form.ok.rect.center)
    click(app, form.sound.rect.center)
    click(app, (form.panel.rect.x + 3, form.panel.rect.center.y))
    app.input.pointer = form.volume.rect.center - (45, 0)
    app.input.press("mouse_left")
    app.step()
    app.input.pointer = (790, 5)
    app.step()
    app.input.release("mouse_left")
    app.step()
    app.input.pointer = form.no.rect.center
    app.input.press("mouse_left")
    app.step()
    app.input.pointer = form.ok.rect.center  # it is let go elsewhere
    app.input.release("mouse_left")
    app.step()
    form.ok.enabled = False
    click(app, form.ok.rect.center)
    assert form._log == ["OK", True, 2, 10]


@pytest.mark.parametrize(
    "keys", ["down right left up enter", "pad_down pad_right pad_left pad_up pad_a"]
)
def test_by_keyboard_and_by_gamepad(app, keys):
    (down, right, left, up, use), form = keys.split(), app.scene
    tap(app, down, right, left, left, down, use, down, use, right, use, right)
    assert form._log == [6, 4, 2, True, "OK", "No"] and form.ui.focused is form.ok
    tap(app, down)
    assert form.ui.focused is form.name
    form.ok.enabled = False
    tap(app, up)
    assert form.ui.focused is form.no


def test_tab_and_a_stick_that_repeats(app):
    form = app.scene
    tap(app, "tab", "tab")
    app.input.press("left_shift")
    tap(app, "tab")
    assert form.ui.focused is form.volume
    app.input.tilt("left_stick", (0.9, 0))
    app.step(20)
    assert form.volume.value == 6 and not app.input.direction()
    app.step(30)
    assert form.volume.value == 10


def test_editing(app):
    form = app.scene
    app.input.type("ad\n")
    tap(app, "left", "w", "space")
    app.input.type("b永")
    tap(app, "backspace", "end")
    app.input.type("efghijkl")
    tap(app, "home", "delete", "enter")
    assert form._log == ["<bdefghi>"]
    click(app, (form.name.rect.x + 10 + ge.measure_text("bde").x, form.name.rect.center.y))
    app.input.type("!")
    app.step()
    assert form.name.text == "bde!fghi"


def test_typing_by_gamepad_and_by_touch(app):
    form = app.scene
    tap(app, "pad_a", "pad_down", "pad_right", "pad_a", "pad_b")
    assert form.name.text == "w" and form.ui.focused is form.name
    click(app, (form.name.rect.right - 20, form.name.rect.center.y))
    for wanted in ("Shift", "Z", "Z", "Erase", "Space", "Done"):
        keys = [node.widget for node in form.ui._tree.focus.controls()]
        click(app, next(key for key in keys if key.text == wanted).rect.center)
    assert form._log == ["<wZ >"] and form.ui._tree.popup is None


def test_what_the_widgets_do_not_use_reaches_the_game():
    with ge.App(Form, headless=True) as app:
        form = app.scene
        click(app, (3, 3))
        form.ui.remove(form.panel)
        form.ui.add(form.panel, keys=False)
        click(app, form.ok.rect.center)
        tap(app, "down", "space")
        assert form._log == ["game: mouse_left", "game: Tap", "OK", "game: down", "game: space"]
        click(app, form.name.rect.center)
        tap(app, "a", "escape", "a")
        assert form._log[5:] == ["game: a"]


def test_a_press_does_not_carry_into_the_next_scene():
    with ge.App(Form, headless=True) as app:
        first = app.scene
        first.ok.on_click = lambda: app.push(Form)
        first.ok.focus()
        for _ in range(2):
            app.input.press("space")
            app.input.release("space")
        app.step(3)
        assert len(app._parts.stack.runners) == 2 and app.scene._log == []
        app.pop()
        first.volume.focus()
        app.input.press("left")
        app.step()
        app.push(Form)
        app.input.release("left")
        app.step()
        app.pop()
        app.step(60)
        assert first._log == [2]


def test_a_replay_works_the_widgets_again(tmp_path):
    with ge.App(Form, headless=True, record=tmp_path / "run") as app:
        app.input.type("hi")
        tap(app, "enter")
        click(app, app.scene.no.rect.center)
    with ge.App(Form, headless=True, replay=tmp_path / "run") as app:
        app.step(99)
        assert app.scene._log == ["<hi>", "No"]


@pytest.mark.gl
def test_how_they_look(stage):
    app, image = stage((300, 200), pixel_art=True), noise(9, 9)
    app.scene.ui.theme = ui.Theme(accent="red", control="blue", radius=0)
    bar, field = ui.ProgressBar(0.25), ui.TextField("W" * 90)
    panel = app.scene.ui.add(ui.Panel(bar, field, image=image, border=4, width=248))
    pixels, (x, y, width, height) = app.screenshot(), map(int, bar.rect)
    assert (pixels[y + height // 2, x : x + width, 0] > 200).tolist() == [True] * 50 + [False] * 150
    assert (pixels[int(panel.rect.y) :, int(panel.rect.x) :][:4, :4] == image.pixels[:4, :4]).all()
    columns = np.flatnonzero((pixels[int(field.rect.center.y), :, :3] > 200).all(axis=1))
    assert field.rect.x < columns[columns > 40].min() < 80 and len(columns) > 20


@pytest.mark.gl
def test_a_picture_is_scaled_to_its_width(stage):
    app, image = stage((40, 40), pixel_art=True), noise(4, 2)
    picture = app.scene.ui.add(ui.Picture(image, width=12), "top_left", margin=0)
    assert tuple(picture.rect) == (0, 0, 12, 6)
    assert (app.screenshot()[:6:3, :12:3] == image.pixels).all()


def test_mistakes(stage):
    scene, label = stage().scene, ui.Label("a")
    row = ui.Row(label)
    for mistake, error, message in [
        (lambda: label.rect, ge.Error, "add it to a scene's ui"),
        (lambda: scene.ui.add(label), ValueError, "is in use"),
        (lambda: row.add(row), ValueError, "is in use"),
        (lambda: ui.Column([label]), TypeError, "expected a widget"),
        (lambda: scene.ui.add(row, "centre"), ValueError, "did you mean 'center'"),
        (lambda: ui.Button("a", "quit"), TypeError, "on_click must be a function"),
        (lambda: ui.Slider(5), ValueError, "from 0 to 1"),
        (lambda: ui.Theme(accent="rde"), ValueError, "did you mean 'red'"),
        (
            lambda: setattr(scene.ui, "theme", ui.Theme(font="a.ttf")),
            ge.FileError,
            "does not exist",
        ),
    ]:
        with pytest.raises(error, match=message):
            mistake()

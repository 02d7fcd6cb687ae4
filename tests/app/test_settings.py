"""The window's settings with no window, in replays, and in games that use their names."""

import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import RED, flat

import glengine as ge
from glengine.events import FilesDropped

SETTINGS = ("title", "icon", "cursor", "window_size", "vsync", "monitor", "monitors", "clipboard")


@pytest.fixture
def app():
    with ge.App(ge.Scene, size=(200, 100), title="First", headless=True) as app:
        yield app


def test_a_headless_app_takes_every_setting(app, tmp_path):
    monitors = [ge.Monitor("headless", (1920, 1080))]
    usual = ["First", None, "normal", (200, 100), True, 0, monitors, ""]
    assert [getattr(app, name) for name in SETTINGS] == usual
    flat(8, 8).save(path := tmp_path / "aim.png")
    for name, values in {
        "title": ["第二", ""],
        "icon": [flat(3, 9), path, str(path), None],
        "cursor": ["hidden", "captured", path, (flat(4, 4), (3, 0)), "normal"],
        "window_size": [(640, 480)],
        "vsync": [False],
        "clipboard": ["a\nb 😀"],
    }.items():
        for value in values:
            setattr(app, name, value)
            assert getattr(app, name) == value and name not in vars(app)
    app.monitor, app.fullscreen = 3, True
    assert (app.monitor, app.fullscreen, app.size) == (0, False, (200, 100))


@pytest.mark.gl
def test_an_expanding_screen_follows_a_headless_window():
    with ge.App(ge.Scene, headless=True, resize="expand") as app:
        app.window_size = (50, 40)
        app.draw()
        assert app.size == (50, 40) and app.screenshot().shape == (40, 50, 4)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("title", 5, "expected a string"),
        ("title", "a\0b", "NUL"),
        ("clipboard", "\ud800", "surrogates"),
        ("clipboard", [1, 2], "expected a string"),
        ("cursor", "hiden", "did you mean 'hidden'"),
        ("cursor", 0, "expected a ge.Image"),
        ("cursor", (3, 4), "expected a ge.Image"),
        ("cursor", ge.Vec2(3, 4), "expected a ge.Image"),
        ("cursor", (flat(4, 4), (4, 0)), r"hotspot \(4, 0\) is outside"),
        ("cursor", (flat(4, 4), None), r"hotspot must be \(x, y\)"),
        ("cursor", flat(300, 4), "at most 256"),
        ("icon", "missing.png", "missing.png"),
        ("window_size", (0, 5), "width must be from 1"),
        ("window_size", "large", r"must be \(width, height\)"),
        ("vsync", "adaptive", "True or False"),
        ("monitor", -1, "at least 0"),
        ("monitors", [1], "only be read"),
    ],
)
def test_any_other_value_warns_once_a_line_and_is_kept_for_the_game(app, name, value, cause):
    before = getattr(app, name)
    with pytest.warns(UserWarning, match=rf"app\.{name} = .* has no effect: .*{cause}") as caught:
        for _ in range(3):
            setattr(app, name, value)
        setattr(app, name, value)
    assert [each.filename for each in caught] == [__file__] * 2 and getattr(app, name) is value
    delattr(app, name)
    assert getattr(app, name) == before


def test_a_window_size_is_rounded(app):
    app.window_size = (800 * 1.5, 600.4)
    assert repr(app.window_size) == "(1200, 600)"
    app.window_size = ge.Vec2(320, 200) * 2
    assert repr(app.window_size) == "(640, 400)"


def test_a_setting_from_another_thread_or_after_closing_only_warns(app):
    with pytest.warns(UserWarning, match="only from the thread"):
        thread = threading.Thread(target=setattr, args=(app, "title", "late"))
        thread.start()
        thread.join()
    app.close()
    with pytest.warns(UserWarning, match="the app is closed"):
        app.cursor = "hidden"
    assert (app.title, app.cursor) == ("late", "hidden")


def test_a_subclass_keeps_its_own_meaning_of_the_names():
    class Game(ge.App):
        title = 7
        cursor: int
        score: int

        def __init__(self):
            self.clipboard = []
            super().__init__(ge.Scene, title="Real", headless=True)
            self.cursor, self.lives = 0, 3

        def icon(self):
            return "mine"

        @property
        def window_size(self):
            return "wide"

    with Game() as game:
        game.title += 1
        game.cursor += 2
        game.clipboard += ["tile"]
        game.score, game.lives, game._anything = 1, 2, 3
        game.step()
        seen = game.title, game.cursor, game.clipboard, game.icon(), game.window_size
        assert seen == (8, 2, ["tile"], "mine", "wide")
        with pytest.warns(
            UserWarning, match=r"Game has no attribute 'live' \(did you mean 'lives'"
        ):
            game.live = 1


def test_an_unknown_attribute_warns_once_and_is_kept(app):
    with pytest.warns(
        UserWarning, match=r"'full_screen' \(did you mean 'fullscreen'\?\)"
    ) as caught:
        app.full_screen = True
        app.full_screen = False
    assert [each.filename for each in caught] == [__file__] and app.full_screen is False
    with pytest.raises(AttributeError):
        app.size = (1, 1)


def test_labels_with_no_window_are_those_of_a_us_keyboard(app):
    app.input.bind_all({"jump": ["space", "pad_a"], "nothing": []})
    labels = {"w": "W", "7": "7", "f11": "F11", "semicolon": ";", "left_shift": "Left Shift"}
    labels |= {"kp_0": "Keypad 0", "kp_add": "Keypad +", "pad_a": "Pad A", "jump": "Space"}
    labels |= {"mouse_left": "Mouse Left", "nothing": ""}
    assert {name: app.input.label(name) for name in labels} == labels
    with pytest.raises(ValueError, match="did you mean 'space'"):
        app.input.label("spcae")


def test_the_pointer_delta_lasts_a_tick(app):
    app.input.pointer = (10, 5)
    app.step()
    app.input.pointer += (3, 0)
    for _ in range(2):
        app._parts.inputs.add("motion", "", ge.Vec2(0, 2))
    app.step()
    assert (app.input.pointer_delta, app.input.pointer) == ((3, 4), (13, 5))
    app.step()
    assert app.input.pointer_delta == (0, 0)


class Notes(ge.Scene):
    """Writes down what it can read of its window, and changes it."""

    notes: list

    def start(self):
        self.notes = []

    def update(self, dt):
        app = self.app
        seen = [app.title, app.clipboard, app.window_size, app.vsync, app.monitor, app.fullscreen]
        seen += [app.monitors[0].size, app.cursor, self.input.label("w"), self.input.pointer_delta]
        if not self.notes or self.notes[-1] != seen:
            self.notes.append(seen)
        if self.input.pressed("c"):
            app.clipboard += "!"
            app.title += "?"
            app.cursor = "captured" if app.cursor == "normal" else "normal"
            app.window_size = app.window_size[0] + 1, 90

    @ge.on(FilesDropped)
    def dropped(self, event):
        self.notes.append([event.paths, event.position])


def record_notes(path, **options):
    with ge.App(Notes, headless=True, record=path, **options) as app:
        for action in (
            lambda: setattr(app, "clipboard", "pasted"),
            lambda: app.input.press("c"),
            lambda: (setattr(app.input, "pointer", (3, 4)), app.input.drop("图.png", Path("b"))),
            lambda: app._parts.inputs.add("motion", "", ge.Vec2(-7, 0.5)),
            lambda: setattr(app, "vsync", False),
        ):
            action()
            app.step(3)
        return app.scene.notes


def replayed(path, **options):
    with ge.App(Notes, headless=True, replay=path, **options) as app:
        app.step(1000)
        return app.scene.notes


@pytest.mark.parametrize("check", [False, True])
def test_all_of_it_is_recorded_and_changes_once_in_a_checked_tick(tmp_path, check):
    notes = record_notes(tmp_path / "a", check=check, title="Mine")
    assert notes[-1][:4] == ["Mine?", "pasted!", (801, 90), False] and "captured" in notes[-1]
    assert [("图.png", "b"), (3, 4)] in notes
    assert replayed(tmp_path / "a") == replayed(tmp_path / "a", check=True) == notes


def test_format_2_plays_to_its_end(tmp_path):
    fixture = Path(__file__).parent.parent / "replays/format-2.replay"
    assert fixture.read_bytes().startswith(b"GLEPLAY\n\2\0\0\0")
    assert replayed(fixture) == record_notes(tmp_path / "a")


def test_a_path_that_is_not_text_survives_a_replay(tmp_path):
    with ge.App(Notes, headless=True, record=tmp_path / "a") as app:
        app.events.subscribe(FilesDropped, lambda event: event.consume(), priority=1)
        app.input.drop("caf\udce9")
        app.step()
    with ge.App(Notes, headless=True, replay=tmp_path / "a") as app:
        heard = []
        app.events.subscribe(
            FilesDropped, lambda e: heard.append(e.paths) or e.consume(), priority=1
        )
        app.step()
    assert heard == [("caf\udce9",)]


def test_macos_opens_a_window_only_on_the_main_thread(monkeypatch):
    from glengine.app.platform import window

    monkeypatch.setattr(window, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(window.glfw, "init", lambda: pytest.fail("Cocoa would abort here"))
    with ThreadPoolExecutor(thread_name_prefix="worker") as pool:
        with pytest.raises(ge.DeviceError, match="only the main thread.*'worker_0'"):
            pool.submit(ge.App, ge.Scene).result()
        pool.submit(lambda: ge.App(ge.Scene, headless=True).close()).result()


def test_an_icon_is_square_in_each_size():
    from glengine.app.platform.icon import icon_sizes

    small, *_, large = icon_sizes(flat(16, 8, RED))
    assert (small.size, large.size) == ((16, 16), (128, 128))
    assert large.getbbox() == (0, 32, 128, 96) and large.getpixel((64, 32)) == RED

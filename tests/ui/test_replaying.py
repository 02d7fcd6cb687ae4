"""A monkey works every widget, and a replay does the same, whenever frames are drawn."""

from pathlib import Path
from random import Random

import pytest
from player import Player

import glengine as ge
from glengine import ui

pytestmark = pytest.mark.filterwarnings("ignore:no font here")
FIXTURE = Path(__file__).parent.parent / "replays/format-3.replay"
KEYS = [
    "left",
    "right",
    "up",
    "down",
    "tab",
    "enter",
    "space",
    "escape",
    "home",
    "end",
    "page_up",
    "page_down",
    "backspace",
    "delete",
    "shift+left",
    "shift+up",
    "shift+tab",
    "ctrl+a",
    "ctrl+c",
    "ctrl+x",
    "ctrl+v",
    "ctrl+z",
    "ctrl+y",
    "ctrl+tab",
    "pad_a",
    "pad_b",
    "pad_x",
    "pad_down",
    "pad_left",
    "pad_right_bumper",
    "mouse_right",
]


class Everything(ge.Scene):
    def start(self):
        self._log, self._items = [], list(range(60))
        self.input.bind("jump", "space")
        self.build(False)

    def note(self, kind):
        return lambda *values: self._log.append((kind, self.world.tick, *values))

    def build(self, is_mirrored):
        def row(item):
            drop = ui.Button("x", lambda: self._items.remove(item) if item in self._items else 0)
            label = ui.Label(item, drag_data=item, on_drop=self.note("row drop"), grow=True)
            return ui.Row(label, drop, tooltip=f"Item {item}")

        def ask():
            choice = ui.Dropdown(range(30), on_change=self.note("dropdown"))
            self.ui.add(ui.Dialog(choice, buttons={"OK": self.note("dialog")}))

        cells = [ui.Button(n, drag_data=n, on_drop=self.note("drop"), tooltip=n) for n in range(30)]
        fields = [
            ui.TextField("one two", lines=lines, on_change=self.note("text"), max_length=200)
            for lines in (1, 3)
        ]
        link = ui.Label(ge.RichText("[link=a]a long link[/link]"), on_link=self.note("link"))
        form = ui.Column(*fields, ui.Slider(on_change=self.note("slider")), link)
        pages = {
            "Grid": ui.ScrollView(ui.Grid(*cells, columns=6), height=200),
            "List": ui.ListView(self._items, row, on_select=self.note("select")),
        }
        buttons = ui.Row(
            ui.Button("Ask", ask),
            ui.KeyBinder("jump", on_change=self.note("key")),
            ui.Toggle("", is_mirrored, on_change=self.build),
        )
        self.ui.clear()
        self.ui.theme = ui.Theme(right_to_left=is_mirrored)
        tabs = ui.Tabs(pages, on_change=self.note("tab"))
        self.ui.add(ui.Panel(ui.Row(tabs, ui.ScrollView(form, height=180)), buttons))

    def update(self, dt):
        if self.world.tick % 97 == 0:
            self._items.insert(0, self.world.tick + 100)


def monkey(app, random, moves, draws):
    player = Player(app)

    def anywhere():
        return random.uniform(0, 720), random.uniform(0, 380)

    actions = [
        lambda: player.tap(random.choice(KEYS)),
        lambda: player.tap(random.choice(KEYS), random.choice(KEYS)),
        lambda: player.click(anywhere()),
        lambda: player.drag(anywhere(), anywhere(), anywhere(), rest=random.choice((0, 3))),
        lambda: player.drag(anywhere(), anywhere(), rest=0, drop=random.random() < 0.8),
        lambda: player.scroll(anywhere(), random.choice((-3, 1))),
        lambda: player.type(random.choice(("word ", "אב ג", "e\u0301"))),
        lambda: app.step(random.choice((1, 35))),
    ]
    for _ in range(moves):
        random.choice(actions)()
        if random.random() < 0.02:
            app.clipboard = f"pasted\n{random.random()}"
        if draws and random.random() < 0.3:
            app.draw()


@pytest.mark.gl
@pytest.mark.parametrize("seed", range(3))
def test_a_replay_repeats_every_widget(tmp_path, seed):
    with ge.App(Everything, size=(720, 380), headless=True, record=tmp_path / "run") as app:
        monkey(app, Random(seed), 1200, draws=True)
        log, picture = app.scene._log, app.screenshot()
    with ge.App(Everything, headless=True, replay=tmp_path / "run") as app:
        app.step(100_000)
        assert app.scene._log == log and (app.screenshot() == picture).all()
    assert len({kind for kind, *_ in log}) >= 8


class Note(ge.Scene):
    def start(self):
        self.field = self.ui.add(ui.TextField())


def test_format_3_plays_to_its_end():
    """It types "ab", selects all with Command, and pastes twice from the system's clipboard."""
    assert FIXTURE.read_bytes().startswith(b"GLEPLAY\n\3\0\0\0")
    with ge.App(Note, headless=True, replay=FIXTURE) as app:
        app.step(99)
        assert app.scene.field.text == "pastedpasted"

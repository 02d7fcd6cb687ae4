"""What all the screens share: the records, their language, and music."""

import math

import glengine as ge
from glengine import ui

from .records import PLACES, Entry, Records

WORDS = ge.Translations("locale")
INK, PAPER, GOLD, MUTED, RED = "#10162a", "#f4f7ff", "#ffd166", "#aab2c8", "#ff6b6b"
PANEL = 440  # wide
KEYS = "Arrows: fly    Space: fire    P: pause    Tab: show the aces' plans"
ACTIONS = {
    "fire": ["space", "pad_a", "pad_right_trigger"],
    "break": ["p", "escape", "pad_start"],
    "back": ["escape", "pad_b"],
}


class Screen(ge.Scene):
    records: Records

    def say(self, english: str, *values: object) -> str:
        WORDS.language = "zh" if self.records.chinese else "en"  # a snapshot can change the records
        return WORDS.gettext(english).format(*values)

    def heading(self, english: str, size: float = 46) -> ui.Label:
        return ui.Label(self.say(english), size=size, color=GOLD, align="center")

    def table(self, entries: list[Entry], title: str, mine: Entry | None = None) -> ui.Panel:
        panel = ui.Panel(self.heading(title, 20), width=PANEL, spacing=5, padding=20)
        for place in range(PLACES):
            row = panel.add(ui.Row(ui.Label(place + 1, size=18, color=MUTED, width=20)))
            for entry in entries[place : place + 1]:
                color = GOLD if entry is mine else PAPER
                row.add(ui.Label(entry.name, size=18, color=color, grow=True))
                row.add(ui.Label(self.say("Wave {}", entry.wave), size=18, color=MUTED, width=90))
                row.add(ui.Label(f"{entry.score:,}", size=18, color=color, width=90, align="right"))
        return panel

    def set_volumes(self, ducked: bool = False) -> None:
        self.audio.master.volume = not self.records.muted
        self.audio.bus("music").volume = self.records.music * (0.35 if ducked else 1)
        self.audio.bus("effects").volume = self.records.effects

    def play_theme(self, name: str) -> None:
        self.set_volumes()
        music = self.assets.music(f"../sound/{name}.ogg")
        playing = [v for v in self.audio.voices if isinstance(v.source, ge.audio.Music)]
        if all(voice.source is not music for voice in playing):
            last = playing[0] if playing else None
            self.audio.play(music, times=math.inf, volume=0.7, fade=1.2, replace=last)

    def take_common_keys(self) -> None:
        if self.input.pressed("f11"):
            self.app.fullscreen = not self.app.fullscreen
        if self.input.pressed("m"):
            self.records.muted = not self.records.muted
            self.audio.master.volume = not self.records.muted
            self.records.save()

"""What all the screens share: the language, the look, the controls and the sound."""

import math
from dataclasses import replace

import glengine as ge
from glengine import ui

SIZE, ZOOM = (960, 600), 3
SAVES = ge.Saves("The Stolen Flame")
WORDS = ge.Translations("locale")
lazy = WORDS.lazy
LANGUAGES = {"en": "English", "zh": "中文", "ar": "العربية"}
INK, PAPER, GOLD, MUTED = "#14121f", "#fffaf0", "#fcd858", "#b4b0cc"
THEME = ui.Theme(
    size=22,
    text=PAPER,
    accent=GOLD,
    control="#2b2942",
    radius=3,
    skins={
        "panel": ui.Skin("art/panel.png", 4, scale=ZOOM),
        "button": ui.Skin("art/button.png", 4, focused="art/focus.png", scale=ZOOM),
    },
)
ACTIONS = {
    "act": ["space", "enter", "pad_a"],
    "roll": ["left_shift", "right_shift", "z", "pad_b"],
    "dig": ["x", "pad_x"],
    "drink": ["q", "pad_right_bumper"],
    "bag": ["i", "pad_y"],
    "skip": ["backspace", "pad_back"],
    "menu": ["escape", "pad_start"],
    "back": ["escape", "pad_b", "pad_start"],
}
# These are in the folder that the samples share.
SHARED = {"hit", "hurt", "coin", "star", "stomp", "boom", "flak"}
THEMES = {"title": "../sound/title.ogg", "battle": "../sound/battle.ogg"}


class Screen(ge.Scene):
    background = INK

    def dress(self) -> None:
        self.input.bind_all(ACTIONS)
        self.ui.theme = replace(THEME, right_to_left=WORDS.right_to_left)

    def resume(self) -> None:
        self.dress()  # the screen above may have changed the language

    def next_language(self) -> None:
        codes = [*LANGUAGES, "en"]
        WORDS.language = codes[codes.index(WORDS.language) + 1]
        SAVES.save("language", WORDS.language)
        self.dress()

    def language_button(self) -> ui.Button:
        return ui.Button("  ·  ".join(LANGUAGES.values()), self.next_language)

    def key_for(self, action: str) -> str:
        return self.input.label(ACTIONS[action][-1] if self.input.pads else action)

    def sound(self, name: str, volume: float = 0.5) -> None:
        file = f"../sound/{name}.wav" if name in SHARED else f"sound/{name}.ogg"
        self.audio.play(self.assets.sound(file), volume=volume)

    def play_theme(self, name: str) -> None:
        music = self.assets.music(THEMES.get(name, f"sound/{name}.ogg"))
        playing = [each for each in self.audio.voices if isinstance(each.source, ge.audio.Music)]
        if not playing or playing[-1].source is not music:
            for voice in playing:
                voice.stop(fade=1)
            self.audio.play(music, times=math.inf, volume=0.55, fade=1)


def heading(text: object, size: float = 34) -> ui.Label:
    return ui.Label(text, size=size, color=GOLD, align="center")

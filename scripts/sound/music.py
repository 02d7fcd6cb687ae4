"""The samples' themes. Each is a loop whose last notes ring into its first."""

import numpy as np

from scripts.sound.synth import RATE, Wave, hertz, level, noise, pluck, times, tone

# A bar's bass note, and the chord over it.
AM, F, C, G = (45, (57, 60, 64)), (41, (57, 60, 65)), (48, (55, 60, 64)), (43, (55, 59, 62))
DM, E = (38, (57, 62, 65)), (40, (56, 59, 64))
CHORDS = (AM, F, C, G, AM, F, G, AM, DM, AM, F, C, DM, AM, E, E)
# Eight steps to a bar: a MIDI note, or - to hold the last one.
TUNE = """
    69 - 72 - 76 - 74 72   72 - - 69 72 - 77 -    76 - - 72 67 - 72 76   74 - - - 71 - 67 -
    69 - 72 - 76 - 79 81   81 - 77 - 72 - 77 81   79 - 74 - 71 - 74 71   69 - - - - - 72 76
    77 - - 74 77 - 81 -    76 - - 72 76 - 81 -    84 - 81 - 77 - 81 77   76 - - - 79 - 76 -
    77 - 74 - 69 - 74 77   76 - 72 - 69 - 72 76   76 - - 74 71 - 68 71   76 - - - - - - -
"""
STROLL = """
    72 - 76 79 - 76 72 -   74 76 - 72 67 - - -    69 - 72 77 - 76 74 72   76 - - - 72 - - -
    72 - 76 81 - 79 76 -   77 - 74 72 69 - 72 -   71 74 - 79 - 77 74 71   74 - - - - - 67 -
    79 - 79 76 - 79 84 -   81 - 76 - 72 - 76 -    77 - 81 77 - 72 74 77   76 - 72 - 67 - - -
    74 - 77 81 - 77 74 -   79 - 74 71 - 74 77 -   76 - 79 76 74 - 71 -    72 - - - - - - -
"""
REED, SAW, FLUTE = (1, 0.25, 0.33, 0.1, 0.18, 0, 0.08), (1, 0.5, 0.33, 0.2, 0.1), (1, 0.2, 0.06)


class Loop:
    def __init__(self, beats_a_minute: int) -> None:
        self.step = 30 / beats_a_minute  # seconds
        self.samples = np.zeros((round(8 * len(CHORDS) * self.step * RATE), 2))

    def add(self, step: float, wave: Wave, volume: float, pan: float = 0) -> None:
        at = (round(step * self.step * RATE) + np.arange(len(wave))) % len(self.samples)
        self.samples[at] += np.outer(wave, np.sqrt([1 - pan, 1 + pan])) * volume

    def add_tune(
        self, voice: tuple[float, ...], volume: float, attack: float, tune: str = TUNE
    ) -> None:
        words = tune.split()
        starts = [i for i, word in enumerate(words) if word != "-"]
        for start, end in zip(starts, [*starts[1:], len(words)], strict=True):
            seconds = (end - start) * self.step
            t = times(seconds)
            waver = 1 + 0.005 * np.sin(2 * np.pi * 5.5 * t) * np.minimum(t / 0.3, 1)
            note = pluck(tone(hertz(int(words[start])) * waver, seconds, voice), 0.9, attack)
            self.add(start, note, volume)
            self.add(start + 1.5, note, volume * 0.22, 0.7)  # echoes
            self.add(start + 3, note, volume * 0.1, -0.7)


def battle() -> Wave:
    loop = Loop(144)
    loop.add_tune(REED, 0.3, 0.008)
    kick = pluck(tone(48 + 110 * np.exp(-times(0.2) / 0.025), 0.2), 0.07, 0.001)
    snare = pluck(noise(0.2, 900, 7000, 1) + 0.4 * tone(190, 0.2), 0.05, 0.001)
    hat = pluck(noise(0.06, 7000, 14000, 2), 0.014, 0.001)
    for step in range(8 * len(CHORDS)):
        bass, chord = CHORDS[step // 8]
        loop.add(step, pluck(tone(hertz(bass + 12 * (step % 4 == 3)), loop.step, SAW), 0.2), 0.3)
        for half in (0, 1):
            note = pluck(tone(hertz(chord[(2 * step + half) % 3] + 12), 0.14, FLUTE), 0.06)
            loop.add(step + half / 2, note, 0.1, half - 0.5)
        loop.add(step, hat, 0.2 if step % 2 else 0.1, 0.3)
        if step % 8 in (0, 3, 4):
            loop.add(step, kick, 0.65)
        if step % 4 == 2 or step % 32 == 31:
            loop.add(step, snare, 0.4, -0.1)
    return level(loop.samples, 0.85)


def title() -> Wave:
    loop = Loop(96)
    loop.add_tune(FLUTE, 0.25, 0.04)
    for bar, (bass, chord) in enumerate(CHORDS):
        loop.add(8 * bar, pluck(tone(hertz(bass), 8 * loop.step, SAW), 1.6, 0.03), 0.25)
        for step, which in enumerate((0, 1, 2, 1, 0, 1, 2, 1)):
            note = pluck(tone(hertz(chord[which]), 0.9, (1, 0.4, 0.15, 0.08)), 0.3)
            loop.add(8 * bar + step, note, 0.15, (which - 1) * 0.5)
    return level(loop.samples, 0.7)


def stroll() -> Wave:
    loop = Loop(126)
    loop.add_tune(FLUTE, 0.28, 0.006, STROLL)
    hat = pluck(noise(0.06, 5000, 12000, 2), 0.02, 0.001)
    for bar, (bass, chord) in enumerate((C, C, F, C, AM, F, G, G, C, AM, F, C, DM, G, C, C)):
        for step in (0, 4):
            low = pluck(tone(hertz(bass + 7 * (step == 4)), 2 * loop.step, SAW), 0.2)
            loop.add(8 * bar + step, low, 0.3)
            loop.add(8 * bar + step + 2, hat, 0.14, 0.3)
            for note in chord:
                loop.add(8 * bar + step + 2, pluck(tone(hertz(note), 0.3, REED), 0.08), 0.09, -0.4)
    return level(loop.samples, 0.7)

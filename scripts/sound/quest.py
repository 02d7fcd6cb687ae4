"""The music and effects of the sample `quest`."""

import numpy as np

from scripts.sound.effects import HOLLOW, sweep
from scripts.sound.music import AM, DM, FLUTE, REED, C, E, F, G, Loop
from scripts.sound.synth import RATE, Wave, hertz, level, noise, pluck, tone

HARP, BELL = (1, 0.5, 0.2, 0.1), (1, 0, 0.4, 0, 0, 0.15)
VILLAGE = """
    67 - 72 - 76 - - 74   72 - 69 - 72 - - -    74 - - 76 74 - 71 -   72 - 76 - 79 - - -
    81 - - 79 76 - 72 -   77 - - 76 72 - 69 -   74 - 77 - 76 - 72 -   74 - - - - - 67 -
    69 - 72 - 77 - - 79   79 - 76 - 72 - - -    77 - 81 - 77 - 74 -   76 - - - 71 - - -
    72 - 76 - 81 - 79 -   77 - - 76 77 - 81 -   79 - - 77 74 - 71 -   72 - - - - - - -
"""
BARROW = """
    69 - - - 72 - 71 -    64 - - - - - - -      65 - - - 69 - 74 -    71 - - - 68 - - -
    69 - - - 76 - 72 -    77 - - - 76 - 72 -    74 - - - 65 - - -     64 - - - - - - -
"""


def village() -> Wave:
    loop = Loop(108)
    loop.add_tune(FLUTE, 0.26, 0.03, VILLAGE)
    for bar, (bass, chord) in enumerate((C, F, G, C, AM, F, DM, G, F, C, DM, E, AM, F, G, C)):
        for step in (0, 4):
            loop.add(8 * bar + step, pluck(tone(hertz(bass), 1.1, HARP), 0.5), 0.24)
        for step, which in enumerate((0, 2, 1, 2, 0, 2, 1, 2)):
            note = pluck(tone(hertz(chord[which]), 0.7, HARP), 0.2)
            loop.add(8 * bar + step, note, 0.11, (which - 1) * 0.5)
    return level(loop.samples, 0.7)


def barrow() -> Wave:
    loop = Loop(72)
    loop.samples = loop.samples[: len(loop.samples) // 2]
    loop.add_tune(BELL, 0.16, 0.004, BARROW)
    for bar, (bass, chord) in enumerate((AM, AM, DM, E, AM, F, DM, E)):
        for note in (bass, bass + 7, chord[1]):
            loop.add(8 * bar, pluck(tone(hertz(note), 10 * loop.step, FLUTE), 2.5, 0.8), 0.16)
        loop.add(8 * bar + 5, pluck(sweep(1100, 1900, 0.06), 0.02), 0.04, bar % 2 - 0.5)  # a drip
    return level(loop.samples, 0.6)


def jingle(notes: tuple[int, ...], gap: float, voice: tuple[float, ...]) -> Wave:
    wave = np.zeros(round((gap * len(notes) + 0.5) * RATE))
    for number, note in enumerate(notes):
        ring, start = pluck(tone(hertz(note), 0.5, voice), 0.16), round(number * gap * RATE)
        wave[start : start + len(ring)] += ring
    return wave


def effects() -> dict[str, Wave]:
    woof = pluck(sweep(620, 300, 0.11) + 0.5 * noise(0.11, 500, 1600, 1), 0.06, 0.012)
    waves = {
        "swing": pluck(noise(0.16, 1200, 4200, 2), 0.04, 0.04),
        "roll": pluck(noise(0.25, 200, 900, 3), 0.09, 0.06),
        "dig": pluck(noise(0.22, 250, 2200, 4) + 0.6 * sweep(150, 60, 0.22), 0.06),
        "bark": np.concatenate([woof, np.zeros(RATE // 20), woof]),
        "gate": pluck(noise(0.6, 60, 500, 5) + 0.3 * sweep(70, 110, 0.6), 0.4, 0.03),
        "fire": pluck(noise(0.4, 200, 1400, 6), 0.12, 0.05),
        "alarm": jingle((81, 87), 0.05, HOLLOW),
        "found": jingle((67, 72, 76, 79, 84), 0.09, REED),
    }
    return {name: level(wave, 0.8) for name, wave in waves.items()}

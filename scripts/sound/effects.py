"""The samples' effects."""

import numpy as np

from scripts.sound.synth import RATE, Wave, hertz, level, noise, pluck, times, tone

HOLLOW = (1, 0, 0.33, 0, 0.2)


def sweep(start: float, end: float, seconds: float) -> Wave:
    return tone(start * (end / start) ** (times(seconds) / seconds), seconds, HOLLOW)


def explosion(seconds: float, thump: float) -> Wave:
    crack = pluck(noise(seconds, 400, 5000, 1), seconds / 14)
    rumble = pluck(noise(seconds, 40, 500, 2), seconds / 4)
    return np.tanh(crack + 2 * rumble + 0.7 * pluck(sweep(thump, thump / 4, seconds), seconds / 7))


def chime() -> Wave:
    wave = np.zeros(len(times(0.6)))
    for i, note in enumerate((81, 84, 88, 93)):
        ring, start = pluck(tone(hertz(note), 0.4, (1, 0.3, 0.1)), 0.11), round(i * 0.055 * RATE)
        wave[start : start + len(ring)] += ring
    return wave


def all_of_them() -> dict[str, Wave]:
    waves = {
        "shot": pluck(sweep(1300, 380, 0.11) + 0.3 * noise(0.11, 1500, 6000, 3), 0.035),
        "flak": pluck(sweep(420, 140, 0.18) + 0.5 * noise(0.18, 200, 1500, 4), 0.055),
        "hit": pluck(noise(0.07, 900, 4500, 5) + 0.4 * sweep(700, 500, 0.07), 0.018),
        "blast": explosion(0.55, 150),
        "boom": explosion(1.4, 95),
        "star": chime(),
        "jump": pluck(sweep(260, 720, 0.16), 0.08),
        "coin": np.concatenate(
            [pluck(tone(hertz(n), t, HOLLOW), 0.09) for n, t in ((86, 0.06), (93, 0.25))]
        ),
        "stomp": pluck(sweep(500, 90, 0.16) + 0.3 * noise(0.16, 200, 1200, 6), 0.06),
        "hurt": pluck(sweep(380, 110, 0.3) + sweep(400, 120, 0.3), 0.12),
    }
    return {name: level(wave, 0.85) for name, wave in waves.items()}

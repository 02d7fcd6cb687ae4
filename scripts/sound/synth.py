"""Oscillators, noise and envelopes."""

import numpy as np
from numpy.typing import NDArray

RATE = 32000
Wave = NDArray[np.float64]


def times(seconds: float) -> Wave:
    return np.arange(round(seconds * RATE)) / RATE


def hertz(note: float) -> float:
    """Of a MIDI note number."""
    return float(440 * 2 ** ((note - 69) / 12))


def tone(pitch: float | Wave, seconds: float, overtones: tuple[float, ...] = (1,)) -> Wave:
    """A sum of harmonics, so that nothing aliases. `pitch` may change from sample to sample."""
    pitches = np.broadcast_to(pitch, times(seconds).shape)
    phase = 2 * np.pi * np.cumsum(pitches) / RATE
    wave = np.zeros(len(phase))
    for number, level in enumerate(overtones, 1):
        wave += level * np.sin(number * phase) * (number * pitches < RATE * 0.45)
    return wave


def noise(seconds: float, low: float, high: float, seed: int) -> Wave:
    """Mostly between two frequencies."""
    white = np.random.default_rng(seed).standard_normal(len(times(seconds)))
    pitch = np.fft.rfftfreq(len(white), 1 / RATE) + 1
    band = 1 / (1 + (low / pitch) ** 2) / (1 + (pitch / high) ** 2)
    return level(np.fft.irfft(np.fft.rfft(white) * band, len(white)), 1)


def pluck(wave: Wave, decay: float, attack: float = 0.003) -> Wave:
    """Rises quickly, dies away by a factor of e in each `decay`, and ends at 0."""
    t = np.arange(len(wave)) / RATE
    edges = np.minimum(np.minimum(t / attack, (t[-1] - t) / 0.02), 1)
    shaped: Wave = wave * edges * np.exp(-t / decay)
    return shaped


def level(wave: Wave, peak: float) -> Wave:
    scaled: Wave = wave * (peak / np.abs(wave).max())
    return scaled

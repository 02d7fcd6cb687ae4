"""Signals to play, and ways to measure what comes out."""

import numpy as np
import soundfile

import glengine as ge

RATE = 48000


def sine(hertz, seconds=0.5, rate=RATE, level=0.5):
    return level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def steady(level=0.5, frames=RATE):
    """A constant, in which any gain shows as it is."""
    return ge.audio.Sound(np.full(frames, level, float), RATE)


def pitch_of(samples, rate=RATE):
    spectrum = abs(np.fft.rfft(samples * np.hanning(len(samples)), 1 << 19))
    return spectrum.argmax() * rate / (1 << 19)


def length_of(frames):
    return np.flatnonzero(abs(frames).max(axis=1) > 1e-4)[-1] + 1


def write(path, samples, rate=RATE, subtype=None):
    """With libsndfile, which shares no code with the decoders."""
    with open(path, "wb") as file:
        soundfile.write(file, samples, rate, subtype, format=path.suffix[1:])
    return path


def offline(**options):
    return ge.audio.Mixer(offline=True, **options)

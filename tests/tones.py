"""Signals to play, and ways to measure what comes out."""

import struct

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
    kind, subtype = ("OGG", "OPUS") if path.suffix == ".opus" else (path.suffix[1:], subtype)
    with open(path, "wb") as file, soundfile.SoundFile(
        file, "w", rate, np.shape(samples)[1] if np.ndim(samples) > 1 else 1, subtype, format=kind
    ) as sound:  # fmt: skip
        for start in range(0, len(samples), 1 << 14):  # Vorbis overflows the stack on more
            sound.write(np.asarray(samples[start : start + (1 << 14)], float))
    return path


def wav(samples, *chunks, bits=16, rate=RATE):
    """The bytes of a mono file, made without a library. `chunks` are (name, contents)."""
    data = (np.asarray(samples) * 2.0 ** (bits - 1)).astype(f"<i{bits // 8}").tobytes()
    layout = struct.pack("<HHIIHH", 1, 1, rate, rate * bits // 8, bits // 8, bits)
    body = b"WAVE" + b"".join(
        name + struct.pack("<I", len(part)) + part + bytes(len(part) % 2)
        for name, part in [(b"fmt ", layout), *chunks[1:], (b"data", data), *chunks[:1]]
    )
    return b"RIFF" + struct.pack("<I", len(body)) + body


def offline(**options):
    return ge.audio.Mixer(offline=True, **options)

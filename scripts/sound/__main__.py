from pathlib import Path

import soundfile

from scripts.sound import effects, music
from scripts.sound.synth import RATE

FOLDER = Path(__file__).resolve().parents[2] / "samples/sound"

if __name__ == "__main__":
    for name, wave in effects.all_of_them().items():
        soundfile.write(FOLDER / f"{name}.wav", wave, RATE, "PCM_16")
    for theme in (music.title, music.battle, music.stroll):
        path, wave = FOLDER / f"{theme.__name__}.ogg", theme()
        with soundfile.SoundFile(path, "w", RATE, 2, compression_level=0.8) as file:
            for start in range(0, len(wave), RATE):  # the encoder keeps a write on its stack
                file.write(wave[start : start + RATE])

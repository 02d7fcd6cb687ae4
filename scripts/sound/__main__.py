from pathlib import Path

import soundfile

from scripts.sound import effects, music
from scripts.sound.synth import RATE

FOLDER = Path(__file__).resolve().parents[2] / "samples/shooter/sound"

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, wave in effects.shooter().items():
        soundfile.write(FOLDER / f"{name}.wav", wave, RATE, "PCM_16")
        if name in ("shot", "hit", "boom", "star"):
            soundfile.write(FOLDER.parents[1] / f"versus/sound/{name}.wav", wave, RATE, "PCM_16")
    for name, wave in (("title", music.title()), ("battle", music.battle())):
        with soundfile.SoundFile(
            FOLDER / f"{name}.ogg", "w", RATE, 2, compression_level=0.8
        ) as file:
            for start in range(0, len(wave), RATE):  # the encoder keeps a write on its stack
                file.write(wave[start : start + RATE])

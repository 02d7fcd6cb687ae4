from pathlib import Path

import soundfile

from scripts.sound import effects, music, quest
from scripts.sound.synth import RATE, Wave

SAMPLES = Path(__file__).resolve().parents[2] / "samples"


def write_ogg(path: Path, wave: Wave) -> None:
    with soundfile.SoundFile(path, "w", RATE, wave.ndim, compression_level=0.8) as file:
        for start in range(0, len(wave), RATE):  # the encoder keeps a write on its stack
            file.write(wave[start : start + RATE])


if __name__ == "__main__":
    for name, wave in effects.all_of_them().items():
        soundfile.write(SAMPLES / f"sound/{name}.wav", wave, RATE, "PCM_16")
    for theme in (music.title, music.battle, music.stroll):
        write_ogg(SAMPLES / f"sound/{theme.__name__}.ogg", theme())
    for name, wave in quest.effects().items():
        write_ogg(SAMPLES / f"quest/sound/{name}.ogg", wave)
    for theme in (quest.village, quest.barrow):
        write_ogg(SAMPLES / f"quest/sound/{theme.__name__}.ogg", theme())

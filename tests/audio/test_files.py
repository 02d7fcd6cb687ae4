import contextlib
import os
import warnings

import numpy as np
import pytest
from tones import RATE, length_of, offline, pitch_of, sine, write

import glengine as ge
from glengine.audio import Music, Sound

ENDINGS = ["wav", "ogg", "mp3", "flac"]
pytestmark = pytest.mark.parametrize("kind", [Sound, Music])


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (22050, 2), (44100, 2), (48000, 1)])
def test_each_format_plays_in_tune_and_loops_without_a_gap(tmp_path, kind, ending, rate, channels):
    samples = np.column_stack([sine(hertz, 1, rate) for hertz in (440, 660)[:channels]])
    source, mixer = kind.load(write(tmp_path / f"爆発 é.{ending}", samples, rate)), offline()
    assert (source.rate, source.duration) == (rate, 1)
    mixer.play(source, times=3)
    out = mixer.render(4 * RATE)
    assert length_of(out) == pytest.approx(3 * RATE, abs=3)
    assert [pitch_of(side) for side in out.T] == pytest.approx([440, 220 + 220 * channels], abs=0.3)
    assert np.percentile(abs(out[: 3 * RATE, 0] - sine(440, 3)), 99) < 0.05


@pytest.mark.parametrize("subtype", ["PCM_U8", "PCM_24", "PCM_32", "DOUBLE", "ULAW", "IMA_ADPCM"])
def test_other_encodings_of_wav(tmp_path, kind, subtype):
    mixer = offline()
    mixer.play(kind.load(write(tmp_path / "a.WAV", sine(440), RATE, subtype)))
    assert abs(mixer.render(20_000)[:, 0] - sine(440)[:20_000])[99:].max() < 0.03


@pytest.mark.parametrize("ending", ["wav", "ogg", "flac"])
@pytest.mark.parametrize("channels", [3, 4, 6, 8])
def test_surround_is_mixed_down(tmp_path, kind, ending, channels):
    samples, mixer = np.zeros((RATE // 2, channels)), offline()
    samples[:, 0] = sine(440)
    mixer.play(kind.load(write(tmp_path / f"a.{ending}", samples)), times=2)
    left, right = mixer.render(RATE).T
    assert pitch_of(left) == pytest.approx(440, abs=1) and left.std() > 0.1 > right.std()


@pytest.mark.parametrize("ending", ENDINGS)
def test_seeking_lands_where_it_says(tmp_path, kind, ending):
    samples, mixer = np.concatenate([sine(hertz, 1) for hertz in range(200, 1000, 100)]), offline()
    voice = mixer.play(kind.load(write(tmp_path / f"a.{ending}", samples)))
    for second in (6, 2):
        voice.seek(second + 0.25)
        expected = samples[int((second + 0.25) * RATE) :][:9000]
        assert abs(mixer.render(9000)[:, 0] - expected)[2500:].max() < 0.05


def test_tags_around_an_mp3_are_skipped(tmp_path, kind):
    path = write(tmp_path / "a.mp3", sine(440, 1))
    path.write_bytes(b"ID3\3\0\0\0\0\1\0" + bytes(128) + path.read_bytes() + b"TAG" + bytes(125))
    assert kind.load(path).duration == 1


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("share", [0.001, 0.3, 0.7, 0.98])
def test_a_truncated_file_is_refused(tmp_path, kind, ending, share):
    path = write(tmp_path / f"half.{ending}", np.random.default_rng(0).uniform(-0.5, 0.5, RATE))
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(ge.FileError, match=f"half.{ending} is (cut short|a broken)"):
        kind.load(path)


def test_what_is_not_what_it_says_is_refused(tmp_path, kind):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "page.mp3").write_text("<html>404</html>")
    (tmp_path / "folder.ogg").mkdir()
    os.mkfifo(tmp_path / "pipe.wav")
    write(tmp_path / "a.ogg", sine(440)).rename(tmp_path / "liar.wav")
    write(tmp_path / "voice.ogg", sine(440), subtype="OPUS")
    write(tmp_path / "none.wav", np.zeros(0))
    write(tmp_path / "slow.wav", np.zeros(9), 5)
    for name, message in {
        "empty.wav": "is empty",
        "page.mp3": "is not a sound in a known format",
        "folder.ogg": "is a folder",
        "pipe.wav": "is not a regular file",
        "liar.wav": "is really OGG: rename it",
        "voice.ogg": "holds Opus",
        "none.wav": "(has no samples|is a broken)",
        "slow.wav": "has 5 samples a second",
        "emty.wav": "does not exist .did you mean 'empty.wav'",
    }.items():
        with pytest.raises(ge.FileError, match=f"{name} {message}"):
            kind.load(tmp_path / name)


def test_numbers_that_are_not_finite_do_not_reach_the_speakers(tmp_path, kind):
    mixer = offline()
    mixer.play(kind.load(write(tmp_path / "a.wav", [0, np.nan, np.inf, -1e30] * 9, RATE, "FLOAT")))
    assert abs(mixer.render(99)).max() <= 1


@pytest.mark.parametrize("ending", ENDINGS)
def test_damaged_files_play_or_are_refused(tmp_path, kind, ending):
    random, path = np.random.default_rng(1), write(tmp_path / f"a.{ending}", sine(440, 0.2))
    whole, played = np.fromfile(path, np.uint8), 0
    for turn in range(80):
        data = whole.copy()
        data[random.integers(0, 70 if turn % 2 else len(data), 2)] = random.integers(0, 256, 2)
        data.tofile(path)
        with contextlib.suppress(ge.FileError), warnings.catch_warnings(action="ignore"):
            mixer = offline()
            mixer.play(kind.load(path), times=2)
            assert abs(mixer.render(RATE // 2)).max() <= 1
            played += 1
    assert 0 < played < 80

import contextlib
import os
import struct
import warnings

import numpy as np
import pytest
import soundfile
from tones import RATE, length_of, offline, pitch_of, sine, wav, write

import glengine as ge
from glengine.audio import Music, Sound

ENDINGS = ["wav", "ogg", "mp3", "flac"]
pytestmark = pytest.mark.parametrize("kind", [Sound, Music])


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize(("rate", "channels"), [(8000, 1), (44100, 2)])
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
@pytest.mark.parametrize("channels", [3, 8])
def test_surround_is_mixed_down(tmp_path, kind, ending, channels):
    samples, mixer = np.zeros((RATE // 2, channels)), offline()
    samples[:, 0] = sine(440)
    mixer.play(kind.load(write(tmp_path / f"a.{ending}", samples)), times=2)
    left, right = mixer.render(RATE).T
    assert pitch_of(left) == pytest.approx(440, abs=1) and left.std() > 0.1 > right.std()


@pytest.mark.parametrize("ending", [*ENDINGS, "opus"])
def test_seeking_lands_on_the_sample(tmp_path, kind, ending):
    samples = np.concatenate([sine(hertz, 0.5) for hertz in (210, 320, 430, 540)])
    path, mixer = write(tmp_path / f"a.{ending}", samples), offline()
    voice, whole = mixer.play(kind.load(path)), soundfile.read(path)[0]
    assert len(whole) == len(samples) and np.percentile(abs(whole - samples), 95) < 0.05
    for frame in (70_001, 95_000, 30_000, 0):
        voice.seek(frame / RATE)
        assert abs(mixer.render(900)[:, 0] - whole[frame:][:900])[300:].max() < 2e-3


def heard(source):
    mixer = offline(rate=source.rate)
    mixer.play(source)
    return mixer.render(round(source.duration * source.rate))


@pytest.mark.parametrize(
    ("ending", "left"),
    [
        ("wav", [1, 0, 0.5, 0, 0.5, 0]),
        ("flac", [1, 0, 0.5, 0, 0.25, 0, 0.5, 0]),
        ("ogg", [1, 0.5, 0, 0.5, 0, 0]),
        ("opus", [1, 0.5, 0]),
    ],
)
def test_each_channel_of_surround_has_its_share(tmp_path, kind, ending, left):
    turns = np.kron(np.eye(len(left)), sine(440, 0.1)[:, None])
    out = heard(kind.load(write(tmp_path / f"a.{ending}", turns)))[:, 0].reshape(len(left), -1)
    assert out[:, 1200:3600].std(axis=1) / sine(440).std() == pytest.approx(left, abs=0.05)


@pytest.mark.parametrize("front", [b"", bytes(99), b"ID3\4\0\x10\0\0\0\1.3DI\4\0\x10\0\0\0\1"])
def test_an_mp3_with_no_header_plays_to_its_end_though_its_bitrate_falls(tmp_path, kind, front):
    noise = np.random.default_rng(0).uniform(-0.5, 0.5, RATE // 4)
    path = write(tmp_path / "a.mp3", np.concatenate([noise, sine(440, 1)]))
    data = path.read_bytes()
    frames = int.from_bytes(data[data.index(b"Xing") + 8 :][:4])
    path.write_bytes(front + data[data.index(data[:2], 150) :])
    out = heard(kind.load(path))[:, 0]
    assert len(out) == frames * 1152 and pitch_of(out[-9000:]) == pytest.approx(440, abs=2)


def test_unusual_files_keep_their_length(tmp_path, kind):
    samples = sine(440, 0.1)
    flac = write(tmp_path / "a.flac", samples).read_bytes()
    plain = wav(samples)
    for name, data in {
        "64 bits.wav": wav(samples, bits=64),
        "odd chunks.wav": wav(samples, (b"LIST", b"x"), (b"\1\2\3\4", b"abc")),
        "piped.wav": plain[:40] + struct.pack("<I", 0xFFFFFFFF) + plain[44:],
        "padded.wav": write(tmp_path / "a.wav", samples, RATE, "MS_ADPCM").read_bytes(),
        "tagged.flac": flac + b"TAG" + bytes(125),
        "piped.flac": flac[:22] + bytes(4) + flac[26:],
    }.items():
        (tmp_path / name).write_bytes(data)
        out = heard(kind.load(tmp_path / name))[:, 0]
        assert len(out) == len(samples) and abs(out - samples)[99:].max() < 0.03, name


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="Windows has no pipes among its files")
def test_a_pipe_is_refused(tmp_path, kind):
    os.mkfifo(tmp_path / "pipe.wav")
    with pytest.raises(ge.FileError, match="pipe.wav is not a regular file"):
        kind.load(tmp_path / "pipe.wav")


def test_tags_around_an_mp3_are_skipped(tmp_path, kind):
    path = write(tmp_path / "a.mp3", sine(440, 1))
    path.write_bytes(b"ID3\3\0\0\0\0\1\0" + bytes(128) + path.read_bytes() + b"TAG" + bytes(125))
    assert kind.load(path).duration == 1


@pytest.mark.parametrize("ending", [*ENDINGS, "opus"])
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
    write(tmp_path / "a.ogg", sine(440)).rename(tmp_path / "liar.wav")
    write(tmp_path / "none.wav", np.zeros(0))
    write(tmp_path / "slow.wav", np.zeros(9), 5)
    for name, message in {
        "empty.wav": "is empty",
        "page.mp3": "is not a sound in a known format",
        "folder.ogg": "is a folder",
        "liar.wav": "is really OGG: rename it",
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
    for turn in range(40):
        data = whole.copy()
        data[random.integers(0, 70 if turn % 2 else len(data), 2)] = random.integers(0, 256, 2)
        data.tofile(path)
        with contextlib.suppress(ge.FileError), warnings.catch_warnings(action="ignore"):
            mixer = offline()
            mixer.play(kind.load(path), times=2)
            assert abs(mixer.render(RATE // 4)).max() <= 1
            played += 1
    assert 0 < played < 40

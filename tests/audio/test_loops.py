"""Loop points, and music whose file changes under it."""

import math
import os
import struct
import warnings

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from tones import RATE, offline, sine, steady, wav, write

from glengine.audio import Music, decoder
from glengine.audio.formats import Container
from glengine.audio.loop_points import read_loop

RAMP = np.arange(1, 30_001) / 32768  # each sample tells its place


def sampler(first, last, direction=0, count=1):
    return b"smpl", struct.pack("<15I", *[0] * 7, count, 0, 0, direction, first, last, 0, 0)


def ramp(folder, *chunks, frames=30_000):
    path = folder / f"{len(list(folder.iterdir()))}.wav"
    path.write_bytes(wav(RAMP[:frames], *chunks))
    return Music.load(path)


def unrolled(samples, start, end, times):
    return np.concatenate([samples[:start], *[samples[start:end]] * times, samples[end:]])


def ogg_checksum(page):
    total = 0
    for byte in page:
        total ^= byte << 24
        for _ in range(8):
            total = (total << 1 ^ (0x104C11DB7 if total >> 31 else 0)) & 0xFFFFFFFF
    return total


def commented(path, samples, *comments, rate=RATE):
    """libsndfile writes only the usual comments, so some of those are overwritten."""
    kind = {".flac": ("FLAC", None), ".ogg": ("OGG", "VORBIS"), ".opus": ("OGG", "OPUS")}
    container, codec = kind[path.suffix]
    with soundfile.SoundFile(path, "w", rate, 1, codec, format=container) as file:
        file.copyright = "long enough for several segments " * 20
        names = dict(zip(("title", "album"), comments, strict=False))
        for name, comment in names.items():
            setattr(file, name, "#" * (len(comment) - 6))
        file.write(samples)
    data = bytearray(path.read_bytes())
    for name, comment in names.items():
        at = data.lower().index(name.encode() + b"=#")
        data[at : at + len(comment)] = comment.encode()
    if container == "OGG":
        page = data.index(b"OggS", 1)
        data[page + 22 : page + 26] = bytes(4)
        total = ogg_checksum(data[page : data.index(b"OggS", page + 1)])
        data[page + 22 : page + 26] = struct.pack("<I", total)
    path.write_bytes(data)
    return path


@pytest.mark.parametrize("times", [1, 2, 7])
@pytest.mark.parametrize(
    ("start", "end", "frames"),
    [(9000, 21_001, 30_000), (0, 500, 30_000), (100, 30_000, 30_000), (5, 6, 20), (0, 20, 20)],
)
def test_the_intro_plays_once_and_the_last_pass_plays_on(tmp_path, start, end, frames, times):
    music, mixer = ramp(tmp_path, sampler(start, end - 1), frames=frames), offline()
    assert music.loop == (start / RATE, end / RATE) and music.duration == frames / RATE
    voice, expected = mixer.play(music, times=times), unrolled(RAMP[:frames], start, end, times)
    assert np.array_equal(mixer.render(len(expected) + 9)[:, 0], [*expected, *[0] * 9])
    assert (voice.active, voice.plays, voice.time) == (False, times, music.duration)


def test_a_loop_of_one_sample_goes_on_for_ever(tmp_path):
    mixer = offline()
    voice = mixer.play(ramp(tmp_path, sampler(99, 99)), times=math.inf)
    assert (mixer.render(5 * RATE)[99:] == RAMP[99]).all() and voice.time == 99 / RATE


@pytest.mark.parametrize("ending", ["flac", "ogg", "opus"])
@pytest.mark.parametrize(
    ("comments", "end"),
    [
        (["LOOPSTART=12001", "LOOPLENGTH=20000"], 32_001),
        (["loopend=47000", "LoopStart=12001"], 47_000),
        (["LOOP_START=12001", "LOOP_END=0:00.75"], 36_000),
        (["LOOPSTART=12001"], 48_000),
    ],
)
def test_comments_give_a_loop(tmp_path, ending, comments, end):
    path, mixer = commented(tmp_path / f"a.{ending}", sine(441, 1), *comments), offline()
    mixer.play(Music.load(path), times=3)
    expected = unrolled(soundfile.read(path, dtype="float32")[0], 12_001, end, 3)
    out = mixer.render(len(expected) + 9)[:, 0]
    assert abs(out[:-9] - expected).max() < 2e-3 and not out[-9:].any()


def test_opus_counts_at_48_khz_whatever_its_rate(tmp_path):
    comments = "LOOPSTART=12000", "LOOPEND=24000"
    path = commented(tmp_path / "a.opus", sine(440, 1, 16000), *comments, rate=16000)
    assert Music.load(path).loop == (0.25, 0.5)


@pytest.mark.parametrize("ending", ["wav", "ogg", "mp3", "flac"])
def test_the_game_gives_a_long_loop(tmp_path, ending):
    path = write(tmp_path / f"a.{ending}", sine(441, 3.2))
    whole, mixer = Music.load(path), offline()
    music = whole.with_loop(5001 / RATE, 150_000 / RATE)
    assert whole.loop is None and music is whole.with_loop(5001 / RATE, 150_000 / RATE)
    mixer.play(music, times=3)
    expected = unrolled(soundfile.read(path, dtype="float32")[0], 5001, 150_000, 3)
    assert abs(mixer.render(len(expected))[:, 0] - expected).max() < 1e-6


def test_the_game_overrides_the_file_and_is_told_of_a_slip(tmp_path):
    music = ramp(tmp_path, sampler(10, 20))
    assert music.with_loop(0).loop == (0, music.duration)
    for points in [(0.3, 0.2), (0.1, 0.1), (0, 9), (1e300,), (-1,), (math.nan,)]:
        with pytest.raises(ValueError, match="start"):
            music.with_loop(*points)


def test_time_and_seeking_are_of_the_file(tmp_path):
    mixer = offline()
    voice = mixer.play(ramp(tmp_path, sampler(10_000, 19_999)), times=4)

    def place_after(frames):
        assert mixer.render(frames)[-1, 0] == RAMP[round(voice.time * RATE) - 1]
        return voice.plays, round(voice.time * RATE)

    assert place_after(25_000) == (1, 15_000)
    voice.seek(1000 / RATE)  # back in the intro, which uses up no pass
    assert (voice.plays, voice.time) == (1, 1000 / RATE) and place_after(500) == (1, 1500)
    assert place_after(19_000) == (2, 10_500)
    voice.seek(25_000 / RATE)  # past the loop, which has passes left
    assert place_after(500) == (3, 10_500)
    voice.seek(25_000 / RATE)
    assert place_after(500) == (3, 25_500)
    assert np.count_nonzero(mixer.render(9000)[:, 0]) == 4500 and voice.plays == 4


def test_a_playlist_stays_in_a_loop_only_while_the_track_repeats_alone(tmp_path):
    music, mixer = ramp(tmp_path, sampler(10_000, 19_999)), offline()
    playlist = mixer.playlist([music, steady(-0.5, 5000)], repeat="off")
    assert np.array_equal(mixer.render(35_000)[:, 0], [*RAMP, *[-0.5] * 5000])
    playlist = mixer.playlist([music, steady(-0.5, 5000)], repeat="one")
    before = mixer.render(65_000)[:, 0]
    playlist.repeat = "off"
    out = np.concatenate([before, mixer.render(5 * RATE)[:, 0]])
    passes = np.count_nonzero(out == RAMP[10_000])
    assert np.array_equal(out[out != 0], [*unrolled(RAMP, 10_000, 20_000, passes), *[-0.5] * 5000])
    assert not playlist.active
    mixer.playlist([music])
    assert np.array_equal(mixer.render(60_000)[:, 0], unrolled(RAMP, 10_000, 20_000, 5)[:60_000])


def test_a_playlist_can_be_told_to_stay_in_the_loop_that_is_playing(tmp_path):
    music = Music.load(write(tmp_path / "a.wav", np.linspace(0, 1, 8000 * 9), 8000))
    mixer = offline(rate=8000)
    playlist = mixer.playlist([music.with_loop(7, 8), steady()])
    mixer.render(8000)
    playlist.repeat = "one"
    mixer.render(8000 * 10)
    assert (playlist.index, playlist.voice.plays, playlist.voice.time) == (0, 4, 7)


@pytest.mark.parametrize(
    "chunk", [sampler(50, 10), sampler(0, 40_000), sampler(2**32 - 1, 2**32 - 1), sampler(1, 9, 1)]
)
def test_a_silly_loop_warns_and_is_ignored(tmp_path, chunk):
    with pytest.warns(RuntimeWarning, match="the loop of .*0.wav is ignored"):
        assert ramp(tmp_path, chunk).loop is None


@pytest.mark.parametrize("comment", ["LOOPSTART=-5", "LOOPSTART=soon", "LOOPLENGTH=0"])
def test_a_silly_comment_warns_and_is_ignored(tmp_path, comment):
    with pytest.warns(RuntimeWarning, match="the loop of .*a.flac is ignored"):
        assert Music.load(commented(tmp_path / "a.flac", sine(440, 0.1), comment)).loop is None


def test_a_sampler_chunk_may_have_no_loop_or_end_one_late(tmp_path):
    assert ramp(tmp_path, sampler(0, 0, count=0)).loop is None
    assert ramp(tmp_path, sampler(4800, 30_000)).loop == (0.1, 0.625)


@pytest.fixture(scope="module")
def looping_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loops")
    return folder / "damaged", {
        "WAV": wav(RAMP[:9], sampler(2, 5)),
        "FLAC": commented(folder / "a.flac", RAMP[:9], "LOOPSTART=2").read_bytes(),
        "OGG": commented(folder / "a.opus", RAMP[:9], "LOOPSTART=2").read_bytes(),
    }


@settings(max_examples=100)
@given(
    kind=st.sampled_from(["WAV", "FLAC", "OGG"]),
    damage=st.dictionaries(st.integers(0, 999), st.integers(0, 255), max_size=9),
    size=st.integers(0, 2000),
)
def test_any_bytes_give_a_loop_that_fits_or_none(looping_files, kind, damage, size):
    path, data = looping_files[0], bytearray(looping_files[1][kind])
    for at, byte in damage.items():
        data[at % len(data)] = byte
    path.write_bytes(data[: len(data) - size // 20])
    try:
        loop = read_loop(path, Container(kind, 0, True), RATE, 9)
    except ValueError as error:
        assert str(error).startswith(("it ", "LOOP"))
    else:
        assert loop is None or 0 <= loop[0] < loop[1] <= 9


@pytest.mark.parametrize("bits", [16, 64])
def test_a_file_can_be_overwritten_replaced_and_deleted_while_it_plays(tmp_path, monkeypatch, bits):
    monkeypatch.setattr(decoder, "LOCKS_OPEN_FILES", True)
    path, samples, mixer = tmp_path / "a.wav", np.tile(RAMP, 6), offline(rate=8000)
    path.write_bytes(wav(samples, bits=bits, rate=8000))
    mixer.play(Music.load(path))
    path.write_bytes(b"")
    os.replace(write(tmp_path / "b.wav", sine(440)), path)
    path.unlink()
    assert np.array_equal(mixer.render(len(samples))[:, 0], samples)


def test_the_next_play_is_of_the_new_file_and_a_playlist_passes_over_one_that_has_gone(tmp_path):
    music, mixer = ramp(tmp_path), offline()
    write(tmp_path / "0.wav", np.full(4000, 0.25), 8000)
    mixer.play(music)
    assert np.allclose(mixer.render(RATE // 2)[9:-19], 0.25) and music.duration == 0.5
    (tmp_path / "0.wav").unlink()
    with warnings.catch_warnings(record=True, action="always") as warned:
        playlist = mixer.playlist([music, steady()])
        assert mixer.render(9000)[-1, 0] == 0.5 and playlist.index == 1
    assert "0.wav has been removed" in str(warned[0].message)

"""What the mixer renders, measured."""

import math
import threading

import numpy as np
import pytest
from tones import RATE, length_of, offline, pitch_of, sine, steady, write

import glengine as ge
from glengine.audio import Music, Sound


@pytest.fixture(params=["sound", "music"])
def source(request, tmp_path):
    """Makes either kind from samples, since both must play alike."""

    def make(samples, rate=RATE):
        if request.param == "sound":
            return Sound(samples, rate)
        name = f"{len(list(tmp_path.iterdir()))}.wav"
        return Music.load(write(tmp_path / name, samples, rate, "FLOAT"))

    return make


@pytest.mark.parametrize("rate", [8000, 22050, 44100, 48000, 96000])
@pytest.mark.parametrize("pitch", [0.5, 1, 1.5])
def test_pitch_and_length(source, rate, pitch):
    mixer = offline()
    mixer.play(source(sine(440, 0.5, rate), rate), pitch=pitch, times=3)
    out = mixer.render(4 * RATE)
    assert out.dtype == np.float32 and (out[:, 0] == out[:, 1]).all()
    assert pitch_of(out[: RATE // 2, 0]) == pytest.approx(440 * pitch, abs=0.2)
    assert length_of(out) == pytest.approx(1.5 * RATE / pitch, abs=2)
    # The whole wave, through both seams, against the closed form.
    exact = sine(440 * pitch, 1.5 / pitch)
    assert abs(out[: len(exact), 0] - exact)[30:-30].max() < (1e-3 if rate == 8000 else 1e-4)


def test_at_its_own_rate_it_plays_three_times_to_the_sample_however_it_is_rendered(source):
    random, mixer, ended = np.random.default_rng(0), offline(), []
    samples = random.uniform(-1, 1, (70_001, 2)).astype(np.float32)
    voice = mixer.play(source(samples), times=3, on_end=lambda: ended.append(threading.get_ident()))
    out = [mixer.render(size) for size in random.integers(0, 3000, 100)]
    done = sum(map(len, out))
    assert (voice.plays, voice.time * RATE) == pytest.approx(divmod(done, 70_001))
    out.append(mixer.render(3 * 70_001 - done - 1))
    assert voice.active and not ended
    out.append(mixer.render(101))
    assert np.array_equal(np.vstack(out), np.vstack([samples] * 3 + [np.zeros((100, 2))]))
    assert ended == [threading.get_ident()] and (voice.active, voice.plays) == (False, 3)
    assert voice.time == voice.source.duration and mixer.voices == []


@pytest.mark.parametrize("frames", [1, 2, 5, 100])
def test_a_tiny_loop_goes_on_for_ever(source, frames):
    mixer = offline()
    voice = mixer.play(source(np.full(frames, 0.25), 8000), times=math.inf, pitch=1.3)
    assert np.allclose(mixer.render(9000)[9:], 0.25) and voice.active


@pytest.mark.parametrize(
    ("pan", "sides"), [(-1, (1, 0)), (-0.5, (1, 0.5**0.5)), (0, (1, 1)), (2 / 3, (0.5, 1))]
)
def test_volume_pan_and_buses_multiply(pan, sides):
    mixer = offline()
    mixer.master.volume, mixer.bus("effects").volume, mixer.bus("music").volume = 0.9, 0.5, 0
    mixer.play(steady(), volume=0.8, pan=pan)
    mixer.play(steady(), bus="music")
    assert np.allclose(mixer.render(500), np.array(sides) * 0.5 * 0.8 * 0.5 * 0.9)


def test_fades_are_straight_lines():
    mixer, line = offline(), np.arange(4800) / 4800
    voice = mixer.play(steady(1), fade=0.1)
    assert mixer.render(4800)[:, 0] == pytest.approx(line, abs=1e-4)
    voice.fade(0.2, 0.1)
    assert mixer.render(4800)[:, 0] == pytest.approx(1 - 0.8 * line, abs=1e-4)
    voice.stop(fade=0.1)
    assert mixer.render(4800)[:, 0] == pytest.approx(0.2 * (1 - line), abs=1e-4)
    assert not mixer.render(100).any()


def test_a_cross_fade_keeps_the_power_level():
    mixer = offline()
    old = mixer.play(steady(1), pan=-1, on_end=pytest.fail)
    mixer.render(100)
    mixer.play(steady(1), pan=1, fade=0.5, replace=old)
    out = mixer.render(RATE * 3 // 4)
    assert np.allclose((out[200:23_800] ** 2).sum(axis=1), 1, atol=0.01) and not old.active
    assert out[12_000] == pytest.approx([0.5**0.5] * 2, abs=0.01) and (out[24_200:] == (0, 1)).all()


def test_pause_resume_seek_and_stop_do_not_click(source):
    mixer, ramp = offline(), np.linspace(0, 1, 5 * RATE, endpoint=False)
    voice = mixer.play(source(ramp), times=2, on_end=pytest.fail)
    out = [mixer.render(RATE)]
    voice.pause()
    out.append(mixer.render(RATE))
    assert voice.paused and voice.active and not out[1][500:].any()
    assert voice.time == pytest.approx(1, abs=0.01)
    voice.resume()
    out.append(mixer.render(RATE))
    voice.volume = 0.1
    out.append(mixer.render(1000))
    assert abs(np.diff(np.vstack(out)[:, 0])).max() < 0.003
    voice.volume = 1
    for seconds in (4.5, 0.25):
        voice.seek(seconds)
        assert voice.time == seconds
        assert mixer.render(1001)[1000, 0] == pytest.approx(ramp[int(seconds * RATE) + 1000])
    voice.seek(99)
    assert mixer.render(1001)[1000, 0] == pytest.approx(ramp[1000]) and voice.plays == 1
    voice.stop()
    assert not voice.active and not mixer.render(1000)[300:].any()
    voice.seek(1), voice.resume(), voice.fade(1, 1)
    assert not mixer.render(1000).any()


def test_a_paused_bus_holds_only_its_own_voices():
    mixer = offline()
    effect, tune = mixer.play(steady(0.25)), mixer.play(steady(0.5), bus="music")
    mixer.bus("effects").paused = True
    assert mixer.render(RATE // 2)[-1, 0] == 0.5 and effect.time < 0.01 < tune.time
    mixer.bus("effects").paused = False
    assert mixer.render(1000)[-1, 0] == 0.75


def test_a_sound_is_heard_from_where_it_is():
    mixer, world = offline(), ge.World()
    mixer.listener, mixer.reach = (1000, 0), 100
    thing = world.spawn(ge.Entity, position=(1000, 50))
    mixer.play(steady(1), at=thing)
    heard = []
    for place in ((1000, 50), (900, 0), (1200, 0), (1000, -301), (1000, 200)):
        thing.position = place
        heard.append(mixer.render(1000)[-1])
    thing.destroy()
    far = math.sin(0.1 * math.pi)
    assert np.allclose(heard, [(1, 1), (1, far), (far / 4, 1 / 4), (0, 0), (1 / 4, 1 / 4)])
    assert np.allclose(mixer.render(1000), 1 / 4)


def test_the_oldest_of_the_least_important_voices_gives_way():
    mixer, ended = offline(voices=3), []
    tune, first, second = (
        mixer.play(steady(level), priority=rank, on_end=ended.append)
        for level, rank in ((0.4, 5), (0.2, 0), (0.1, 0))
    )
    third = mixer.play(steady(0.05))
    refused = mixer.play(steady(), priority=-1, on_end=ended.append)
    assert mixer.voices == [tune, second, third] and not refused.active
    assert mixer.render(1000)[-1, 0] == pytest.approx(0.55) and set(ended) == {first, refused}
    for _ in range(1000):
        mixer.play(steady(0.01, 5000))
    assert len(mixer.voices) == 3 and mixer.render(1000)[-1, 0] == pytest.approx(0.42)


def test_the_limiter_turns_a_loud_mix_down_without_flattening_it_and_then_lets_go():
    mixer = offline()
    for _ in range(8):
        mixer.play(Sound(sine(100, 1, level=0.9), RATE))
    mixer.play(steady(0.5, 3 * RATE), pan=1)
    out = mixer.render(3 * RATE)
    assert abs(out).max() <= 1 and out[-1, 1] == 0.5
    assert out[4800:RATE, 0] == pytest.approx(sine(100, 1, level=7.2 / 7.7)[4800:], abs=0.01)


def tracks(source, count=4):
    return [source(np.full(3000 + 500 * i, (i + 1) / 8)) for i in range(count)]


def order_in(out):
    levels = np.rint(out[:, 0] * 8).astype(int)
    return levels[np.flatnonzero(np.diff(levels, prepend=-1))].tolist()


def test_a_playlist_has_no_gaps_and_ends_or_repeats(source):
    mixer = offline()
    playlist = mixer.playlist(tracks(source), repeat="off")
    out = mixer.render(16_000)
    assert (out[:, 0] == np.repeat([1, 2, 3, 4, 0], [3000, 3500, 4000, 4500, 1000]) / 8).all()
    assert not playlist.active
    playlist = mixer.playlist(tracks(source))
    assert order_in(mixer.render(19_000)) == [1, 2, 3, 4, 1, 2] and playlist.index == 1
    playlist.repeat = "one"
    assert (mixer.render(20_000) == 2 / 8).all()
    for move, index in ((playlist.next, 2), (playlist.previous, 1), (playlist.previous, 0)):
        move()
        assert playlist.index == index and mixer.render(900)[-1, 0] == (index + 1) / 8
    mixer.stop()
    assert not playlist.active and not mixer.render(9000)[300:].any()


def test_a_shuffle_plays_each_once_a_round_and_none_twice_in_a_row(source):
    mixer = offline()
    mixer.playlist(tracks(source), shuffle=True, seed=1)
    rounds = np.reshape(order_in(mixer.render(12 * 15_000)), (12, 4))
    assert (np.sort(rounds) == [1, 2, 3, 4]).all() and len(set(map(tuple, rounds))) > 5


def test_a_playlist_cross_fades(source):
    mixer = offline()
    mixer.playlist(
        [source(np.full((RATE, 2), sides)) for sides in ((1.0, 0), (0, 1.0))],
        repeat="off",
        crossfade=0.25,
    )
    out = mixer.render(2 * RATE)
    assert length_of(out) == 1.75 * RATE and (out[:36_000] == (1, 0)).all()
    assert out[42_000] == pytest.approx([0.5**0.5] * 2, abs=0.01)


def test_an_end_callback_can_play_on_and_one_that_raises_loses_no_others():
    mixer, log = offline(), []
    mixer.play(steady(frames=10), on_end=lambda: 1 / 0)
    mixer.play(steady(frames=10), on_end=lambda: log.append(mixer.play(steady())))
    with pytest.raises(ZeroDivisionError):
        mixer.render(100)
    assert mixer.render(100)[-1, 0] == 0.5 and len(log) == 1


@pytest.mark.parametrize("seed", range(6))
def test_any_calls_give_sound_within_range(source, seed):
    random, mixer = np.random.default_rng(seed), offline(voices=6, rate=(8000, 48000)[seed % 2])
    sources = [
        source(random.uniform(-1, 1, (n, 1 + n % 2)), 9000 * n % 95_000 + 1000)
        for n in (1, 4, 77, 9000)
    ]
    voices, playlist = [mixer.play(sources[0])], mixer.playlist(sources, crossfade=seed / 100)
    for _ in range(250):
        voice, amount = voices[random.integers(len(voices))], random.random() ** 4
        [
            lambda v, a: voices.append(mixer.play(random.choice(sources), priority=2 * a)),
            lambda v, a: voices.append(mixer.play(random.choice(sources), times=math.inf)),
            lambda v, a: voices.append(mixer.play(sources[3], fade=a, replace=v)),
            lambda v, a: setattr(v, "pitch", 2 ** (8 * a - 4)),
            lambda v, a: v.seek(a),
            lambda v, a: v.stop(fade=a),
            lambda v, a: v.resume() if v.paused else v.pause(),
            lambda v, a: playlist.next() if a > 0.1 else playlist.previous(),
            lambda v, a: setattr(playlist, "shuffle", a > 0.1),
        ][random.integers(9)](voice, amount)  # fmt: skip
        assert (
            abs(mixer.render(random.integers(300))).max(initial=0) <= 1 and len(mixer.voices) <= 6
        )
        del voices[:-8]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"times": 0}, ValueError, "times must be"),
        ({"times": 1.5}, TypeError, "whole number or math.inf"),
        ({"pitch": 0}, ValueError, "pitch must be from"),
        ({"pan": 2}, ValueError, "pan must be from -1 to 1"),
        ({"volume": math.nan}, ValueError, "volume must be finite"),
        ({"fade": -1}, ValueError, "fade"),
        ({"on_end": 5}, TypeError, "on_end must be a function"),
    ],
)
def test_a_bad_play_is_refused_and_plays_nothing(options, error, message):
    mixer = offline()
    with pytest.raises(error, match=message):
        mixer.play(steady(), **options)
    with pytest.raises(TypeError, match="load it first"):
        mixer.play("shot.wav")
    assert mixer.voices == []
    mixer.close()
    with pytest.raises(ge.Error, match="closed"):
        mixer.play(steady())

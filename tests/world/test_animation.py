import math
from itertools import chain, cycle, islice
from random import Random

import numpy as np
import pytest
from support import flat

import glengine as ge

FRAMES = [flat(2, 2, (10 * n + 10, 0, 0, 255)) for n in range(7)]


class Actor(ge.Entity):
    ends: int = 0

    def on_animation_end(self):
        self.ends += 1


def by_hand(count, yoyo, times):
    """The frames in the order in which they are shown."""
    ways = [range(count), range(count - 1, -1, -1) if yoyo else range(count)]
    passes = islice(cycle(ways), 400 if times == math.inf else times)
    return chain(*(way[bool(n and yoyo and count > 1) :] for n, way in enumerate(passes)))


@pytest.mark.gl
@pytest.mark.parametrize("seed", range(3))
def test_what_is_drawn_in_each_tick_and_when_it_ends(stage, seed):
    random, app, expected = Random(seed), stage((80, 2)), []
    for n in range(40):
        ticks = [random.randint(1, 5) for _ in range(random.randint(1, 7))]
        yoyo, times = random.random() < 0.5, random.choice([1, 2, 3, 4, math.inf])
        film = ge.Animation(
            FRAMES[: len(ticks)], seconds=np.divide(ticks, 60), times=times, yoyo=yoyo
        )
        actor = app.scene.world.spawn(Actor, image=film, position=(2 * n + 1, 1))
        expected.append(
            (actor, [f for f in by_hand(len(ticks), yoyo, times) for _ in range(ticks[f])])
        )
    for tick in range(100):
        shown = app.screenshot()[0, ::2, 0] // 10 - 1
        for frame, (actor, film) in zip(shown, expected, strict=True):
            assert frame == film[min(tick, len(film) - 1)]
            assert actor.image.frame_at(actor.animation_time) is FRAMES[frame]
            assert actor.ends == (tick >= len(film))
        app.step()


@pytest.mark.gl
def test_a_crowd_with_one_animation_can_be_out_of_step(stage):
    app, film = stage((4, 2)), ge.Animation(FRAMES)
    app.scene.world.spawn_many(Actor, 2000, image=film, position=[(1, 1), (3, 1)] * 1000)
    assert app.screenshot()[0, ::2, 0].tolist() == [10, 10]
    app.scene.world.all(Actor).animation_time[1::2] = 0.3
    assert app.screenshot()[0, ::2, 0].tolist() == [10, 40]


def test_only_another_image_starts_it_again():
    world, walk, run = ge.World(), ge.Animation(FRAMES[:2]), ge.Animation(FRAMES[2:])
    first, second = world.spawn_many(Actor, 2, image=[walk, run])
    world.step(6)
    first.image = ge.Animation(FRAMES[:2])
    assert first.animation_time == pytest.approx(0.1)
    world.all(Actor).image = run
    assert world.all(Actor).animation_time.tolist() == pytest.approx([0, 0.1])
    second.image = "still.png"
    world.step(6)
    assert second.animation_time == 0


def test_speed_and_playing_backwards():
    world, once = ge.World(), ge.Animation(FRAMES[:5], times=1)
    fast, still = world.spawn_many(Actor, 2, image=once, animation_speed=[2, 0])
    world.step(15)
    assert (fast.ends, still.ends, still.animation_time) == (1, 0, 0)
    fast.animation_speed = -1
    world.step(29)
    assert fast.ends == 1
    world.step(9)
    assert (fast.ends, fast.animation_time) == (2, 0)


def test_a_snapshot_carries_it_to_another_world():
    world, other = ge.World(), ge.World()
    actor = world.spawn(Actor, image=ge.Animation(FRAMES, times=2, yoyo=True))
    world.step(20)
    other.restore(bytes(bytearray(world.snapshot())))
    before = world.checksum()
    assert other.checksum() == before and other.all(Actor)[0].image == actor.image
    actor.animation_time += 0.01
    assert world.checksum() != before
    other.step(58)
    assert other.all(Actor)[0].ends == 1


@pytest.mark.parametrize(
    ("frames", "options", "error", "message"),
    [
        ([], {}, ValueError, "from 1 to 65,536 frames"),
        (cycle(FRAMES), {}, ValueError, "from 1 to 65,536 frames"),
        ("sheet.png", {}, TypeError, "use ge.SpriteSheet"),
        (["gone.png"], {}, ge.FileError, "gone.png does not exist"),
        (FRAMES, {"fps": 0}, ValueError, "fps must be"),
        (FRAMES, {"seconds": [1]}, ValueError, "each of the 7 frames"),
        (FRAMES, {"times": 1.5}, TypeError, "times must be"),
    ],
)
def test_bad_arguments(frames, options, error, message):
    with pytest.raises(error, match=message):
        ge.Animation(frames, **options)

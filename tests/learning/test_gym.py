import numpy as np
import pytest
from support import python

import glengine as ge

gymnasium = pytest.importorskip("gymnasium")
checker = pytest.importorskip("gymnasium.utils.env_checker")
Box = gymnasium.spaces.Box


class Puck(ge.Entity):
    body, shape = "dynamic", ge.Circle(4)


class Slide:
    """Push a puck left or right. The episode ends when it is 20 px from the middle."""

    def __init__(self, count):
        self.world = ge.World()
        self.world.spawn(Puck)
        self.copies, self.pucks = self.world.replicate(count), self.world.all(Puck)
        self.poison = np.zeros((count, 2))

    def reset(self, which, seed):
        self.copies.reset(which, seed=seed)
        self.pucks.position[which] = self.copies.uniform(-5, 5, 2, which=which)

    def observe(self, which):
        return self.pucks.position[which] + self.poison[which, :1]

    def step(self, actions):
        self.pucks.velocity[:, 0] = (actions.reshape(len(actions)) - 1) * 300
        self.world.step()
        x = self.pucks.position[:, 0]
        return self.observe(slice(None)), x + self.poison[:, 1], abs(x) > 20


class Rink(ge.Scene):
    def start(self):
        self.puck = self.world.spawn(Puck, position=(self.world.random.uniform(10, 20), 12))

    def act(self, action):
        self.puck.velocity = (action - 1) * 300, 0

    def update(self, dt):
        if self.puck.x < 0:
            self.app.switch(ge.Scene)

    def observe(self):
        return self.puck.position

    def outcome(self):
        return self.puck.x, self.puck.x > 40


def painter():
    return ge.Painter((16, 12), view=(-32, -24, 64, 48))


ENVS = {
    "copy": lambda **given: ge.gym.Env(Slide(1), 3, max_ticks=50, painter=painter(), **given),
    "box": lambda **given: ge.gym.Env(Slide(1), Box(-1, 1, (1,)), painter=painter(), **given),
    "scene": lambda **given: ge.gym.Env(Rink, 3, app={"size": (32, 24)}, **given),
}


@pytest.mark.parametrize("pixels", [False, pytest.param(True, marks=pytest.mark.gl)])
@pytest.mark.parametrize("name", ENVS)
def test_check_env_passes(name, pixels):
    gymnasium.register(key := f"{name}{pixels}-v0", ENVS[name])
    try:
        options = {"pixels": True, "render_mode": "rgb_array"} if pixels else {}
        with gymnasium.make(key, **options) as env:
            checker.check_env(env.unwrapped, skip_render_check=not pixels)
            assert env.observation_space.dtype == (np.uint8 if pixels else np.float32)
    finally:
        del gymnasium.registry[key]


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_vector_env_does_what_gymnasiums_does_with_single_ones(mode):
    ours = ge.gym.VectorEnv(Slide(6), 3, max_ticks=9, autoreset_mode=mode)
    theirs = gymnasium.vector.SyncVectorEnv(
        [lambda: ge.gym.Env(Slide(1), 3, max_ticks=9)] * 6, autoreset_mode=mode
    )
    assert ours.metadata["autoreset_mode"] is theirs.metadata["autoreset_mode"]
    assert ours.action_space == theirs.action_space
    assert ours.observation_space == theirs.observation_space
    counts = np.zeros(2)
    for seed in (4, [7, 7, 1, 2, 3, 9]):
        assert np.array_equal(ours.reset(seed=seed)[0], theirs.reset(seed=seed)[0])
        for actions in np.random.default_rng(0).integers(3, size=(60, 6)):
            (*got, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
            for one, other in zip(got, expected, strict=True):
                assert one.dtype == other.dtype and np.array_equal(one, other)
            assert info.keys() == their_info.keys()
            for copy in np.flatnonzero(their_info.get("_final_obs", ())):
                assert np.array_equal(info["final_obs"][copy], their_info["final_obs"][copy])
            counts += got[2].sum(), got[3].sum()
    assert counts.all()


def test_without_autoreset_a_copy_that_has_ended_must_be_reset():
    envs = ge.gym.VectorEnv(Slide(2), 3, autoreset_mode="Disabled")
    envs.reset(seed=0)
    while not (result := envs.step([1, 2]))[2].any():
        pass
    with pytest.raises(ValueError, match="copy 1 has ended"):
        envs.step([1, 1])
    seen = envs.reset(options={"reset_mask": result[2]})[0]
    assert np.array_equal(seen[0], result[0][0]) and abs(seen[1, 0]) <= 5
    envs.step([1, 1])


def test_gymnasiums_wrappers_take_it():
    envs = ge.gym.VectorEnv(Slide(3), 3, max_ticks=4)
    envs = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)
    envs.reset()
    infos = [envs.step([1, 1, 1])[4] for _ in range(9)]
    assert infos[8]["episode"]["l"].tolist() == [4, 4, 4]


def test_environments_with_no_seed_differ():
    for make in (ENVS["copy"], ENVS["scene"], lambda: ge.gym.VectorEnv(Slide(2), 3)):
        first, second = make(), make()
        assert not np.array_equal(first.reset()[0], second.reset()[0])
        first.close(), second.close()


@pytest.mark.gl
def test_pixels_with_a_view_for_each_copy():
    class Followed(Slide):
        def views(self, which):
            return [(x - 8, y - 6, 16, 12) for x, y in self.pucks.position[which]]

    options = {"painter": painter(), "render_mode": "rgb_array", "autoreset_mode": "SameStep"}
    envs = ge.gym.VectorEnv(Followed(3), 3, pixels=True, **options)
    envs.reset(seed=0)
    for _ in range(9):
        seen = envs.step([0, 1, 2])[0]
        assert seen in envs.observation_space and seen.shape == (3, 12, 16, 3)
        assert (seen[:, 6, 8] == 255).all() and not seen[:, 0, 0].any()
    assert np.array_equal(envs.render(), seen)


def test_an_episode_ends_when_its_scene_leaves():
    with ENVS["scene"]() as env:
        env.reset(seed=0)
        assert any(env.step(0)[2] for _ in range(6))
        assert env.reset()[0][0] >= 10


@pytest.mark.parametrize(
    ("space", "actions", "message"),
    [
        (3, [1, 1], r"shape \(3,\)"),
        (3, [[1], [1], [1]], r"shape \(3,\)"),
        (3, [1, [1], 1], "ragged"),
        (3, [1, np.nan, 1], "action of copy 1 is not finite"),
        (3, [1, 1, 3], "copy 2, 3, is not in Discrete"),
        (3, [-1, 1, 1], "copy 0"),
        (3, [1, 0.5, 1], "copy 1"),
        (3, ["left"] * 3, "numbers"),
        (Box(-1, 1, (1,)), [0, 0, 0], r"shape \(3, 1\)"),
        (Box(-1, 1, (1,)), [[0], [0], [np.inf]], "action of copy 2 is not finite"),
        (gymnasium.spaces.MultiBinary(1), [[0], [2], [1]], "copy 1"),
        (gymnasium.spaces.MultiDiscrete([2]), [[0], [1], [2]], "copy 2"),
    ],
)
def test_bad_actions_harm_no_copy(space, actions, message):
    envs = ge.gym.VectorEnv(game := Slide(3), space)
    envs.reset(seed=0)
    before = game.world.checksum()
    with pytest.raises((ValueError, TypeError), match=message):
        envs.step(actions)
    assert game.world.checksum() == before
    envs.step(envs.action_space.sample())


@pytest.mark.parametrize(("column", "name"), [(0, "observation"), (1, "reward")])
def test_a_nan_from_a_copy_names_it_and_the_others_go_on(column, name):
    envs, clean = ge.gym.VectorEnv(game := Slide(4), 3), ge.gym.VectorEnv(Slide(4), 3)
    envs.reset(seed=0), clean.reset(seed=0)
    game.poison[2, column] = np.nan
    with pytest.raises(ValueError, match=f"the {name} of copy 2 is not finite"):
        envs.step([2] * 4)
    clean.step([2] * 4)
    game.poison[:], others = 0, np.arange(4) != 2
    envs.reset(options={"reset_mask": ~others})
    assert np.array_equal(envs.step([2] * 4)[0][others], clean.step([2] * 4)[0][others])


def begun(env):
    env.reset(seed=0)
    return env


def test_a_step_before_the_first_reset_is_refused():
    game = Slide(1)
    for env, action in (ge.gym.Env(game, 3), 1), (ge.gym.VectorEnv(game, 3), [1]):
        with pytest.raises(gymnasium.error.ResetNeeded):
            env.step(action)
    assert game.world.tick == 0


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (1.5, "`outcome` returns"),
        ((1, False, False), "`outcome` returns"),
        ((False, 0.5), "True or False, not 0.5"),
        ((False, -1), "True or False, not -1"),
        ((0.5, 2), None),
        ((True, 1.0), None),
    ],
)
def test_a_scenes_outcome_is_checked(given, message):
    class Odd(Rink):
        def outcome(self):
            return given

    with begun(ge.gym.Env(Odd, 3)) as env:
        if message is None:
            assert env.step(1)[1:3] == (given[0], True)
        else:
            with pytest.raises((TypeError, ValueError), match=message):
                env.step(1)


def test_bad_set_ups():
    class Short(Slide):
        def step(self, actions):
            seen, rewards, ended = super().step(actions)
            return seen, rewards[1:], ended

    class Unindexed(Slide):
        def observe(self, which):
            return self.pucks.position

    for error, message, call in [
        (ValueError, "use a VectorEnv", lambda: ge.gym.Env(Slide(2), 3)),
        (TypeError, "scene's class", lambda: ge.gym.Env(Rink(), 3)),
        (TypeError, "needs a method `act`", lambda: ge.gym.Env(ge.Scene, 3)),
        (TypeError, "world.replicate", lambda: ge.gym.VectorEnv(ge.World(), 3)),
        (TypeError, r"Slide\(...\), not its class", lambda: ge.gym.VectorEnv(Slide, 3)),
        (TypeError, "to ge.gym.Env", lambda: ge.gym.VectorEnv(Rink, 3)),
        (TypeError, "must be None, or", lambda: ge.gym.Env(Slide(1), 3, observation_space=2)),
        (ValueError, "'SameStep'", lambda: ge.gym.VectorEnv(Slide(2), 3, autoreset_mode="same")),
        (ValueError, "1 here, not all 2", lambda: ge.gym.VectorEnv(Unindexed(2), 3)),
        (ValueError, "the action, 3, is not", lambda: begun(ge.gym.Env(Slide(1), 3)).step(3)),
        (ValueError, "the action is not finite", lambda: begun(ENVS["box"]()).step([np.nan])),
        (TypeError, "painter=", lambda: ge.gym.VectorEnv(Slide(2), 3, pixels=True)),
        (TypeError, "action_space", lambda: ge.gym.VectorEnv(Slide(2), "abc")),
        (ValueError, "max_ticks", lambda: ge.gym.VectorEnv(Slide(2), 3, max_ticks=0)),
        (ValueError, "render_mode", lambda: ge.gym.Env(Rink, 3, render_mode="human")),
        (ValueError, "seed needs", lambda: ge.gym.VectorEnv(Slide(2), 3).reset(seed=[1])),
        (
            ValueError,
            "rewards must have",
            lambda: begun(ge.gym.VectorEnv(Short(2), 3)).step([1, 1]),
        ),
        (ValueError, r"shape \(\)", lambda: ge.gym.Env(Slide(1), 3).step([1])),
    ]:
        with pytest.raises(error, match=message):
            call()


def test_it_is_loaded_on_first_use_and_says_what_to_install():
    program = (
        "import sys; from glengine import *; print('gymnasium' in sys.modules);"
        "sys.modules['gymnasium'] = None; import glengine; glengine.gym"
    )
    done = python("-c", program)
    assert done.stdout.strip() == "False" and 'pip install "glengine[gym]"' in done.stderr

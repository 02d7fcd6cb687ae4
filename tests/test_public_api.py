"""Programs written against a release keep working: what public_api.txt lists is kept for good."""

import ast
import pickle

import numpy as np
import pytest

import glengine as ge
from glengine._core import moved
from scripts.public_api import pinned, signatures


def read(parameters):
    """What a caller can give, each with its default or None."""
    given = ast.parse(f"def f{parameters or '()'}: pass").body[0].args
    ordered = given.posonlyargs + given.args
    defaults = [None] * (len(ordered) - len(given.defaults)) + given.defaults + given.kw_defaults
    values = {
        each.arg: default and ast.unparse(default)
        for each, default in zip(ordered + given.kwonlyargs, defaults, strict=True)
    }
    ways = {(place, each.arg) for place, each in enumerate(ordered)}
    ways |= {each.arg for each in given.args + given.kwonlyargs}
    return ways | {given.vararg and "*", given.kwarg and "**", parameters[:1]} - {None, ""}, values


def still_works(before, now):
    (old_ways, old), (new_ways, new) = read(before), read(now)
    kept = all(old[name] in (None, new.get(name)) for name in old)
    return old_ways <= new_ways and kept and all(new[name] for name in new.keys() - old.keys())


def test_nothing_has_gone():
    now = signatures()
    lost = [n for n, before in pinned().items() if n not in now or not still_works(before, now[n])]
    assert not lost


def test_whatever_is_new_is_pinned():
    assert signatures().items() <= pinned().items(), "run `python -m scripts.public_api`"


@pytest.mark.parametrize(
    "now",
    ["(a, *, c=2)", "(b=1, *, a, c=2)", "(a, d=1, *, c=2)", "(a, b, *, c=2)", "(a, b=1, *, c=3)",
     "(a, b=1, *, c=2, d)", "(a, /, b=1, *, c=2)", ""],
)  # fmt: skip
def test_what_counts_as_a_break(now):
    assert not still_works("(a, b=1, *, c=2)", now)
    assert still_works("(a, b=1, *, c=2)", "(a=0, b=1, c=2, *, d=3)")


@pytest.mark.parametrize(
    "value",
    [ge.Color(1, 2, 3), ge.events.Typed("a"), ge.Prop, ge.physics.WeldJoint, ge.Image, ge.Animation,
     ge.Shader, ge.RenderTarget, ge.TouchStick, ge.ease],
)  # fmt: skip
def test_a_pickle_that_names_a_released_module_opens(value):
    data = released = pickle.dumps(value, 0)
    for old, new in moved.MODULES.items():
        released = released.replace(f"c{new}\n".encode(), f"c{old}\n".encode())
    assert released != data
    assert pickle.loads(released) == value


def test_an_animation_that_was_pickled_with_its_released_names_plays():
    animation = ge.Animation([ge.Image(np.zeros((1, 1, 3), np.uint8))], fps=2, times=3)
    data = pickle.dumps(animation, 0)
    released = data.replace(b"\nClip\n", b"\nReel\n").replace(b"V_clip\n", b"V_reel\n")
    assert b"\nReel\n" in released and b"V_reel\n" in released
    assert pickle.loads(released).duration == 1.5


def test_a_camera_that_was_pickled_with_its_released_names_shakes():
    data = pickle.dumps(ge.Camera((8, 8)), 0)
    assert b"V_shake\n" in data
    camera = pickle.loads(data.replace(b"V_shake\n", b"V_jolt\n"))
    camera.shake(3)
    assert vars(camera).keys() == vars(ge.Camera((8, 8))).keys()

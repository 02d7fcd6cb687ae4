import cmath
import copy
import math
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glengine import Vec2
from glengine._ext.core.trig import exponential, logarithm

numbers = st.floats(-1e6, 1e6)
vectors = st.builds(Vec2, numbers, numbers)
directions = vectors.filter(lambda v: v.length > 1e-3)


def near(vector, number):
    return complex(*vector) == pytest.approx(number, rel=1e-12, abs=1e-8)


@given(vectors, vectors, numbers)
def test_arithmetic_matches_complex_numbers(a, b, k):
    za, zb = complex(*a), complex(*b)
    assert near(a + b, za + zb) and near(tuple(a) + b, za + zb)
    assert near(a - b, za - zb) and near(tuple(a) - b, za - zb)
    assert near(a * k, za * k) and near(k * a, za * k) and near(-a, -za) and near(a / 4, za / 4)
    assert complex(a.dot(b), a.cross(b)) == pytest.approx(za.conjugate() * zb)
    assert a.length == pytest.approx(abs(za))
    assert near(a.lerp(b, 0.25), za + (zb - za) / 4)
    assert a.lerp(b, 0) == a and a.lerp(b, 1) == b


@given(vectors, directions, st.floats(-720, 720))
def test_rotation_projection_and_reflection(a, axis, angle):
    za, unit = complex(*a), complex(*axis) / axis.length
    assert near(a.rotate(angle), za * cmath.rect(1, math.radians(angle)))
    assert near(axis.normalize(), unit)
    assert near(a.project(axis), (za / unit).real * unit)
    assert near(a.reflect(axis), -(za / unit).conjugate() * unit)


def test_trigonometry_is_as_accurate_as_the_c_library():
    random = np.random.default_rng(1)
    for angle in [*random.uniform(-400, 400, 5000), *random.uniform(-1e11, 1e11, 200)]:
        radians = math.radians(math.remainder(angle, 360))
        x, y = Vec2.from_angle(angle)
        assert abs(x - math.cos(radians)) < 1e-15 and abs(y - math.sin(radians)) < 1e-15
    for x, y in random.normal(size=(5000, 2)) * 10 ** random.uniform(-5, 5, (5000, 2)):
        assert Vec2(x, y).angle == pytest.approx(math.degrees(math.atan2(y, x)), rel=2e-15, abs=0)
    for x in random.uniform(-700, 700, 5000):
        assert exponential(x) == pytest.approx(math.exp(x), rel=1e-15, abs=0)
        assert logarithm(math.exp(x)) == pytest.approx(x, rel=1e-15, abs=3e-16)
    assert (exponential(-1e9), exponential(0), exponential(1e9)) == (0, 1, math.inf)


def test_right_angles_are_exact_and_clockwise():
    assert [Vec2(1, 0).rotate(a) for a in (90, 180, -90, 720)] == [(0, 1), (-1, 0), (0, -1), (1, 0)]
    assert [Vec2(*v).angle for v in ((0, 1), (-1, 0), (0, -1), (2, 2), (0, 0))] == [
        90,
        180,
        -90,
        45,
        0,
    ]


def test_it_behaves_like_a_tuple():
    v = Vec2(3, 4)
    assert (v[0], v[-1], v[:1], len(v), list(v)) == (3, 4, (3,), 2, [3, 4])
    assert v == (3, 4) and v != (3, 5) and v != "ab" and hash(v) == hash((3, 4))
    assert np.array([v, v]).tolist() == [[3, 4], [3, 4]]
    assert pickle.loads(pickle.dumps(v)) == copy.deepcopy(v) == v
    assert v and not Vec2()
    assert type(np.float64(2) * v) is type(v * np.float32(2)) is Vec2
    assert (np.ones((3, 2)) + v).tolist() == (v + np.ones((3, 2))).tolist() == [[4, 5]] * 3
    with pytest.raises(IndexError):
        v[2]


def test_it_cannot_be_changed():
    v = Vec2(1, 2)
    with pytest.raises(AttributeError, match="assign a new one"):
        v.x = 5
    assert v == (1, 2)


def test_degenerate_input():
    assert Vec2().normalize() == (0, 0)
    assert Vec2(1e-200, 0).normalize() == Vec2(1e200, 0).normalize() == (1, 0)
    with pytest.raises(ZeroDivisionError):
        Vec2(1, 1) / 0
    with pytest.raises(ValueError, match="zero vector"):
        Vec2(1, 1).reflect((0, 0))
    with pytest.raises(ValueError, match="finite"):
        Vec2(1, 1).rotate(math.nan)
    with pytest.raises(ValueError, match="two numbers"):
        Vec2(1, 1).dot((1, 2, 3))
    with pytest.raises(TypeError):
        Vec2(1, 1) * Vec2(1, 1)

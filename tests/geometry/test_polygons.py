"""Outlines are checked, cut into convex pieces, and traced from pictures."""

import copy
import pickle

import numpy as np
import PIL.Image
import PIL.ImageDraw
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from outlines import parts_of, random_shape, star, to_outline, to_shape

import glengine as ge

OLD_PICKLE = bytes.fromhex(
    "800495f5000000000000008c18676c656e67696e652e67656f6d657472792e736861706573948c07506f6c79676f"
    "6e9493942981947d94288c06706f696e7473948c12676c656e67696e652e5f6578742e76656332948c0456656332"
    "94939447000000000000000047000000000000000086945294680847402200000000000047000000000000000086"
    "94529468084700000000000000004740200000000000008694529487948c065f73706c6974944700000000000000"
    "00470000000000000000869447402200000000000047000000000000000086944700000000000000004740200000"
    "00000000869487944700000000000000004b008794859475622e"
)


def area(points):
    z = np.array(points, float) @ (1, 1j)
    return (z.conj() * np.roll(z, -1)).imag.sum() / 2


def check_pieces(polygon):
    parts = [corners for corners, *_ in polygon._convex_parts]
    assert sum(map(area, parts)) == pytest.approx(abs(area(polygon.points)))
    outline = np.array(polygon.points) @ (1, 1j)
    for corners in parts:
        z = np.array(corners) @ (1, 1j)
        sides = np.roll(z, -1) - z
        assert len(z) <= 8 and ((sides.conj() * np.roll(sides, -1)).imag > 0).all()
        assert to_outline((z * 9 + z.mean()) / 10, outline).max() == 0


@pytest.mark.parametrize("count", [4, 9, 30, 400])
@pytest.mark.parametrize("seed", range(3))
def test_pieces_are_convex_and_fill_the_outline(count, seed):
    polygon = star(np.random.default_rng(seed), 100, count)
    check_pieces(polygon)
    check_pieces(ge.Polygon(polygon.points[::-1]))


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), max_size=9))
def test_any_points_on_a_small_grid_are_cut_properly_or_refused(points):
    try:
        polygon = ge.Polygon(points)
    except ValueError as error:
        assert "three points" in str(error) or "cross or touch itself" in str(error)
    else:
        check_pieces(polygon)


def test_any_array_or_list_of_the_same_points_makes_an_equal_polygon():
    points = [(0, 0), (9, 0), (4, 3), (9, 8), (0, 8)]
    array, polygon = np.array(points, float), ge.Polygon(points)
    spaced = np.repeat(array[::-1], 2, axis=1)[::-1, ::2]
    signed = np.where(array, array, -0.0)
    for source in (
        array,
        np.asfortranarray(array),
        spaced,
        signed,
        *map(array.astype, ("i4", ">f8")),
    ):
        other = ge.Polygon(source)
        assert other == polygon and hash(other) == hash(polygon)
        assert other.points == tuple(points) and other._convex_parts == polygon._convex_parts
    array[2, 1] = np.nan
    with pytest.raises(ValueError, match="point must be finite"):
        ge.Polygon(array)
    with pytest.raises(ValueError, match="at most 4,096"):
        ge.Polygon(np.zeros((4097, 2)))


def test_a_pickle_from_the_first_release_opens():
    triangle = ge.Polygon([(0, 0), (9, 0), (0, 8)])
    for data in (OLD_PICKLE, pickle.dumps(triangle)):
        loaded = pickle.loads(data)
        assert loaded == triangle and loaded._convex_parts == triangle._convex_parts


def test_a_convex_outline_is_one_piece_even_with_spare_points():
    square = ge.Polygon([(0, 0), (5, 0), (5, 0), (10, 0), (10, 10), (0, 10), (0, 0)])
    assert len(square._convex_parts) == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ge.Polygon([]), "three points"),
        (lambda: ge.Polygon([(0, 0), (1, 1), (2, 2)]), "not on one line"),
        (lambda: ge.Polygon([(0, 0), (9, 9), (9, 0), (0, 9)]), r"from \(0, 0\) to \(9, 9\) meets"),
        (lambda: ge.Polygon([(0, 0), (9, 0), (4, 0), (4, 9)]), "cross or touch"),
        (lambda: ge.Polygon([(0, 0), (1e-9, 0), (0, 1e-9)]), "needs an area"),
        (lambda: ge.Polygon([(0, 0), (9, 0), (np.nan, 9)]), "point must be finite"),
        (lambda: ge.Polygon(iter(lambda: (0, 0), None)), "at most 4,096 points"),
        (lambda: ge.Segment((1, 1), (1, 1)), "two different points"),
        (lambda: ge.Capsule(0, 5), "Capsule's width"),
        (lambda: ge.Compound(), "1 to 16,384"),
        (lambda: ge.Compound(*[ge.Compound(*[ge.Circle(1)] * 200)] * 200), "not 40,000"),
    ],
)
def test_bad_shapes_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_shapes_come_back_from_entities_and_copies_and_unused_ones_are_let_go():
    class Rock(ge.Entity):
        shape = ge.Capsule(9, 3)

    random, world = np.random.default_rng(0), ge.World()
    kept = {}
    for i in range(900):
        shape = random_shape(random, 9)
        rock = world.spawn(Rock, shape=shape, lifetime=None if i % 90 == 0 else 0.05)
        assert rock.shape == shape == copy.deepcopy(shape) == pickle.loads(pickle.dumps(shape))
        if i % 90 == 0:
            kept[rock] = shape
        world.step()
    assert len(world._store.library) < 100 and all(rock.shape == kept[rock] for rock in kept)
    assert world.spawn(Rock).shape == ge.Capsule(9, 3)


def image_of(alpha):
    return ge.Image(np.dstack([np.asarray(alpha, np.uint8)] * 4))


def centres(shape):
    rows, columns = shape
    return (np.mgrid[:rows, :columns].T @ (1j, 1)).T + complex(1 - columns, 1 - rows) / 2


@pytest.mark.parametrize("tolerance", [0, 1, 3])
def test_a_traced_shape_keeps_to_the_opaque_pixels(tolerance):
    picture = PIL.Image.new("L", (90, 60))
    pen = PIL.ImageDraw.Draw(picture)
    pen.pieslice((2, 2, 56, 56), 30, 330, 255)
    pen.polygon([(65, 0), (89, 10), (89, 59), (70, 40)], 200)
    filled = np.array(picture) > 0
    pen.ellipse((12, 20, 22, 36), 0)  # a hole, with something in it
    pen.point((17, 28), 255)
    pen.rectangle((58, 50, 66, 58), 90)  # too faint
    shape = ge.trace_shape(image_of(picture), tolerance=tolerance)
    points = centres(filled.shape)
    assert len(shape.parts) == 2
    assert to_shape(points[filled], parts_of(shape)).max() <= tolerance
    extra = points[~filled][to_shape(points[~filled], parts_of(shape)) == 0]
    assert all(abs(point - points[filled]).min() <= tolerance + 0.75 for point in extra)
    assert sum(len(part.points) for part in shape.parts) < (30 if tolerance else 400)


@pytest.mark.parametrize("seed", range(30))
def test_noise_can_be_traced(seed):
    opaque = np.random.default_rng(seed).random((14, 17)) < 0.4 + seed / 80
    points = centres(opaque.shape)[opaque]
    assert (
        to_shape(points, parts_of(ge.trace_shape(image_of(opaque * 255), tolerance=0))).max() == 0
    )
    assert to_shape(points, parts_of(ge.trace_shape(image_of(opaque * 255)))).mean() < 0.3


def test_tracing_a_file_and_what_cannot_be_traced(tmp_path):
    image_of(np.full((6, 10), 255)).save(tmp_path / "砖.png")
    assert ge.trace_shape(tmp_path / "砖.png") == ge.Polygon([(5, -3), (5, 3), (-5, 3), (-5, -3)])
    with pytest.raises(ValueError, match="no pixel with an alpha of 128"):
        ge.trace_shape(image_of(np.zeros((4, 4))))
    with pytest.raises(ValueError, match="more than 200,000 px of edges"):
        ge.trace_shape(image_of(np.indices((999, 999)).sum(axis=0) % 2 * 255))

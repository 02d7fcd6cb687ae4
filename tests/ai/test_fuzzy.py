import numpy as np
import pytest

from glengine.ai import Boolean, Gaussian, Rules, Shoulder, Trapezoid, Triangle, Variable

X = np.linspace(-2, 12, 281)
SETS = [
    (Triangle(1, 4, 6), lambda x: np.interp(x, (1, 4, 6), (0, 1, 0))),
    (Triangle(0, 0, 5), lambda x: np.interp(x, (0, 5), (1, 0)) * (x >= 0)),
    (Trapezoid(2, 3, 7, 10), lambda x: np.interp(x, (2, 3, 7, 10), (0, 1, 1, 0))),
    (Shoulder(3, 8), lambda x: np.interp(x, (3, 8), (0, 1))),
    (Shoulder(6, 1), lambda x: np.interp(x, (1, 6), (1, 0))),
    (Gaussian(5, 1.5), lambda x: np.exp(-((x - 5) ** 2) / 4.5)),
    (Boolean(4, 6.5), lambda x: ((x >= 4) & (x <= 6.5)) * 1.0),
]


@pytest.mark.parametrize(("fuzzy_set", "formula"), SETS)
def test_memberships_and_their_algebra(fuzzy_set, formula):
    other, other_formula = SETS[0]
    assert np.allclose(fuzzy_set(X), formula(X))
    assert np.allclose((fuzzy_set | ~other)(X), np.maximum(formula(X), 1 - other_formula(X)))
    assert np.allclose((~(fuzzy_set & other))(X), 1 - np.minimum(formula(X), other_formula(X)))
    assert type(fuzzy_set(4)) is float and fuzzy_set(4) == pytest.approx(formula(np.float64(4)))


def variable(name):
    return Variable(name, 0, 10, **{f"t{i}": fuzzy_set for i, (fuzzy_set, _) in enumerate(SETS)})


@pytest.mark.parametrize("seed", range(15))
def test_random_rules_equal_a_dense_numpy_mamdani(seed):
    random = np.random.default_rng(seed)
    inputs, out = [variable(name) for name in "abc"], variable("out")
    values = random.uniform(-1, 11, (3, 60))
    used = {}

    def condition(depth):
        kind = random.integers(4) if depth else 0
        if kind == 0:
            which, term = random.integers(3), random.integers(len(SETS))
            used["abc"[which]] = values[which]
            return inputs[which][f"t{term}"], SETS[term][1](values[which].clip(0, 10))
        (a, x), (b, y) = condition(depth - 1), condition(depth - 1)
        if kind == 1:
            return ~a & b, np.minimum(1 - x, y)
        return (a & b, np.minimum(x, y)) if kind == 2 else (a | b, np.maximum(x, y))

    places = (np.arange(20_000) + 0.5) / 2000
    outline, rules = np.zeros((60, len(places))), []
    for term in random.integers(len(SETS), size=4):
        premise, strength = condition(2)
        rules.append(premise.then(out[f"t{term}"]))
        outline = np.maximum(outline, np.minimum(strength[:, None], SETS[term][1](places)))
    area = outline.sum(axis=1)
    expected = np.where(area > 0, outline @ places / np.maximum(area, 1e-300), -1)
    system = Rules(rules, default=-1)
    found = system(**used)
    assert abs(found - expected).max() < 0.01
    assert system(**{name: float(column[7]) for name, column in used.items()}) == found[7]


def test_centroids_in_closed_form_and_with_no_rule_firing():
    x = Variable("x", 0, 10, a=Boolean(0, 1), b=Boolean(2, 3))
    out = Variable("out", 0, 1000, wedge=Triangle(0, 0, 900), needle=Triangle(700, 700.01, 700.02))
    rules = Rules([x["a"].then(out["wedge"]), x["b"].then(out["needle"])])
    assert rules(x=[0.5, 2.5, 5]) == pytest.approx([300, 700.01, 500], abs=0.02)
    assert rules(x=np.zeros((2, 3))).shape == (2, 3) and rules(x=[]).shape == (0,)
    assert rules(x=np.int32(5)) == 500


A, B, OUT = (variable(name) for name in ("a", "b", "out"))
RULES = Rules([(A["t0"] & B["t1"]).then(OUT["t0"])])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda: Variable("d", 0, 1, near=Boolean(0, 1))["neer"],
            ValueError,
            "d has no term 'neer' .did you mean 'near'",
        ),
        (lambda: A["t0"] and B["t0"], TypeError, "use &"),
        (lambda: not Boolean(0, 1), TypeError, "use &"),
        (lambda: A["t0"].then(OUT["t0"] | OUT["t1"]), TypeError, "one term"),
        (lambda: Rules([]), TypeError, "one or more"),
        (
            lambda: Rules([A["t0"].then(OUT["t0"]), A["t0"].then(B["t0"])]),
            ValueError,
            "both out and b",
        ),
        (
            lambda: Rules([(A["t0"] & variable("a")["t0"]).then(OUT["t0"])]),
            ValueError,
            "share a name",
        ),
        (
            lambda: Rules([A["t0"].then(Variable("o", 0, 1, t=Boolean(2, 3))["t"])]),
            ValueError,
            "no area",
        ),
        (lambda: RULES(a=1), TypeError, "also need b"),
        (lambda: RULES(a=1, b=1, bb=1), TypeError, "no input 'bb'"),
        (lambda: RULES(a=1, b=float("nan")), ValueError, "input b must be finite"),
        (lambda: RULES(a=[1, np.inf], b=1), ValueError, "input a must be finite"),
        (lambda: RULES(a=[1, 2], b=[1, 2, 3]), ValueError, "shapes do not match"),
        (lambda: Triangle(3, 2, 4), ValueError, "rising order"),
        (lambda: Gaussian(0, 0), ValueError, "deviation"),
        (lambda: Shoulder(1, 1), ValueError, "must differ"),
        (lambda: Variable("x", 1, 0), ValueError, "must rise"),
    ],
)
def test_bad_input_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()

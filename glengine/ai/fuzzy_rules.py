"""Fuzzy variables, and Mamdani rules over them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from glengine._core.profiling import phase
from glengine._ext.ai.fuzzy import Inference, Program
from glengine._ext.vec2 import finite_number
from glengine.ai.fuzzy_sets import FuzzySet, Step, join_steps, operation, refuse_bool
from glengine.errors import suggestion

SAMPLES = 128  # across the output's range
SAMPLES_PER_SEGMENT = 16  # at least, so that a narrow term is not missed


class Variable:
    """A quantity from `low` to `high`, with its terms as keywords: `near=Shoulder(200, 50)`.

    `variable["near"]` is a condition. Conditions combine with `|`, `&` and `~`, and
    `condition.then(output["term"])` is a rule.
    """

    def __init__(self, name: str, low: float, high: float, /, **terms: FuzzySet) -> None:
        self.name = name
        self._range = finite_number(low, f"{name}'s low"), finite_number(high, f"{name}'s high")
        if low >= high:
            raise ValueError(f"{name}'s range must rise, not go from {low} to {high}")
        for term, fuzzy_set in terms.items():
            if not isinstance(fuzzy_set, FuzzySet):
                raise TypeError(f"{name}'s term {term} must be a fuzzy set, not {fuzzy_set!r}")
        self._terms = terms

    def __getitem__(self, term: str) -> "Term":
        if term not in self._terms:
            hint = suggestion(term, self._terms) or f": it has {', '.join(self._terms) or 'none'}"
            raise ValueError(f"{self.name} has no term {term!r}{hint}")
        return Term(self, term)


class Condition:
    """Each step of its program is paired with the variable that it reads, if it reads one."""

    def __init__(self, steps: tuple[Step, ...], reads: tuple[Variable, ...]) -> None:
        self._steps = steps
        self._reads = reads

    def __or__(self, other: "Condition") -> "Condition":
        return self._join(other, "or")

    def __and__(self, other: "Condition") -> "Condition":
        return self._join(other, "and")

    def __invert__(self) -> "Condition":
        return Condition(self._steps + operation("not"), self._reads + self._reads[:1])

    def __bool__(self) -> bool:
        refuse_bool()

    def then(self, outcome: "Term") -> "Rule":
        """The rule: as far as this holds, the output is `outcome`."""
        if not isinstance(outcome, Term):
            raise TypeError('then() takes one term of the output, such as threat["high"]')
        return Rule(self, outcome)

    def _join(self, other: "Condition", name: str) -> "Condition":
        if not isinstance(other, Condition):
            raise TypeError(f"a condition combines with another condition, not with {other!r}")
        steps = join_steps(self._steps, other._steps, name)
        return Condition(steps, self._reads + other._reads + self._reads[:1])


class Term(Condition):
    def __init__(self, variable: Variable, name: str) -> None:
        steps = variable._terms[name]._steps
        super().__init__(steps, (variable,) * len(steps))
        self._variable = variable
        self._name = name


@dataclass(frozen=True)
class Rule:
    condition: Condition
    outcome: Term


class Rules:
    """Mamdani rules for one output. Call it with each input by name, for the output's centroid.

    Inputs are numbers, or arrays with a value for each agent, and are clamped to their variables'
    ranges. Where no rule fires the result is `default`, or else the middle of the output's range.
    """

    def __init__(self, rules: Iterable[Rule], *, default: float | None = None) -> None:
        rules = list(rules)
        if not rules or not all(isinstance(rule, Rule) for rule in rules):
            raise TypeError("rules must be a list of one or more condition.then(outcome)")
        output = rules[0].outcome._variable
        for rule in rules:
            if rule.outcome._variable is not output:
                raise ValueError(
                    f"the rules give both {output.name} and {rule.outcome._variable.name}: "
                    "make a Rules for each output"
                )
        inputs = list(dict.fromkeys(v for rule in rules for v in rule.condition._reads))
        self._names = tuple(variable.name for variable in inputs)
        if len(set(self._names)) < len(inputs):
            raise ValueError(f"two different inputs share a name, among {self._names}")
        terms = list(dict.fromkeys(rule.outcome._name for rule in rules))
        steps: list[Step] = []
        for rule in rules:
            pairs = zip(rule.condition._steps, rule.condition._reads, strict=True)
            steps += [(step[0], inputs.index(variable), *step[2:]) for step, variable in pairs]
            steps += operation("then", terms.index(rule.outcome._name))
        self._inference = Inference(
            Program(tuple(steps)),
            self._names,
            np.array([variable._range for variable in inputs]),
            _sample(output, terms),
            sum(output._range) / 2 if default is None else finite_number(default, "default"),
        )

    @phase("AI")
    def __call__(self, /, **inputs: ArrayLike) -> Any:
        """A float for numbers; for arrays, an array of the shape that they broadcast to."""
        for name in inputs:
            if name not in self._names:
                raise TypeError(f"the rules have no input {name!r}{suggestion(name, self._names)}")
        if len(inputs) < len(self._names):
            missing = ", ".join(name for name in self._names if name not in inputs)
            raise TypeError(f"the rules also need {missing}")
        values: list[Any] = [inputs[name] for name in self._names]
        if all(isinstance(value, int | float) for value in values):
            return self._inference.one([float(value) for value in values])
        columns = [np.asarray(value, np.float64) for value in values]
        try:
            rows = np.stack(np.broadcast_arrays(*columns), axis=-1)
        except ValueError:
            shapes = {name: c.shape for name, c in zip(self._names, columns, strict=True)}
            raise ValueError(f"the inputs' shapes do not match: {shapes}") from None
        return self._inference.many(np.ascontiguousarray(rows)).reshape(rows.shape[:-1])[()]


def _sample(output: Variable, terms: list[str]) -> NDArray[np.float64]:
    """The midpoint rule, on strips that end wherever a term bends, so upright sides are exact."""
    low, high = output._range
    breakpoints = {point for term in terms for point in output._terms[term]._breakpoints()}
    places, widths = [], []
    for start, end in pairwise(sorted({low, high, *(m for m in breakpoints if low < m < high)})):
        count = max(round(SAMPLES * (end - start) / (high - low) / 4) * 4, SAMPLES_PER_SEGMENT)
        width = (end - start) / count
        places += [start + (i + 0.5) * width for i in range(count)]
        widths += [width] * count
    degrees = [output._terms[term](places) for term in terms]
    for term, outline in zip(terms, degrees, strict=True):
        if not outline.any():
            raise ValueError(f"{output.name}'s term {term} has no area from {low:g} to {high:g}")
    return np.array([widths, np.multiply(widths, places), *degrees])

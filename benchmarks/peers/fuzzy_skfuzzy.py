"""Prints scikit-fuzzy's time for the fuzzy scene, and its outputs."""

import json

import numpy as np
from skfuzzy import control

from benchmarks.scenes.fuzzy import INPUTS, RULES, TERMS
from benchmarks.table import cpu_time

if __name__ == "__main__":
    places = np.linspace(0, 10, 101)
    a, b = control.Antecedent(places, "a"), control.Antecedent(places, "b")
    out = control.Consequent(places, "out")
    for variable in (a, b, out):
        variable.automf(names=TERMS)
    rules = [control.Rule(a[first] & b[second], out[result]) for first, second, result in RULES]
    system = control.ControlSystemSimulation(control.ControlSystem(rules), cache=False)

    def infer() -> None:
        system.inputs(INPUTS)
        system.compute()

    print(json.dumps({"ms": cpu_time(infer), "outputs": system.output["out"].tolist()}))

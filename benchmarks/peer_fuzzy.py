"""scikit-fuzzy's outputs for the nine rules and 1,000 agents of the peers' ai.py."""

import json
from importlib import import_module

import numpy as np

TERMS = ["low", "mid", "high"]

if __name__ == "__main__":
    control = import_module("skfuzzy.control")
    places = np.linspace(0, 10, 101)
    a, b = control.Antecedent(places, "a"), control.Antecedent(places, "b")
    out = control.Consequent(places, "out")
    for variable in (a, b, out):
        variable.automf(names=TERMS)
    rules = [
        control.Rule(a[TERMS[i]] & b[TERMS[j]], out[TERMS[(i + j) // 2]])
        for i, j in np.ndindex(3, 3)
    ]
    system = control.ControlSystemSimulation(control.ControlSystem(rules), cache=False)
    system.inputs({name: np.random.default_rng(ord(name)).uniform(0, 10, 1000) for name in "ab"})
    system.compute()
    print(json.dumps(system.output["out"].tolist()))

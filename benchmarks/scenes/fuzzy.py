"""Nine Mamdani rules from two inputs to one output, each from 0 to 10, for 1,000 agents."""

import numpy as np

TERMS = ["low", "mid", "high"]
RULES = [(TERMS[i], TERMS[j], TERMS[(i + j) // 2]) for i, j in np.ndindex(3, 3)]
INPUTS = {name: np.random.default_rng(ord(name)).uniform(0, 10, 1000) for name in "ab"}

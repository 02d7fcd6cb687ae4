"""A strategy game for the mouse: 1,000 units, against the computer or online in lockstep."""

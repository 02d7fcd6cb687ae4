"""One scene, played on several machines. `net/session.py` decides which of its ticks run."""

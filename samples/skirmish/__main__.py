"""Skirmish: a strategy game for the mouse, with 1,000 units, against the computer or online."""

import glengine as ge

from .hud import SIZE
from .lobby import Title

if __name__ == "__main__":
    ge.run(Title, size=SIZE, title="Skirmish")

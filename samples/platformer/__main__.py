"""Foxtrot: a platformer in two Tiled levels, with checkpoints that are saved."""

import glengine as ge

from .level import SIZE
from .title import Title

if __name__ == "__main__":
    ge.run(Title, size=SIZE, title="Foxtrot", pixel_art=True)

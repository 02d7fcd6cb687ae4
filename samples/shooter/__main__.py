"""A flight shooter over a scrolling Tiled map."""

import glengine as ge

from .screens import Title
from .things import HEIGHT, WIDTH

if __name__ == "__main__":
    ge.run(Title, size=(WIDTH, HEIGHT), title="Island Patrol")

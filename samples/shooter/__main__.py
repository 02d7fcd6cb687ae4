"""Island Patrol: a flight shooter, with aces that dodge by genetic algorithm."""

import glengine as ge

from .menus import Loading
from .things import HEIGHT, WIDTH

if __name__ == "__main__":
    ge.run(Loading, size=(WIDTH, HEIGHT), title="Island Patrol")

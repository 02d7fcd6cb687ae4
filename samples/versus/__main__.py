"""An air duel for two: on one keyboard, or over a LAN, the internet or Bluetooth."""

import glengine as ge

from .lobby import Menu
from .things import HEIGHT, WIDTH

if __name__ == "__main__":
    ge.run(Menu, size=(WIDTH, HEIGHT), title="Versus")

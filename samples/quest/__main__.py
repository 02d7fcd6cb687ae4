"""The Stolen Flame: an adventure with a village, a dungeon, a dog, and choices that matter."""

import glengine as ge

from .screen import SIZE
from .title import Title

if __name__ == "__main__":
    ge.run(Title, size=SIZE, title="The Stolen Flame", pixel_art=True)

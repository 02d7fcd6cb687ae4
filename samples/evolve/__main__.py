"""Cars learn a track and walkers learn rough ground while you watch. Then race the champion."""

import glengine as ge

from .drawing import SIZE
from .screens import School

if __name__ == "__main__":
    ge.run(School, size=SIZE, title="Evolve")

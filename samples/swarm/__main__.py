"""Swarm: hold out against 20,000 bugs that chase you by flow field and jostle each other."""

import glengine as ge

from .screens import SIZE, Title

if __name__ == "__main__":
    ge.run(Title, size=SIZE, title="Swarm")

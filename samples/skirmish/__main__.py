import glengine as ge

from .hud import SIZE
from .lobby import Title

if __name__ == "__main__":
    ge.run(Title, size=SIZE, title="Skirmish")

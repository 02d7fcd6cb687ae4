"""A pyramid, a bridge, a car, a belt and a ragdoll. Drag anything."""

import glengine as ge

from .scene import SIZE, Sandbox

if __name__ == "__main__":
    ge.run(Sandbox, size=SIZE, title="Sandbox")

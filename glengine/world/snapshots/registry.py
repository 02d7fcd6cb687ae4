"""Every subsystem of a world, in the order in which snapshots and checksums take them."""

import pkgutil
from functools import cache
from importlib import import_module
from typing import Any

from glengine.world import subsystems
from glengine.world.simulation import Simulation
from glengine.world.subsystem import REGISTRY, Subsystem
from glengine.world.subsystems.layers import Layers

# Format 1 fixes these, and has them even when they are empty. Later subsystems are not listed: they
# follow by name, and are left out while they are empty.
FIRST_VALUES = (
    "settings", "generator", "timers", "tweens", "steering", "joints", "subscriptions", "scene",
    "entities",
)  # fmt: skip
FIRST_DESCRIPTIONS = ("classes", "palettes", "listeners", "layers", "view", "undeclared")
FIRST_DIGESTS = ("tables", "layers", "contacts", "joints", "tweens")
FIRST = ("tables", "contacts", "layers", *FIRST_VALUES)
# Beside the subsystems, these define kinds that a snapshot from another process can name.
KINDS = (
    "ai.grid",
    "assets.animation",
    "assets.font",
    "assets.rich_text",
    "physics.joint",
    "scripts",
    "world.copies",
    "world.snapshots.python_kinds",
)


def subsystems_of(simulation: Simulation) -> list[Subsystem]:
    import_subsystems()
    made = simulation.subsystems
    return [made.get(name) or simulation.get(REGISTRY[name]) for name in _order(len(REGISTRY))]


def anchors_of(simulation: Simulation) -> dict[str, Any]:
    """The objects that a snapshot names, and does not describe."""
    own = {"world": simulation.store.world, "generator": simulation.random}
    around = {} if simulation.link is None else simulation.link.anchors()
    layers = {f"layer {name}": each for name, each in simulation.get(Layers).by_name().items()}
    return own | {"events": simulation.events} | around | layers


@cache
def import_subsystems() -> None:
    for module in pkgutil.iter_modules(subsystems.__path__):
        import_module(f"{subsystems.__name__}.{module.name}")
    for name in KINDS:
        import_module(f"glengine.{name}")


@cache
def _order(count: int) -> tuple[str, ...]:
    """`count` is there to renew the cache."""
    return *FIRST, *sorted(REGISTRY.keys() - FIRST)

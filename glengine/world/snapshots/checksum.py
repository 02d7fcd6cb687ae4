"""A digest of a world's state."""

from glengine._ext.ecs.checksum import combine, digest_bytes
from glengine.world.simulation import Simulation
from glengine.world.snapshots.registry import (
    FIRST,
    FIRST_DIGESTS,
    FIRST_VALUES,
    anchors_of,
    subsystems_of,
)
from glengine.world.snapshots.writer import digest as digest_of


def checksum(simulation: Simulation) -> int:
    held = simulation.store.hold()
    try:
        later = subsystems_of(simulation)[len(FIRST) :]
        first, anchors = simulation.subsystems, anchors_of(simulation)
        values = tuple(first[name].save() for name in FIRST_VALUES)
        digests = [first[name].digest() for name in FIRST_DIGESTS]
        for subsystem in later:
            saved, digest = subsystem.save(), subsystem.digest()
            values += ((subsystem.name, saved),) if saved else ()
            digests += [digest_bytes(subsystem.name.encode()), digest] if digest else []
        return combine([digest_of(simulation, anchors, values), *digests])
    finally:
        simulation.store.release(held)

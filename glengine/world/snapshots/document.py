"""From a checkpoint to a document that any process can read, and from that to a world."""

from functools import partial

from glengine.errors import Error, SnapshotError
from glengine.world.changes import Changes
from glengine.world.simulation import Simulation
from glengine.world.snapshots.checkpoint import Checkpoint, begin_loading, commit
from glengine.world.snapshots.envelope import FIRST_NATIVES, Contents, pack
from glengine.world.snapshots.pictures import describe_pictures, read_pictures
from glengine.world.snapshots.reader import Originals, Reader
from glengine.world.snapshots.registry import (
    FIRST_DESCRIPTIONS,
    FIRST_VALUES,
    anchors_of,
    subsystems_of,
)
from glengine.world.subsystem import Commit
from glengine.world.subsystems.attributes import EntityAttributes


def describe(checkpoint: Checkpoint, *, is_game: bool = False) -> tuple[int, bytearray, slice]:
    """As `envelope.pack` gives it."""
    simulation, writer, parts = checkpoint.simulation, checkpoint.writer, dict(checkpoint.encoded)
    attributes = {} if simulation.link is None else simulation.link.own_attributes()
    for name, saved in checkpoint.saved.items():
        subsystem = simulation.subsystems[name]
        described = subsystem.describe(saved) | (subsystem.describe_game(saved) if is_game else {})
        for key, part in described.items():
            parts[key] = writer.encode(part, False)
    writer.describe_rest(attributes)
    entities = simulation.get(EntityAttributes)
    undeclared = entities.describe_undeclared(checkpoint.saved[entities.name], writer)
    parts["undeclared"] = writer.encode(undeclared, False)
    writer.describe_rest(attributes)
    if is_game and simulation.link is not None:
        pictures = describe_pictures(writer.all_things(), simulation.link.folders)
        parts["pictures"] = writer.encode(pictures, False)
    natives = dict.fromkeys(FIRST_NATIVES) | checkpoint.natives
    return pack(natives, parts, writer.take_entries(b""))


def prepare(
    simulation: Simulation,
    contents: Contents,
    originals: Originals,
    changes: Changes,
    *,
    trusted: bool = True,
) -> Commit:
    """Check all of a document and make all that it needs. The result puts that in the world."""
    store, check = simulation.store, simulation.store.check_name
    if check is not None:  # a layer may come with the document, and its loader checks the rest
        store.check_name = lambda field, name: None if field.name == "layer" else check(field, name)
    try:
        subsystems = subsystems_of(simulation)
        for name in {*FIRST_VALUES, *FIRST_DESCRIPTIONS} - contents.parts.keys():
            raise KeyError(name)
        loading = begin_loading(simulation, contents.natives, trusted=False)
        anchors = anchors_of(simulation)
        reader = Reader(
            simulation, loading.entities, contents, anchors, originals, changes, trusted
        )
        folders = () if simulation.link is None else simulation.link.folders
        pictures = reader.part("pictures")
        reader.use_images(read_pictures(pictures, folders) if trusted else {})
        commits = [each.load(reader, loading) for each in subsystems]
        reader.finish()
    except KeyError as error:
        raise SnapshotError(
            f"the snapshot cannot be restored: {error} is unknown or absent"
        ) from None
    except (
        ValueError, TypeError, IndexError, AttributeError, ArithmeticError, RecursionError, Error,
    ) as error:  # fmt: skip
        raise SnapshotError(f"the snapshot cannot be restored: {error}") from error.__cause__
    finally:
        store.check_name = check
    return partial(commit, simulation, loading, commits + reader.commits)

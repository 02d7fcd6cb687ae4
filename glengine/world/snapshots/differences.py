"""Names what differs between two states of a world."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from glengine._core.kinds import PLAIN, pairs
from glengine._ext.ecs.checksum import digest_bytes
from glengine._ext.ecs.store_loader import dump_store
from glengine._ext.events.timers import Timer, callback_of
from glengine.ecs.defaults import COPIES
from glengine.ecs.entity import Entity, schema_of
from glengine.events.dispatcher import Subscription
from glengine.physics.joint import Joint
from glengine.world.simulation import Simulation
from glengine.world.snapshots import writer
from glengine.world.snapshots.checkpoint import Checkpoint
from glengine.world.snapshots.registry import anchors_of, subsystems_of
from glengine.world.subsystems.attributes import EntityAttributes, SceneAttributes, is_saved
from glengine.world.subsystems.tweens import Tween

# What a game's author would call a subsystem's values and its digest, if not by its name.
VALUES = {"settings": "the world's settings", "generator": "world.random"}
DIGESTS = {
    "tables": "the entities",
    "layers": "the tiles",
    "contacts": "what touches what",
    "joints": "the physics",
    "tweens": "the tweened fields",
}


class Fields:
    """The state that is quick to digest: entities' columns, and the scene's plain values."""

    def __init__(self, simulation: Simulation) -> None:
        store, link = simulation.store, simulation.link
        self._classes = [table.entity_class for table in store.tables]
        self._tables = [
            (len(slots), list(columns), list(map(digest_bytes, columns.values())), palettes)
            for slots, columns, palettes in dump_store(store)[3]
        ]
        scene, declared = (None, ()) if link is None else (link.scene, link.declared)
        self._label, self._simulation = type(scene).__name__, simulation
        self._plain = {n: v for n in declared if type(v := getattr(scene, n, ...)) in PLAIN}

    def itemize(self) -> dict[str, object]:
        """As the function of this name has them."""
        digest = partial(writer.digest, self._simulation, {})
        plain = {f"{self._label}.{name}": [digest(value)] for name, value in self._plain.items()}
        return plain | self.columns()

    def columns(self) -> dict[str, object]:
        items: dict[str, object] = {}
        for cls, (size, names, digests, palettes) in zip(self._classes, self._tables, strict=True):
            label = cls.__name__
            items[f"the number of {label}"] = size
            items |= {
                f"{label}.{n}": (digest, palettes.get(n))
                for n, digest in zip(names, digests, strict=True)
            }
        return items


def itemize(simulation: Simulation) -> dict[str, object]:
    """Its state, by the names that a game's author knows. What is likeliest a cause comes first."""
    items: dict[str, Any] = {}
    subsystems, anchors = subsystems_of(simulation), anchors_of(simulation)

    digest = partial(writer.digest, simulation, anchors)
    saved = {each.name: each.save() for each in subsystems}
    scene = (anchors.get("scene"), *saved.pop(SceneAttributes.name))
    for owner, *values in (scene, *saved.pop(EntityAttributes.name)):
        for name, value in pairs(values).items():
            items.setdefault(f"{type(owner).__name__}.{name}", []).append(digest(value))
    items |= Fields(simulation).columns()
    for timer in saved["timers"]:
        callback = getattr(callback_of(timer), "func", callback_of(timer))  # or a partial's
        name = getattr(callback, "__qualname__", type(callback).__name__)
        items.setdefault(f"a timer that calls {name}", []).append(digest(timer))
    items |= {VALUES.get(name, f"the {name}"): digest(values) for name, values in saved.items()}
    digests = {DIGESTS.get(each.name, f"native {each.name}"): each.digest() for each in subsystems}
    return items | digests


def digests_of(simulation: Simulation, items: dict[str, object]) -> dict[str, int]:
    """Items as numbers that are the same on any machine."""
    digest = partial(writer.digest, simulation, anchors_of(simulation))
    return {name: digest(item) for name, item in items.items()}


def differing(first: Mapping[str, object], second: Mapping[str, object]) -> list[str]:
    names = [name for name in {**first, **second} if first.get(name) != second.get(name)]
    counts = [name for name in names if name.startswith("the number of ")]
    classes = {name.rpartition(" ")[2] for name in counts}  # whose fields all differ, of course
    names = [name for name in names if name.partition(".")[0] not in classes]
    return [name for name in names if name != "the entities"] or names


class Undeclared:
    """The attributes that a checkpoint left out, as they were."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self._simulation = simulation = checkpoint.simulation
        self._anchors = anchors_of(simulation)
        self._tracks = checkpoint.writer.tracks
        self._covered: list[object] = []  # so that their ids are not used again
        handles = checkpoint.saved["tables"].references[1]
        owners = self._anchors.get("scene"), *handles
        self._owners = [each for each in owners if each is not None]
        self._before = [self._digests(owner) for owner in self._owners]

    def changed(self) -> list[str]:
        names = []
        for owner, before in zip(self._owners, self._before, strict=True):
            now, declared = self._digests(owner), self._attributes(owner)[1]
            names += [
                f"{type(owner).__name__}.{name}"
                for name in before | now
                if before.get(name) != now.get(name)
                and not is_saved(declared, name, vars(owner).get(name))
            ]
        return list(dict.fromkeys(names))

    def _attributes(self, owner: Any) -> tuple[dict[str, Any], set[str] | frozenset[str]]:
        """Those that the game has set, and the names that are declared."""
        if isinstance(owner, Entity) or (link := self._simulation.link) is None:
            return vars(owner), schema_of(type(owner)).attributes
        return link.own_attributes(), link.declared

    def _digests(self, owner: Any) -> dict[str, int]:
        digests = {}
        values, declared = self._attributes(owner)
        for name, value in values.items():
            if not is_saved(declared, name, value) and name != COPIES:
                digests[name] = writer.digest(
                    self._simulation, self._anchors, value, self._is_covered
                )
        return digests

    def _is_covered(self, value: object) -> bool:
        """By the world's own state."""
        if self._tracks(value) or isinstance(value, Entity | Timer | Tween | Joint | Subscription):
            self._covered.append(value)
            return True
        return False

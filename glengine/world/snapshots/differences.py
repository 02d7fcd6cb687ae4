"""Names what differs between two states of a world."""

from typing import TYPE_CHECKING, Any

from glengine._ext.ecs.store_loader import dump_store
from glengine.events.bus import Subscription
from glengine.physics.joint import Joint
from glengine.world.entity import Entity
from glengine.world.snapshots.checkpoint import Moment, Survey, native_digests
from glengine.world.snapshots.state import is_covered
from glengine.world.snapshots.writer import Digester
from glengine.world.timers import Timer
from glengine.world.tweens import Tween

if TYPE_CHECKING:
    from glengine.world.world import World

NAMES = {"settings": "the world's settings", "generator": "world.random"}


def itemize(world: "World") -> dict[str, object]:
    """Its state, by the names that a game's author knows. What is likeliest a cause comes first."""
    items: dict[str, Any] = {}
    survey = Survey(world)

    def digest(value: object) -> int:
        return Digester(world, survey.anchors).digest(value)

    for owner, values in [(world._stage, survey.scene), *survey.entities]:
        for name, value in values.items():
            items.setdefault(f"{type(owner).__name__}.{name}", []).append(digest(value))
    for cls, (slots, columns, palettes) in zip(
        world._tables, dump_store(world._store)[3], strict=True
    ):
        items[f"the number of {cls.__name__}"] = len(slots)
        for name, data in columns.items():
            items[f"{cls.__name__}.{name}"] = data, palettes.get(name)
    for name, part in survey.parts().items():
        if name not in ("scene", "entities"):
            items[NAMES.get(name, f"the {name}")] = digest(part)
    return items | native_digests(world)


def differing(first: dict[str, object], second: dict[str, object]) -> list[str]:
    names = [name for name in first | second if first.get(name) != second.get(name)]
    counts = [name for name in names if name.startswith("the number of ")]
    classes = {name.rpartition(" ")[2] for name in counts}  # whose fields all differ, of course
    names = [name for name in names if name.partition(".")[0] not in classes]
    return [name for name in names if name != "the entities"] or names


class Bystander(Digester):
    """Takes what the world's own state covers by its identity alone."""

    def __init__(self, survey: Survey, tracked: set[int]) -> None:
        super().__init__(survey.world, survey.anchors)
        self._tracked = tracked
        self._met: list[object] = []  # so that their ids are not used again

    def _encode(self, value: Any, tracked: bool, depth: int) -> Any:
        if id(value) in self._tracked or isinstance(
            value, Entity | Timer | Tween | Joint | Subscription
        ):
            self._met.append(value)
            return ["same", id(value)]
        return super()._encode(value, tracked, depth)


class Undeclared:
    """The attributes that a survey's snapshot left out, as they were."""

    def __init__(self, survey: Moment) -> None:
        self._survey = survey
        self._tracked = {id(thing) for _, thing, _ in survey.writer.states}
        self._writers: list[Bystander] = []
        stage, entities = survey.world._stage, (each for each in survey.handles if each is not None)
        self._owners = [*([] if stage is None else [stage]), *entities]
        self._before = [self._digests(owner) for owner in self._owners]

    def changed(self) -> list[str]:
        names = []
        for owner, before in zip(self._owners, self._before, strict=True):
            now = self._digests(owner)
            names += [
                f"{type(owner).__name__}.{name}"
                for name in before | now
                if before.get(name) != now.get(name)
                and not is_covered(owner, name, vars(owner).get(name))
            ]
        return list(dict.fromkeys(names))

    def _digests(self, owner: Any) -> dict[str, int]:
        digests = {}
        values = vars(owner) if isinstance(owner, Entity) else owner._own_attributes()
        for name, value in values.items():
            if not is_covered(owner, name, value):
                self._writers.append(writer := Bystander(self._survey, self._tracked))
                digests[name] = writer.digest(value)
        return digests

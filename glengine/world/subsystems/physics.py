"""A world's rigid bodies, joints and characters. None of it is loaded until it is needed."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any

from glengine._ext.collision.pairs import PairList
from glengine._ext.ecs.store import Handle
from glengine.ecs.character import Character
from glengine.world.simulation import Simulation
from glengine.world.subsystem import (
    Commit,
    Document,
    Loading,
    Saved,
    Subsystem,
    Values,
    expect_distinct,
)

if TYPE_CHECKING:
    from glengine._ext.physics.characters import Characters
    from glengine._ext.physics.platforms import Platforms
    from glengine._ext.physics.solver import Solver

IDLE_SOLVER = (b"", b"", b"", 0.0, 0, False)


class Physics(Subsystem):
    name = "joints"  # format 1 knows it by its only Python values

    def __init__(self, simulation: Simulation) -> None:
        super().__init__(simulation)
        self.solver: Solver | None = None
        self.platforms: Platforms | None = None  # made with the solver
        self._characters: Characters | None = None

    def get_solver(self) -> "Solver":
        if self.solver is None:
            (solver, platforms), simulation = _solving(), self.simulation
            made = solver.Solver(simulation.store, simulation.environment)
            self.platforms = platforms.Platforms(made, simulation.spatial_index, Character)
            self.solver = made
        return self.solver

    def is_asleep(self, entity: Handle) -> bool:
        return self.solver is not None and self.solver.is_asleep(entity)

    def move_characters(self, solved: PairList | None) -> None:
        if self._characters is None:
            from glengine._ext.physics import characters

            assert self.platforms is not None
            self._characters = characters.Characters(self.platforms)
        self._characters.move(solved)

    def send_crushes(self) -> None:
        from glengine.events.event_types import Crushed

        assert self.platforms is not None
        crushed = self.platforms.crushed[:]
        self.platforms.crushed.clear()
        for identity in crushed:
            if (character := self.simulation.store.entity(identity)) is not None:
                self.simulation.events.send(Crushed(sender=character, receiver=character))

    def copy_from(self, other: "Physics") -> list[tuple[Any, Any]]:
        """For a fork that has its entities and layers. Returns each joint with its twin."""
        if other.solver is None or other.platforms is None:
            assert self.solver is None
            return []
        solver_state, joint_clone = _cloning()
        solver_state.load(solver := self.get_solver(), dump := solver_state.dump(other.solver))
        assert self.platforms is not None
        self.platforms.tracker.load(other.platforms.tracker.dump(), dump != IDLE_SOLVER)
        joints: list[tuple[Any, Any]] = joint_clone.clone_joints(other.solver.joints, solver.joints)
        return joints

    def save(self) -> Values:
        return () if self.solver is None else tuple(self.solver.joints.listed())

    def digest(self) -> int:
        return 0 if self.solver is None else self.solver.digest()

    def checkpoint(self) -> Saved:
        from glengine._ext.physics import solver_state

        dump = IDLE_SOLVER if self.solver is None else solver_state.dump(self.solver)
        return Saved(self.save(), natives={"solver": None if dump == IDLE_SOLVER else dump})

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        from glengine._ext.physics import solver_state

        if (dump := loading.natives["solver"]) is not None and not loading.trusted:
            solver_state.check(dump, loading.entities.slot_count)
        return partial(self._commit, saved.values, dump)

    def load(self, document: Document, loading: Loading) -> Commit:
        from glengine.physics.joint import Joint

        expect_distinct(joints := document.part(self.name), Joint, "joints")
        return self.rewind(Saved(joints), loading)

    def release(self) -> object:
        former = self.save()
        if self.solver is not None:
            self.solver.joints.replace([])
        return former

    def _commit(self, joints: Values, dump: Any) -> None:
        from glengine._ext.physics import solver_state

        if dump is not None or joints or self.solver is not None:
            solver_state.load(solver := self.get_solver(), dump or IDLE_SOLVER)
            solver.joints.replace(list(joints))


@cache
def _solving() -> tuple[Any, Any]:
    """An import statement takes a microsecond each time, and a fork only a few dozen."""
    from glengine._ext.physics import platforms, solver

    return solver, platforms


@cache
def _cloning() -> tuple[Any, Any]:
    from glengine._ext.physics import solver_state
    from glengine._ext.snapshots import joint_clone

    return solver_state, joint_clone

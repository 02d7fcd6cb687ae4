"""One tick of a world, stage by stage. docs/entities.md gives the same order for games."""

import math
from collections.abc import Callable

from glengine._ext.core.profiler import enter
from glengine._ext.ecs import animator, field, hierarchy, motion
from glengine._ext.ecs.store import update_all
from glengine.errors import Error
from glengine.world.simulation import Simulation
from glengine.world.subsystems.contacts import Contacts
from glengine.world.subsystems.physics import Physics
from glengine.world.subsystems.settings import Settings
from glengine.world.subsystems.tables import Tables

Update = Callable[[float], object]


class Stepper:
    def __init__(self, simulation: Simulation) -> None:
        self._simulation, self._store = simulation, simulation.store
        self._settings, self._tables = simulation.get(Settings), simulation.get(Tables)
        self._contacts = simulation.get(Contacts)
        self._physics = simulation.get(Physics)

    def run(self, ticks: int, first: Update | None = None) -> None:
        """`first` is a scene's `update`."""
        simulation, held = self._simulation, self._store.hold()
        if simulation.is_stepping:
            raise Error("a world cannot be stepped from inside its own tick")
        try:
            for _ in range(ticks):
                simulation.is_stepping = True
                self._tick(first)
                simulation.is_stepping = False
                if simulation.after_tick is not None:
                    simulation.after_tick()
        finally:
            simulation.is_stepping, simulation.after_tick = False, None
            self._store.release(held)

    def _tick(self, first: Update | None) -> None:
        simulation, store = self._simulation, self._store
        clock, timers = simulation.clock, simulation.timers
        end, scale = clock.end_of_tick(timers.now), clock.time_scale
        dt = scale / clock.tick_rate
        if first is not None:
            enter("update", type(simulation.link and simulation.link.scene))
            first(dt)
        enter("motion")
        field.check_columns(store)
        if updated := self._tables.updated:
            for cls, members in [(table.entity_class, store.members(table)) for table in updated]:
                enter("update", cls)
                update_all(members, cls.update, dt)
            enter("motion")
            field.check_columns(store)
        timers.tweened = end
        if (tweens := simulation.subsystems.get("tweens")) is not None and tweens.serial:
            enter("timers and tweens")
            tweens.run(end)
        if dt:
            self._move(dt, math.ceil(self._settings.substeps * scale))
        clock.tick, timers.now = clock.tick + 1, end
        if timers.heap:
            enter("timers and tweens")
            timers.run()
        enter("motion")
        self._follow_parents()

    def _move(self, dt: float, substeps: int) -> None:
        simulation, store, settings = self._simulation, self._store, self._settings
        environment, contacts, physics = simulation.environment, self._contacts, self._physics
        layers = environment.place_tiles()
        environment.set_dt(dt, 1 / (simulation.clock.tick_rate * settings.substeps))
        if (steering := simulation.subsystems.get("steering")) is not None and steering.in_use:
            enter("AI")
            steering.apply(dt)
        enter("motion")
        store.prune_shapes()
        contacts.solved.clear()
        solved = contacts.solved if contacts.handlers else None
        if physics.solver is not None or store.may_have_bodies():
            physics.get_solver().solve(substeps, settings.sleep, solved)
        motion.move(store, environment)
        if self._tables.has_characters:
            physics.move_characters(solved)
        self._follow_parents()
        for identity in animator.animate(store, dt):
            if (entity := store.entity(identity)) is not None:
                entity.on_animation_end()
        if contacts.handlers:
            enter("collision handlers")
            contacts.runner.run(contacts.handlers, contacts.solved, layers)
            enter("motion")
        for identity in motion.age(store, environment):
            store.destroy(identity)

    def _follow_parents(self) -> None:
        for identity in hierarchy.follow(self._store):
            self._store.destroy(identity)

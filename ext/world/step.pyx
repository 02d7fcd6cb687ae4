"""One tick of a world, stage by stage. docs/entities.md gives the same order for games."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_get_thread_ident
from libc.math cimport ceil
from libc.stdint cimport int64_t

from glengine._ext.ecs.store cimport Store, check_thread

from glengine._ext.core.profiler import enter
from glengine._ext.ecs.animator import animate
from glengine._ext.ecs.field import check_columns
from glengine._ext.ecs.hierarchy import follow
from glengine._ext.ecs.motion import age, move
from glengine._ext.ecs.store import update_all
from glengine.errors import Error


cdef inline int begin(bint profiling, str phase, owner=None) except -1:
    if profiling:
        enter(phase, owner)
    return 0


cdef inline int destroy_each(Store store, list ids) except -1:
    for identity in ids:
        store.destroy(identity)
    return 0


cdef int note_new_platforms(Stepper self) except -1:
    if self.store.may_have_bodies():
        if self.physics.solver is None:
            self.physics.get_solver()
        self.physics.platforms.tracker.note_newcomers()
    return 0


cdef int tick(Stepper self, first) except -1:
    cdef double end = self.clock.end_of_tick(self.timers.now), scale = self.clock.time_scale
    cdef double dt = scale / self.clock.tick_rate
    cdef bint profiling = enter("motion") is not None
    cdef Store store = self.store
    seconds = <object>dt
    if dt and not self.clock.tick:
        check_columns(store)
        note_new_platforms(self)
    if first is not None:
        if profiling:
            link = self.simulation.link
            enter("update", type(link and link.scene))
        first(seconds)
        begin(profiling, "motion")
    check_columns(store)
    cdef list updated = self.tables.updated
    if updated:
        for cls, members in [(table.entity_class, store.members(table)) for table in updated]:
            begin(profiling, "update", cls)
            update_all(members, cls.update, seconds)
        begin(profiling, "motion")
        check_columns(store)
    self.timers.tweened = end
    tweens = self.subsystems.get("tweens")
    if tweens is not None and tweens.serial:
        begin(profiling, "timers and tweens")
        if dt:
            note_new_platforms(self)
        tweens.run(end)
    if dt:
        move_everything(self, seconds, <int>ceil(self.clock.substeps * scale), profiling)
    self.clock.tick, self.timers.now = self.clock.tick + 1, end
    if self.timers.count:
        begin(profiling, "timers and tweens")
        self.timers.run()
    begin(profiling, "motion")
    return destroy_each(store, follow(store))


cdef int move_everything(Stepper self, dt, int substeps, bint profiling) except -1:
    cdef Store store = self.store
    cdef tuple layers = self.environment.place_tiles()
    self.environment.env.dt = dt
    self.environment.env.nominal_step = 1 / (self.clock.tick_rate * self.clock.substeps)
    steering = self.subsystems.get("steering")
    if steering is not None and steering.in_use:
        begin(profiling, "AI")
        steering.apply(dt)
    begin(profiling, "motion")
    if store.library.needs_pruning():
        store.prune_shapes()
    self.solved.count = 0
    solved = self.solved if self.contacts.handlers else None
    solver = self.physics.solver
    if solver is None and store.may_have_bodies():
        solver = self.physics.get_solver()
    platforms = self.physics.platforms
    if solver is not None:
        platforms.before_solver()
        solver.solve(substeps, self.settings.sleep, solved, self.clock.tick)
    move(store, self.environment)
    if solver is not None:
        platforms.after_motion()
    cdef bint has_characters = solver is not None and self.tables.has_characters
    if has_characters:
        self.physics.move_characters(solved)
    destroy_each(store, follow(store))
    if has_characters and platforms.crushed:
        self.physics.send_crushes()
    for identity in animate(store, dt) if store.clips.array.count else ():
        entity = store.entity(identity)
        if entity is not None:
            entity.on_animation_end()
    handlers = self.contacts.handlers
    if handlers:
        begin(profiling, "collision handlers")
        self.contacts.runner.run(handlers, self.solved, layers)
        begin(profiling, "motion")
    if steering is not None and steering.in_use:
        steering.announce()
    return destroy_each(store, age(store, self.environment))


@cython.final
@cython.no_gc_clear
cdef class Stepper:
    def __cinit__(self, simulation, settings, tables, contacts, physics):
        self.store, self.environment = <Store?>simulation.store, simulation.environment
        self.clock, self.timers, self.solved = simulation.clock, simulation.timers, contacts.solved
        self.simulation, self.subsystems = simulation, simulation.subsystems
        self.settings, self.tables = settings, tables
        self.contacts, self.physics = contacts, physics

    cpdef run(self, int64_t ticks, first):
        """Run that many ticks. `first` is None, or a scene's `update`."""
        check_thread(self.store)
        if self.clock.is_stepping:
            raise Error("a world cannot be stepped from inside its own tick")
        cdef size_t holder = self.store.holder
        self.store.holder = PyThread_get_thread_ident()
        try:
            for _ in range(ticks):
                self.clock.is_stepping = True
                tick(self, first)
                self.clock.is_stepping = False
                after_tick = self.simulation.after_tick
                if after_tick is not None:
                    after_tick()
                PyErr_CheckSignals()
        except BaseException:
            self.clock.is_stepping, self.simulation.after_tick = False, None
            raise
        finally:
            self.store.holder = holder

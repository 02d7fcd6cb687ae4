"""One tick of the dynamic bodies, stage by stage."""

cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Touch
from glengine._ext.collision.pairs cimport PairList
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.profiler cimport SOLVER, count_pairs, enter_phase
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.core.task_pool cimport acquire_workers, release_workers
from glengine._ext.ecs.environment cimport Environment, EnvState
from glengine._ext.ecs.store cimport Handle, Store, check_thread, id_of, row_of
from glengine._ext.physics.body_set cimport BodyRecord, BodySet
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.contact_solver cimport ContactSolver
from glengine._ext.physics.copy_solving cimport resolve_impacts_by_copy
from glengine._ext.physics.finalize_bodies cimport BodyFinalizer
from glengine._ext.physics.islands cimport sleep_islands, time_to_sleep
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.narrow_phase cimport NarrowPhase
from glengine._ext.physics.restitution cimport resolve_impacts

cdef enum:
    MAX_WAKE_ROUNDS = 4  # islands in a row that can wake each other in one tick
    MIN_PARALLEL_BODIES = 2000  # awake bodies that are worth two threads; half as many add another
    MIN_UNLOCKED_BODIES = 32  # awake bodies that are worth releasing the GIL


cdef int find_contacts(Solver self) except -1 nogil:
    cdef int attempt
    for attempt in range(MAX_WAKE_ROUNDS):
        if self.body_set.wake():
            self.cache.restore_woken(self.body_set)
        elif attempt:
            break
        self.joints.attach()
        self.narrow.collide_with_passive()
    self.narrow.hold_buried()
    return self.narrow.collide_awake_pairs()


cdef double move_bodies(Solver self, int substeps, bint writes_travel) except -1 nogil:
    # Returns the longest that any of them has been at rest.
    find_contacts(self)
    enter_phase(SOLVER)
    count_pairs(self.narrow.count)
    cdef Contact* contacts = self.narrow.contacts
    cdef Py_ssize_t count = self.narrow.count
    if self.narrow.bouncy and self.body_set.has_copies:
        resolve_impacts_by_copy(self.body_set, contacts, count, self.memory)
    elif self.narrow.bouncy:
        resolve_impacts(self.body_set.bodies, contacts, count, self.body_set.env.dt, self.memory)
    self.contact_solver.solve(contacts, count, substeps)
    return self.finalizer.finalize(writes_travel)


cdef inline int shareable_bodies(Solver self) noexcept:
    # Copies are searched on one thread, and joints are solved on one. Without contacts to share,
    # waking a worker and fetching what it wrote costs more than the worker saves.
    if self.body_set.has_copies:
        return min(self.body_set.awake, self.narrow.count)
    return self.body_set.awake


cdef int report(Solver self, PairList touches) except -1:
    cdef const Contact* c
    cdef double depth
    cdef Py_ssize_t i
    for i in range(self.narrow.count):
        c = &self.narrow.contacts[i]
        depth = 0 - min(c.separation[0], c.separation[1])
        if c.total_impulse > 0 or depth >= 0:
            touches.add(
                self.body_set.bodies[c.b].id, c.kind, c.owner,
                Touch(0 - c.normal_x, 0 - c.normal_y, max(depth, 0), c.x, c.y), c.total_impulse,
            )
    return 0


@cython.final
cdef class Solver:
    """Moves the dynamic bodies of a store, which the caller holds."""

    def __cinit__(self, Store store not None, Environment environment not None):
        self.store = store
        self.environment = environment
        self.body_set = BodySet(store)
        self.memory = Scratch()
        self.joints, self.cache = Joints(self.body_set), ContactCache()
        self.narrow = NarrowPhase(self.body_set, self.joints, self.cache)
        self.contact_solver = ContactSolver(self.body_set, self.joints, self.cache)
        self.finalizer = BodyFinalizer(self.body_set, self.joints)
        self.min_parallel_bodies = MIN_PARALLEL_BODIES

    def solve(self, int substeps, bint may_sleep, PairList touches, uint64_t tick):
        """Run the world's tick. If there are `touches`, what touched is added to them."""
        self.body_set.salt = tick + 2  # stored replays depend on the 2
        cdef int before = enter_phase(SOLVER)
        cdef int wanted = 2 * shareable_bodies(self) // max(self.min_parallel_bodies, 1)
        cdef int threads = acquire_workers(wanted)
        self.body_set.threads = threads
        try:
            self.tick(substeps, may_sleep, touches)
        finally:
            if threads > 1:
                release_workers()
        enter_phase(before)

    cdef int tick(self, int substeps, bint may_sleep, PairList touches) except -1:
        cdef EnvState env
        cdef double sleep_time = 0
        check_thread(self.store)
        self.store.changes.poll()
        pinned = self.environment.pin(&env) if self.environment.grids else None
        if pinned is None:
            self.environment.load(&env)
        check_thread(self.store)
        substeps = max(substeps, 1)
        if self.step and self.step != env.dt / substeps:
            self.cache.rescale(env.dt / substeps / self.step)
        self.step = env.dt / substeps
        self.body_set.update(&env, may_sleep)
        if self.body_set.has_copies:  # each of which has a clock of its own
            self.body_set.salt = 0
        self.joints.update()
        self.narrow.prepare()
        if (
            self.body_set.awake >= MIN_UNLOCKED_BODIES or self.body_set.wake_pending
            or self.body_set.threads > 1
        ):
            with nogil:
                sleep_time = move_bodies(self, substeps, touches is not None)
        elif self.body_set.awake:
            sleep_time = move_bodies(self, substeps, touches is not None)
        # Its own writes were to awake bodies, so the next update need not look at them.
        self.body_set.updated_at = self.store.changes.poll()
        if may_sleep and sleep_time >= time_to_sleep():
            self.store.clear_forces()  # first, since they are part of a sleeper's fingerprint
            sleep_islands(
                self.body_set, self.narrow.contacts, self.narrow.count, self.joints,
                self.contact_solver.starts, self.memory,
            )
        self.cache.store_contacts(self.narrow.contacts, self.narrow.count, self.body_set)
        if touches is not None:
            report(self, touches)
        self.joints.dropped = None
        del pinned
        return 0

    def is_asleep(self, Handle entity not None):
        row_of(entity)
        cdef const BodyRecord* record = self.body_set.record_of(
            id_of(entity.store.slots, entity.slot)
        )
        return record != NULL and record.island != 0

    def digest(self):
        """Of all that it keeps between ticks."""
        check_thread(self.store)
        cdef uint64_t total = self.joints.digest() + self.cache.digest()
        cdef const BodyRecord* record
        cdef Py_ssize_t slot
        for slot in range(self.body_set.record_count):
            record = &self.body_set.records[slot]
            if (
                (record.sleep_time or record.on_one_way)
                and self.body_set.record_of(record.id) != NULL
            ):
                total += mix_real(
                    mix(record.id, 2 * record.island + record.on_one_way), record.sleep_time
                )
            if record.rocking and self.body_set.record_of(record.id) != NULL:
                total += mix_real(record.id, record.rocking)
        return total

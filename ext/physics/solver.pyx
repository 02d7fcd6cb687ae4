"""One tick of the dynamic bodies, stage by stage."""

cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.collision.collider cimport Touch
from glengine._ext.collision.pairs cimport PairList
from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.profiler cimport SOLVER, count_pairs, lap
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.core.task_pool cimport dismiss, engage
from glengine._ext.ecs.columns cimport BODY, NO_BODY, always
from glengine._ext.ecs.environment cimport Environment, Setting
from glengine._ext.ecs.store cimport Handle, Store, check_thread, id_of, row_of
from glengine._ext.ecs.table cimport Table
from glengine._ext.physics.body_set cimport Record, Roster
from glengine._ext.physics.contact cimport Contact
from glengine._ext.physics.contact_cache cimport ContactCache
from glengine._ext.physics.contact_solver cimport SoftStep
from glengine._ext.physics.finalize_bodies cimport Landing
from glengine._ext.physics.islands cimport settle, time_to_sleep
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.narrow_phase cimport NarrowPhase
from glengine._ext.physics.restitution cimport resolve_impacts

cdef enum:
    WAKINGS = 4  # islands in a row that can wake each other in one tick
    CROWD = 2000  # awake bodies that are worth a second thread


cdef int find_contacts(Solver self) except -1 nogil:
    cdef int attempt
    for attempt in range(WAKINGS):
        if self.roster.wake():
            self.cache.revive(self.roster)
        elif attempt:
            break
        self.joints.attach()
        self.narrow.meet_scenery()
    return self.narrow.meet_each_other()


cdef double move_bodies(Solver self, int substeps, bint reports) except -1 nogil:
    # Returns the longest that any of them has been at rest.
    find_contacts(self)
    lap(SOLVER)
    count_pairs(self.narrow.count)
    cdef Contact* contacts = self.narrow.contacts
    cdef Py_ssize_t count = self.narrow.count
    if self.narrow.bouncy:
        resolve_impacts(self.roster.bodies, contacts, count, self.roster.setting.dt, self.memory)
    self.soft_step.solve(contacts, count, substeps)
    return self.landing.land(reports)


cdef int report(Solver self, PairList touches) except -1:
    cdef const Contact* c
    cdef double depth
    cdef Py_ssize_t i
    for i in range(self.narrow.count):
        c = &self.narrow.contacts[i]
        depth = 0 - min(c.separation[0], c.separation[1])
        if c.impulse > 0 or depth >= 0:
            touches.add(
                self.roster.bodies[c.b].id, c.kind, c.owner,
                Touch(0 - c.normal_x, 0 - c.normal_y, max(depth, 0), c.x, c.y), c.impulse,
            )
    return 0


@cython.final
cdef class Solver:
    """Moves the dynamic bodies of a store, which the caller holds."""

    def __cinit__(self, Store store not None, Environment arena not None):
        self.store, self.arena, self.roster, self.memory = store, arena, Roster(store), Scratch()
        self.joints, self.cache = Joints(self.roster), ContactCache()
        self.narrow = NarrowPhase(self.roster, self.joints, self.cache)
        self.soft_step = SoftStep(self.roster, self.joints, self.cache)
        self.landing, self.crowd = Landing(self.roster, self.joints), CROWD

    def solve(self, int substeps, bint may_sleep, PairList touches):
        """Run a tick. If there are `touches`, what touched is added to them."""
        cdef int before = lap(SOLVER)
        self.roster.helped = self.roster.awake >= self.crowd and engage()
        try:
            self.tick(substeps, may_sleep, touches)
        finally:
            if self.roster.helped:
                dismiss()
        lap(before)

    cdef int tick(self, int substeps, bint may_sleep, PairList touches) except -1:
        cdef Setting setting
        cdef Table table
        cdef double rest = 0
        cdef list tables = []
        check_thread(self.store)
        self.store.changes.poll()
        pinned = self.arena.pin(&setting)
        check_thread(self.store)
        for table in self.store.tables:
            if not always(&table.columns[BODY], NO_BODY):
                self.store.compact(table)
                self.store.remember_new(table)
                tables.append(table)
        substeps = max(substeps, 1)
        if self.step and self.step != setting.dt / substeps:
            self.cache.rescale(setting.dt / substeps / self.step)
        self.step = setting.dt / substeps
        self.roster.survey(tables, &setting, may_sleep)
        self.joints.survey()
        self.narrow.get_ready()
        if self.roster.awake or self.roster.stirring:
            with nogil:
                rest = move_bodies(self, substeps, touches is not None)
        # Its own writes were to awake bodies, so the next survey need not look at them.
        self.roster.surveyed_at = self.store.changes.poll()
        if may_sleep and rest >= time_to_sleep():
            self.store.clear_forces()  # first, since they are part of a sleeper's fingerprint
            settle(self.roster, self.narrow.contacts, self.narrow.count, self.joints, self.memory)
        self.cache.keep(self.narrow.contacts, self.narrow.count, self.roster)
        if touches is not None:
            report(self, touches)
        self.joints.dropped = None
        del pinned
        return 0

    def is_asleep(self, Handle entity not None):
        row_of(entity)
        cdef const Record* record = self.roster.record_of(id_of(entity.store.slots, entity.slot))
        return record != NULL and record.island != 0

    def digest(self):
        """Of all that it keeps between ticks."""
        check_thread(self.store)
        cdef uint64_t total = self.joints.digest() + self.cache.digest()
        cdef const Record* record
        cdef Py_ssize_t slot
        for slot in range(self.roster.record_count):
            record = &self.roster.records[slot]
            if (record.rest or record.riding) and self.roster.record_of(record.id) != NULL:
                total += mix_real(mix(record.id, 2 * record.island + record.riding), record.rest)
        return total

"""What the solver keeps between ticks, apart from joints, as bytes and back."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy, memset

from glengine._ext.collision.broad_phase cimport Box
from glengine._ext.core.memory cimport Borrowed
from glengine._ext.ecs.store cimport check_thread
from glengine._ext.physics.body_set cimport Record, Roster, Still
from glengine._ext.physics.contact_cache cimport Memory
from glengine._ext.physics.solver cimport Solver

cdef enum:
    MEMORY_USED = 30  # bytes of a Memory; the rest is padding


cdef struct Resting:
    # A body that is still, slow or riding. Others have nothing to remember.
    uint64_t id, fingerprint
    Box box
    uint32_t island
    float rest
    uint8_t still, riding
    uint8_t[6] spare


cdef inline bint matters(Roster roster, const Record* record) noexcept:
    return record.seen == roster.now and (record.still or record.riding or record.rest != 0)


cdef bytes dump_records(Roster roster):
    cdef Py_ssize_t slot, count = 0
    cdef const Record* record
    cdef Resting body
    for slot in range(roster.record_count):
        count += matters(roster, &roster.records[slot])
    cdef bytes data = PyBytes_FromStringAndSize(NULL, count * sizeof(Resting))
    cdef char* out = PyBytes_AS_STRING(data)
    for slot in range(roster.record_count if count else 0):
        record = &roster.records[slot]
        if matters(roster, record):
            memset(&body, 0, sizeof(Resting))
            body.id, body.island, body.rest = record.id, record.island, record.rest
            body.still, body.riding = record.still, record.riding
            if record.still:
                body.fingerprint, body.box = record.fingerprint, record.box
            memcpy(out, &body, sizeof(Resting))
            out += sizeof(Resting)
    return data


cdef bytes dump_memories(const Memory* memories, Py_ssize_t count):
    cdef bytes data = PyBytes_FromStringAndSize(<const char*>memories, count * sizeof(Memory))
    cdef char* out = PyBytes_AS_STRING(data)
    cdef Py_ssize_t i
    for i in range(count):
        memset(out + i * sizeof(Memory) + MEMORY_USED, 0, sizeof(Memory) - MEMORY_USED)
    return data


def dump(Solver solver not None):
    """(resting bodies, contacts, sleepers' contacts, sub-step, setting's fingerprint, stirring)."""
    check_thread(solver.store)
    return (
        dump_records(solver.roster),
        dump_memories(solver.cache.recent, solver.cache.count),
        dump_memories(<const Memory*>solver.cache.dormant.data, solver.cache.dormant_count),
        solver.step, solver.roster.setting_print, solver.roster.stirring,
    )


cdef int check_records(Borrowed bodies, Py_ssize_t slot_count) except -1:
    cdef Py_ssize_t i, last = -1
    cdef Resting body
    for i in range(bodies.count):
        memcpy(&body, bodies.data + i * sizeof(Resting), sizeof(Resting))
        if not (
            last < <Py_ssize_t><uint32_t>body.id < slot_count and body.island <= slot_count
            and body.still < 2 and body.riding < 2 and (body.still or not body.island)
            and 0 <= body.rest < 1e30
            and -1e30 < body.box.left <= body.box.right < 1e30
            and -1e30 < body.box.top <= body.box.bottom < 1e30
        ):
            raise ValueError(f"resting body {i} is impossible")
        last = <uint32_t>body.id
    return 0


cdef int check_memories(Borrowed memories, Py_ssize_t slot_count) except -1:
    cdef Py_ssize_t i
    cdef Memory memory
    for i in range(memories.count):
        memcpy(&memory, memories.data + i * sizeof(Memory), sizeof(Memory))
        if not (
            memory.slot < slot_count and 1 <= memory.count <= 2
            and fabs(memory.warm[0]) + fabs(memory.warm[1]) + fabs(memory.warm_rub) < 1e30
        ):
            raise ValueError(f"contact {i} is impossible")
    return 0


def check(tuple dumped not None, Py_ssize_t slot_count):
    """Raise ValueError unless it can be loaded beside a store with that many slots."""
    bodies, recent, dormant, step, setting_print, _ = dumped
    check_records(Borrowed(bodies, sizeof(Resting)), slot_count)
    check_memories(Borrowed(recent, sizeof(Memory)), slot_count)
    check_memories(Borrowed(dormant, sizeof(Memory)), slot_count)
    if not (step == 0 or 1e-16 <= step <= 100) or not 0 <= setting_print < 1 << 64:
        raise ValueError("the solver's settings are impossible")


cdef int load_records(Roster roster, Borrowed bodies) except -1:
    cdef Py_ssize_t i, slots = roster.store.slot_count
    cdef Record* record
    cdef Resting body
    roster.record_count = roster.still_count = roster.surveyed_at = 0
    roster.records = <Record*>roster.record_memory.reserve(slots * sizeof(Record))
    roster.stills = <Still*>roster.still_memory.reserve(bodies.count * sizeof(Still))
    memset(roster.records, 0, slots * sizeof(Record))
    roster.record_count = slots
    for i in range(bodies.count):
        memcpy(&body, bodies.data + i * sizeof(Resting), sizeof(Resting))
        record = &roster.records[<uint32_t>body.id]
        record.id, record.island, record.rest = body.id, body.island, body.rest
        record.still, record.riding, record.seen = body.still, body.riding, roster.now
        record.fingerprint, record.box = body.fingerprint, body.box
        if body.still:
            roster.stills[roster.still_count] = Still(NULL, 0, <uint32_t>body.id, -1)
            roster.still_count += 1
    return 0


def load(Solver solver not None, tuple dumped not None):
    """Take a dump that has passed `check` for its store as that is now."""
    check_thread(solver.store)
    resting, recent_data, dormant_data = dumped[:3]
    cdef Borrowed recent = Borrowed(recent_data, sizeof(Memory))
    cdef Borrowed dormant = Borrowed(dormant_data, sizeof(Memory))
    solver.narrow.count = 0
    solver.cache.load(recent.data, recent.count, dormant.data, dormant.count)
    load_records(solver.roster, Borrowed(resting, sizeof(Resting)))
    solver.step, solver.roster.setting_print, solver.roster.stirring = dumped[3:]

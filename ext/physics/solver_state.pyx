"""What the solver keeps between ticks, apart from joints, as bytes and back."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.math cimport fabs
from libc.stdint cimport uint32_t, uint64_t, uint8_t
from libc.string cimport memcpy, memset

from glengine._ext.collision.broad_phase cimport FloatAABB
from glengine._ext.core.memory cimport Borrowed
from glengine._ext.ecs.columns cimport COPY_BITS, copy_of
from glengine._ext.ecs.store cimport Slot, check_thread, is_live
from glengine._ext.ecs.table cimport Table
from glengine._ext.physics.body_set cimport BodyRecord, BodySet, PassiveRecord, is_current
from glengine._ext.physics.contact_cache cimport CachedContact
from glengine._ext.physics.copy_passives cimport copy_in
from glengine._ext.physics.solver cimport Solver


cdef struct StoredRecord:
    # A body that is passive, slow or on a one-way platform. Others have nothing to save.
    uint64_t id, fingerprint
    FloatAABB box
    uint32_t island
    float sleep_time
    uint8_t passive, on_one_way
    uint8_t is_of_copy  # it is gone, and `fingerprint` is the copy number that it had
    uint8_t spare
    float rocking


cdef inline bint needs_saving(BodySet body_set, const BodyRecord* record) noexcept:
    return (
        is_current(body_set, record)
        and (record.passive or record.on_one_way or record.sleep_time != 0 or record.rocking != 0)
    )


cdef bytes dump_records(BodySet body_set):
    cdef Py_ssize_t slot, count = 0
    cdef const BodyRecord* record
    cdef const PassiveRecord* passive
    cdef StoredRecord body
    for slot in range(body_set.record_count):
        count += needs_saving(body_set, &body_set.records[slot])
    cdef bytes data = PyBytes_FromStringAndSize(NULL, count * sizeof(StoredRecord))
    cdef char* out = PyBytes_AS_STRING(data)
    for slot in range(body_set.record_count if count else 0):
        record = &body_set.records[slot]
        if needs_saving(body_set, record):
            memset(&body, 0, sizeof(StoredRecord))
            body.id, body.island, body.sleep_time = record.id, record.island, record.sleep_time
            body.passive, body.on_one_way = record.passive, record.on_one_way
            body.rocking = record.rocking
            if record.passive:
                passive = &body_set.passive_records[slot]
                body.fingerprint, body.box = passive.fingerprint, passive.box
                if copy_in(body_set.passives.copies, slot) and not is_live(body_set.store, body.id):
                    body.is_of_copy, body.fingerprint = 1, copy_in(body_set.passives.copies, slot)
            memcpy(out, &body, sizeof(StoredRecord))
            out += sizeof(StoredRecord)
    return data


cdef bytes dump_contacts(const CachedContact* entries, Py_ssize_t count):
    return PyBytes_FromStringAndSize(<const char*>entries, count * sizeof(CachedContact))


def dump(Solver solver not None):
    """(records, contacts, sleepers' contacts, sub-step, environment's hash, wake pending)."""
    check_thread(solver.store)
    return (
        dump_records(solver.body_set),
        dump_contacts(solver.cache.awake, solver.cache.count),
        dump_contacts(
            <const CachedContact*>solver.cache.sleeping.data, solver.cache.sleeping_count
        ),
        solver.step, solver.body_set.env_fingerprint, solver.body_set.wake_pending,
    )


cdef int check_records(Borrowed bodies, Py_ssize_t slot_count) except -1:
    cdef Py_ssize_t i, last = -1
    cdef StoredRecord body
    for i in range(bodies.count):
        memcpy(&body, bodies.data + i * sizeof(StoredRecord), sizeof(StoredRecord))
        if not (
            last < <Py_ssize_t><uint32_t>body.id < slot_count and body.island <= slot_count
            and body.passive < 2 and body.on_one_way < 3 and (body.passive or not body.island)
            and 0 <= body.sleep_time < 1e30 and 0 <= body.rocking < 100
            and -1e30 < body.box.left <= body.box.right < 1e30
            and -1e30 < body.box.top <= body.box.bottom < 1e30
        ):
            raise ValueError(f"resting body {i} is impossible")
        last = <uint32_t>body.id
    return 0


cdef int check_contacts(Borrowed entries, Py_ssize_t slot_count) except -1:
    cdef Py_ssize_t i
    cdef CachedContact cached
    for i in range(entries.count):
        memcpy(&cached, entries.data + i * sizeof(CachedContact), sizeof(CachedContact))
        if not (
            cached.slot < slot_count and 1 <= cached.count <= 2
            and fabs(cached.normal_impulse[0]) + fabs(cached.normal_impulse[1])
            + fabs(cached.tangent_impulse) < 1e30
        ):
            raise ValueError(f"contact {i} is impossible")
    return 0


def check(tuple dumped not None, Py_ssize_t slot_count):
    """Raise ValueError unless it can be loaded beside a store with that many slots."""
    bodies, awake, sleeping, step, env_fingerprint, _ = dumped
    check_records(Borrowed(bodies, sizeof(StoredRecord)), slot_count)
    check_contacts(Borrowed(awake, sizeof(CachedContact)), slot_count)
    check_contacts(Borrowed(sleeping, sizeof(CachedContact)), slot_count)
    if not (step == 0 or 1e-16 <= step <= 100) or not 0 <= env_fingerprint < 1 << 64:
        raise ValueError("the solver's settings are impossible")


cdef uint32_t stored_copy(BodySet body_set, const StoredRecord* body) noexcept:
    if not is_live(body_set.store, body.id):
        return body.fingerprint & COPY_BITS if body.is_of_copy else 0
    cdef Slot place = body_set.store.slots[<uint32_t>body.id]
    return copy_of((<Table>body_set.store.tables[place.table]).columns, place.row)


cdef int load_records(BodySet body_set, Borrowed bodies) except -1:
    cdef PassiveRecord* passive
    cdef BodyRecord* record
    cdef StoredRecord body
    cdef Py_ssize_t i
    body_set.reset()
    for i in range(bodies.count):
        memcpy(&body, bodies.data + i * sizeof(StoredRecord), sizeof(StoredRecord))
        record = &body_set.records[<uint32_t>body.id]
        record.id, record.island, record.sleep_time = body.id, body.island, body.sleep_time
        record.on_one_way, record.seen_at = body.on_one_way, body_set.tick
        record.rocking = body.rocking
        if body.passive:
            passive = &body_set.passive_records[<uint32_t>body.id]
            passive.fingerprint, passive.box = body.fingerprint, body.box
            body_set.add_passive(<uint32_t>body.id, stored_copy(body_set, &body))
    return 0


def load(Solver solver not None, tuple dumped not None):
    """Take a dump that has passed `check` for its store as that is now."""
    check_thread(solver.store)
    resting, awake_data, sleeping_data = dumped[:3]
    cdef Borrowed awake = Borrowed(awake_data, sizeof(CachedContact))
    cdef Borrowed sleeping = Borrowed(sleeping_data, sizeof(CachedContact))
    solver.narrow.count = 0
    solver.cache.load(awake.data, awake.count, sleeping.data, sleeping.count)
    load_records(solver.body_set, Borrowed(resting, sizeof(StoredRecord)))
    solver.step, solver.body_set.env_fingerprint, solver.body_set.wake_pending = dumped[3:]

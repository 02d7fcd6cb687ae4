"""A digest of every entity. It depends on values alone, never on how a column is stored."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Borrowed
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.ecs.columns cimport (
    CODE,
    DEAD,
    FLAG,
    INTEGER,
    NAME,
    OUTLINE,
    REAL,
    RGBA,
    SLOT,
    SPARSE_HASH,
    VECTOR,
    Column,
    cell,
    code,
    compound_in,
)
from glengine._ext.ecs.store cimport Store, check_thread, id_of
from glengine._ext.ecs.table cimport Table


cdef inline uint64_t digest_cell(
    const Column* column, const char* source, const uint64_t* names, uint32_t name_count
) noexcept nogil:
    cdef uint64_t digest = 0, bits
    cdef int i
    if column.kind == REAL:
        return mix_real(0, (<const double*>source)[0])
    if column.kind == VECTOR:
        return mix_real(mix_real(0, (<const double*>source)[0]), (<const double*>source)[1])
    if column.kind == FLAG:
        return source[0] != 0
    if column.kind == CODE or column.kind == RGBA:
        return (<const uint32_t*>source)[0]
    if column.kind == NAME:
        bits = (<const uint32_t*>source)[0]
        return names[bits] if bits < name_count else 0
    if column.kind == INTEGER:
        return (<const uint64_t*>source)[0]
    if column.kind == OUTLINE and compound_in(column, <const double*>source) != NULL:
        return compound_in(column, <const double*>source).digest
    for i in range(column.size // 8):
        digest = mix_real(digest, (<const double*>source)[i])
    return digest


cdef uint64_t add_sparse(
    uint64_t digest, const Column* column, Py_ssize_t rows, const uint64_t* names,
    uint32_t name_count,
) noexcept nogil:
    # An unused column leaves no mark, so that replays from before it was added still check out.
    cdef uint64_t default = digest_cell(
        column, <const char*>column.engine_default, names, name_count
    )
    cdef uint64_t value
    cdef Py_ssize_t row
    if column.step or digest_cell(column, column.data, names, name_count) != default:
        for row in range(rows):
            value = digest_cell(column, cell(column, row), names, name_count)
            if value != default:
                digest = mix(mix(digest + row, column.checksum_id), value)
    return digest


def combine(words):
    """One digest of a series of 64-bit integers."""
    cdef uint64_t digest = 0
    for word in words:
        digest = mix(digest, word)
    return digest


def digest_bytes(data):
    """A digest of a buffer, at about the speed of copying it. A changed word always changes it."""
    cdef Borrowed given = Borrowed(data, 1)
    cdef uint64_t[8] lanes, words
    cdef Py_ssize_t at = 0
    cdef uint64_t digest = given.count
    cdef int i
    memset(lanes, 0, 64)
    while at < given.count:
        if given.count - at >= 64:
            memcpy(words, given.data + at, 64)
        else:
            memset(words, 0, 64)
            memcpy(words, given.data + at, given.count - at)
        for i in range(8):
            lanes[i] = (lanes[i] + words[i] + 1) * 0x9E3779B97F4A7C15ULL
            lanes[i] ^= lanes[i] >> 29
        at += 64
    for i in range(8):
        digest = mix(digest, lanes[i])
    return digest


def digest_table(Store store not None, Table table not None, name_digests):
    """`name_digests` is a uint64 array with a digest for each of the store's names."""
    cdef Borrowed pinned = Borrowed(name_digests, 8)
    cdef const uint64_t* names = <const uint64_t*>pinned.data
    cdef uint64_t digest, default, value
    cdef Column* column
    cdef Py_ssize_t row
    cdef int i
    check_thread(store)
    store.compact(table)
    digest = table.count
    for row in range(table.count):
        digest = mix(digest, id_of(store.slots, code(&table.columns[SLOT], row)))
    for i in range(table.saved_count):
        column = &table.columns[table.saved[i]]
        if column.flags & SPARSE_HASH:
            digest = add_sparse(digest, column, table.count, names, pinned.count)
            continue
        default = digest_cell(column, <char*>&column.fallback, names, pinned.count)
        digest = mix(digest, default)
        for row in range(table.count if column.step or column.unusual else 0):
            value = digest_cell(column, cell(column, row), names, pinned.count)
            if value != default:
                digest = mix(digest + row, value)
    return digest


def digest_free_ids(Store store not None):
    """A digest of the ids that the next entities will get."""
    cdef uint64_t digest = store.slot_count
    cdef uint32_t slot = store.next_free
    check_thread(store)
    while slot != DEAD:
        digest = mix(digest, id_of(store.slots, slot))
        slot = store.slots[slot].row
    return digest

# Hashes of all that can wake a body: its WAKES_BODY columns, the tiles around it, and the world's
# gravity and bounds. Snapshots store them, so their bits must stay as they are.

from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.collision.broad_phase cimport FloatAABB, aabb_of_box
from glengine._ext.collision.tile_grid cimport TileIterator, next_tile, tiles_along
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.ecs.columns cimport (
    BUILT_IN_COUNT,
    FLAG,
    OUTLINE,
    SPARSE_HASH,
    WAKES_BODY,
    Column,
    cell,
    compound_in,
)
from glengine._ext.ecs.environment cimport EnvState
from glengine._ext.geometry.compound cimport Compound


cdef struct RowHasher:
    # Takes the fingerprints of a table's rows. They are sums, so how a column is stored is no part.
    uint64_t shared
    int count
    int[BUILT_IN_COUNT] varied


cdef inline uint64_t hash_word(uint64_t word, int salt) noexcept nogil:
    word = (word ^ word >> 32) * (0x9E3779B97F4A7C15ULL + 0x3C6EF372FE94F82AULL * salt)
    return word ^ word >> 29


cdef inline uint64_t hash_cell(const Column* column, const char* source) noexcept nogil:
    cdef const uint64_t* words = <const uint64_t*>source
    cdef int salt = 4 * column.checksum_id
    if column.kind == FLAG:
        return hash_word(source[0] != 0, salt)
    if column.size == 4:
        return hash_word((<const uint32_t*>source)[0], salt)
    cdef const Compound* compound
    if column.kind == OUTLINE:  # a compound's number depends on what else the world has had
        compound = compound_in(column, <const double*>words)
        if compound != NULL:
            return hash_word(compound.digest, salt + 3)
    cdef uint64_t total = hash_word(words[0], salt)
    if column.size > 8:
        total += hash_word(words[1], salt + 1)
    if column.size > 16:
        total += hash_word(words[2], salt + 2)
    return total


cdef inline RowHasher hasher_for(const Column* columns) noexcept nogil:
    cdef const Column* column
    cdef RowHasher hasher
    cdef int index
    hasher.shared = hasher.count = 0
    for index in range(BUILT_IN_COUNT):
        column = &columns[index]
        if not column.flags & WAKES_BODY:
            continue
        if column.flags & SPARSE_HASH:
            hasher.shared -= hash_cell(column, <const char*>column.engine_default)
        if column.step:
            hasher.varied[hasher.count] = index
            hasher.count += 1
        else:
            hasher.shared += hash_cell(column, column.data)
    return hasher


cdef inline uint64_t hash_row(
    const RowHasher* hasher, const Column* columns, Py_ssize_t row
) noexcept nogil:
    cdef uint64_t total = hasher.shared
    cdef const Column* column
    cdef int i
    for i in range(hasher.count):
        column = &columns[hasher.varied[i]]
        total += hash_cell(column, cell(column, row))
    return total


cdef inline uint64_t hash_tiles(const EnvState* env, FloatAABB box) noexcept nogil:
    cdef uint64_t total = 0, tile
    cdef TileIterator it
    cdef int layer
    for layer in range(env.layer_count):
        it = tiles_along(&env.layers[layer], aabb_of_box(box), 0, 0)
        while next_tile(&it):
            tile = 0 if it.compound == NULL else it.compound.digest
            tile += 16 * it.turns + 2 * it.flips + it.one_way
            total += mix_real(mix_real(tile, it.middle_x), it.middle_y)
    return total


cdef inline uint64_t hash_environment(const EnvState* env, bint may_sleep) noexcept nogil:
    cdef uint64_t total = mix(env.bounded, may_sleep)
    cdef int axis
    for axis in range(2):
        total = mix_real(total, env.gravity[axis])
        total = mix_real(mix_real(total, env.low[axis]), env.high[axis])
    return total

cimport cython
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport Column
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table

cdef enum:
    # A character's own fields. Those from ON_FLOOR on are written in every tick.
    MAX_SLOPE, STEP_HEIGHT, PUSH_STRENGTH, DROP_THROUGH
    ON_FLOOR, ON_WALL, ON_CEILING, FLOOR_NORMAL, WALL_NORMAL
    FOOT, FOOT_ON_FLOOR  # where it last stood: in the world, and in the frame of its floor
    FIELD_COUNT

cdef enum:
    # Values of the CRUSH column. A character is FREE again once it overlaps nothing.
    FREE
    SQUEEZED  # it could not give way to a platform
    CRUSHED   # and the game has been told


@cython.final
cdef class CharacterFields:
    # Where the classes of characters keep their own fields.
    cdef Store store
    cdef object base   # the class that they derive from
    cdef tuple tables  # theirs
    cdef uint64_t tables_version
    cdef int* indices  # FIELD_COUNT for each of the store's tables, which are 0 if it has none
    cdef Scratch memory

    # Call it in each tick before the rest.
    cdef int update(self) except -1


cdef inline bint has_fields(CharacterFields fields, int table) noexcept nogil:
    # Whether the table with that number is one of characters.
    return fields.indices[table * FIELD_COUNT] != 0


cdef inline int field_index(CharacterFields fields, Table table, int field) noexcept nogil:
    # The index of a field's column.
    return fields.indices[table.number * FIELD_COUNT + field]


cdef inline Column* field_column(CharacterFields fields, Table table, int field) noexcept nogil:
    # That column itself.
    return &table.columns[field_index(fields, table, field)]

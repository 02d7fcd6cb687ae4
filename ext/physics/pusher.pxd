cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from glengine._ext.collision.spatial_index cimport SpatialIndex
from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport BODY, CHARACTER, DYNAMIC, Column, code
from glengine._ext.ecs.environment cimport Environment
from glengine._ext.ecs.store cimport Slot, Store
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport AABB
from glengine._ext.physics.body_set cimport BodySet
from glengine._ext.physics.character_fields cimport CharacterFields
from glengine._ext.physics.platform_tracker cimport Motion, Platform
from glengine._ext.physics.shape_cast cimport Neighbour, ShapeCaster
from glengine._ext.vec2 cimport Pair

cdef enum:
    # The kinds of body that a search can ask for.
    BODIES = 1
    CHARACTERS = 2
    MOVABLE = 3
    FIXED = 4
    SOLIDS = 7

cdef enum:
    # How far a rider has got with being carried.
    NO_RIDER
    WAITING
    CARRIED  # all the way
    BLOCKED


cdef struct Movable:
    # A character or a dynamic body, during one pass.
    Column* columns
    uint32_t row, table
    uint64_t id
    bint is_character
    Pair start   # its position before the pass
    Pair pushed  # how far pushes have moved it
    int pushes
    bint pushing  # it waits for something to give way
    # As a rider: see carrying.pyx.
    int ride
    int level                 # how many riders are beneath it
    uint64_t support          # the entity that it rests on, or 0
    const Platform* platform  # beneath them all, or NULL
    Pair belt                 # how far a conveyor belt takes a character
    Motion motion             # that it is to get, and afterwards that it got


@cython.final
cdef class Pusher:
    # Moves characters and dynamic bodies by casts, and gives them no speed.
    cdef Store store
    cdef Environment environment
    cdef SpatialIndex index
    cdef BodySet body_set
    cdef CharacterFields fields
    cdef ShapeCaster caster
    cdef Movable* movables  # that this pass has touched. They stay in place until the next
    cdef int count
    cdef uint32_t* places  # by slot, in `movables`. One that leads to another entity means none
    cdef Py_ssize_t place_count
    cdef Neighbour* found  # a stack of what searches have found, which may move when it grows
    cdef int found_count
    cdef int kinds      # that the world may have
    cdef double drift   # the furthest that anything has been from its start
    cdef int64_t budget  # how many more bodies searches may find, so that a heap's cost is linear
    cdef uint64_t version
    cdef bint rehearsing  # bodies will be put back, so what stands on them is not pushed
    cdef Scratch movable_memory, place_memory, found_memory, row_memory

    # Starts a pass. Until the next, no Python may run.
    cdef int begin(self) except -1
    # Adds the solid bodies of those kinds that overlap a box to `found`, in the order of their
    # tables and rows. If there is an entity, only those that it collides with. Returns the first.
    cdef int find(self, AABB box, int kinds, const Column* columns, Py_ssize_t row) except -1
    # That of an entity, or NULL if the pass has not touched it.
    cdef Movable* known(self, uint64_t identity) noexcept
    # The same, made if need be.
    cdef Movable* movable(self, const Column* columns, Py_ssize_t row) except NULL
    # Gives the caster its shape, with no neighbours. Returns whether it is solid.
    cdef bint load(self, const Movable* movable) noexcept
    # Also gives it the neighbours within `room` of a move. Drop them from `found` afterwards.
    cdef int load_near(self, const Movable* movable, Pair move, double room, int kinds) except -1
    # Gives the caster its shape, put where a platform's move would take it from `start`, and that
    # platform as its only obstacle. `room` is for the caster's one neighbour.
    cdef bint load_on(
        self, const Movable* movable, Pair start, const Platform* platform, Neighbour* room
    ) noexcept
    # Around all that a platform has passed through.
    cdef AABB swept_bounds(self, const Platform* platform) noexcept
    # Writes its position.
    cdef int place(self, Movable* movable, double x, double y) except -1
    # Restarts its time at rest, or it would fall asleep as it is moved.
    cdef void keep_awake(self, const Movable* movable) noexcept
    # Call it after writing its angle.
    cdef void note_turn(self, const Movable* movable) noexcept
    # Whether a platform is attached to it, and so must not move it.
    cdef bint is_ancestor(self, const Movable* movable, const Platform* platform) noexcept
    # Moves it out of the way of a platform, if there is one, and pushes what is in its own way.
    # Only bodies of those kinds can stop it, and it slides only if they include FIXED. Returns how
    # far it got along that direction.
    cdef double push(
        self, Movable* movable, Pair move, const Platform* platform, int kinds, int depth
    ) except? -1
    # Notes that it could not give way.
    cdef int squeeze(self, const Movable* movable) except -1
    # Writes its CRUSH column.
    cdef int set_crush(self, const Movable* movable, int64_t state) except -1
    # Writes a VECTOR column, or with `x` a REAL one.
    cdef int set_pair(self, const Movable* movable, int column, double x, double y) except -1


cdef inline int kind_of(uint32_t body) noexcept nogil:
    # For a value of the BODY column.
    return BODIES if body == DYNAMIC else CHARACTERS if body == CHARACTER else FIXED * (body != 0)


cdef inline bint is_movable(Neighbour other) noexcept nogil:
    # Whether a platform can move it.
    return kind_of(code(&other.columns[BODY], other.row)) & MOVABLE


cdef inline Neighbour row_of_id(Store store, uint64_t identity) noexcept:
    # That of an entity that is alive.
    cdef Slot place = store.slots[<uint32_t>identity]
    return Neighbour((<Table>store.tables[place.table]).columns, place.row, False, False)

from libc.stdint cimport int64_t, uint32_t, uint64_t

from glengine._ext.geometry.compound cimport Compound, CompoundArray


cpdef enum:
    # The index of each built-in column in a table. glengine/ecs/columns.py declares them, under
    # the same names in lower case. Their order means nothing. A class's own fields follow them.
    POSITION, VELOCITY, ANGLE, ANGULAR_VELOCITY, LIFETIME, AT_BOUNDS
    SHAPE, BODY, DENSITY, MASS, FRICTION, RESTITUTION
    INERTIA, FIXED_ROTATION, GRAVITY_SCALE, DAMPING, ANGULAR_DAMPING, FORCE, TORQUE
    SENSOR, ONE_WAY, COLLISION_BITS, COLLISION_MASK, FLOOR
    IMAGE, LAYER, COLOR, ALPHA, SCALE, FLIP_X, FLIP_Y, VISIBLE, ANIMATION_TIME, ANIMATION_SPEED
    PARENT, LOCAL_POSITION, LOCAL_ANGLE
    LAST_POSITION, LAST_ANGLE, TRAVEL, SLOT
    SURFACE_VELOCITY, ROLLING_RESISTANCE, PUSHED_BY_BODIES, CRUSH, OPTED_IN
    PIVOT, SORT_ORIGIN, DRAW_ORDER, FLASH, FLASH_COLOR, OUTLINE_WIDTH, OUTLINE_COLOR
    COPY, LOCALLY_VISIBLE
    BUILT_IN_COUNT

cpdef enum:
    # A column's flags. They give it its behaviour, and readers choose the columns to watch by them.
    ANY_COLUMN = 1 << 0    # every column has this one
    DRAWN = 1 << 1         # it decides what a sprite looks like, so a change ends a static batch
    WAKES_BODY = 1 << 2    # a change wakes the body, and what sleeps around it
    BODY_DEF = 1 << 3      # `load_build` reads it
    ONE_TICK = 1 << 4      # each tick puts it back to the class's default
    PLACES_CHILD = 1 << 5  # a write moves the entity to where its parent says
    INTEGRATED = 1 << 6    # motion can carry it past the range that may be assigned
    TRANSIENT = 1 << 7     # it is in no snapshot or checksum
    OBJECTS = 1 << 8       # its cells stand for Python objects, so a group gives a copy
    DERIVED = 1 << 9       # a cell of 0 is worked out from other columns, so a group gives a copy
    PRIVATE = 1 << 10      # only the engine uses it
    SPARSE_HASH = 1 << 11  # a cell at `engine_default` adds nothing to a checksum or a fingerprint
    BOUNDS = 1 << 12       # it decides where the shape is, so a change updates the spatial index
    LOCAL = 1 << 13        # TRANSIENT, and the game's to set: a restore leaves it as it is

cdef enum:
    # A column's kind: what each cell holds.
    REAL     # a double
    VECTOR   # two doubles
    OUTLINE  # four doubles: a box's half width and height, a circle's radius, a compound's index
    INTEGER  # an int64
    FLAG     # a byte, true unless 0
    CODE     # a uint32 that stands for a Python value
    RGBA     # four bytes of colour, red first
    NAME     # a uint32 index into the store's names

cdef enum:
    DEAD = 0x7FFFFFFF  # in SLOT, for a row whose entity is destroyed

cdef enum:
    # Values of BODY.
    NO_BODY, DYNAMIC, KINEMATIC, STATIC, CHARACTER

cdef enum:
    # Values of AT_BOUNDS. By default the bounds stop solid bodies and nothing else.
    DEFAULT_AT_BOUNDS, PASS, STOP, BOUNCE, WRAP, DESTROY

cdef enum:
    # COPY is 0 for a shared entity. Otherwise its low half is 1 + the copy that the entity is in,
    # and its high half says how many that copy had spawned before.
    COPY_BITS = (1 << 21) - 1

cdef enum:
    LOG_LENGTH = 64  # changes to single entities that a table remembers


cdef struct Value:
    # Room for one cell of any column.
    double words[4]


cdef struct Change:
    # A write to one entity, or its spawn or destruction.
    uint64_t version
    uint32_t slot
    uint32_t flags  # of the column, or all of them


cdef struct ChangeLog:
    # What has happened to one table. Each `_at` is a version: see changes.pyx.
    const uint64_t* clock  # the store's current version
    uint64_t changed_at    # anything at all
    uint64_t resized_at    # an entity was spawned or destroyed
    uint64_t refilled_at   # the same, for entities that `entries` does not list
    uint64_t count         # of all the entries that there have been
    Change[LOG_LENGTH] entries  # a ring


cdef struct Column:
    # A column is uniform until its rows differ. Meanwhile `data` points at `shared` and `step`
    # is 0, so it takes no memory and loops read it like any other.
    char* data
    Py_ssize_t step
    Py_ssize_t size      # bytes in a cell
    int kind
    uint32_t flags
    ChangeLog* log       # its table's
    uint64_t changed_at    # the version of its last change
    uint64_t rewritten_at  # the same, for changes that the log does not list
    uint64_t viewed_at     # the last version at which numpy could write to it
    Value shared
    Value fallback       # the class's default
    double low, high     # the valid range of its doubles
    Py_ssize_t capacity  # rows that fit in `data`
    bint unusual         # it is uniform, and `shared` may not be the default
    int checksum_id      # -1 for a class's own field
    const Value* engine_default
    const CompoundArray* compounds  # of an OUTLINE: the compounds that it names


cdef class Layout:
    # A column's name, index, kind, flags, range and default, from which tables make it.
    cdef readonly str name
    cdef readonly int index
    cdef Column column
    cdef Value engine_default  # the default unless a class gives another


cdef inline void mark_changed(Column* column) noexcept nogil:
    # Whatever writes to a column calls this, once for a whole loop, or else `mark_cell_changed`.
    column.changed_at = column.rewritten_at = column.log.changed_at = column.log.clock[0]


cdef inline bint log_change(ChangeLog* log, uint32_t slot, uint32_t flags) noexcept nogil:
    # Adds an entry to the ring. False if the ring is full of entries of this version.
    cdef Change* oldest = &log.entries[log.count % LOG_LENGTH]
    cdef uint64_t version = log.clock[0]
    if oldest.version == version:
        return False
    oldest[0] = Change(version, slot, flags)
    log.changed_at = version
    log.count += 1
    return True


cdef inline void mark_cell_changed(Column* column, uint32_t slot) noexcept nogil:
    # For a write to one entity, so that readers can skip the rest. Not from the task pool.
    # After many such writes the whole column counts as changed, and the next costs one comparison.
    if column.rewritten_at == column.log.clock[0]:
        return
    if log_change(column.log, slot, column.flags):
        column.changed_at = column.log.changed_at
    else:
        mark_changed(column)


cdef inline char* cell(const Column* column, Py_ssize_t row) noexcept nogil:
    # A row's bytes, in a column of any kind.
    return column.data + row * column.step


cdef inline double* reals(const Column* column, Py_ssize_t row) noexcept nogil:
    # A row's doubles.
    return <double*>(column.data + row * column.step)


cdef inline double real(const Column* column, Py_ssize_t row) noexcept nogil:
    # A row's value in a REAL column.
    return reals(column, row)[0]


cdef inline uint32_t code(const Column* column, Py_ssize_t row) noexcept nogil:
    # A row's value in a CODE, RGBA or NAME column.
    return (<uint32_t*>(column.data + row * column.step))[0]


cdef inline int64_t* integer(const Column* column, Py_ssize_t row) noexcept nogil:
    # A row's cell in an INTEGER column.
    return <int64_t*>(column.data + row * column.step)


cdef inline bint flag(const Column* column, Py_ssize_t row) noexcept nogil:
    # A row's value in a FLAG column.
    return cell(column, row)[0] != 0


cdef inline bint holds_doubles(const Column* column) noexcept nogil:
    # Whether `low` and `high` apply.
    return column.kind == REAL or column.kind == VECTOR or column.kind == OUTLINE


cdef inline const Compound* compound_in(const Column* column, const double* outline) noexcept nogil:
    # NULL for a circle, a box or no shape. For a compound, the cell's box is one that holds it.
    if outline[3] == 0 or not 0 < outline[3] < column.compounds.count:
        return NULL
    return column.compounds.items[<Py_ssize_t>outline[3]]


cdef inline bint moves_by_velocity(uint32_t body) noexcept nogil:
    # Whether that kind of body moves by its velocity alone.
    return body == NO_BODY or body == KINEMATIC


cdef inline bint is_fixed(uint32_t body) noexcept nogil:
    # Whether nothing can push that kind of body.
    return body == STATIC or body == KINEMATIC


cdef inline bint always(const Column* column, uint32_t value) noexcept nogil:
    # Whether a CODE or NAME column is uniform, with that value.
    return column.step == 0 and code(column, 0) == value


cdef inline bint may_be(const Column* column, uint32_t value) noexcept nogil:
    # False if no row of a CODE or NAME column can have that value.
    return column.step != 0 or code(column, 0) == value


cdef inline bint always_zero(const Column* column) noexcept nogil:
    # Whether it is uniform, with all its bits 0.
    cdef const uint64_t* words = <const uint64_t*>column.shared.words
    return column.step == 0 and (words[0] | words[1] | words[2]) == 0


cdef inline bint has_copies(const Column* columns) noexcept nogil:
    # False if every entity of the table is shared.
    return not always_zero(&columns[COPY])


cdef inline uint32_t copy_of(const Column* columns, Py_ssize_t row) noexcept nogil:
    # An entity's copy number: 1 + its copy, or 0 if it is shared.
    return <uint32_t>integer(&columns[COPY], row)[0] & COPY_BITS


cdef inline uint32_t serial_of(const Column* columns, Py_ssize_t row) noexcept nogil:
    # Its place among the entities of its copy, which other copies have no effect on.
    return <uint64_t>integer(&columns[COPY], row)[0] >> 32

cimport cython
from libc.stdint cimport int64_t, uint32_t, uint64_t

from glengine._ext.geometry.compound cimport Figure, Library, Shelf


cdef enum:
    # The columns of every table. A class's declared fields follow them.
    POSITION, VELOCITY, ANGLE, ANGULAR_VELOCITY, LIFETIME, AT_BOUNDS
    SHAPE, BODY, DENSITY, MASS, FRICTION, RESTITUTION
    INERTIA, FIXED_ROTATION, GRAVITY_SCALE, DAMPING, ANGULAR_DAMPING, FORCE, TORQUE
    SENSOR, ONE_WAY, COLLISION_BITS, COLLISION_MASK
    FLOOR  # the id of the entity that a character stands on, or 0
    IMAGE, LAYER, COLOR, ALPHA, SCALE, FLIP_X, FLIP_Y, VISIBLE
    ANIMATION_TIME, ANIMATION_SPEED
    PARENT  # an id, or 0
    LOCAL_POSITION, LOCAL_ANGLE
    LAST_POSITION, LAST_ANGLE  # at the start of the tick; only drawing reads them
    TRAVEL                     # how far the physics just moved it; only events read it
    SLOT                       # the store's slot for the row, or DEAD
    BUILT_IN

cdef enum:
    # What a column holds.
    REAL     # a double
    VECTOR   # two doubles
    OUTLINE  # four doubles: a box's half width and height, a circle's radius, a figure's number
    INTEGER  # an int64
    FLAG     # a byte, true unless 0
    CODE     # a uint32 that stands for a Python value
    NAME     # a uint32 index into the store's names

cdef enum:
    DEAD = 0x7FFFFFFF

cdef enum:
    NO_BODY, DYNAMIC, KINEMATIC, STATIC, CHARACTER

cdef enum:
    # Values of AT_BOUNDS. By default the bounds stop solid bodies and nothing else.
    DEFAULT_EDGE, PASS, STOP, BOUNCE, WRAP, DESTROY


cdef struct Value:
    # Room for one cell of any column.
    double words[4]


cdef struct Column:
    # A column is uniform until its rows differ. Meanwhile `data` points at `shared` and `step`
    # is 0, so it takes no memory and loops read it like any other.
    char* data
    Py_ssize_t step
    Py_ssize_t size      # bytes in a cell
    Py_ssize_t capacity  # rows that fit in `data`
    int kind
    bint exposed         # numpy has had a view of it, so it may hold anything
    double low, high     # the valid range of its doubles
    Value fallback       # the class's default
    Value shared
    bint unusual         # it is uniform, and `shared` may not be the default
    const Shelf* shelf   # of an OUTLINE: the figures that it names
    int* calm            # its table's, if it is drawn. Whatever changes a cell sets that to 0


cdef class Layout:
    # A column's name, place, kind, range and default.
    cdef readonly str name
    cdef readonly int index
    cdef Column column


@cython.final
cdef class Table:
    # The entities of one class, a row each, in the order of their spawning.
    cdef readonly object entity_class
    cdef readonly tuple layouts
    cdef Column* columns
    cdef int width
    cdef int number           # its place among the store's tables
    cdef Py_ssize_t count     # rows, including the dead
    cdef Py_ssize_t dead      # rows that wait for `compact`
    cdef Py_ssize_t recorded  # leading rows whose LAST_ columns are set
    cdef int calm             # ticks for which none of it has changed its look, up to a limit
    cdef int unseen           # in place of that, for the columns that are not drawn
    cdef readonly long long spell  # counts the times that it has begun to be calm
    cdef list blocks          # the memory behind each column
    cdef list views           # numpy arrays to make read-only when rows move
    cdef list members         # its handles, or None since the last spawn or destroy
    cdef object on_destroy
    cdef Library library

    # Gives a uniform column a cell per row.
    cdef int spread(self, int index) except -1
    # Makes room for more rows in every column that is not uniform.
    cdef int make_room(self, Py_ssize_t extra) except -1
    # Adds rows, for which there must be room. They are defaults, except in unusual columns.
    cdef void append(self, Py_ssize_t extra) noexcept nogil
    # Writes one cell, spreading the column if it has to.
    cdef int write(self, int index, Py_ssize_t row, const Value* value) except -1
    # Writes the same into every row from `first` on.
    cdef int write_from(self, int index, Py_ssize_t first, const Value* value) except -1
    # Removes dead rows and keeps the order. Returns the first row that moved.
    cdef Py_ssize_t compact(self) noexcept nogil
    # Call before the set of rows changes.
    cdef int invalidate(self) except -1
    # Puts a column back to the class's default.
    cdef void reset(self, int index) noexcept nogil
    # Sets the LAST_ columns of the rows from `first` on.
    cdef int record(self, Py_ssize_t first) except -1
    # The same for all of them, before a tick, unless nothing has changed since the last.
    cdef int remember(self) except -1


cdef inline char* cell(const Column* column, Py_ssize_t row) noexcept nogil:
    return column.data + row * column.step

cdef inline double* reals(const Column* column, Py_ssize_t row) noexcept nogil:
    return <double*>(column.data + row * column.step)

cdef inline uint32_t code(const Column* column, Py_ssize_t row) noexcept nogil:
    return (<uint32_t*>(column.data + row * column.step))[0]

cdef inline double real(const Column* column, Py_ssize_t row) noexcept nogil:
    return reals(column, row)[0]

cdef inline int64_t* integer(const Column* column, Py_ssize_t row) noexcept nogil:
    return <int64_t*>(column.data + row * column.step)

cdef inline bint flag(const Column* column, Py_ssize_t row) noexcept nogil:
    return cell(column, row)[0] != 0

cdef inline const Figure* figure_in(const Column* column, const double* outline) noexcept nogil:
    # NULL for a circle, a box or no shape. For a figure, the outline's box is one that holds it.
    if outline[3] == 0 or not 0 < outline[3] < column.shelf.count:
        return NULL
    return column.shelf.figures[<Py_ssize_t>outline[3]]

cdef inline bint drifts(uint32_t body) noexcept nogil:
    # Whether that kind of body moves by its velocity alone.
    return body == NO_BODY or body == KINEMATIC

cdef inline bint always(const Column* column, uint32_t value) noexcept nogil:
    return column.step == 0 and code(column, 0) == value

cdef inline bint may_be(const Column* column, uint32_t value) noexcept nogil:
    return column.step != 0 or code(column, 0) == value

cdef inline bint always_zero(const Column* column) noexcept nogil:
    cdef const uint64_t* words = <const uint64_t*>column.shared.words
    return column.step == 0 and (words[0] | words[1] | words[2]) == 0

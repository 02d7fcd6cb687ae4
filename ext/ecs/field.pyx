"""The boundary between Python values and columns. Every write is checked here."""

cimport cython
from cpython.ref cimport PyObject
from cpython.tuple cimport PyTuple_GET_ITEM
from libc.math cimport isfinite
from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from glengine._ext.collision.collider cimport inertia_of, mass_of
from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.ecs.changes cimport ChangeTracker
from glengine._ext.ecs.columns cimport (
    ANIMATION_TIME,
    BUILT_IN_COUNT,
    CODE,
    FLAG,
    IMAGE,
    INERTIA,
    INTEGER,
    MASS,
    NAME,
    OPTED_IN,
    OUTLINE,
    PARENT,
    PLACES_CHILD,
    REAL,
    RGBA,
    SLOT,
    SPARSE_HASH,
    VECTOR,
    Column,
    Layout,
    Value,
    cell,
    code,
    copy_of,
    holds_doubles,
    integer,
    mark_changed,
    reals,
)
from glengine._ext.ecs.hierarchy cimport check_parent, follow_parents
from glengine._ext.ecs.store cimport Handle, Store, check_thread, id_of, is_alive, row_of
from glengine._ext.ecs.table cimport Table
from glengine._ext.vec2 cimport Pair, new_vec2, read_pair

from operator import index as whole_number

from glengine._lazy import np
from glengine._core.slips import warn_once
from glengine.errors import StaleEntityError


cdef struct Encoded:
    Value value
    int index


@cython.final
cdef class Field(Layout):
    """One column of one entity class, and the descriptor that reads and writes it.

    A codec's `encode` turns a game's value into what the column holds; `decode` does the reverse.
    """

    cdef readonly str label
    cdef readonly object default
    cdef readonly object codec
    # Not 0 if a released game may use its name for an attribute, so that an entity has to opt in.
    cdef readonly int64_t opt_in_bit
    cdef bint plain   # a float with no codec, which gets a short cut
    cdef object user  # the class of the last entity that it was used on
    cdef double usual_high  # above this, a number is valid but likely a slip
    cdef object warn        # called with the first such number and the label

    def __init__(
        self, str label, int index, str kind, default, *, engine_default, codec, double low,
        double high, int flags, int checksum_id, slip, bint is_opt_in,
    ):
        Layout.__init__(self, label.rpartition(".")[2], index, kind, low, high, flags, checksum_id)
        self.label = label
        self.default = default
        self.codec = codec
        self.opt_in_bit = 1 << <object>checksum_id if is_opt_in else 0
        self.plain = codec is None and self.column.kind == REAL and not (
            flags & PLACES_CHILD or is_opt_in
        )
        self.usual_high, self.warn = slip or (high, None)
        if flags & SPARSE_HASH:
            encode(self, None, engine_default, &self.engine_default)
        encode(self, None, default, &self.column.fallback)

    def __get__(self, entity, owner):
        if entity is None:
            if self.opt_in_bit:
                raise AttributeError(f"the class has not opted in to {self.name}")
            return self.default
        cdef Handle handle = as_handle(self, entity)
        if self.opt_in_bit and is_attribute(self, handle):
            return own_attribute(self, entity)
        cdef Py_ssize_t row = row_of(handle)
        if self.plain and is_own(self, handle.table):
            return reals(&handle.table.columns[self.index], row)[0]
        cdef Field field = own(self, handle.table)
        if field.index == MASS:
            return mass_of(handle.table.columns, row)
        if field.index == INERTIA:
            return inertia_of(handle.table.columns, row)
        if field.index == PARENT:
            return handle.store.entity((<uint64_t*>cell(&handle.table.columns[PARENT], row))[0])
        return decode(field, handle.store, cell(&handle.table.columns[field.index], row))

    def __set__(self, entity, value):
        cdef Handle handle = as_handle(self, entity)
        cdef Value encoded
        if self.opt_in_bit and is_attribute(self, handle):
            set_own_attribute(self, entity, value)
            return
        cdef Py_ssize_t row = row_of(handle)
        if self.plain and type(value) is float and is_own(self, handle.table):
            encoded.words[0] = value
            if self.column.low <= encoded.words[0] <= self.usual_high:
                handle.table.write(self.index, row, &encoded)
                return
        cdef Field field = own(self, handle.table)
        encode(field, handle.store, value, &encoded)
        row = row_of(handle)
        if field.index == IMAGE:
            rewind_if_changed(handle.table, row, (<uint32_t*>&encoded)[0])
        elif field.index == PARENT:
            check_parent(handle.store, handle.slot, (<uint64_t*>&encoded)[0], field.label)
        handle.table.write(field.index, row, &encoded)
        if field.opt_in_bit:
            opt_in(handle.table, row, field.opt_in_bit)
        if field.column.flags & PLACES_CHILD:
            follow_parents(handle.store, handle.table, row, row + 1, None)

    def __delete__(self, entity):
        if self.name not in vars(entity):
            raise AttributeError(f"{self.label} is a column, so it cannot be deleted")
        del vars(entity)[self.name]

    def read(self, Handle entity not None):
        """What its column holds, even for an entity that has not opted in."""
        cdef Field field = own(self, entity.table) if is_alive(entity) else self
        cdef Py_ssize_t row = row_of(entity)
        return decode(field, entity.store, cell(&entity.table.columns[field.index], row))

    def to_bytes(self, Store store not None, value):
        """The cell that stands for `value`."""
        cdef Value encoded
        encode(self, store, value, &encoded)
        return (<char*>&encoded)[:self.column.size]

    def check(self, cells):
        """Refuse a float64 array of cells if any is out of range."""
        cdef Borrowed numbers = Borrowed(cells, self.column.size)
        check_cells(self, numbers.data, numbers.count)


cdef inline Handle as_handle(Field field, entity):
    if type(entity) is not field.user:  # which saves a walk through the class's bases
        field.user = type(<Handle?>entity)
    return <Handle>entity


cdef inline bint is_own(Field field, Table table) noexcept:
    return (
        0 <= field.index < table.width
        and PyTuple_GET_ITEM(table.layouts, field.index) == <PyObject*>field
    )


cdef inline Field own(Field field, Table table):
    # With several bases, a subclass may keep an inherited field in another column.
    if is_own(field, table):
        return field
    if 0 <= field.index < BUILT_IN_COUNT:
        return <Field?>table.layouts[field.index]
    for other in table.layouts:
        if other.name == field.name:
            return <Field?>other
    raise AttributeError(f"{table.entity_class.__name__} has no field {field.name!r}")


cdef bint is_attribute(Field field, Handle handle) except -1:
    # An entity opts in by a keyword of `spawn`, or by a value from a group's array or a tween.
    if not is_alive(handle) or field.name in vars(handle):
        return True
    cdef Py_ssize_t row = row_of(handle)
    cdef const Column* column = &handle.table.columns[field.index]
    return not (
        integer(&handle.table.columns[OPTED_IN], row)[0] & field.opt_in_bit
        or memcmp(cell(column, row), column.engine_default, column.size)
    )


cdef str how_to_opt_in(Field field, entity):
    return (
        f"For the engine's field, pass {field.name}= to spawn, or write "
        f"`class {type(entity).__name__}(..., {field.name}=...)`"
    )


cdef object own_attribute(Field field, entity):
    if field.name not in vars(entity):
        raise AttributeError(
            f"{type(entity).__name__}.{field.name} has not been set. {how_to_opt_in(field, entity)}"
        )
    return vars(entity)[field.name]


cdef int set_own_attribute(Field field, entity, value) except -1:
    if field.name not in vars(entity):
        warn_once(
            (type(entity).__qualname__, field.name),
            f"{type(entity).__name__}.{field.name} is the entity's own attribute, so the engine "
            f"ignores it. {how_to_opt_in(field, entity)}. To keep your own, annotate it",
        )
    vars(entity)[field.name] = value
    return 0


cdef int opt_in(Table table, Py_ssize_t row, int64_t bits) except -1:
    cdef Value value
    cdef int64_t before = integer(&table.columns[OPTED_IN], row)[0]
    if bits & ~before:
        (<int64_t*>&value)[0] = before | bits
        table.write(OPTED_IN, row, &value)
    return 0


cdef int rewind_if_changed(Table table, Py_ssize_t row, uint32_t image) except -1:
    cdef Value zero
    zero.words[0] = 0
    if code(&table.columns[IMAGE], row) != image:
        table.write(ANIMATION_TIME, row, &zero)
    return 0


cdef object id_of_parent(Field field, Store store, value):
    if value is None:
        return 0
    if not isinstance(value, Handle):
        raise TypeError(f"{field.label} must be an entity or None, not {value!r}")
    if not is_alive(<Handle>value):
        raise StaleEntityError(f"{field.label} cannot be {value!r}")
    if (<Handle>value).store is not store:
        raise ValueError(f"{field.label} must be given when it is spawned, and be in its world")
    return <int64_t>id_of(store.slots, (<Handle>value).slot)


cdef int out_of_range(Field field, str place, double number, shown) except -1:
    cdef Column* column = &field.column
    if not isfinite(number):
        rule = "finite"
    elif number > column.high:
        rule = f"at most {column.high:g}"
    else:
        rule = f"at least {column.low:g}"
    raise ValueError(f"{field.label}{place} must be {rule}, not {shown!r}")


cdef int report_slip(Field field, double number) except -1:
    if field.warn is not None:  # or else another thread has just mended an invalid number
        field.warn(number, field.label)
    field.usual_high = field.column.high
    return 0


cdef int encode(Field field, Store store, value, Value* out) except -1:
    cdef Column* column = &field.column
    cdef Pair pair
    cdef int i
    memset(out, 0, sizeof(Value))
    raw = value if field.codec is None else field.codec.encode(value, field.label)
    if field.index == PARENT:
        raw = id_of_parent(field, store, value)
    if column.kind == VECTOR:
        pair = read_pair(raw, field.label)
        out.words[0], out.words[1] = pair.x, pair.y
    elif column.kind == REAL:
        try:
            out.words[0] = raw
        except TypeError:
            raise TypeError(f"{field.label} must be a number, not {value!r}") from None
        except OverflowError:
            raise ValueError(f"{field.label} must be finite, not {value!r}") from None
    elif column.kind == OUTLINE:
        out.words[0], out.words[1], out.words[2], shape = raw
        if shape is not None and store is not None:
            check_thread(store)
            out.words[3] = store.library.number_of(shape)
    elif column.kind == INTEGER:
        try:
            (<int64_t*>out)[0] = whole_number(raw)
        except TypeError:
            raise TypeError(f"{field.label} is an int, so it cannot hold {value!r}") from None
        except OverflowError:
            raise ValueError(f"{field.label} must fit in 64 bits, not be {value!r}") from None
    elif column.kind == FLAG:
        if not (isinstance(raw, int) or isinstance(raw, (np.bool_, np.integer))):
            raise TypeError(f"{field.label} must be True or False, not {value!r}")
        (<char*>out)[0] = 1 if raw else 0
    elif column.kind == CODE or column.kind == RGBA:
        (<uint32_t*>out)[0] = raw
    elif store is not None:
        (<uint32_t*>out)[0] = intern(store, field, raw)
    if holds_doubles(column):
        for i in range(column.size // 8):
            if not column.low <= out.words[i] <= column.high:
                out_of_range(field, "", out.words[i], value)
            if out.words[i] > field.usual_high:
                report_slip(field, out.words[i])
    return 0


cdef object intern(Store store, Field field, name):
    number = store.codes.get(name)
    if number is None:
        if store.check_name is not None:
            store.check_name(field, name)
        clip = getattr(name, "_clip", None)
        frames = [] if clip is None else [intern(store, field, each) for each in clip.frames]
        check_thread(store)
        store.names.append(name)
        number = store.codes.setdefault(name, len(store.names) - 1)
        if clip is not None:
            store.clips.add(number, frames, clip.ends, clip.seconds)
    return number


@cython.boundscheck(True)
cdef object decode(Field field, Store store, const char* source):
    cdef const double* words = <const double*>source
    cdef int kind = field.column.kind
    cdef Value copy
    if kind == VECTOR:
        raw = new_vec2(words[0], words[1])
    elif kind == REAL:
        raw = words[0]
    elif kind == INTEGER:
        raw = (<const int64_t*>source)[0]
    elif kind == FLAG:
        raw = source[0] != 0
    elif kind == CODE or kind == RGBA:
        raw = (<const uint32_t*>source)[0]
    elif kind == NAME:
        raw = store.names[(<const uint32_t*>source)[0]]
    else:
        memcpy(&copy, source, sizeof(Value))
        shape = store.library.shapes[<Py_ssize_t>copy.words[3]]
        raw = copy.words[0], copy.words[1], copy.words[2], shape
    return raw if field.codec is None else field.codec.decode(raw)


cdef Py_ssize_t first_outside(
    const double* numbers, Py_ssize_t count, double low, double high
) noexcept nogil:
    cdef double found = 0
    cdef Py_ssize_t i
    for i in range(count):  # no early exit, so that it vectorises
        found = found if (numbers[i] >= low) & (numbers[i] <= high) else 1
    if found:
        for i in range(count):
            if not low <= numbers[i] <= high:
                return i
    return -1


cdef int check_cells(Field field, const char* cells, Py_ssize_t count) except -1:
    cdef const double* numbers = <const double*>cells
    cdef Py_ssize_t width = field.column.size // 8
    if not holds_doubles(&field.column):
        return 0
    cdef Py_ssize_t odd = first_outside(numbers, count * width, field.column.low, field.usual_high)
    if odd < 0:
        return 0
    cdef Py_ssize_t at = first_outside(numbers, count * width, field.column.low, field.column.high)
    if at >= 0:
        out_of_range(field, f"[{at // width}]", numbers[at], numbers[at])
    return report_slip(field, numbers[odd])


cdef int check_column(Table table, int index) except -1:
    cdef const Column* column = &table.columns[index]
    cdef Py_ssize_t row, width = column.size // 8
    try:
        return check_cells(<Field?>table.layouts[index], column.data, table.count)
    except ValueError as error:
        row = first_outside(<double*>column.data, table.count * width, column.low, column.high)
        if row < 0 or not copy_of(table.columns, row // width):
            raise
        copy = copy_of(table.columns, row // width) - 1
        raise ValueError(f"{error}. That is in copy {copy}: reset it to go on") from None


def check_columns(Store store not None):
    """Remove dead rows, and refuse what numpy wrote into a column if it is out of range."""
    cdef ChangeTracker changes = store.changes
    cdef Table table
    cdef int index
    check_thread(store)
    for table in store.tables:
        store.compact(table)
    cdef uint64_t now = changes.poll()
    for table in store.tables if changes.viewed_at > store.checked_at else ():
        for index in range(table.width):
            if table.columns[index].viewed_at > store.checked_at:
                check_column(table, index)
    store.checked_at = now
    if changes.lost_write is not None:
        label, changes.lost_write = changes.lost_write, None
        warn_once(
            ("lost write", label),
            f"a write to {label} was lost: it went to a slice or view of an array from before a "
            f"spawn, a destroy or a restore. Ask the group for the array each time that you use it",
        )


def own_values(Handle entity not None):
    """By name, those of an entity's stored columns that are not at the class's default."""
    cdef Py_ssize_t row = row_of(entity)
    cdef Table table = entity.table
    cdef const Column* column
    cdef list cells = []
    cdef int i
    for i in range(table.saved_count):
        column = &table.columns[table.saved[i]]
        if memcmp(cell(column, row), &column.fallback, column.size):
            cells.append((table.layouts[table.saved[i]], cell(column, row)[:column.size]))
    return {field.name: decode(field, entity.store, data) for field, data in cells}


def new_table(
    Store store not None, entity_class, tuple fields not None, dict by_name not None, on_destroy
):
    """An empty table. It joins the store when it first gets a row."""
    cdef Table table = Table(entity_class, fields, on_destroy, store.library, store.changes)
    cdef Field field
    table.fields = by_name
    for field in fields:
        if field.column.kind in (NAME, OUTLINE):
            encode(field, store, field.default, &table.columns[field.index].fallback)
            table.columns[field.index].shared = table.columns[field.index].fallback
    return table


cdef int restore_defaults(Table table, Py_ssize_t first, dict given) except -1:
    # New rows start with an unusual column's value, which is wrong unless it is about to be set.
    cdef int index
    for index in range(table.width):
        if table.columns[index].unusual and (<Layout>table.layouts[index]).name not in given:
            table.write_from(index, first, &table.columns[index].fallback)
    return 0


cpdef object spawn_one(Store store, Table table, dict values):
    """Add an entity, or nothing if a value is bad. None if a key is no attribute of its class."""
    if store is None or table is None or values is None:
        raise TypeError("expected a store, a table and a dict")
    cdef Py_ssize_t i = 0, count = len(values)
    cdef Encoded[8] few
    cdef Encoded* encoded = few
    cdef dict ordinary = None
    cdef Block memory
    cdef Field field
    cdef int64_t opted_in = 0
    if count > 8:
        memory = Block(count * sizeof(Encoded))
        encoded = <Encoded*>memory.data
    for name in values:
        if name not in table.fields and name not in table.entity_class._schema.attributes:
            return None
    for name, value in values.items():
        layout = table.fields.get(name)
        if layout is None:
            ordinary = {} if ordinary is None else ordinary
            ordinary[name], count = value, count - 1
            continue
        field = own(<Field?>layout, table)
        encode(field, store, value, &encoded[i].value)
        encoded[i].index, i = field.index, i + 1
        opted_in |= field.opt_in_bit
    cdef Py_ssize_t row = store.add(table, 1)
    restore_defaults(table, row, values)
    for i in range(count):
        table.write_from(encoded[i].index, row, &encoded[i].value)
    if opted_in:
        opt_in(table, row, opted_in)
    follow_parents(store, table, row, row + 1, None)
    entity = store.entity(id_of(store.slots, code(&table.columns[SLOT], row)))
    if ordinary is not None:
        entity.__dict__.update(ordinary)
    return entity


cdef int write_cells(Table table, Field field, Py_ssize_t first, Borrowed cells) except -1:
    cdef Column* column = &table.columns[field.index]
    cdef Value value
    if cells.count == 1:
        memcpy(&value, cells.data, column.size)
        table.write_from(field.index, first, &value)
    elif cells.count == table.count - first:
        table.spread(field.index)
        mark_changed(column)
        memcpy(cell(column, first), cells.data, cells.count * column.size)
    else:
        raise ValueError(f"{field.label}: {cells.count} values for {table.count - first} entities")
    return 0


def spawn_many(Store store not None, Table table not None, Py_ssize_t count, dict cells not None):
    """Add `count` entities. `cells` maps names to checked bytes: one cell, or one for each."""
    cdef Field field
    if count < 0:
        raise ValueError(f"count must not be negative, not {count}")
    pinned = [
        (field, Borrowed(cells[field.name], field.column.size))
        for field in table.layouts
        if field.name in cells
    ]
    cdef Py_ssize_t row, first = store.add(table, count)
    restore_defaults(table, first, cells)
    for field, source in pinned:
        write_cells(table, field, first, source)
        for row in range(first, table.count if field.opt_in_bit else first):
            opt_in(table, row, field.opt_in_bit)
    follow_parents(store, table, first, table.count, None)


def assign(Store store not None, Table table not None, Field field not None, cells):
    """Set a field of a whole table from checked bytes: one cell, or one for each entity."""
    field = own(field, table)
    cdef Borrowed source = Borrowed(cells, field.column.size)
    check_thread(store)
    store.compact(table)
    cdef Py_ssize_t row
    if field.index == IMAGE and source.count in (1, table.count):
        for row in range(table.count):
            rewind_if_changed(table, row, (<uint32_t*>source.data)[row % source.count])
    write_cells(table, field, 0, source)
    if field.column.flags & PLACES_CHILD:
        follow_parents(store, table, 0, table.count, None)

"""Walks Python values, writes them as a snapshot holds them, and keeps what a restore needs.

A number, a string or bytes is itself, and anything else is an array that starts with a tag. An
object with an identity is a *thing*: values refer to it by number, and it is described once.
Stored snapshots and checksums depend on every byte.
"""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.dict cimport PyDict_Next
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.method cimport PyMethod_Check, PyMethod_GET_FUNCTION, PyMethod_GET_SELF
from cpython.ref cimport PyObject
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport uint64_t

from glengine._ext.core.memory cimport Block, Scratch
from glengine._ext.ecs.store cimport Handle, Store, is_alive
from glengine._ext.snapshots.msgpack cimport (
    put_array,
    put_bits,
    put_double,
    put_length,
    put_raw,
    put_signed,
    put_tag,
    put_unsigned,
)
from glengine._ext.vec2 cimport Vec2


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(text)

cdef enum:
    ANCHOR = -2  # as a number: the object is always written as its text
    DEEPEST = 100  # tuples within tuples

cdef enum:
    # Who reads and writes a thing's state.
    BY_KIND, LIST, DICT, NATIVE

MAX_DEPTH = DEEPEST


@cython.final
cdef class TypeInfo:
    cdef object cls, kind
    cdef bytes name  # encoded
    cdef int mode
    cdef bint fixed


cdef class NativeState:
    cdef bint belongs_to(self, Store store) noexcept:
        return True

    cdef int describe(self, Encoder out, bint tracked) except -1:
        raise NotImplementedError

    cdef object save(self, double* numbers):
        return None

    cdef int restore(self, state, const double* numbers) except -1:
        return 0


cdef inline Seen* look_up(Encoder self, void* key) noexcept:
    # Its entry, or else the empty one where it would go.
    cdef size_t place = <size_t>((<uint64_t><size_t>key * 0x9E3779B97F4A7C15ULL) >> 32)
    while self.seen[place & self.seen_mask].key not in (key, NULL):
        place += 1
    return &self.seen[place & self.seen_mask]


cdef int resize_seen(Encoder self, size_t size) except -1:
    cdef Block former = self.seen_memory, memory = Block(size * sizeof(Seen))
    cdef const Seen* entries = self.seen
    cdef size_t i, count = 0 if former is None else self.seen_mask + 1
    self.seen_memory, self.seen, self.seen_mask = memory, <Seen*>memory.data, size - 1
    for i in range(count):
        if entries[i].key != NULL:
            look_up(self, entries[i].key)[0] = entries[i]
    return 0


cdef inline Seen* entry_of(Encoder self, thing) except NULL:
    # The caller has to keep the thing alive. The result holds until the next call.
    if 2 * self.seen_count > self.seen_mask:
        resize_seen(self, 8 * (self.seen_mask + 1))
    cdef Seen* entry = look_up(self, <void*>thing)
    if entry.key == NULL:
        entry[0] = Seen(<void*>thing, -1, -1)
        self.seen_count += 1
    return entry


cdef inline int write_raw(Encoder self, const char* data, size_t size) except -1:
    self.at = put_raw(room(self, size), data, size)
    return 0


cdef inline int write_encoded(Encoder self, bytes data) except -1:
    return write_raw(self, data, len(data))


cdef inline int write_sized(Encoder self, int tag, const char* data, size_t size) except -1:
    if <uint64_t>size >> 32:
        raise ValueError("a snapshot holds no string or bytes of 4 GB or more")
    self.at = put_raw(put_length(room(self, size + 9), tag, size), data, size)
    return 0


cdef inline int write_str(Encoder self, str text) except -1:
    cdef const char* data
    cdef Py_ssize_t size
    if not PyUnicode_IS_ASCII(text):
        write_raw(self, b"\x92\xa3str", 5)
        return self.write(text.encode("utf-8", "surrogatepass"), False, 0)
    data = PyUnicode_AsUTF8AndSize(text, &size)
    return write_sized(self, 0xD9, data, size)


cdef inline int write_int(Encoder self, number) except -1:
    cdef int overflow
    cdef long long value = PyLong_AsLongLongAndOverflow(number, &overflow)
    if not overflow:
        self.at = put_signed(room(self, 9), value)
    elif overflow > 0 and number.bit_length() <= 64:
        self.at = put_unsigned(room(self, 9), number)
    else:
        write_raw(self, b"\x92\xa3int", 5)
        write_str(self, hex(number))
    return 0


cdef inline int check_depth(int depth) except -1:
    if depth >= DEEPEST:
        raise ValueError(f"a snapshot holds tuples nested at most {<int>DEEPEST} deep")
    return 0


cdef int write_parts(Encoder self, tuple parts, bint tracked, int depth) except -1:
    self.at = put_array(room(self, 9), len(parts))
    for part in parts:
        self.write(part, tracked, depth)
    return 0


cdef int write_set(Encoder self, frozenset members, bint tracked, int depth) except -1:
    # In the order of their bytes, since that of a set differs between processes.
    cdef list encoded = []
    cdef size_t start
    for member in members:
        start = size_of(self)
        self.write(member, tracked, depth)
        encoded.append(cut(self, start))
    self.at = put_raw(put_array(room(self, 19), len(encoded) + 1), b"\xa9frozenset", 10)
    encoded.sort()
    return write_encoded(self, b"".join(encoded))


cdef object name_of_method(Encoder self, method):
    # None unless its owner's class has it under that name.
    function, cls = <object>PyMethod_GET_FUNCTION(method), type(<object>PyMethod_GET_SELF(method))
    if function is not self.last_function or cls is not self.last_class:
        name = getattr(function, "__name__", None)
        is_found = type(name) is str and getattr(cls, name, None) is function
        self.last_function, self.last_class = function, cls
        self.last_name = name if is_found else None
    return self.last_name


cdef TypeInfo new_info(Encoder self, cls, kind):
    cdef TypeInfo info = TypeInfo()
    info.cls, info.kind, info.name, info.fixed = cls, kind, self.pack(kind.name), kind.fixed
    info.mode = LIST if cls is list else DICT if cls is dict else BY_KIND
    if issubclass(cls, NativeState) and not info.fixed:
        info.mode = NATIVE
    self.kept.append(info)
    return info


cdef TypeInfo info_of(Encoder self, thing):
    cdef TypeInfo info = <TypeInfo>self.last_info
    cls = type(thing)
    if info is None or info.cls is not cls:
        info = <TypeInfo>self.infos.get(cls)
    if info is not None and info.mode != BY_KIND:
        self.last_info = info
        if info.mode != NATIVE or (<NativeState>thing).belongs_to(self.store):
            return info
    kind = self.kind_of(thing)
    if info is None or info.kind is not kind:
        info = self.infos[cls] = new_info(self, cls, kind)
    return info


cdef int refer(Encoder self, thing, bint tracked) except -1:
    cdef Seen* entry = entry_of(self, thing)
    cdef int number = entry.number, text = entry.text
    cdef TypeInfo info
    if number >= 0:
        info = <TypeInfo>self.records[number].info
    elif text >= 0 and not tracked:
        return write_encoded(self, <bytes>self.texts[text])
    else:
        if text < 0:
            self.kept.append(thing)
        info = info_of(self, thing)
    if self.labels and (info.fixed or not tracked):
        if text < 0:
            self.texts.append(self.pack([info.kind.name, info.kind.label(thing)]))
            text = len(self.texts) - 1
            entry_of(self, thing).text = text
        if info.fixed:  # it is never anything else
            entry_of(self, thing).number = ANCHOR
        return write_encoded(self, <bytes>self.texts[text])
    if number < 0:
        number = len(self.things)
        if <size_t>(number + 1) * sizeof(Thing) > self.record_memory.capacity:
            self.records = <Thing*>self.record_memory.reserve(4 * (number + 8) * sizeof(Thing))
            self.queue = <int*>self.queue_memory.reserve(
                self.record_memory.capacity // sizeof(Thing) * sizeof(int)
            )
        self.states.append(None)
        self.things.append(thing)
        self.records[number].info = <void*>info
        self.records[number].start = self.records[number].stop = 0
        self.records[number].described = self.records[number].tracked = False
        entry_of(self, thing).number = number
    if tracked and not self.records[number].described and not info.fixed:
        self.records[number].described = self.records[number].tracked = True
        self.queue[self.queued] = number
        self.queued += 1
    self.at = put_unsigned(put_raw(room(self, 16), b"\x92\xa5thing", 7), number)
    return 0


cdef int describe(Encoder self, int number, bint tracked) except -1:
    cdef TypeInfo info = <TypeInfo>self.records[number].info
    cdef size_t start = size_of(self)
    thing = self.things[number]
    self.records[number].described = True
    self.at = put_tag(room(self, len(info.name) + 2), 0x93)
    self.at = put_tag(put_raw(self.at, info.name, len(info.name)), 0xC3 if tracked else 0xC2)
    if info.mode == NATIVE:
        state = None if self.labels else (<NativeState>thing).save(self.records[number].numbers)
        (<NativeState>thing).describe(self, tracked)
    elif info.mode == LIST:
        state = tuple(<list>thing)
        self.at = put_tag(put_array(room(self, 10), len(<tuple>state) + 1), 0xC0)
        for item in <tuple>state:
            self.write(item, tracked, 0)
    elif info.mode == DICT:
        state = (<dict>thing).copy()
        self.at = put_array(room(self, 9), 2 * len(<dict>state) + 1)
        write_raw(self, b"\x93\xa5tuple\xa4dict\xc0", 13)
        for key, item in (<dict>state).items():
            self.write(key, tracked, 0)
            self.write(item, tracked, 0)
    else:
        state = info.kind.read(thing)
        rest = () if self.labels else info.kind.unhashed(state)
        write_parts(self, (info.kind.head(thing), *info.kind.plain(state), *rest), tracked, 0)
    if tracked:
        self.states[number] = state
    self.records[number].start, self.records[number].stop = start, size_of(self)
    return 0


cdef inline size_t size_of(Encoder self) noexcept:
    return self.at - <char*>self.buffer.data


cdef bytes cut(Encoder self, size_t start):
    # Takes all from there on out of the buffer.
    cdef bytes data = (<char*>self.buffer.data)[start:size_of(self)]
    self.at = <char*>self.buffer.data + start
    return data


cdef bint is_same_list(list now, tuple former) noexcept:
    cdef Py_ssize_t i
    if len(now) != len(former):
        return False
    for i in range(len(former)):
        if <void*>now[i] != <void*>former[i]:
            return False
    return True


cdef bint is_same_dict(dict now, dict former) noexcept:
    cdef Py_ssize_t here = 0, there = 0
    cdef PyObject* items[4]
    if len(now) != len(former):
        return False
    while PyDict_Next(now, &here, &items[0], &items[1]):
        PyDict_Next(former, &there, &items[2], &items[3])
        if items[0] != items[2] or items[1] != items[3]:
            return False
    return True


@cython.no_gc_clear
cdef class Encoder:
    """A subclass gives `kind_of(thing)`, `take_apart(value)` and `pack(plain_data)`."""

    def __cinit__(self):
        self.things, self.states, self.texts, self.kept, self.infos = [], [], [], [], {}
        self.buffer, self.record_memory, self.queue_memory = Scratch(), Scratch(), Scratch()
        self.grow(1024)
        resize_seen(self, 64)

    def __init__(self, Store store not None, dict anchors not None, untracked, labels, is_opaque):
        self.store, self.untracked = store, untracked
        self.labels, self.is_opaque = labels, is_opaque
        for name, thing in anchors.items():
            self.kept.append(thing)
            self.texts.append(name)  # which is encoded when it is first used
            entry_of(self, thing)[0] = Seen(<void*>thing, ANCHOR, len(self.texts) - 1)

    cdef int grow(self, size_t size) except -1:
        cdef size_t used = size_of(self)
        self.at = <char*>self.buffer.reserve(2 * used + size) + used
        self.end = <char*>self.buffer.data + self.buffer.capacity
        return 0

    cdef int begin_tuple(self, size_t count) except -1:
        self.at = put_raw(put_array(room(self, 15), count + 1), b"\xa5tuple", 6)
        return 0

    cdef int write(self, value, bint tracked, int depth) except -1:
        cdef void* cls = <void*>(<PyObject*>value).ob_type
        if cls == <void*>float:
            if <double>value == <double>value:
                self.at = put_double(room(self, 9), <double>value)
            else:  # CPUs differ in a NaN's bits
                self.at = put_bits(room(self, 9), 0xCB, 0x7FF8000000000000ULL, 8)
        elif cls == <void*>int:
            write_int(self, value)
        elif cls == <void*>str:
            write_str(self, <str>value)
        elif value is None or value is False or value is True:
            self.at = put_tag(room(self, 1), 0xC0 if value is None else 0xC2 + (value is True))
        elif cls == <void*>tuple:
            check_depth(depth)
            self.begin_tuple(len(<tuple>value))
            for part in <tuple>value:
                self.write(part, tracked, depth + 1)
        elif cls == <void*>Vec2:
            self.at = put_raw(room(self, 24), b"\x93\xa4vec2", 6)
            self.at = put_double(put_double(self.at, (<Vec2>value).x), (<Vec2>value).y)
        elif cls == <void*>bytes:
            write_sized(self, 0xC4, <bytes>value, len(<bytes>value))
        else:
            write_object(self, value, tracked, depth)
        return 0

    def track(self, value):
        """Encode a value, and take the state of all that it holds."""
        encoded = self.encode(value, True)
        while self.done < self.queued:
            self.done += 1
            describe(self, self.queue[self.done - 1], True)
        return encoded

    def encode(self, value, bint tracked):
        """Encode a value, and leave what it holds to `track` or `describe_rest`."""
        cdef size_t start = size_of(self)
        self.write(value, tracked, 0)
        return cut(self, start)

    def all_things(self):
        """By number."""
        return tuple(self.things)

    def knows(self, thing):
        """Whether something that was encoded refers to it."""
        cdef const Seen* entry = look_up(self, <void*>thing)
        return entry.key != NULL and entry.number >= 0

    def byte_count(self):
        """Of the descriptions that it holds."""
        return size_of(self)

    def tracks(self, thing):
        """Whether `write_back` restores it."""
        return self.knows(thing) and self.records[look_up(self, <void*>thing).number].tracked

    def describe_rest(self, dict attributes not None):
        """Describe the things that were only referred to, or name a scene's `attributes`."""
        cdef dict names = {id(thing): name for name, thing in attributes.items()}
        cdef TypeInfo info
        cdef int number = -1
        while number + 1 < len(self.things):  # which grows meanwhile
            number += 1
            if self.records[number].described:
                continue
            info, name = <TypeInfo>self.records[number].info, names.get(id(self.things[number]))
            if name is None or (info.fixed and info.kind.name != "other"):
                describe(self, number, False)
                continue
            self.records[number].described, self.records[number].start = True, size_of(self)
            write_encoded(self, self.pack(("attribute", False, name)))
            self.records[number].stop = size_of(self)

    def take_entries(self, bytes prefix not None):
        """`prefix`, then an array with (kind, tracked, description) for each thing."""
        cdef Py_ssize_t number, count = len(self.things), size = len(prefix)
        cdef char[9] header
        cdef const Thing* thing
        cdef Py_ssize_t header_size = put_array(header, count) - &header[0]
        for number in range(count):
            size += self.records[number].stop - self.records[number].start
        cdef bytes data = PyBytes_FromStringAndSize(NULL, size + header_size)
        cdef char* at = put_raw(put_raw(<char*>data, prefix, len(prefix)), header, header_size)
        for number in range(count):
            thing = &self.records[number]
            at = put_raw(at, <char*>self.buffer.data + thing.start, thing.stop - thing.start)
        self.drop_entries()
        return data

    def drop_entries(self):
        """Free their memory. `write_back` still works."""
        cdef int number
        for number in range(len(self.things)):
            self.records[number].start = self.records[number].stop = 0
        self.buffer, self.at, self.end = Scratch(), NULL, NULL
        self.grow(64)

    def write_back(self):
        """Put every tracked thing back as it was."""
        cdef TypeInfo info
        cdef int i, number
        for i in range(self.done):
            number = self.queue[i]
            info = <TypeInfo>self.records[number].info
            thing, state = self.things[number], self.states[number]
            if info.mode == NATIVE:
                (<NativeState?>thing).restore(state, self.records[number].numbers)
            elif info.mode == LIST:
                if not is_same_list(thing, state):
                    (<list>thing)[:] = state
            elif info.mode == DICT:
                if not is_same_dict(thing, state):
                    (<dict>thing).clear()
                    (<dict>thing).update(state)
            else:
                info.kind.write(thing, state)


cdef int write_object(Encoder self, value, bint tracked, int depth) except -1:
    cdef const Seen* entry
    cdef int text
    cls = type(value)
    if cls is self.untracked:
        return self.write(value[0], False, depth)
    if self.is_opaque is not None and self.is_opaque(value):
        self.kept.append(value)  # so that its address is not used again
        return self.write(("same", id(value)), False, 0)
    if cls is list or cls is dict:
        return refer(self, value, tracked)
    if (
        isinstance(value, Handle) and is_alive(<Handle>value)
        and (<Handle>value).store is self.store
    ):
        self.at = put_unsigned(
            put_raw(room(self, 17), b"\x92\xa6entity", 8),
            <uint64_t>(<Handle>value).born << 32 | (<Handle>value).slot,
        )
        return 0
    if PyMethod_Check(value) and name_of_method(self, value) is not None:
        name = self.last_name
        check_depth(depth)
        write_raw(self, b"\x93\xa6method", 8)
        self.write(<object>PyMethod_GET_SELF(value), False, depth + 1)
        return write_str(self, name)
    entry = look_up(self, <void*>value)
    if entry.key != NULL and entry.number == ANCHOR:
        text = entry.text
        if type(self.texts[text]) is not bytes:
            self.texts[text] = self.pack(["anchor", self.texts[text]])
        return write_encoded(self, <bytes>self.texts[text])
    if entry.key != NULL or isinstance(value, NativeState):
        return refer(self, value, tracked)
    if cls is frozenset:
        check_depth(depth)
        return write_set(self, value, tracked, depth + 1)
    parts = self.take_apart(value)
    if parts is None:
        return refer(self, value, tracked)
    check_depth(depth)
    return write_parts(self, parts, tracked, depth + 1)

"""What a column is: its kind, its flags and its cells. glengine/ecs/columns.py lists them."""

from math import prod

# Each kind's name, numpy type and the shape of a cell, in the order of the enum.
KINDS = {
    "real": ("f8", ()),
    "vector": ("f8", (2,)),
    "outline": ("f8", (4,)),
    "integer": ("i8", ()),
    "flag": ("b1", ()),
    "code": ("u4", ()),
    "color": ("u1", (4,)),
    "name": ("u4", ()),
}
cdef tuple KIND_NAMES = tuple(KINDS)


cdef class Layout:
    def __init__(
        self, str name not None, int index, str kind not None, double low, double high, int flags,
        int checksum_id,
    ):
        dtype, shape = KINDS[kind]
        self.name = name
        self.index = index
        self.column.kind = KIND_NAMES.index(kind)
        self.column.size = int(dtype[1]) * prod(shape)
        self.column.low = low
        self.column.high = high
        self.column.flags = flags | ANY_COLUMN
        self.column.checksum_id = checksum_id
        self.column.engine_default = &self.engine_default

    @property
    def kind(self):
        return KIND_NAMES[self.column.kind]

    @property
    def flags(self):
        return self.column.flags

    @property
    def built_in(self):
        return self.index < BUILT_IN_COUNT

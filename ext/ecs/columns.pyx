"""What a column is: its kind, its flags and its cells. glengine/ecs/columns.py lists them."""

import numpy as np

# Each kind's name, numpy type and the shape of a cell, in the order of the enum.
KINDS = {
    "real": (np.float64, ()),
    "vector": (np.float64, (2,)),
    "outline": (np.float64, (4,)),
    "integer": (np.int64, ()),
    "flag": (np.bool_, ()),
    "code": (np.uint32, ()),
    "color": (np.uint8, (4,)),
    "name": (np.uint32, ()),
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
        self.column.size = np.empty(shape, dtype).nbytes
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

"""The fields that a character has and other entities do not."""

cimport cython
from libc.string cimport memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.ecs.columns cimport Layout
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table

# With their kinds, in the order of the enum.
cdef dict FIELDS = {
    "max_slope": "real", "step_height": "real", "push_strength": "real", "drop_through": "flag",
    "on_floor": "flag", "on_wall": "flag", "on_ceiling": "flag", "floor_normal": "vector",
    "wall_normal": "vector", "_foot": "vector", "_foot_on_floor": "vector",
}


@cython.final
cdef class CharacterFields:
    def __cinit__(self, Store store not None, base):
        self.store, self.base, self.memory = store, base, Scratch()

    cdef int update(self) except -1:
        if self.tables is not None and self.tables_version == self.store.tables_version:
            return 0
        cdef tuple tables = self.store.tables_of(self.base)
        cdef size_t size = len(self.store.tables) * FIELD_COUNT * sizeof(int)
        cdef Table table
        cdef int i
        self.tables, self.indices = None, <int*>self.memory.reserve(size)
        memset(self.indices, 0, size)
        for table in tables:
            layouts = {(<Layout?>layout).name: layout for layout in table.layouts}
            for i, (name, kind) in enumerate(FIELDS.items()):
                if name not in layouts or layouts[name].kind != kind:
                    raise TypeError(
                        f"{table.entity_class.__name__} lacks the fields of a ge.Character"
                    )
                self.indices[table.number * FIELD_COUNT + i] = layouts[name].index
        self.tables, self.tables_version = tables, self.store.tables_version
        return 0

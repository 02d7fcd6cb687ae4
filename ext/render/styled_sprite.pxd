from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table
from glengine._ext.render.batch cimport Batch
from glengine._ext.render.sprite cimport SpriteJob


# What a batch needs to draw with the shader of a table's class, or None.
cdef tuple shading_of(Store store, Table table)

# Adds any one row that is shown, if it is in view. Returns UNKNOWN if its image is not in the
# atlas yet, or else 0. Python can run meanwhile.
cdef int pack_styled_row(
    Batch batch, Table table, Py_ssize_t row, const SpriteJob* job, tuple shading
) except -1

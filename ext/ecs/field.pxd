from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table


# Adds an entity, or nothing if a value is bad. None if a key is not that of a field.
cpdef object spawn_one(Store store, Table table, dict values)

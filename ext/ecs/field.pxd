from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table


# Adds an entity, or nothing if a value is bad. None if a key is no attribute of its class.
cpdef object spawn_one(Store store, Table table, dict values)

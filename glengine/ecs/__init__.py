"""Entity classes, their columns, and groups of entities. The storage is in ext/ecs."""

"""The lights of one layer that can be seen, as shaders/light.vert takes them."""

from libc.math cimport M_PI, cos, sin
from libc.stdint cimport uint32_t, uint64_t

from glengine._ext.core.memory cimport Block, Scratch
from glengine._ext.ecs.columns cimport (
    LAST_POSITION,
    PARENT,
    POSITION,
    Column,
    Layout,
    flag,
    integer,
    real,
    reals,
)
from glengine._ext.ecs.environment cimport Environment, EnvState
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.convex cimport AABB
from glengine._ext.render.batch cimport Batch, View
from glengine._ext.render.shadows cimport RAYS, Casters
from glengine._ext.render.sprite cimport SpriteJob, angle_of, is_shown, new_job, tint

cdef enum:
    SHADOW_LIMIT = 1024

RAY_COUNT, MAX_SHADOWED = RAYS, SHADOW_LIMIT


cdef struct Light:
    float x, y, radius, row  # its row of rays, or -1
    float direction_x, direction_y, cone  # half of that, in radians
    uint32_t color


cdef struct Source:
    double x, y, radius
    uint64_t parent


cdef const Column* column_of(Table table, str name, str kind) except NULL:
    cdef Layout layout
    for layout in table.layouts:
        if layout.name == name and layout.kind == kind:
            return &table.columns[layout.index]
    raise TypeError(f"{table.entity_class.__name__} has no {name}, so it is no light")


def pack_lights(
    Batch batch not None, Store store not None, Environment environment not None,
    tuple tables not None, uint32_t layer, tuple casters not None, bint solid, bint tiles,
    double lag, double opacity,
):
    """Their records, and a row of rays for each that casts shadows.

    The shapes in the tables `casters` stop light, or only the `solid` ones, and so may `tiles`.
    """
    cdef SpriteJob job = new_job(store, layer, lag, opacity)
    cdef Scratch lights = Scratch()
    cdef Block memory = Block(SHADOW_LIMIT * sizeof(Source))
    cdef Casters shapes = Casters()
    cdef Source* sources = <Source*>memory.data
    cdef View view = batch.view
    cdef AABB near = AABB(1e300, 1e300, -1e300, -1e300)
    cdef Py_ssize_t row, count = 0, shadowed = 0
    cdef double x, y, radius, angle
    cdef Table table
    cdef EnvState env
    pinned = environment.pin(&env)
    env.layer_count *= tiles
    check_thread(store)
    for table in tables:
        radii, cones = column_of(table, "radius", "real"), column_of(table, "cone", "real")
        shadows = column_of(table, "shadows", "flag")
        store.compact(table)
        store.record_new_rows(table)
        for row in range(table.count):
            now = reals(&table.columns[POSITION], row)
            last = reals(&table.columns[LAST_POSITION if job.lag else POSITION], row)
            x, y = now[0] + (last[0] - now[0]) * job.lag, now[1] + (last[1] - now[1]) * job.lag
            radius = min(real(radii, row), 1e6)
            if not (
                is_shown(table.columns, row, &job) and radius > 1e-6 and real(cones, row) > 0
                and view.left - radius < x - view.x < view.right + radius
                and view.top - radius < y - view.y < view.bottom + radius
            ):
                continue
            angle = angle_of(table.columns, row, job.lag) * M_PI / 180
            light = <Light*>lights.reserve((count + 1) * sizeof(Light)) + count
            light[0] = Light(
                x - view.x, y - view.y, radius, -1, cos(angle), sin(angle),
                min(real(cones, row), 360) * M_PI / 360, tint(table.columns, row, &job),
            )
            count += 1
            if flag(shadows, row) and shadowed < SHADOW_LIMIT:
                sources[shadowed] = Source(x, y, radius, integer(&table.columns[PARENT], row)[0])
                light.row, shadowed = shadowed, shadowed + 1
                near.left, near.right = min(near.left, x - radius), max(near.right, x + radius)
                near.top, near.bottom = min(near.top, y - radius), max(near.bottom, y + radius)
    cdef Block rays = Block(shadowed * RAYS * 4)
    if shadowed:
        shapes.gather(store, casters, solid, near, job.lag)
    for row in range(shadowed):
        source, out = sources[row], <float*>rays.data + row * RAYS
        shapes.cast(&env, source.x, source.y, source.radius, source.parent, out)
    del pinned
    return (<char*>lights.reserve(1))[:count * sizeof(Light)], memoryview(rays)

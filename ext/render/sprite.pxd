# How one row of a table is drawn.

from libc.math cimport INFINITY, fabs, floor
from libc.stdint cimport uint32_t

from glengine._ext.ecs.clips cimport Clip, ClipArray, clip_at, frame_at
from glengine._ext.ecs.columns cimport (
    ALPHA,
    ANGLE,
    ANIMATION_TIME,
    COLOR,
    DRAWN,
    FLIP_X,
    FLIP_Y,
    IMAGE,
    LAST_ANGLE,
    LAST_POSITION,
    LAYER,
    POSITION,
    SCALE,
    SHAPE,
    VISIBLE,
    Column,
    cell,
    code,
    compound_in,
    real,
    reals,
)
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table, changed_since
from glengine._ext.geometry.compound cimport CompoundShape
from glengine._ext.render.batch cimport IS_SHAPE, Area, Batch, Quad, Region, Regions, fade
from glengine._ext.render.compound_packer cimport DrawParams, pack_compound

cdef enum:
    # What `fill_quad` gives in place of a page. A shape's is 0.
    HIDDEN = -1
    UNKNOWN = -2  # its image is not in the atlas yet
    FLUSH = -3
    COMPOUND = -4  # a shape that takes more than one quad

cdef enum:
    MIN_BULK_SPRITES = 1024  # this many sprites that look alike are worth a draw call of their own
    STATIC_AFTER_TICKS = 10  # with no change, after which as many count as static


cdef struct SpriteJob:
    # What the sprites of one layer share in a frame.
    uint32_t layer
    double lag  # the part of a tick that the picture is behind the simulation
    double opacity
    const Region* regions
    uint32_t region_count
    ClipArray clips


cdef inline int prepare_table(Store store, Table table, Regions regions, SpriteJob* job) except -1:
    # Call it before reading rows, and again whenever Python may have run.
    check_thread(store)
    store.compact(table)
    if job.lag and table.recorded < table.count:
        table.record(table.recorded)
    job.regions, job.region_count, job.clips = regions.items, regions.count, store.clips.array
    return 0


cdef inline uint32_t image_of(
    const Column* columns, Py_ssize_t row, const SpriteJob* job
) noexcept nogil:
    # The name of its image, or of its animation's current frame.
    cdef uint32_t image = code(&columns[IMAGE], row)
    cdef const Clip* clip = clip_at(&job.clips, image)
    return image if clip == NULL else frame_at(clip, real(&columns[ANIMATION_TIME], row))


cdef inline bint is_shown(
    const Column* columns, Py_ssize_t row, const SpriteJob* job
) noexcept nogil:
    # Whether it is visible and on the job's layer.
    return code(&columns[LAYER], row) == job.layer and cell(&columns[VISIBLE], row)[0] != 0


cdef inline uint32_t tint(
    const Column* columns, Py_ssize_t row, const SpriteJob* job
) noexcept nogil:
    # Its colour, with its alpha and the layer's opacity.
    return fade(code(&columns[COLOR], row), reals(&columns[ALPHA], row)[0] * job.opacity)


cdef inline int fill_quad(
    const Column* columns, Py_ssize_t row, const SpriteJob* job, Quad* quad
) noexcept nogil:
    # Fills in a quad's size, area and flags, and returns its page.
    cdef uint32_t image = image_of(columns, row, job)
    cdef const double* scale = reals(&columns[SCALE], row)
    cdef const double* outline
    cdef const Region* region
    if image == 0:
        outline = reals(&columns[SHAPE], row)
        quad.area, quad.turn = Area(65535 if outline[2] > 0 else 0, 0, 0, 0), IS_SHAPE
        quad.width = 2 * (outline[0] + outline[2]) * fabs(scale[0])
        quad.height = 2 * (outline[1] + outline[2]) * fabs(scale[1])
        if not (quad.width > 0 and quad.height > 0):
            return HIDDEN
        return 0 if compound_in(&columns[SHAPE], outline) == NULL else COMPOUND
    if image >= job.region_count or job.regions[image].page == 0:
        return UNKNOWN
    region = &job.regions[image]
    quad.area, quad.turn = region.area, 0
    quad.width = region.area.width * (1 - 2 * (cell(&columns[FLIP_X], row)[0] != 0)) * scale[0]
    quad.height = region.area.height * (1 - 2 * (cell(&columns[FLIP_Y], row)[0] != 0)) * scale[1]
    return region.page


cdef inline double cull_radius(const Quad* quad) noexcept nogil:
    # No less than half its diagonal.
    return (fabs(quad.width) + fabs(quad.height)) * 0.5


cdef inline double max_cull_radius(const Column* columns, const SpriteJob* job) noexcept nogil:
    # Of any row, where that is quick to tell. It lets a row be culled before `fill_quad`.
    cdef uint32_t i, image = code(&columns[IMAGE], 0)
    cdef const Clip* clip = clip_at(&job.clips, image)
    cdef const double* scale = reals(&columns[SCALE], 0)
    cdef double most = 0
    if columns[IMAGE].step or columns[SCALE].step or image == 0:
        return INFINITY
    for i in range(1 if clip == NULL else clip.count):
        image = image if clip == NULL else clip.frames[i]
        if image >= job.region_count or job.regions[image].page == 0:
            return INFINITY
        most = max(job.regions[image].area.width + job.regions[image].area.height, most)
    return most * max(fabs(scale[0]), fabs(scale[1])) / 2


cdef inline bint is_static(Store store, Table table) noexcept:
    # Whether it is large, and looks as it has for a while. Poll the store's changes first.
    return (
        table.count >= MIN_BULK_SPRITES and table.idle_ticks >= STATIC_AFTER_TICKS
        and not changed_since(table, DRAWN, store.recorded_at)
    )


cdef inline double angle_of(const Column* columns, Py_ssize_t row, double lag) noexcept nogil:
    # Its angle, `lag` of a tick back in time.
    cdef double angle = reals(&columns[ANGLE], row)[0]
    cdef double back = reals(&columns[LAST_ANGLE], row)[0] - angle if lag else 0
    if fabs(back) > 180:  # the short way round
        back -= 360 * floor(back / 360 + 0.5)
    return angle + back * lag


cdef inline int pack_compound_row(
    Batch batch, Table table, Py_ssize_t row, const SpriteJob* job
) except -1:
    # Packs an entity that is drawn as its compound shape.
    cdef const Column* columns = table.columns
    cdef const double* now = reals(&columns[POSITION], row)
    cdef const double* last = reals(&columns[LAST_POSITION if job.lag else POSITION], row)
    cdef const double* scale = reals(&columns[SCALE], row)
    cdef CompoundShape owner = table.library.owners[<Py_ssize_t>reals(&columns[SHAPE], row)[3]]
    return pack_compound(batch, &owner.compound, DrawParams(
        now[0] - batch.view.x + (last[0] - now[0]) * job.lag,
        now[1] - batch.view.y + (last[1] - now[1]) * job.lag,
        scale[0], scale[1], angle_of(columns, row, job.lag), tint(columns, row, job),
    ))

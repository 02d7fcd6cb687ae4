# How one row of a table is drawn.

from libc.math cimport INFINITY, cos, fabs, floor, sin
from libc.stdint cimport uint32_t

from glengine._ext.core.memory cimport clamp_floor
from glengine._ext.ecs.clips cimport Clip, ClipArray, clip_at, frame_at
from glengine._ext.ecs.columns cimport (
    ALPHA,
    ANGLE,
    ANIMATION_TIME,
    COLOR,
    DRAWN,
    FLASH,
    FLIP_X,
    FLIP_Y,
    IMAGE,
    LAST_ANGLE,
    LAYER,
    LOCALLY_VISIBLE,
    OUTLINE_WIDTH,
    PIVOT,
    SCALE,
    SHAPE,
    VISIBLE,
    Column,
    always_zero,
    cell,
    code,
    compound_in,
    real,
    reals,
)
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table, changed_since
from glengine._ext.render.batch cimport IS_SHAPE, Area, Quad, Region, Regions, fade
from glengine._ext.vec2 cimport Pair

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
    double x, y    # the layer's position and tint, unless the view has them
    uint32_t tint
    const Region* regions
    uint32_t region_count
    bint has_pivots  # some image has one of its own
    ClipArray clips


cdef inline SpriteJob new_job(Store store, uint32_t layer, double lag, double opacity) noexcept:
    # `prepare_table` fills in the rest.
    return SpriteJob(
        layer, lag * store.interpolates, opacity, 0, 0, 0xFFFFFFFFU, NULL, 0, False,
        store.clips.array,
    )


cdef inline int prepare_table(Store store, Table table, Regions regions, SpriteJob* job) except -1:
    # Call it before reading rows, and again whenever Python may have run.
    check_thread(store)
    store.compact(table)
    if job.lag and table.recorded < table.count:
        table.record(table.recorded)
    job.regions, job.region_count, job.clips = regions.items, regions.count, store.clips.array
    job.has_pivots = regions.has_offsets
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
    return (
        code(&columns[LAYER], row) == job.layer and cell(&columns[VISIBLE], row)[0] != 0
        and cell(&columns[LOCALLY_VISIBLE], row)[0] != 0
    )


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


cdef inline bint may_pivot(const Column* columns, const SpriteJob* job) noexcept nogil:
    # False if every row is drawn with its middle at its position.
    cdef const double* pivot = reals(&columns[PIVOT], 0)
    cdef uint32_t i, image = code(&columns[IMAGE], 0)
    cdef const Clip* clip = clip_at(&job.clips, image)
    if columns[PIVOT].step or pivot[0] != 0.5 or pivot[1] != 0.5:
        return True
    if not job.has_pivots or columns[IMAGE].step:
        return job.has_pivots
    for i in range(1 if clip == NULL else clip.count):
        image = image if clip == NULL else clip.frames[i]
        if image < job.region_count and (
            job.regions[image].offset_x != 0 or job.regions[image].offset_y != 0
        ):
            return True
    return False


cdef inline Pair pivot_shift(
    const Column* columns, Py_ssize_t row, const SpriteJob* job, const Quad* quad
) noexcept nogil:
    # From its position to the middle of the quad that `fill_quad` gave, before it is turned.
    # The offset of an image's region is the way from its pivot to its middle, in parts of its size.
    cdef const double* pivot = reals(&columns[PIVOT], row)
    cdef uint32_t image = image_of(columns, row, job)
    if image == 0 or image >= job.region_count:
        return Pair(0, 0)
    if pivot[0] != 0.5 or pivot[1] != 0.5:
        return Pair((0.5 - pivot[0]) * quad.width, (0.5 - pivot[1]) * quad.height)
    return Pair(job.regions[image].offset_x * quad.width, job.regions[image].offset_y * quad.height)


cdef inline Pair rotated(Pair way, double angle) noexcept nogil:
    # Turned clockwise by degrees.
    if angle == 0 or (way.x == 0 and way.y == 0):
        return way
    cdef double sine = sin(angle * 0.017453292519943295), cosine = cos(angle * 0.017453292519943295)
    return Pair(way.x * cosine - way.y * sine, way.x * sine + way.y * cosine)


cdef inline bint may_have_effects(const Column* columns) noexcept nogil:
    # False if no row has a flash or an outline.
    return not (always_zero(&columns[FLASH]) and always_zero(&columns[OUTLINE_WIDTH]))


cdef inline int outline_of(const Column* columns, Py_ssize_t row) noexcept nogil:
    # The width of its outline, in whole texels.
    return clamp_floor(real(&columns[OUTLINE_WIDTH], row) + 0.5, 0, 7)

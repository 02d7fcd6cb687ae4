"""Fills the batch straight from the columns: interpolate, cull, pack."""

from libc.math cimport INFINITY, fabs
from libc.stdint cimport uint32_t

from glengine._ext.ecs.clips cimport clip_at
from glengine._ext.ecs.columns cimport (
    ALPHA,
    ANGLE,
    ANIMATION_TIME,
    COLOR,
    DRAW_ORDER,
    DRAWN,
    FLIP_X,
    FLIP_Y,
    IMAGE,
    LAST_POSITION,
    LAYER,
    LOCALLY_VISIBLE,
    POSITION,
    SCALE,
    SHAPE,
    VISIBLE,
    Column,
    always_zero,
    code,
    may_be,
)
from glengine._ext.ecs.store cimport Store, check_thread
from glengine._ext.ecs.table cimport Table
from glengine._ext.render.batch cimport (
    CAPACITY,
    Area,
    Batch,
    Quad,
    Regions,
    View,
    has_room,
    to_turn,
)
from glengine._ext.render.sprite cimport (
    COMPOUND,
    FLUSH,
    HIDDEN,
    MIN_BULK_SPRITES,
    UNKNOWN,
    SpriteJob,
    angle_of,
    cull_radius,
    fill_quad,
    image_of,
    is_shown,
    is_static,
    max_cull_radius,
    may_have_effects,
    may_pivot,
    new_job,
    prepare_table,
    tint,
)
from glengine._ext.render.styled_sprite cimport pack_styled_row, shading_of

cdef enum:
    VARIES_SHOWN = 1
    VARIES_QUAD = 2
    VARIES_TINT = 4
    VARIES_ANGLE = 8


cdef extern from "render/pack_positions.h" nogil:
    int pack_positions(
        float* out, const double* now, const double* last, Py_ssize_t count, double lag,
        double origin_x, double origin_y, float middle_x, float middle_y, float half_x,
        float half_y,
    ) noexcept


cdef inline int differences(const Column* columns, const SpriteJob* job) noexcept nogil:
    # What has to be worked out for each row of a table, and not once for all.
    cdef bint varies_quad = (
        columns[IMAGE].step | columns[SCALE].step | columns[FLIP_X].step | columns[FLIP_Y].step
        | (columns[SHAPE].step if code(&columns[IMAGE], 0) == 0 else 0)
        | (columns[ANIMATION_TIME].step if clip_at(&job.clips, code(&columns[IMAGE], 0)) else 0)
    ) != 0
    cdef bint varies_shown = (
        columns[LAYER].step | columns[VISIBLE].step | columns[LOCALLY_VISIBLE].step
    ) != 0
    return (
        VARIES_SHOWN * varies_shown
        | VARIES_QUAD * varies_quad
        | VARIES_TINT * ((columns[COLOR].step | columns[ALPHA].step) != 0)
        | VARIES_ANGLE * (columns[ANGLE].step != 0)
    )


cdef Py_ssize_t pack_rows(
    Batch batch, Table table, Py_ssize_t first, const SpriteJob* job, int* needs
) noexcept nogil:
    # Packs until the batch may be full, or a row `needs` a page that it cannot take.
    # Returns the row to go on from.
    cdef const Column* columns = table.columns
    cdef int differ = differences(columns, job), page = 0
    cdef Quad quad = Quad(0, 0, 0, 0, 0, 0, Area(0, 0, 0, 0))
    if not differ & VARIES_SHOWN and not is_shown(columns, first, job):
        return table.count
    if not differ & VARIES_QUAD:
        page = fill_quad(columns, first, job, &quad)
        if page == HIDDEN:
            return table.count
    quad.color = tint(columns, first, job)

    cdef const double* now = <const double*>columns[POSITION].data
    cdef const double* last = <const double*>columns[LAST_POSITION if job.lag else POSITION].data
    cdef View view = batch.view
    cdef double middle_x = (view.left + view.right) / 2, half_x = (view.right - view.left) / 2
    cdef double middle_y = (view.top + view.bottom) / 2, half_y = (view.bottom - view.top) / 2
    cdef double x, y, lag = job.lag
    cdef double widest = max_cull_radius(columns, job) if differ & VARIES_QUAD else (
        INFINITY if page == UNKNOWN else cull_radius(&quad)
    )
    cdef double reach = widest
    cdef uint32_t turn = to_turn(angle_of(columns, first, lag))
    cdef Py_ssize_t row, stop = min(table.count, first + CAPACITY - batch.count)
    cdef Quad* out = batch.quads + batch.count
    if differ == 0 and page >= 0 and table.count - first >= MIN_BULK_SPRITES:
        needs[0] = FLUSH
        if batch.count:
            return first
        stop = min(table.count, first + 4 * CAPACITY)
        quad.turn |= turn
        batch.shared_quad = quad
        batch.centres_only = True
        batch.page = page
        batch.has_shapes = page == 0
        batch.count = pack_positions(
            <float*>out, now + 2 * first, last + 2 * first, stop - first, lag, view.x, view.y,
            middle_x, middle_y, half_x + reach, half_y + reach,
        )
        return stop
    for row in range(first, stop):
        if differ & VARIES_SHOWN and not is_shown(columns, row, job):
            continue
        x = now[2 * row] - view.x + (last[2 * row] - now[2 * row]) * lag
        y = now[2 * row + 1] - view.y + (last[2 * row + 1] - now[2 * row + 1]) * lag
        if not (fabs(x - middle_x) < half_x + widest) & (fabs(y - middle_y) < half_y + widest):
            continue
        if differ & VARIES_QUAD:
            page = fill_quad(columns, row, job, &quad)
            reach = INFINITY if page == UNKNOWN or page == HIDDEN else cull_radius(&quad)
            if page == HIDDEN or not (
                fabs(x - middle_x) < half_x + reach and fabs(y - middle_y) < half_y + reach
            ):
                continue
        if page < 0 or not has_room(batch, page):
            needs[0], stop = page, row
            break
        out.x, out.y, out.width, out.height = x, y, quad.width, quad.height
        out.turn = (
            quad.turn | (to_turn(angle_of(columns, row, lag)) if differ & VARIES_ANGLE else turn)
        )
        out.color = tint(columns, row, job) if differ & VARIES_TINT else quad.color
        out.area = quad.area
        out += 1
    batch.count = out - batch.quads
    return stop


cdef Py_ssize_t pack_styled_rows(
    Batch batch, Table table, Py_ssize_t first, const SpriteJob* job, tuple shading,
    Regions regions, locate,
) except -1:
    # Packs until Python may have run. Returns the row to go on from.
    cdef Py_ssize_t row, flushes = batch.flushes
    for row in range(first, table.count):
        if not is_shown(table.columns, row, job):
            continue
        if pack_styled_row(batch, table, row, job, shading) == UNKNOWN:
            regions.look_up(image_of(table.columns, row, job), locate)
            return row
        if batch.flushes != flushes:
            return row + 1
    return table.count


def has_draw_orders(Store store not None, uint32_t layer):
    """Whether a layer may have an entity whose `draw_order` is not 0."""
    cdef Table table
    check_thread(store)
    for table in store.tables:
        if not always_zero(&table.columns[DRAW_ORDER]) and table.count:
            if may_be(&table.columns[LAYER], layer):
                return True
    return False


cpdef pack_table(
    Batch batch, Store store, uint32_t layer, Regions regions, locate, double lag, double opacity,
    Table table,
):
    """As `pack_sprites`, for one table."""
    if batch is None or store is None or regions is None or table is None:
        raise TypeError("pack_table takes no None")
    cdef SpriteJob job = new_job(store, layer, lag, opacity)
    cdef tuple shading = shading_of(store, table)
    cdef Py_ssize_t row = 0
    cdef int needs
    while True:  # Python runs between turns of this loop, so each one starts afresh
        if batch.count == CAPACITY:
            batch.flush()
        prepare_table(store, table, regions, &job)
        if row >= table.count:
            break
        if shading is not None or may_have_effects(table.columns) or may_pivot(table.columns, &job):
            row = pack_styled_rows(batch, table, row, &job, shading, regions, locate)
            continue
        needs = HIDDEN
        with nogil:
            row = pack_rows(batch, table, row, &job, &needs)
        if needs == UNKNOWN:
            regions.look_up(image_of(table.columns, row, &job), locate)
        elif needs == COMPOUND:
            pack_styled_row(batch, table, row, &job, None)
            row += 1
        elif needs == FLUSH:
            batch.flush()
        elif needs != HIDDEN:
            batch.make_room(needs)


def pack_sprites(
    Batch batch not None, Store store not None, uint32_t layer, Regions regions not None, locate,
    double lag, double opacity, draw_static,
):
    """Add the entities of one layer, `lag` of a tick back in time. The caller holds the store.

    A large table that does not change is not packed, but given to `draw_static`, with the version
    of its last change.
    """
    cdef Table table
    check_thread(store)
    store.changes.poll()
    for table in store.tables:
        if not may_be(&table.columns[LAYER], layer):
            continue
        if is_static(store, table) and shading_of(store, table) is None:
            draw_static(table, table.last_change(DRAWN))
        else:
            pack_table(batch, store, layer, regions, locate, lag, opacity, table)

"""Fills the batch straight from the columns: interpolate, cull, pack."""

from libc.math cimport fabs, floor
from libc.stdint cimport uint32_t

from glengine._ext.batch cimport (
    CAPACITY,
    IS_SHAPE,
    Area,
    Batch,
    Quad,
    Region,
    Regions,
    View,
    admits,
    fade,
    to_turn,
)
from glengine._ext.figure cimport Mould
from glengine._ext.figure_packer cimport Look, pack_figure
from glengine._ext.store cimport Store, check_thread
from glengine._ext.table cimport (
    ALPHA,
    ANGLE,
    COLOR,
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
    Table,
    cell,
    code,
    figure_in,
    reals,
)

cdef enum:
    # What `dress` gives in place of a page. A shape's is 0.
    HIDDEN = -1
    UNKNOWN = -2  # its image is not in the atlas yet
    FLUSH = -3
    FIGURE = -4   # a shape that takes more than one quad
    CROWD = 1024  # this many sprites that look alike are worth a draw call of their own

cdef enum:
    SIFTED = 1
    DRESSED = 2
    TINTED = 4
    TURNED = 8


cdef extern from "pack_places.h" nogil:
    int pack_places(
        float* out, const double* now, const double* last, Py_ssize_t count, double lag,
        double origin_x, double origin_y, float middle_x, float middle_y, float half_x,
        float half_y,
    ) noexcept


cdef struct Job:
    uint32_t layer
    double lag  # the part of a tick that the picture is behind the simulation
    double opacity
    const Region* regions
    uint32_t region_count


cdef inline bint is_shown(const Column* columns, Py_ssize_t row, const Job* job) noexcept nogil:
    return code(&columns[LAYER], row) == job.layer and cell(&columns[VISIBLE], row)[0] != 0


cdef inline uint32_t tint(const Column* columns, Py_ssize_t row, const Job* job) noexcept nogil:
    return fade(code(&columns[COLOR], row), reals(&columns[ALPHA], row)[0] * job.opacity)


cdef inline int dress(
    const Column* columns, Py_ssize_t row, const Job* job, Quad* quad
) noexcept nogil:
    # Fills in a quad's size, area and flags, and returns its page.
    cdef uint32_t image = code(&columns[IMAGE], row)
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
        return 0 if figure_in(&columns[SHAPE], outline) == NULL else FIGURE
    if image >= job.region_count or job.regions[image].page == 0:
        return UNKNOWN
    region = &job.regions[image]
    quad.area, quad.turn = region.area, 0
    quad.width = region.area.width * (1 - 2 * (cell(&columns[FLIP_X], row)[0] != 0)) * scale[0]
    quad.height = region.area.height * (1 - 2 * (cell(&columns[FLIP_Y], row)[0] != 0)) * scale[1]
    return region.page


cdef inline int differences(const Column* columns) noexcept nogil:
    # What has to be worked out for each row of a table, and not once for all.
    cdef bint dressed = (
        columns[IMAGE].step | columns[SCALE].step | columns[FLIP_X].step | columns[FLIP_Y].step
        | (columns[SHAPE].step if code(&columns[IMAGE], 0) == 0 else 0)
    ) != 0
    return (
        SIFTED * ((columns[LAYER].step | columns[VISIBLE].step) != 0)
        | DRESSED * dressed
        | TINTED * ((columns[COLOR].step | columns[ALPHA].step) != 0)
        | TURNED * (columns[ANGLE].step != 0)
    )


cdef inline double reach_of(const Quad* quad) noexcept nogil:
    # No less than half its diagonal.
    return (fabs(quad.width) + fabs(quad.height)) * 0.5


cdef inline double angle_of(const Column* columns, Py_ssize_t row, double lag) noexcept nogil:
    cdef double angle = reals(&columns[ANGLE], row)[0]
    cdef double back = reals(&columns[LAST_ANGLE], row)[0] - angle if lag else 0
    if fabs(back) > 180:  # the short way round
        back -= 360 * floor(back / 360 + 0.5)
    return angle + back * lag


cdef Py_ssize_t pack_rows(
    Batch batch, Table table, Py_ssize_t first, const Job* job, int* needs
) noexcept nogil:
    # Packs until the batch may be full, or a row `needs` a page that it cannot take.
    # Returns the row to go on from.
    cdef const Column* columns = table.columns
    cdef int differ = differences(columns), page = 0
    cdef Quad quad = Quad(0, 0, 0, 0, 0, 0, Area(0, 0, 0, 0))
    if not differ & SIFTED and not is_shown(columns, first, job):
        return table.count
    if not differ & DRESSED:
        page = dress(columns, first, job, &quad)
        if page == HIDDEN:
            return table.count
    quad.color = tint(columns, first, job)

    cdef const double* now = <const double*>columns[POSITION].data
    cdef const double* last = <const double*>columns[LAST_POSITION if job.lag else POSITION].data
    cdef View view = batch.view
    cdef double middle_x = (view.left + view.right) / 2, half_x = (view.right - view.left) / 2
    cdef double middle_y = (view.top + view.bottom) / 2, half_y = (view.bottom - view.top) / 2
    cdef double x, y, lag = job.lag, reach = 0 if differ & DRESSED else reach_of(&quad)
    cdef uint32_t turn = to_turn(angle_of(columns, first, lag))
    cdef Py_ssize_t row, stop = min(table.count, first + CAPACITY - batch.count)
    cdef Quad* out = batch.quads + batch.count
    if differ == 0 and page >= 0 and table.count - first >= CROWD:
        needs[0] = FLUSH
        if batch.count:
            return first
        stop = min(table.count, first + 4 * CAPACITY)
        quad.turn |= turn
        batch.model, batch.alike, batch.page, batch.has_shapes = quad, True, page, page == 0
        batch.count = pack_places(
            <float*>out, now + 2 * first, last + 2 * first, stop - first, lag, view.x, view.y,
            middle_x, middle_y, half_x + reach, half_y + reach,
        )
        return stop
    for row in range(first, stop):
        if differ & SIFTED and not is_shown(columns, row, job):
            continue
        if differ & DRESSED:
            page = dress(columns, row, job, &quad)
            if page == HIDDEN:
                continue
            reach = 0 if page == UNKNOWN else reach_of(&quad)
        x = now[2 * row] - view.x + (last[2 * row] - now[2 * row]) * lag
        y = now[2 * row + 1] - view.y + (last[2 * row + 1] - now[2 * row + 1]) * lag
        if page != UNKNOWN and not (
            fabs(x - middle_x) < half_x + reach and fabs(y - middle_y) < half_y + reach
        ):
            continue
        if page < 0 or not admits(batch, page):
            needs[0], stop = page, row
            break
        out.x, out.y, out.width, out.height = x, y, quad.width, quad.height
        out.turn = quad.turn | (to_turn(angle_of(columns, row, lag)) if differ & TURNED else turn)
        out.color = tint(columns, row, job) if differ & TINTED else quad.color
        out.area = quad.area
        out += 1
    batch.count = out - batch.quads
    return stop


cdef int pack_figure_row(Batch batch, Table table, Py_ssize_t row, const Job* job) except -1:
    cdef const Column* columns = table.columns
    cdef const double* now = reals(&columns[POSITION], row)
    cdef const double* last = reals(&columns[LAST_POSITION if job.lag else POSITION], row)
    cdef const double* scale = reals(&columns[SCALE], row)
    cdef Mould mould = table.library.moulds[<Py_ssize_t>reals(&columns[SHAPE], row)[3]]
    return pack_figure(batch, &mould.figure, Look(
        now[0] - batch.view.x + (last[0] - now[0]) * job.lag,
        now[1] - batch.view.y + (last[1] - now[1]) * job.lag,
        scale[0], scale[1], angle_of(columns, row, job.lag), tint(columns, row, job),
    ))


def pack_sprites(
    Batch batch not None, Store store not None, uint32_t layer, Regions regions not None, locate,
    double lag, double opacity,
):
    """Add the entities of one layer, `lag` of a tick back in time. The caller holds the store."""
    cdef Job job = Job(layer, lag if store.remembers else 0, opacity, NULL, 0)
    cdef Py_ssize_t row
    cdef Table table
    cdef int needs
    for table in store.tables:
        row = 0
        while True:  # Python runs between turns of this loop, so each one starts afresh
            if batch.count == CAPACITY:
                batch.flush()
            check_thread(store)
            store.compact(table)
            if row >= table.count:
                break
            if job.lag and table.recorded < table.count:
                table.record(table.recorded)
            job.regions, job.region_count, needs = regions.items, regions.count, HIDDEN
            with nogil:
                row = pack_rows(batch, table, row, &job, &needs)
            if needs == UNKNOWN:
                regions.look_up(code(&table.columns[IMAGE], row), locate)
            elif needs == FIGURE:
                pack_figure_row(batch, table, row, &job)
                row += 1
            elif needs == FLUSH:
                batch.flush()
            elif needs != HIDDEN:
                batch.admit(needs)

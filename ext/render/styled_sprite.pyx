"""Packs a sprite that has a pivot, a flash, an outline or a shader.

An outline is a larger quad beneath the sprite. A flash darkens the sprite, and a second quad adds
its colour. So they all go in the batch with other quads.
"""

from libc.stdint cimport uint32_t

from glengine._ext.ecs.columns cimport (
    FLASH,
    FLASH_COLOR,
    LAST_POSITION,
    OUTLINE_COLOR,
    POSITION,
    SCALE,
    SHAPE,
    Column,
    code,
    real,
    reals,
)
from glengine._ext.ecs.store cimport Store
from glengine._ext.ecs.table cimport Table
from glengine._ext.geometry.compound cimport CompoundShape
from glengine._ext.render.batch cimport (
    EFFECT_SHIFT,
    FLASH_EFFECT,
    SHADED_EFFECT,
    Batch,
    Quad,
    fade,
    has_room,
    multiply,
    shape_quad,
    to_turn,
)
from glengine._ext.render.compound_packer cimport DrawParams, pack_compound
from glengine._ext.render.sprite cimport (
    COMPOUND,
    HIDDEN,
    UNKNOWN,
    SpriteJob,
    angle_of,
    cull_radius,
    fill_quad,
    outline_of,
    pivot_shift,
    rotated,
    tint,
)
from glengine._ext.vec2 cimport Pair


cdef tuple shading_of(Store store, Table table):
    shader = table.entity_class._schema.shader
    return None if shader is None else (shader, store.world.time)


cdef inline uint32_t mix(uint32_t color, uint32_t other, double part) noexcept nogil:
    # Its red, green and blue go towards the other's, and its alpha stays.
    cdef uint32_t mixed = color & 0xFF000000U
    cdef int shift
    for shift in range(0, 24, 8):
        mixed |= <uint32_t>(
            (color >> shift & 255) * (1 - part) + (other >> shift & 255) * part + 0.5
        ) << shift
    return mixed


cdef inline int add(Batch batch, int page, Quad quad, uint32_t effect, tuple shading) except -1:
    if shading is not None and batch.shading is not None and batch.shading[0] is not shading[0]:
        batch.flush()
    if not has_room(batch, page):
        batch.make_room(page)
    quad.turn |= effect << EFFECT_SHIFT
    batch.quads[batch.count] = quad
    batch.count += 1
    batch.has_effects |= effect != 0
    if shading is not None:
        batch.shading = shading
    return 0


cdef inline Quad outline_around(Quad quad, int page, int width, uint32_t color) noexcept nogil:
    cdef Quad outer = quad
    cdef double wide = quad.width + 2 * width, high = quad.height + 2 * width
    if page:
        wide = quad.width * (1 + 2.0 * width / quad.area.width)
        high = quad.height * (1 + 2.0 * width / quad.area.height)
    else:
        outer.area = shape_quad(wide, high, 0, 1e30 if quad.area.x else 0, width, 0).area
    outer.width, outer.height, outer.color = wide, high, color
    return outer


cdef int pack_styled_row(
    Batch batch, Table table, Py_ssize_t row, const SpriteJob* job, tuple shading
) except -1:
    cdef const Column* columns = table.columns
    cdef Quad quad
    cdef int page = fill_quad(columns, row, job, &quad)
    if page == HIDDEN or page == UNKNOWN:
        return UNKNOWN if page == UNKNOWN else 0
    cdef const double* now = reals(&columns[POSITION], row)
    cdef const double* last = reals(&columns[LAST_POSITION if job.lag else POSITION], row)
    cdef double angle = angle_of(columns, row, job.lag)
    cdef Pair shift = rotated(pivot_shift(columns, row, job, &quad), angle)
    cdef double x = now[0] - batch.view.x + (last[0] - now[0]) * job.lag + job.x + shift.x
    cdef double y = now[1] - batch.view.y + (last[1] - now[1]) * job.lag + job.y + shift.y
    cdef uint32_t color = multiply(tint(columns, row, job), job.tint)
    cdef uint32_t glow = multiply(code(&columns[FLASH_COLOR], row), job.tint | 0xFF000000U)
    cdef double flash = real(&columns[FLASH], row)
    flash = min(flash, 1) * (glow >> 24) / 255 if flash > 0 else 0
    if flash:
        color = mix(color, 0 if page > 0 else glow, flash)
    cdef const double* scale = reals(&columns[SCALE], row)
    cdef CompoundShape owner
    if page == COMPOUND:
        owner = table.library.owners[<Py_ssize_t>reals(&columns[SHAPE], row)[3]]
        pack_compound(batch, &owner.compound, DrawParams(x, y, scale[0], scale[1], angle, color))
        return 0

    quad.x, quad.y, quad.color = x, y, color
    quad.turn |= to_turn(angle)
    cdef int width = outline_of(columns, row)
    cdef Quad outer = quad
    if width:
        outer = outline_around(quad, page, width, fade(
            multiply(code(&columns[OUTLINE_COLOR], row), job.tint | 0xFF000000U),
            (color >> 24) / 255.0,
        ))
    cdef double reach = cull_radius(&outer)
    if not (
        batch.view.left - reach < x < batch.view.right + reach
        and batch.view.top - reach < y < batch.view.bottom + reach
    ):
        return 0
    if page == 0:
        shading = None
    cdef uint32_t effect = 0 if shading is None else SHADED_EFFECT
    if width:
        add(batch, page, outer, width if page else 0, None)
    add(batch, page, quad, effect, shading)
    if flash and page:
        quad.color = mix(color & 0xFF000000U, glow, flash)
        add(batch, page, quad, effect | FLASH_EFFECT, shading)
    return 0

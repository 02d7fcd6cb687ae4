# cython: nonecheck=True
"""Uploads a batch, sets the uniforms that have changed, and makes the draw call."""

cimport cython
from libc.string cimport memcmp, memcpy

from glengine._ext.core.profiler import enter

cdef int TRIANGLES = 4  # GL_TRIANGLES
cdef tuple NO_TINT = (1.0, 1.0, 1.0, 1.0)


@cython.final
cdef class ProgramState:
    """What a program's uniforms were last set to."""

    cdef Uniforms values
    cdef bint is_set
    cdef object program, texture
    cdef double texel_width, texel_height

    def __cinit__(self, program):
        self.program = program

    cdef inline int update(self, str name, void* kept, const void* value, size_t size) except -1:
        if not self.is_set or memcmp(kept, value, size):
            self.program[name].write((<const char*>value)[:size])
            memcpy(kept, value, size)
        return 0


cdef class NativeDrawer:
    """Its subclass has `prepare` and `shaded`. Each program's `extra` is a ProgramState."""

    def __init__(self, atlas, blank, surface_class, bint orphans):
        self.atlas, self.blank_texture, self.surface_class = atlas, blank, surface_class
        self.orphans, self.pipelines, self.pixel = orphans, {}, 1
        self.uniforms.view[:] = [1, 0, 0, 1, 0, 0]
        self.set_tint(None)

    @property
    def view(self):
        """The bytes of the `view` uniform."""
        return (<const char*>self.uniforms.view)[:sizeof(self.uniforms.view)]

    cdef int set_tint(self, tuple tint) except -1:
        self.tint = NO_TINT if tint is None else tint
        cdef float* parts = self.uniforms.tint
        parts[0], parts[1], parts[2], parts[3] = self.tint
        return 0

    def draw(
        self, quads, int count, int page, bint has_shapes, bint has_effects, bytes model,
        tuple shading,
    ):
        """What a Batch calls."""
        before = enter("upload")
        key = len(quads) << 3 | has_effects << 2 | has_shapes << 1 | (model is not None)
        pipeline = self.pipelines.get(key) if shading is None else self.shaded(len(quads), *shading)
        if pipeline is None:
            pipeline = self.pipelines[key] = self.prepare(
                len(quads), has_shapes, has_effects, model is not None
            )
        self.replace(pipeline.buffer, quads)
        self.uniforms.shift[:] = [0, 0]
        self.submit(pipeline, count, page, model)
        enter(before)

    def replace(self, buffer, data):
        """Write the whole of a buffer, without waiting for what is being drawn from it."""
        if self.orphans:
            buffer.orphan()
        buffer.write(data)

    def render(self, pipeline, int count, int page, bytes model, shift):
        """Draw what is in its buffer, moved by whole pixels."""
        self.uniforms.shift[0], self.uniforms.shift[1] = shift
        self.submit(pipeline, count, page, model)

    @cython.boundscheck(True)
    cdef int submit(self, pipeline, int count, int page, bytes model) except -1:
        cdef ProgramState state = <ProgramState?>pipeline.program.extra
        cdef Uniforms* new = &self.uniforms
        cdef Uniforms* old = &state.values
        source = self.atlas.pages[page - 1] if page else None
        # OpenGL cannot draw a picture on itself, so there it is transparent.
        texture = self.blank_texture if source is None or source is self.surface else source.texture
        texture.use(0)
        if texture is not state.texture:
            # A surface can have more texels than the size that regions go by.
            width, height = source.size if type(source) is self.surface_class else texture.size
            state.texel_width, state.texel_height = 1 / width, 1 / height
            state.texture = texture
        cdef int down = -1 if type(source) is self.surface_class else 1
        new.units[:] = [state.texel_width, down * state.texel_height, self.pixel]
        state.update("view", old.view, new.view, sizeof(new.view))
        state.update("layer_tint", old.tint, new.tint, sizeof(new.tint))
        state.update("shift", old.shift, new.shift, sizeof(new.shift))
        state.update("units", old.units, new.units, sizeof(new.units))
        if model is not None and len(model) == sizeof(new.model):
            state.update("size", old.model, <const char*>model, 8)
            state.update("look", old.model + 8, <const char*>model + 8, 16)
        state.is_set = True
        pipeline.vertices.render(TRIANGLES, 12, 0, count // 2)
        self.calls += 1
        return 0

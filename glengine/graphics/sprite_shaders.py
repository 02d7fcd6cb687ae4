"""Compiles the shader of an entity class into the program that draws quads."""

import moderngl

from glengine._ext.render.quad_drawer import ProgramState
from glengine.assets.shader import Shader, source_of, uniforms_of
from glengine.errors import FileError
from glengine.graphics.passes import MAX_PROGRAMS, Passes, explain
from glengine.graphics.quads import Pipeline, QuadDrawer, load_shader

FLAGS = "SHAPES", "EFFECTS", "SHADED"
# The names in quad.vert and quad.frag that are not for a game. Its own get a prefix.
PRIVATE = (
    "main", "view", "shift", "layer_tint", "units", "page", "at", "tint", "shape", "area", "effect",
    "box0", "box1", "look0", "look1",
)  # fmt: skip
RENAMING = "".join(f"#define {name} own_{name}\n" for name in PRIVATE)


class SpriteShaders:
    def __init__(self, gl: moderngl.Context, drawer: QuadDrawer, passes: Passes) -> None:
        self._gl, self._drawer, self._passes = gl, drawer, passes
        # Each with its pipelines by size, least recently used first.
        self._programs: dict[tuple[str, ...], tuple[moderngl.Program, dict[int, Pipeline]]] = {}

    def pipeline(self, size: int, shader: Shader, time: float) -> Pipeline:
        """For a batch of that many bytes, with the shader's uniforms set."""
        own = uniforms_of(shader)
        # By the names too, so that a value that another shader set is never left behind.
        key = source_of(shader)[1], *own
        known = self._programs.pop(key, None)
        program, pipelines = self._programs[key] = known or (self._compile(shader), {})
        if len(self._programs) > MAX_PROGRAMS:
            self._release(*self._programs.pop(next(iter(self._programs))))
        if size not in pipelines:
            pipelines[size] = self._drawer.pipeline_for(program, size, alike=False)
        values = {f"own_{name}" if name in PRIVATE else name: own[name] for name in own}
        self._passes.set_uniforms(program, values | {"time": time}, first_unit=1)
        return pipelines[size]

    def check(self, shader: Shader) -> None:
        self._compile(shader).release()

    def _compile(self, shader: Shader) -> moderngl.Program:
        prelude = load_shader(self._gl, "quad.frag", *FLAGS) + RENAMING
        path, code = source_of(shader)
        try:
            program = self._gl.program(
                vertex_shader=load_shader(self._gl, "quad.vert", *FLAGS),
                fragment_shader=prelude + code,
            )
        except moderngl.Error as error:
            raise FileError(f"{path}{explain(str(error), prelude.count(chr(10)))}") from None
        program.extra = ProgramState(program)
        return program

    @staticmethod
    def _release(program: moderngl.Program, pipelines: dict[int, Pipeline]) -> None:
        for pipeline in pipelines.values():
            pipeline.vertices.release()
            pipeline.buffer.release()
        program.release()

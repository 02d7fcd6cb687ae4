"""A game's own fragment shaders: their text and their values. Nothing here needs OpenGL."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glengine._core.file_tracking import gathering, traced
from glengine._core.files import PathLike, find_file, read_file
from glengine._ext.vec2 import Vec2
from glengine._lazy import np
from glengine.assets.color import Color, as_color
from glengine.assets.image import Image, check_drawable
from glengine.assets.render_target import RenderTarget
from glengine.errors import FileError, suggestion

MAX_BYTES = 1 << 18
MAX_TEXTURES = 8
WIDTHS = {"float": 1, "int": 1, "bool": 1, "vec2": 2, "vec3": 3, "vec4": 4}
COMMENT = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)", re.S)
UNIFORM = re.compile(r"\buniform\s+(?:(?:low|medium|high)p\s+)?(\w+)\s([^;]{1,1000});")
NAME = re.compile(r"(?:^|,)\s*([A-Za-z]\w*)\s*(\[)?")


class Shader:
    """A fragment shader from a GLSL 140 file, for a layer, scene, transition or entity class.

    The path is relative to the calling file. Its own uniforms are keywords here, and then
    attributes, which can be assigned and tweened. It is compiled when it is first drawn, and a
    mistake then raises FileError with its line. docs/effects.md lists what it is given.
    """

    _is_for_sprites = False

    def __init__(self, path: PathLike, /, **uniforms: Any) -> None:
        self._path = find_file(path)
        self._read()
        for name, value in uniforms.items():
            setattr(self, name, value)

    @traced
    def _read(self) -> "Shader":
        data = read_file(self._path)
        if len(data) > MAX_BYTES:
            raise FileError(f"{self._path} is over the {MAX_BYTES >> 10} kB that a shader can have")
        text = data.decode(
            "utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig", "replace"
        )
        # Some drivers refuse what is not ASCII, even in a comment. Each line keeps its number.
        text = COMMENT.sub(
            lambda found: " " + "\n" * found[0].count("\n"), re.sub("\r\n?", "\n", text)
        )
        if odd := re.search(r"[^\t\n -~]", text):
            line = text.count("\n", 0, odd.start()) + 1
            raise FileError(f"{self._path}, line {line}: GLSL has no character {odd[0]!r}")
        self._code = re.sub(r"(?m)^[ \t]*#[ \t]*version.*", "", text)
        self._declared = {
            name: (kind, bool(bracket))
            for kind, names in UNIFORM.findall(text)
            for name, bracket in NAME.findall(re.sub(r"\([^()]*\)", "", names))
        }
        if sum(kind == "sampler2D" for kind, _ in self._declared.values()) > MAX_TEXTURES:
            raise FileError(f"{self._path} has more than the limit of {MAX_TEXTURES} textures")
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        if not name.startswith("_"):
            if name not in self._declared:
                hint = suggestion(name, self._declared)
                raise AttributeError(f"{self._path} has no uniform {name!r}{hint}")
            value = _checked(value, f"{self._path.name}'s {name}", *self._declared[name])
        vars(self)[name] = value

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...

    def __repr__(self) -> str:
        return f"<Shader {self._path}>"


def reload_shader(shader: Shader, check: Callable[[Shader], object]) -> None:
    """Read its file again. If that or `check` raises, it stays as it was."""
    before, declared = dict(vars(shader)), shader._declared
    try:
        gathering(set(), shader._read)
        for name in before.keys() & declared.keys():
            if shader._declared.get(name) != declared[name]:
                del vars(shader)[name]
        check(shader)
    except Exception:
        vars(shader).update(before)
        raise


def use_for_sprites(shader: Shader) -> None:
    shader._is_for_sprites = True


def is_for_sprites(shader: Shader) -> bool:
    """Whether an entity class has it, and so it is given other variables."""
    return shader._is_for_sprites


def source_of(shader: Shader) -> tuple[Path, str]:
    """Its file, and its GLSL without comments or a version."""
    return shader._path, shader._code


def uniforms_of(shader: Shader) -> dict[str, Any]:
    """Those that have been set, each as a texture or as an array for OpenGL."""
    return {
        name: _for_gl(value, shader._declared[name][0])
        for name, value in vars(shader).items()
        if name in shader._declared
    }


def check_shader(value: Shader | None, name: str) -> Shader | None:
    if not (value is None or isinstance(value, Shader)):
        raise TypeError(f"{name} must be a ge.Shader or None, not {value!r}")
    return value


def _checked(value: Any, label: str, kind: str, is_array: bool) -> Any:
    if kind == "sampler2D" and not is_array:
        if not isinstance(value, Image | RenderTarget):
            raise TypeError(f"{label} must be a ge.Image or a ge.RenderTarget, not {value!r}")
        return check_drawable(value) if isinstance(value, Image) else value
    if kind not in WIDTHS:
        raise TypeError(f"{label} is a {kind}, and only these can be set: {', '.join(WIDTHS)}")
    if isinstance(value, str | Color) and WIDTHS[kind] > 2 and not is_array:
        return as_color(value, label)
    cell = () if WIDTHS[kind] == 1 else (WIDTHS[kind],)
    wanted = f"{label} must be {'an array of' if is_array else 'a'} {kind}, not {value!r:.60}"
    try:
        numbers = np.array(value, float)
    except (TypeError, ValueError):
        raise TypeError(wanted) from None
    if numbers.ndim != len(cell) + is_array or numbers.shape[is_array:] != cell:
        raise TypeError(wanted)
    if not (abs(numbers) < (2**31 if kind == "int" else 1e38)).all():
        raise ValueError(wanted)
    if is_array:
        return numbers
    if not cell:
        return float(numbers)
    return Vec2(*numbers) if kind == "vec2" else tuple(numbers.tolist())


def _for_gl(value: Any, kind: str) -> Any:
    if kind == "sampler2D":
        return value
    if isinstance(value, Color):
        value = [part / 255 for part in value[: WIDTHS[kind]]]
    return np.array(value, np.int32 if kind in ("int", "bool") else np.float32, order="C")

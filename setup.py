"""Builds the Cython extensions. The metadata is in pyproject.toml."""

import os
import platform
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

# Cython finds a .pxd by its package path, so the sources are compiled from a copy laid out as one.
# "lines" or "pages", for `make symbols`. Cython will not write line directives while it annotates.
SYMBOLS = os.environ.get("GLENGINE_SYMBOLS")
STAGE = Path(f"build/symbols/{SYMBOLS}" if SYMBOLS else "build/src")
STAGED = STAGE / "glengine/_ext"
JOBS = os.cpu_count() or 1

# The same bits on every CPU: no fused multiply-add, no fast-math and no -march=native.
MSVC_FLAGS = ["/O2", "/fp:precise"]
GNU_FLAGS = ["-O3", "-g0", "-Wno-unused-function", "-ffp-contract=off", "-fno-strict-aliasing"]
GNU_FLAGS += ["-fno-math-errno", "-fno-trapping-math"]  # these change no result
if platform.machine() in ("i386", "i686"):  # whose x87 registers would keep extra bits
    GNU_FLAGS += ["-msse2", "-mfpmath=sse"]
if SYMBOLS:
    GNU_FLAGS += ["-g", "-fno-omit-frame-pointer"]
LINK_FLAGS = []
if os.environ.get("GLENGINE_SANITIZE"):  # see `make sanitize`
    LINK_FLAGS = ["-fsanitize=address,undefined,float-cast-overflow"]
    GNU_FLAGS += [*LINK_FLAGS, "-fno-sanitize-recover=all", "-fno-wrapv", "-O1", "-g1"]


class Build(build_ext):  # type: ignore[misc]
    """The flags go by the compiler, since Windows has GCC and Clang too."""

    def build_extensions(self) -> None:
        is_msvc = self.compiler.compiler_type == "msvc"
        for extension in self.extensions:
            extension.extra_compile_args = MSVC_FLAGS if is_msvc else GNU_FLAGS
        self.parallel: int = self.parallel or JOBS  # an editable install would lose it as an option
        super().build_extensions()


def sources() -> list[Path]:
    """Each native module, by its path in ext/."""
    return [source.relative_to("ext") for source in sorted(Path("ext").rglob("*.pyx"))]


def stage() -> list[Path]:
    """Copy ext/ with its timestamps, so that only what changed is compiled again."""
    shutil.copytree("ext", STAGED, dirs_exist_ok=True)
    for package in (STAGED.parent, STAGED, *filter(Path.is_dir, STAGED.iterdir())):
        if not (package / "__init__.pxd").exists():
            (package / "__init__.pxd").touch()
    return [STAGED / source for source in sources()]


def packages_in(folder: str) -> list[str]:
    return [f"glengine.{name}" for name in find_packages(include=[folder, f"{folder}.*"])]


if __name__ == "__main__":
    extensions = [
        Extension(
            ".".join(source.relative_to(STAGE).with_suffix("").parts),
            [source.as_posix()],
            extra_link_args=LINK_FLAGS,
            include_dirs=["ext"],
            depends=[header.as_posix() for header in sorted(Path("ext").rglob("*.h"))],
        )
        for source in stage()
    ]
    setup(
        packages=[
            *find_packages(include=["glengine", "glengine.*"]),
            *packages_in("shaders"),
            *packages_in("samples"),
        ],
        package_dir={
            "glengine": "glengine",
            "glengine.shaders": "shaders",
            "glengine.samples": "samples",
        },
        package_data={
            "": ["py.typed", "*.pyi", "*.vert", "*.frag", "art/**/*", "sound/*", "starter/**/*"],
            "glengine.samples.quest": ["locale/*.po"],
            "glengine.samples.shooter": ["locale/*.po"],
        },
        cmdclass={"build_ext": Build},
        include_package_data=False,
        ext_modules=cythonize(
            extensions,
            include_path=[str(STAGE)],
            annotate=SYMBOLS == "pages",
            emit_linenums=SYMBOLS == "lines",
            c_line_in_traceback=False,
            nthreads=JOBS if sys.platform == "linux" else 0,
            compiler_directives={
                "language_level": 3,
                "boundscheck": False,
                "wraparound": False,
                "cdivision": True,
                "auto_pickle": False,
                "binding": False,
                "embedsignature": True,
            },
        ),
    )

"""Tells PyInstaller what a game needs of glengine, which loads most of itself on first use."""

import sysconfig
from contextlib import suppress
from types import CodeType
from typing import Any

from PyInstaller.utils.hooks import collect_dynamic_libs, collect_submodules

from glengine._core.callers import is_engine
from glengine.cli.hooks.usage import parts_used
from glengine.graphics.quads import shader_path

ROOMS = "glengine.net.rooms"
# These cannot be imported without the libraries for peers.
SECURED = [f"glengine.net.{name}" for name in ("cipher", "endpoint", "handshake", "pake", "peer")]
LEFT_OUT = (
    ROOMS,
    *SECURED,
    "glengine.cli",
    "glengine.gym",
    "glengine.samples",
    "glengine.shaders",
    "glengine.__main__",
)
# The libraries that only one part of the engine needs, each with its modules that have to be named.
PARTS: dict[str, dict[str, list[str]]] = {
    "sound": {"miniaudio": [], "soundfile": []},
    "http": {"httpx": [], "truststore": [], "charset_normalizer": []},
    "peers": {
        "cryptography": ["cryptography.hazmat.primitives"],
        "spake2": [],
        "zeroconf": ["zeroconf"],
        **{name: [] for name in SECURED},
    },
    "internet": {f"{ROOMS}.client": [], "truststore": []},
}
# Imports that these modules can do without. Whatever else imports the same still gets it.
OPTIONAL_IMPORTS = {
    "glfw": ["cffi"],
    "httpx": ["httpx._main"],
    "msgspec.toml": ["tomli", "setuptools._vendor.tomli"],
    "numpy.__config__": ["yaml"],
    "numpy.testing._private.utils": ["psutil", "doctest", "pytest"],
    "zstandard": ["zstandard.backend_cffi"],
    **{name: ["readline"] for name in ("cmd", "code", "pdb", "rlcompleter", "site")},
}

hiddenimports = collect_submodules("glengine", lambda name: not name.startswith(LEFT_OUT))
hiddenimports += [*collect_submodules("glcontext"), "_cffi_backend"]
# The extras come only if the game imports them itself.
excludedimports = ["bumble", "distributed", "dask", "gymnasium", "icu4py", "tkinter", "tqdm", ROOMS]
excludedimports += [library for libraries in PARTS.values() for library in libraries]
datas = [(str(path), "glengine/shaders") for path in shader_path("quad.vert").parent.glob("*.*")]
binaries = collect_dynamic_libs("glfw")


def hook(api: Any) -> None:
    graph = api.module_graph
    needed = ["glfw"]
    for part in sorted(parts_used(_games_code(graph))):
        for library, packages in PARTS[part].items():
            needed += [library, *(name for each in packages for name in collect_submodules(each))]
    for name in hiddenimports + needed:
        with suppress(ImportError):  # as PyInstaller does for a hidden import
            graph.import_hook(name, api.module)
    for importer, names in OPTIONAL_IMPORTS.items():
        for name in names:
            if graph.find_node(importer) and graph.find_node(name):
                graph.removeReference(importer, name)


def _games_code(graph: Any) -> list[CodeType]:
    """Of each module that is not installed, or that imports glengine."""
    installed = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    engine = {node.identifier for node in graph.iter_graph() if is_engine(node.identifier)}
    users = {user for name in engine for user in graph.get_code_using(name)}
    return [
        node.code
        for node in graph.iter_graph()
        if getattr(node, "code", None) is not None
        and node.identifier not in engine
        and (node.identifier in users or not str(node.filename).startswith(installed))
    ]

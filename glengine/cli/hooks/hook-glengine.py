"""What PyInstaller cannot see that glengine needs: it loads most of itself on first use."""

from PyInstaller.utils.hooks import collect_dynamic_libs, collect_submodules

from glengine.graphics.quads import shader_path

LEFT_OUT = ("glengine.cli", "glengine.samples", "glengine.shaders", "glengine.__main__")

hiddenimports = collect_submodules("glengine", lambda name: not name.startswith(LEFT_OUT))
hiddenimports += [
    *collect_submodules("glcontext"),
    *collect_submodules("zeroconf"),
    "_cffi_backend",
]
hiddenimports += ["glfw"]
# The extras come only if the game imports them itself.
excludedimports = ["bumble", "distributed", "dask", "tkinter"]
datas = [(str(path), "glengine/shaders") for path in shader_path("quad.vert").parent.glob("*.*")]
binaries = collect_dynamic_libs("glfw")

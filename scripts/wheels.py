"""Builds wheels for every system on this one, with zig's C compiler and conda-forge's headers."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from scripts.conda_python import Unavailable, install_python
from setup import GNU_FLAGS, STAGED, sources

WORK = Path("build/wheels")
PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")


class Platform(NamedTuple):
    tag: str
    triple: str  # zig's
    subdir: str  # conda's
    suffix: str  # of an extension, with {} for "313"


PLATFORMS = {
    "windows": Platform("win_amd64", "x86_64-windows-gnu", "win-64", ".cp{}-win_amd64.pyd"),
    "linux-x86_64": Platform(
        "manylinux_2_17_x86_64",
        "x86_64-linux-gnu.2.17",
        "linux-64",
        ".cpython-{}-x86_64-linux-gnu.so",
    ),
    "linux-aarch64": Platform(
        "manylinux_2_17_aarch64",
        "aarch64-linux-gnu.2.17",
        "linux-aarch64",
        ".cpython-{}-aarch64-linux-gnu.so",
    ),
    "macos-arm64": Platform(
        "macosx_11_0_arm64", "aarch64-macos.11.0", "osx-arm64", ".cpython-{}-darwin.so"
    ),
    "macos-x86_64": Platform(
        "macosx_11_0_x86_64", "x86_64-macos.11.0", "osx-64", ".cpython-{}-darwin.so"
    ),
}


def build_wheel(platform: Platform, version: str, output: Path) -> Path:
    short = version.replace(".", "")
    headers = WORK / f"python-{version}-{platform.subdir}"
    install_python(headers, platform.subdir, version, whole=False)
    with tempfile.TemporaryDirectory(dir=WORK) as work:
        tree = Path(work, "tree")
        # Running setup.py also brings Cython's C files up to date.
        steps = ["build_py", "--build-lib", str(tree), "dist_info", "--output-dir", str(tree)]
        _run("setup.py", "--quiet", *steps)
        shutil.rmtree(tree / "glengine.egg-info", ignore_errors=True)
        tag = f"cp{short}-cp{short}-{platform.tag}"
        (info,) = tree.glob("*.dist-info")
        (info / "WHEEL").write_text(
            f"Wheel-Version: 1.0\nGenerator: glengine\nRoot-Is-Purelib: false\nTag: {tag}\n"
        )

        def compile_module(module: Path) -> None:
            library = Path(work, module.parent, module.stem + platform.suffix.format(short))
            library.parent.mkdir(exist_ok=True)
            source, flags = STAGED / module.with_suffix(".c"), _flags(platform, version, headers)
            _run("-m", "ziglang", "cc", str(source), *flags, "-o", str(library))
            library.rename(tree / "glengine/_ext" / module.parent / library.name)

        with ThreadPoolExecutor(os.cpu_count()) as pool:
            list(pool.map(compile_module, sources()))
        output.mkdir(parents=True, exist_ok=True)
        _run("-m", "wheel", "pack", str(tree), "--dest-dir", str(output))
        return output / f"{info.stem}-{tag}.whl"


def _flags(platform: Platform, version: str, python: Path) -> list[str]:
    flags = [
        "-target",
        platform.triple,
        "-shared",
        "-s",
        "-DNDEBUG",
        "-fwrapv",
        "-Iext",
        *GNU_FLAGS,
    ]
    if "windows" in platform.triple:
        library = python / f"libs/python{version.replace('.', '')}.lib"
        return [*flags, "-DMS_WIN64", f"-I{python}/include", str(library)]
    flags += ["-fPIC", "-fvisibility=hidden", f"-I{python}/include/python{version}"]
    return flags + ["-undefined", "dynamic_lookup"] * ("macos" in platform.triple)


def _run(*arguments: str) -> None:
    ran = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if ran.returncode:
        sys.exit(f"{' '.join(arguments)} failed:\n{ran.stdout}{ran.stderr}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platforms", nargs="*", choices=PLATFORMS, help="default: all")
    parser.add_argument("--pythons", nargs="*", choices=PYTHONS, help="default: all")
    options = parser.parse_args()
    made, missed = [], []
    for version in options.pythons or PYTHONS:
        for name in options.platforms or PLATFORMS:
            try:
                made.append(build_wheel(PLATFORMS[name], version, Path("dist")))
                print(made[-1], flush=True)
            except Unavailable as error:
                missed.append(f"{name} {version}")
                print(f"Left out: {error}", flush=True)
    print(f"Made {len(made)} wheels." + f" Left out {', '.join(missed)}." * bool(missed))
    # A new Python reaches conda-forge's systems one by one, so only what was named has to be there.
    return int(not made or bool(missed and options.pythons))


if __name__ == "__main__":
    sys.exit(main())

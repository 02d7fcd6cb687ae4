"""Runs the tests in a real Windows Python under Wine, with the Windows wheel installed in it.

It leaves build/windows/python, which runs that Python by hand.
"""

import argparse
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from benchmarks.pulse import recording
from scripts.conda_python import Unavailable, install_python
from scripts.wheels import PLATFORMS, PYTHONS, build_wheel

HOME = Path("build/windows").absolute()
TEST_PACKAGES = [
    "aioice", "bumble", "cma", "distributed", "gymnasium", "hypothesis", "pyinstaller", "pytest",
    "pytest-xdist", "trustme", "websockets",
]  # fmt: skip
# pip reads markers as for the system that it runs on, so it misses what only Windows needs.
ONLY_ON_WINDOWS = ["colorama", "pefile", "pywin32-ctypes", "tzdata"]
# Later ones call ProcessPrng, which Wine 8 lacks.
CRYPTOGRAPHY = "cryptography==42.0.8"
# Versions of aioquic and what it needs that work with that one.
QUIC = ["aioquic==1.2.0", "pyopenssl==24.3.0", "service-identity==24.2.0"]
FONTS = ("opentype/noto/NotoSansCJK-Regular.ttc", "truetype/dejavu/DejaVuSans.ttf")


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def write_launcher(python: Path) -> Path:
    variables = {
        "WINEPREFIX": str(HOME / "prefix"),
        "WINEDEBUG": "-all",
        # Microsoft's C library from conda-forge, no crash dialog, and no offer of Mono or Gecko.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe,mscoree,mshtml,winemenubuilder.exe=d",
        "WINEPATH": ";".join(map(windows_path, (python, python / "Library/bin"))),
        "PYTHONSAFEPATH": "1",  # or a clone's own glengine/ would hide the wheel's
    }
    exports = "".join(f"export {name}={shlex.quote(text)}\n" for name, text in variables.items())
    launcher = HOME / "python"
    launcher.write_text(
        f"#!/bin/bash\n{exports}unset PYTHONDONTWRITEBYTECODE\nset -o pipefail\n"
        "# Python needs pipes here, not files or a closed input.\n"
        f': | wine {shlex.quote(str(python / "python.exe"))} "$@" 2>&1 | cat\n'
    )
    launcher.chmod(0o755)
    return launcher


def install(site: Path, version: str, *arguments: str) -> None:
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--upgrade", "--no-compile"]
    command += ["--target", str(site), "--only-binary", ":all:", "--python-version", version]
    command += ["--no-warn-conflicts"]  # with this environment's packages, which it does not use
    subprocess.run([*command, "--platform", PLATFORMS["windows"].tag, *arguments], check=True)


def set_up(version: str) -> Path:
    python = install_python(HOME / f"python-{version}", "win-64", version, whole=True)
    (python / "DLLs/_wmi.pyd").unlink(missing_ok=True)  # Wine 8 lacks the call that it makes
    site = python / "Lib/site-packages"
    project = tomllib.loads(Path("pyproject.toml").read_text("utf-8"))["project"]
    packages = [*project["dependencies"], *TEST_PACKAGES, *QUIC, *ONLY_ON_WINDOWS]
    done = python / f"packages-{hashlib.sha256(repr(packages).encode()).hexdigest()[:12]}"
    if not done.exists():
        install(site, version, *packages)
        for record in list(site.glob("cryptography-*.dist-info")):
            shutil.rmtree(record)
        install(site, version, "--no-deps", CRYPTOGRAPHY)
        done.touch()
    install(site, version, "--no-deps", str(build_wheel(PLATFORMS["windows"], version, HOME)))
    return python


def furnish_prefix(python: Path) -> None:
    """Give Wine what Windows has: fonts, and a whole C library, which a packed game needs there."""
    windows = HOME / "prefix/drive_c/windows"
    (library := windows / "system32/ucrtbase.dll").unlink()  # which Wine's services have open
    shutil.copyfile(python / "ucrtbase.dll", library)
    for font in FONTS:
        shutil.copyfile(Path("/usr/share/fonts", font), windows / "Fonts" / Path(font).name)


def run_tests(python: Path, arguments: list[str]) -> int:
    launcher, site = write_launcher(python), python / "Lib/site-packages"
    paths = shlex.join([windows_path(site), "tests", "."])
    check = "import glengine, platform; print(platform.platform(), glengine.__file__)"
    with recording():  # which is a sound device
        try:
            subprocess.run([launcher, "-c", check], check=True)  # the first time makes the prefix
            furnish_prefix(python)
            command = [str(launcher), "-m", "pytest", "-o", f"pythonpath={paths}", *arguments]
            return subprocess.run(command).returncode
        finally:  # or Wine would stay, and hold on to a display that is about to go
            own = os.environ | {"WINEPREFIX": str(HOME / "prefix")}
            subprocess.run(["wineserver", "-k"], env=own)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", choices=PYTHONS, default="3.13")
    parser.add_argument("arguments", nargs="*", help="for pytest, after --")
    options = parser.parse_args()
    try:
        sys.exit(run_tests(set_up(options.python), options.arguments))
    except Unavailable as error:
        sys.exit(str(error))

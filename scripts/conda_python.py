"""Pythons for any system, from conda-forge: their headers to build with, or the whole to run."""

import os
import shutil
import subprocess
import sys
from pathlib import Path


class Unavailable(Exception):
    """conda-forge could not supply it."""


def install_python(folder: Path, subdir: str, version: str, *, whole: bool) -> Path:
    """`subdir` is conda's name for a system, as "win-64". Does nothing the second time."""
    done = folder / "installed"
    if done.exists():
        return folder
    if not shutil.which("micromamba"):
        sys.exit("This needs micromamba: see https://mamba.readthedocs.io for how to install it.")
    shutil.rmtree(folder, ignore_errors=True)
    command = ["micromamba", "create", "--yes", "--prefix", str(folder.absolute())]
    command += ["--override-channels", "--channel", "conda-forge", "--platform", subdir]
    # The last part leaves out the free-threaded builds, whose names end in "t".
    build = "*_cpython" if version in ("3.11", "3.12") else f"*_cp{version.replace('.', '')}"
    command += [*["--no-deps"] * (not whole), "--always-copy", f"python={version}.*={build}"]
    variables = os.environ | {"CONDA_OVERRIDE_OSX": "11.0"}  # as if this were a Mac of that age
    ran = subprocess.run(command, capture_output=True, text=True, env=variables)
    if ran.returncode:
        said = " ".join(ran.stderr.rpartition("error ")[2].split())[:300]
        raise Unavailable(f"no Python {version} for {subdir} could be had: {said}")
    done.touch()
    return folder

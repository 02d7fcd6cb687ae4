"""Runs each side of a benchmark in a fresh process, and installs the peers on first use."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
RELEASE = "f305aa3d8554ddafa2163bf84b958ecb9dfc4f70"  # the commit of the first release

# arcade pins an older and slower pymunk, so the two cannot share an environment.
ENVIRONMENTS = {
    "graphics": ("pygame-ce==2.5.8", "arcade==3.3.3", "pyglet==2.1.19", "raylib==6.2.*", "numpy"),
    "ai": (
        "deap==1.4.*",
        "pyastar2d==1.1.*",
        "scikit-fuzzy==0.5.*",
        "scipy",
        "networkx",
        "packaging",
    ),
    "physics": ("pymunk==7.4.*", "pygame-ce==2.5.8", "numpy"),
    "box2d": ("box2d-python==0.1.2", "numpy"),
    "maps": ("pytmx==3.32",),
    "strategy": ("scipy", "tcod", "pyrvo==0.4.*"),
    "learning": ("gymnasium[box2d]", "envpool==1.2.*"),
    "release": (f"git+{ROOT.as_uri()}@{RELEASE}",),
}
WITH_GLENGINE = {"strategy", "learning"}  # their scenes use glengine and a peer in one process
QUIET = {"OPENBLAS_NUM_THREADS": "1", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}


def base_python(environment: str) -> str:
    if environment != "box2d" or sys.version_info >= (3, 12):
        return sys.executable
    for python in ("python3.12", *map(str, Path.home().glob(".pyenv/versions/3.12*/bin/python"))):
        if (
            shutil.which(python)
            and not subprocess.run([python, "-V"], capture_output=True).returncode
        ):
            return python
    sys.exit("box2d-python needs Python 3.12: put a python3.12 on the PATH")


def python_for(environment: str) -> Path:
    folder, packages = ROOT / "build/peers" / environment, ENVIRONMENTS[environment]
    python, stamp = folder / "bin/python", folder / "installed"
    if not stamp.exists() or stamp.read_text() != str(packages):
        print(f"Installing {', '.join(packages)}", file=sys.stderr)
        subprocess.run([base_python(environment), "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
        if environment in WITH_GLENGINE:
            site = sysconfig.get_path("purelib", vars={"base": str(folder)})
            ours = sysconfig.get_path("purelib")
            Path(site, "glengine.pth").write_text(f"import site; site.addsitedir({ours!r})\n")
        stamp.write_text(str(packages))
    return python


def output_of(*command: object, **variables: str) -> str:
    environment = os.environ | QUIET | {"PYTHONDONTWRITEBYTECODE": ""} | variables
    words = [str(word) for word in command]
    done = subprocess.run(words, env=environment, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


def run_in(environment: str | None, module: str, *arguments: object, **variables: str) -> Any:
    """The last line that a module of this package prints, as JSON. None is our own environment."""
    python = python_for(environment) if environment else sys.executable
    output = output_of(python, "-m", f"benchmarks.{module}", *arguments, **variables)
    return json.loads(output.splitlines()[-1])


def run_peer(environment: str, module: str, *arguments: object, **variables: str) -> Any:
    return run_in(environment, f"peers.{module}", *arguments, **variables)


def run_ours(module: str, *arguments: object, **variables: str) -> Any:
    return run_in(None, module, *arguments, **variables)


def has_release() -> bool:
    """False without git, or in an archive or a shallow clone."""
    command = ["git", "cat-file", "-e", RELEASE]
    return bool(shutil.which("git")) and not (
        subprocess.run(command, cwd=ROOT, capture_output=True).returncode
    )


def run_on_release(module: str) -> Any:
    """What a peer prints on the released engine. Python runs isolated, or it would import ours."""
    return json.loads(output_of(python_for("release"), "-I", f"benchmarks/peers/{module}.py"))

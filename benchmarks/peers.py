"""Runs the peers' own benchmark scripts, unchanged, each in an environment of its own."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = Path(os.environ.get("GLENGINE_PEERS", ROOT.parent / "shared/peers"))

# arcade pins an older and slower pymunk, so the two cannot share an environment.
ENVIRONMENTS = {
    "graphics": ("pygame-ce==2.5.8", "arcade==3.3.3", "pyglet==2.1.19", "raylib==6.2.*", "numpy"),
    "ai": (
        "deap==1.4.*",
        "pygad",
        "tcod",
        "pyastar2d==1.1.*",
        "scikit-fuzzy==0.5.*",
        "scipy",
        "networkx",
        "packaging",
    ),
    "physics": ("pymunk==7.4.*", "numpy"),
    "box2d": ("box2d-python==0.1.2", "numpy"),
    "maps": ("pytmx==3.32",),
}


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
        stamp.write_text(str(packages))
    return python


def output_of(*command: object, **variables: str) -> str:
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONDONTWRITEBYTECODE": ""}
    words = [str(word) for word in command]
    done = subprocess.run(
        words, env=environment | variables, cwd=ROOT, capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(f"{' '.join(words)} failed:\n{done.stderr}")
    return done.stdout


def run_peer(environment: str, script: str, *arguments: object, **variables: str) -> Any:
    """The JSON line that a peers' script prints."""
    output = output_of(python_for(environment), SCRIPTS / script, *arguments, **variables)
    return json.loads(output.splitlines()[-1])


def time_ai_peers(scene: str) -> dict[str, float]:
    """The milliseconds that ai.py prints, by their labels."""
    output = output_of(python_for("ai"), SCRIPTS / "ai.py", scene)
    return {name: float(ms) for name, ms in re.findall(r"^(.+): ([\d.]+) ms", output, re.MULTILINE)}


def run_ours(module: str, *arguments: object, **variables: str) -> Any:
    """The JSON line that one of our scenes prints, from a fresh process."""
    output = output_of(sys.executable, "-m", f"benchmarks.{module}", *arguments, **variables)
    return json.loads(output.splitlines()[-1])


def load_script(name: str) -> ModuleType:
    """A peers' script as a module, so that glengine gets the very same scene and stopwatch."""
    spec = importlib.util.spec_from_file_location(f"peers_{name}", SCRIPTS / f"{name}.py")
    assert spec is not None and spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

"""Each sample draws the same under the Raspberry Pi's OpenGL as under this machine's."""

import json

import pytest
from support import python, read_png

from glengine.cli.games import samples

PLAYER = """
import json, sys, time, moderngl
import glengine as ge
from glengine.cli import main
from glengine.cli.games import samples

def run(app, frames):
    app.step(70 if app.size != (1280, 720) else 5)
    app.draw()
    gl = app._parts.screen.display.context.gl
    report["versions"].append(gl.version_code)
    report["errors"].append(gl.error)

def texture(gl, size, *others, **options):
    report["largest"] = max(report["largest"], *size)
    return make(gl, size, *others, **options)

report = {"versions": [], "errors": [], "largest": 0}
make, moderngl.Context.texture, ge.App.run = moderngl.Context.texture, texture, run
time.perf_counter = lambda: 0.0  # some samples show how long a search took
for name in samples():
    assert main(["play", name, "--headless", "--screenshot", f"{sys.argv[1]}/{name}.png"]) == 0
print(json.dumps(report))
"""
PI = {"MESA_GL_VERSION_OVERRIDE": "3.1", "MESA_GLSL_VERSION_OVERRIDE": "140"}


def test_every_sample(tmp_path):
    reports = {}
    for name, variables in (("pi", PI), ("own", {})):
        (tmp_path / name).mkdir()
        done = python("-c", PLAYER, tmp_path / name, unset=PI, **variables)
        assert done.returncode == 0, done.stderr
        reports[name] = json.loads(done.stdout.splitlines()[-1])
    if set(reports["pi"]["versions"]) != {310}:
        pytest.skip("this driver is not Mesa")
    assert reports["pi"]["largest"] <= 4096 and set(reports["pi"]["errors"]) == {"GL_NO_ERROR"}
    pictures = {n: [read_png(tmp_path / side / f"{n}.png") for side in reports] for n in samples()}
    assert [name for name, (pi, own) in pictures.items() if (pi != own).any()] == []

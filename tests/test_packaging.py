"""What it takes to build glengine elsewhere. `make test-install` really does so."""

import os
import shutil
import subprocess
import sys
import tarfile

import pytest
from support import ROOT, python

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it is for Debian's packages")


@pytest.mark.skipif(not (ROOT / ".git").exists() or not shutil.which("git"), reason="needs git")
def test_the_source_distribution_has_every_source(tmp_path):
    steps = ["egg_info", "--egg-base", tmp_path, "sdist", "--dist-dir", tmp_path]
    done = python("setup.py", "--quiet", *steps, cwd=ROOT)
    assert done.returncode == 0, done.stderr
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    command = ["git", "ls-files", "ext", "glengine", "shaders", "samples", "setup.py", "LICENSE"]
    assert set(subprocess.check_output(command, cwd=ROOT, text=True).splitlines()) - packed == set()


@on_linux
@pytest.mark.parametrize(
    ("programs", "is_needed"), [(["cc"], True), (["g++"], True), (["cc", "g++"], False)]
)
def test_the_set_up_asks_for_both_compilers(tmp_path, programs, is_needed):
    for name in programs:
        (tmp_path / name).touch(0o755)
    os.symlink(shutil.which("uname"), tmp_path / "uname")
    command = ["/bin/sh", ROOT / "scripts/build_packages.sh", sys.executable]
    said = subprocess.check_output(command, env={"PATH": str(tmp_path)}, text=True)
    assert ("build-essential" in said.split()) == is_needed

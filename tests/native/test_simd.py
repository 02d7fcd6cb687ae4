"""The vector kernels give the bits of the scalar ones, also by the branches that MSVC takes."""

import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

from glengine._ext.physics.contact_solver import widths

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no `cc`")


def digests(folder, *flags):
    source, program = Path(__file__).with_name("kernels.c"), folder / "kernels"
    usual = ["-std=c11", "-O1", "-ffp-contract=off", "-fno-strict-aliasing", f"-I{ROOT / 'ext'}"]
    subprocess.run(["cc", *usual, *flags, source, "-o", program, "-lm"], check=True)
    lines = subprocess.check_output([program], text=True).splitlines()
    return {int(width): tuple(sums) for width, *sums in map(str.split, lines)}


def test_every_width_agrees(tmp_path):
    found = digests(tmp_path)
    assert list(found) == widths() and len(set(found.values())) == 1


def test_msvc_gets_every_width_and_the_same_bits(tmp_path):
    if 8 not in widths():
        pytest.skip("needs AVX2")
    (tmp_path / "intrin.h").touch()
    found = digests(tmp_path, "-DAS_MSVC", f"-I{tmp_path}", "-mavx2", "-mxsave", "-pedantic-errors")
    assert list(found) == [1, 4, 8] and found == digests(tmp_path)

import json
import os
import re
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from support import glengine, noise, python, read_png

from glengine.cli import bench, doctor, main

NO_DISPLAY = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE")
NO_GL = {"__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent", "unset": NO_DISPLAY}
only_on_linux = pytest.mark.skipif(
    sys.platform != "linux", reason="only there can a variable take the display or OpenGL away"
)
GAME = """
import glengine as ge
from neighbour import SIZE

class Game(ge.Scene):
    def update(self, dt):
        {}
    def exit(self):
        print(self.world.tick, self.app.seed)

if __name__ == "__main__":
    ge.run(Game, size=SIZE, seed=5)
"""


def write_game(folder, update="pass"):
    (folder / "neighbour.py").write_text("SIZE = (40, 30)")
    (folder / "jeu é.py").write_text("\ufeff" + GAME.format(update), "utf-8", newline="\r\n")
    return folder / "jeu é.py"


@pytest.mark.gl
def test_play_overrides_the_games_own_options(tmp_path):
    shot = tmp_path / "shot.png"
    done = glengine(
        "play", write_game(tmp_path), "--headless", "--frames", 7, "--seed", 9, "--screenshot", shot
    )
    assert done.stdout.splitlines() == ["7 9", f"Saved a screenshot: {shot}"]
    assert read_png(shot).shape == (30, 40, 4)


def test_a_bug_in_a_game_shows_its_traceback(tmp_path):
    done = glengine("play", write_game(tmp_path, "1 / 0"), "--headless")
    assert done.returncode == 1 and "in update" in done.stderr and "ZeroDivision" in done.stderr


def test_the_list_of_samples(capsys):
    assert main(["play", "--list"]) == 0
    assert {"balls", "bunnymark", "shooter"} <= {
        line.split()[0] for line in capsys.readouterr().out.splitlines()
    }


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (["play", "shoter"], {}, "did you mean 'shooter'"),
        (["play", "gone.py"], {}, "gone.py does not exist"),
        *(
            pytest.param(["play", "balls", *more], options, message, marks=only_on_linux)
            for more, options, message in [
                ([], {"unset": NO_DISPLAY}, "there is no display"),
                (["--headless"], NO_GL, "OpenGL 3.1 is not available"),
                (["--headless"], {"MESA_GL_VERSION_OVERRIDE": "2.1"}, "3.1 is not available"),
            ]
        ),
        (["play", "balls", "--screenshot", "no/a.png"], {}, "does not exist"),
        (["map", "render", "gone.tmx", "a.png"], {}, "gone.tmx does not exist"),
        (["map", "render", "a.png", "level.tmx"], {}, "must end in .png"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, arguments, options, message):
    done = glengine(*arguments, cwd=tmp_path, **options)
    assert done.returncode == 1 and message in done.stderr and done.stderr.count("\n") == 1
    assert not os.listdir(tmp_path)


@pytest.mark.parametrize("arguments", [[], ["fly"], ["play", "--frames", "-1"], ["map"]])
def test_bad_usage_exits_with_2(arguments):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)


@pytest.mark.parametrize("system", ["linux", "win32", "darwin"])
def test_the_doctors_advice_suits_the_system(monkeypatch, capsys, system):
    monkeypatch.setattr(doctor, "sys", SimpleNamespace(platform=system))
    monkeypatch.setattr("glengine.text.system_fonts.having", lambda character: ())
    monkeypatch.setattr("glengine.audio.device._backends", list)
    assert not doctor.report("Fonts", doctor.check_fonts) + doctor.report("", doctor.check_sound)
    said = capsys.readouterr().out
    assert ("apt install" in said, "PipeWire" in said) == (system == "linux",) * 2


@pytest.mark.gl
@pytest.mark.skipif(sys.platform == "linux", reason="there a display may be lacking")
def test_the_doctor_draws_both_ways():
    said = glengine("doctor").stdout
    assert "ok       Headless OpenGL" in said and "ok       Window" in said


@pytest.mark.gl
@only_on_linux
def test_doctor():
    well = glengine("doctor", unset=NO_DISPLAY)
    assert well.returncode == 0 and "ok       Headless OpenGL" in well.stdout
    assert "missing  Window" in well.stdout
    ill = glengine("doctor", **NO_GL)
    assert ill.returncode == 1 and "apt install" in ill.stdout


def test_the_simulation_loads_no_graphics():
    program = (
        "import sys, glengine as ge; assert 'numpy' not in sys.modules; "
        "ge.World().step(); ge.App(ge.Scene, headless=True).step(); "
        "print({'moderngl', 'glfw', 'PIL'} & set(sys.modules))"
    )
    assert python("-c", program).stdout == "set()\n"


@pytest.mark.gl
def test_map_render_frames_offsets_and_keeps_transparency(tmp_path, capsys):
    tile = noise(700, 4)
    tile.save(tmp_path / "t.png")
    (tmp_path / "m.tmx").write_text(
        '<map width="3" height="1" tilewidth="700" tileheight="4">'
        '<tileset firstgid="1" tilewidth="700" tileheight="4"><image source="t.png"/></tileset>'
        '<layer offsetx="-3" offsety="2" opacity="0.2"><data encoding="csv">0,1,1</data></layer>'
        '<layer visible="0"><data encoding="csv">1,1,1</data></layer><objectgroup name="o"/></map>'
    )
    assert main(["map", "render", str(tmp_path / "m.tmx"), str(tmp_path / "m.png")]) == 0
    expected = np.zeros((6, 2103, 4))
    expected[2:, 700:2100] = np.tile(tile.pixels * (1, 1, 1, 0.2), (1, 2, 1))
    assert abs(read_png(tmp_path / "m.png") - expected).max() <= 1
    assert main(["map", "info", str(tmp_path / "m.tmx"), "--json"]) == 0
    about = json.loads(capsys.readouterr().out)
    assert about["size"] == [2100, 4] and [each.get("tiles") for each in about["layers"]] == [
        2,
        3,
        None,
    ]
    assert main(["map", "info", str(tmp_path / "m.tmx")]) == 0
    assert 'tile layer " 2": cells (3, 1), tiles 3, hidden' in capsys.readouterr().out


@pytest.mark.gl
def test_the_doctors_benchmark_reports_each_scene_and_the_standard_checksum(capsys, monkeypatch):
    monkeypatch.setattr(bench, "SECONDS", 0.01)
    assert main(["doctor", "--bench"]) == 0
    report = capsys.readouterr().out
    assert (
        len(re.findall(r"\d ms$", report, re.MULTILINE)) == 7 and "as on other machines" in report
    )

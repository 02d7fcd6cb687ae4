import ctypes
import os
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
from support import RED, ROOT, flat, python
from tones import sine, write

import glengine as ge
from glengine.cli import main, new
from glengine.cli.games import samples, samples_folder
from glengine.cli.hooks.usage import parts_used
from glengine.cli.menu import SIZE, Menu
from glengine.cli.pack import find_assets
from glengine.cli.trimming import trim_libraries


def test_a_new_game_passes_its_own_test_and_is_never_overwritten(tmp_path, capsys):
    folder = tmp_path / "我的 game"
    assert main(["new", str(folder)]) == 0
    assert "1 passed" in python("-m", "pytest", "-q", cwd=folder).stdout
    (folder / "main.py").write_text("mine")
    (folder / "test_main.py").unlink()
    assert main(["new", str(folder)]) == 1 and "already has main.py" in capsys.readouterr().err
    assert (folder / "main.py").read_text() == "mine" and not (folder / "test_main.py").exists()
    assert main(["new", str(folder / "main.py")]) == 1


def test_which_files_are_packed(tmp_path):
    wanted = ["art/B.PNG", "art/a.tmx", "art/b.fnt", "levels.csv", "locale/de.mo", "locale/zh.po"]
    others = [".env", "notes.txt", ".git/a.png", "dist/a.png", "env/pyvenv.cfg", "env/a.png"]
    for name in (*wanted, *others, "screenshot-20260101-000000.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "art/loop").symlink_to(tmp_path)
    assert sorted(path.as_posix() for path in find_assets(tmp_path, ["*.csv"])) == wanted
    with pytest.raises(ge.FileError, match=r"matches --include \*.cvs"):
        find_assets(tmp_path, ["*.cvs"])


def test_packing_refuses_before_it_starts(tmp_path, capsys):
    (tmp_path / "a.py").write_text("\n(")
    assert main(["pack", "shooter", "--output", str(tmp_path)]) == 1
    assert main(["pack", str(tmp_path / "a.py"), "--output", str(tmp_path / "out")]) == 1
    errors = capsys.readouterr().err.splitlines()
    assert "exists already" in errors[0] and "a.py, line 2" in errors[1]
    assert os.listdir(tmp_path) == ["a.py"]


@pytest.mark.gl
def test_the_menu_has_a_button_and_a_picture_for_each_sample():
    with ge.App(Menu("maze"), size=SIZE, headless=True) as app:
        buttons = app.scene._buttons
        assert sorted(button.text for button in buttons) == list(samples())
        assert all(button.rect.bottom < SIZE[1] for button in buttons)
        assert all((samples_folder() / f"art/pictures/{name}.webp").exists() for name in samples())
        assert app.screenshot()[100:470, 420:1010, :3].std() > 20
        app.input.press("enter")
        app.step()
        assert app.scene.chosen == "maze"


@pytest.mark.parametrize(
    ("system", "path", "shown"),
    [
        ("win32", r"C:\games\first\main.py", r"C:\games\first\main.py"),
        ("win32", r"Tom's game & co\main.py", r'''"Tom's game & co\main.py"'''),
        ("linux", "my game/main.py", "'my game/main.py'"),
    ],
)
def test_the_next_command_is_quoted_for_this_systems_shell(monkeypatch, system, path, shown):
    monkeypatch.setattr(new, "sys", SimpleNamespace(platform=system))
    assert new.quoted(path) == shown


def test_a_new_game_has_a_workflow_unless_it_had_one(tmp_path):
    assert main(["new", str(tmp_path / "a")]) == 0
    text = (tmp_path / "a" / new.WORKFLOW).read_text()
    assert all(word in text for word in ("windows-", "macos-", "ubuntu-", "glengine pack main.py"))
    (own := tmp_path / "b" / new.WORKFLOW).parent.mkdir(parents=True)
    own.write_text("mine")
    assert main(["new", str(tmp_path / "b")]) == 0 and own.read_text() == "mine"


@pytest.mark.parametrize(
    ("code", "parts"),
    [
        ("class A:\n def f(self): return ', '.join(self.net.position), text.find('x')", ""),
        ("def f(self): self.audio.play(self.assets.sound('a.wav'))", "sound"),
        ("self.assets.preload(names)", "sound"),
        ("from glengine.audio import Sound", "sound"),
        ("def f():\n return lambda: ge.net.fetch(', '.join(parts))", "http"),
        ("ge.net.host('game')", "peers"),
        ("via = ge.net.Internet('example.com')", "peers internet"),
        ("from glengine.net import Internet", "http peers internet"),
        ("title = 'Internet'", ""),
        ("app.play_online(Duel, connection)", "peers"),
        ("n = ge.net\nn.host()", "http peers"),
        ("from glengine import net as n", "http peers"),
        ("from glengine.net import *", "http peers"),
        ("import glengine.net", "http peers"),
        ("getattr(ge, 'net')", "http peers"),
    ],
)
def test_what_a_games_code_uses(code, parts):
    assert parts_used([compile(code, "game.py", "exec")]) == set(parts.split())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux's libraries are stripped")
def test_a_library_loses_its_symbols_and_still_loads(tmp_path):
    names = (f"int f{n}(int x) {{ return x + {n}; }}" for n in range(1500))
    (tmp_path / "a.c").write_text("\n".join(names))
    subprocess.run(["cc", "-shared", "-fPIC", "-g", "a.c", "-o", "a.so"], cwd=tmp_path, check=True)
    (tmp_path / "broken.so").write_bytes(junk := bytes(200_000))
    for name in ("libX11.so.6", "libXau-1a2b.so.6"):
        (tmp_path / name).touch()
    before = (tmp_path / "a.so").stat().st_size
    trim_libraries(tmp_path)
    assert (tmp_path / "a.so").stat().st_size < 0.7 * before
    assert ctypes.CDLL(str(tmp_path / "a.so")).f77(1) == 78
    assert (tmp_path / "broken.so").read_bytes() == junk
    assert sorted(os.listdir(tmp_path)) == ["a.c", "a.so", "broken.so", "libXau-1a2b.so.6"]


@pytest.mark.skipif(sys.platform == "linux", reason="there the packed shooter is played instead")
def test_a_packed_game_has_its_files_its_sound_and_the_network(tmp_path):
    (source := tmp_path / "jeu é").mkdir()
    shutil.copyfile(ROOT / "tests/programs/uses_everything.py", source / "main.py")
    flat(9, 9, RED).save(source / "red.png")
    write(source / "tone.ogg", sine(440, 3, 22050), 22050)
    assert main(["pack", str(source / "main.py"), "--output", str(tmp_path / "out")]) == 0
    shutil.rmtree(source)
    subprocess.run([tmp_path / "out/jeu é", tmp_path / "outcome"], check=True, timeout=300)
    assert (tmp_path / "outcome").read_text() == repr((list(RED), True, "hello", 1, True))

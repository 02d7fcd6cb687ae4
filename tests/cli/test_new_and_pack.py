import os

import pytest
from support import python

import glengine as ge
from glengine.cli import main
from glengine.cli.games import samples, samples_folder
from glengine.cli.menu import SIZE, Menu
from glengine.cli.pack import find_assets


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
    wanted = ["art/B.PNG", "art/a.tmx", "levels.csv"]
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

"""The manual's examples run, and it mentions every public name."""

import re

import pytest
from support import ROOT, python

import glengine as ge

PAGES = [ROOT / "README.md", *sorted({*ROOT.glob("docs/*.md")} - {ROOT / "docs/reference.md"})]
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in PAGES
    if page.name not in ("tutorial.md", "adventure.md")
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}


@pytest.mark.gl
@pytest.mark.filterwarnings("ignore:Could not import matplotlib")  # says cma
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    (file := tmp_path / "example.py").write_text(EXAMPLES[name], "utf-8")  # for its scripts
    exec(compile(EXAMPLES[name], file, "exec"), names)
    if name.startswith("README"):
        with ge.App(names["Play"], headless=True) as app:
            app.input.press("mouse_left")
            app.run(10)
            assert len(app.scene.world.all(names["Ball"])) == 10


def test_the_tutorial_is_a_short_game_that_passes_its_test(tmp_path):
    text = (ROOT / "docs/tutorial.md").read_text("utf-8")
    *parts, test = re.findall(r"```python\n(.*?)```", text, re.S)
    (tmp_path / "main.py").write_text(game := "\n\n".join(parts))
    (tmp_path / "test_main.py").write_text(test)
    assert f"in {game.count(chr(10))} lines" in text and game.count("\n") < 80
    assert "1 passed" in python("-m", "pytest", "-q", cwd=tmp_path).stdout


def test_the_adventure_tutorial_passes_its_test(tmp_path):
    text = (ROOT / "docs/adventure.md").read_text("utf-8")
    maps, *parts, test = re.findall(r"```python\n(.*?)```", text, re.S)
    for name, code in {"make_maps": maps, "main": "\n\n".join(parts), "test_main": test}.items():
        (tmp_path / f"{name}.py").write_text(code)
    assert python("make_maps.py", cwd=tmp_path).returncode == 0
    done = python("-m", "pytest", "-q", "-W", "error", cwd=tmp_path)
    assert "1 passed" in done.stdout, done.stdout


def test_every_public_name_is_mentioned():
    text = " ".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in ge.__all__ if not re.search(rf"\bge\.{name}\b", text)] == []

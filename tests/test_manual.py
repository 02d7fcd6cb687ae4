"""The manual's examples run, and it mentions every public name."""

import re

import pytest
from support import ROOT

import glengine as ge

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.S))
}


@pytest.mark.gl
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    exec(compile(EXAMPLES[name], name, "exec"), names)
    if name.startswith("README"):
        with ge.App(names["Play"], headless=True) as app:
            app.input.press("mouse_left")
            app.run(10)
            assert len(app.scene.world.all(names["Ball"])) == 10


def test_every_public_name_is_mentioned():
    text = " ".join(page.read_text("utf-8") for page in PAGES)
    assert [name for name in ge.__all__ if not re.search(rf"\bge\.{name}\b", text)] == []

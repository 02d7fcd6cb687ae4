import gc
import json
import sys
import weakref

import numpy as np
import pytest
from support import ROOT, python

import glengine as ge


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_hundreds_of_scenes_that_load_images_and_text_level_off(tmp_path):
    # Without the threshold, malloc keeps textures that were freed, more or less by chance.
    script = ROOT / "tests/programs/switches.py"
    done = python(script, tmp_path, 400, MALLOC_MMAP_THRESHOLD_="131072")
    assert done.returncode == 0, done.stderr
    megabytes, objects = np.array(json.loads(done.stdout)).T
    # The second half loads 52 MB more, and makes 1,000 more GL objects.
    assert megabytes[20:].max() < megabytes[:20].max() + 20
    assert objects[20:].max() <= objects[:20].max() + 30 < 200


def test_a_scene_that_was_played_for_a_while_is_freed_by_the_next_switch():
    with ge.App(ge.Scene, headless=True) as app:
        gc.disable()
        try:
            app.step(600)
            played = weakref.ref(app.scene)
            app.switch(ge.Scene)
            app.step()
            app.switch(ge.Scene)
            assert played() is None
        finally:
            gc.enable()

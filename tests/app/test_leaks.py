import json
import sys

import numpy as np
import pytest
from support import ROOT, python


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_a_thousand_scenes_that_load_images_and_text_level_off(tmp_path):
    # Without the threshold, malloc keeps textures that were freed, more or less by chance.
    script = ROOT / "tests/programs/switches.py"
    done = python(script, tmp_path, 1000, MALLOC_MMAP_THRESHOLD_="131072")
    assert done.returncode == 0, done.stderr
    megabytes, objects = np.array(json.loads(done.stdout)).T
    # The second half loads 130 MB more, and makes 2,500 more GL objects.
    assert megabytes[50:].max() < megabytes[:50].max() + 20
    assert objects[50:].max() <= objects[:50].max() + 30 < 200

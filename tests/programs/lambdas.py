"""Lambdas that Pythons compile differently. As a program, it adds this Python's marks to a fixture.

The fixture holds their lines, so nothing here may move.
"""

import json
import runpy
import sys
from pathlib import Path

TESTS = Path(__file__).parents[1]
FIXTURE = TESTS / "snapshots/lambda-marks.json"


def make(me):
    return [
        lambda: me.hit(3),
        lambda: me.hit(4),
        lambda: me.hit(-1, 300, 2.5, True),
        lambda: me.hit(2 * 8, "x" * 2, 1 << 20),
        lambda: me.move((1, 0)),
        lambda: me.move((0, 1)),
        lambda: me.spawn(speed=2, armed=False, name=""),
        lambda: me.spawn(size=2, armed=False, name=""),
        lambda: [each.hit(7) for each in me.foes if each.health > 0],
        lambda: {each.name: 1 for each in me.foes[2:]},
        lambda: any(each.health < 5 for each in me.foes),
        lambda: me.log({"kind": "hit", "damage": 9}),
        lambda: me.position[:, 1] * 0.5,
        lambda: f"{me.score:05} points" if me.state in {"won", "lost"} else None,
        lambda: me.after(1, lambda: me.hit(8)),
        *(lambda: me.x > 10, lambda: me.x < 10),
    ]


if __name__ == "__main__":
    marks_of = runpy.run_path(TESTS.parent / "glengine/world/snapshots/fingerprints.py")["marks_of"]
    known = json.loads(FIXTURE.read_text()) if FIXTURE.exists() else {}
    known.setdefault(f"3.{sys.version_info.minor}", [marks_of(f.__code__) for f in make(None)])
    rows = (f"{json.dumps(version)}: {json.dumps(marks)}" for version, marks in known.items())
    FIXTURE.write_text("{\n" + ",\n".join(rows) + "\n}\n")

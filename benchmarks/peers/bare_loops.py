"""Times a loop in kernels.pyx, which has to be compiled and on the path: bare_loops LOOP COUNT."""

import json
import sys
import time
from collections.abc import Callable

import kernels
import moderngl
import numpy as np


def thread_time(work: Callable[[], object], repeats: int) -> float:
    start = time.thread_time()
    for _ in range(repeats):
        work()
    return (time.thread_time() - start) / repeats * 1e3


def sprites(count: int) -> float:
    """To move, pack and upload them."""
    egl = {"backend": "egl"}
    context = moderngl.create_context(310, standalone=True, share=False, **egl)  # type: ignore[arg-type]
    x, y, vx, vy = (random.random((4, count)) * [[1280], [720], [4], [4]]).astype("f4")
    packed = np.zeros((count, 8), "f4")
    buffer = context.buffer(reserve=packed.nbytes, dynamic=True)

    def frame() -> None:
        kernels.move_and_pack(x, y, vx, vy, packed)
        buffer.write(packed)

    return thread_time(frame, 50)


def gas(count: int) -> float:
    side, columns = (count * np.pi * 0.25 / 0.3) ** 0.5, int(count**0.5) + 1
    index, angle = np.arange(count), random.random(count) * 2 * np.pi
    x, y = (index % columns + 0.5) * side / columns, (index // columns + 0.5) * side / columns
    balls = np.column_stack([x, y, 10 * np.cos(angle), 10 * np.sin(angle)]).astype("f4")
    head, link = np.zeros((int(side) + 4) ** 2, "i4"), np.zeros(count, "i4")
    return thread_time(lambda: kernels.gas(balls, side, head, link), 600)


if __name__ == "__main__":
    random = np.random.default_rng(1)
    print(json.dumps({"sprites": sprites, "gas": gas}[sys.argv[1]](int(sys.argv[2]))))

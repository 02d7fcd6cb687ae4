# cython: boundscheck=False, wraparound=False, cdivision=True, language_level=3
"""Bare loops with no engine around them: the least that glengine's work could cost."""


def move_and_pack(float[::1] x, float[::1] y, float[::1] vx, float[::1] vy, float[:, ::1] out):
    """Moves and bounces sprites, and writes a rectangle and texture coordinates for each."""
    cdef Py_ssize_t i
    for i in range(x.shape[0]):
        x[i] += vx[i]
        y[i] += vy[i]
        if x[i] < 0 or x[i] > 1280:
            vx[i] = -vx[i]
        if y[i] < 0 or y[i] > 720:
            vy[i] = -vy[i]
        out[i, 0], out[i, 1], out[i, 2], out[i, 3] = x[i], y[i], 8, 8
        out[i, 4], out[i, 5], out[i, 6], out[i, 7] = 0, 0, 1, 1


def gas(float[:, ::1] balls, float side, int[::1] head, int[::1] link):
    """One step. A ball is x, y, vx and vy. `head` and `link` are a grid of linked lists."""
    cdef int count = balls.shape[0], columns = <int>side + 3, i, j, axis, cell, dx, dy
    cdef float nx, ny, squared, push
    head[:] = -1
    for i in range(count):
        for axis in range(2):
            balls[i, axis] += balls[i, axis + 2] / 60
            if (balls[i, axis] < 0.5 and balls[i, axis + 2] < 0) or (
                balls[i, axis] > side - 0.5 and balls[i, axis + 2] > 0
            ):
                balls[i, axis + 2] = -balls[i, axis + 2]
        cell = (<int>balls[i, 1] + 1) * columns + <int>balls[i, 0] + 1
        for dy in range(-1, 2):
            for dx in range(-1, 2):
                j = head[cell + dy * columns + dx]
                while j >= 0:
                    nx = balls[j, 0] - balls[i, 0]
                    ny = balls[j, 1] - balls[i, 1]
                    squared = nx * nx + ny * ny
                    push = (balls[i, 2] - balls[j, 2]) * nx + (balls[i, 3] - balls[j, 3]) * ny
                    if 0 < squared < 1 and push > 0:
                        push /= squared
                        balls[i, 2] -= push * nx
                        balls[i, 3] -= push * ny
                        balls[j, 2] += push * nx
                        balls[j, 3] += push * ny
                    j = link[j]
        link[i] = head[cell]
        head[cell] = i

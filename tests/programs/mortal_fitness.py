"""A fitness for process pools, which kills the worker that runs it while there are tokens left."""

import os
import signal

offset = 0


def set_offset(value):
    global offset
    offset = value


def fitness(x, tokens=None):
    for token in sorted(tokens.iterdir()) if tokens and x[0, 0] > 0 else ():
        try:
            token.unlink()
        except OSError:  # another worker took it
            continue
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
    return abs(x - offset).sum(axis=1)

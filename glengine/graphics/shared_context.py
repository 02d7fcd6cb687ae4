"""A headless context and renderer that all of a thread's painters share."""

import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager

from glengine.graphics.compositor import Target
from glengine.graphics.context import Context
from glengine.graphics.offscreen import offscreen_target, release_target
from glengine.graphics.renderer import Renderer

MAX_TARGETS = 8  # of different sizes, which are kept for the next call


class SharedContext:
    """It closes when its thread ends."""

    def __init__(self) -> None:
        self.context = Context.headless()
        self._renderers: dict[bool, Renderer] = {}
        self._targets: dict[tuple[int, int], Target] = {}
        weakref.finalize(self, _close, self.context, threading.get_ident()).atexit = False

    def renderer(self, *, pixel_art: bool) -> Renderer:
        if pixel_art not in self._renderers:
            self._renderers[pixel_art] = Renderer(self.context.gl, pixel_art=pixel_art)
            self._renderers[pixel_art].is_lasting = True
        return self._renderers[pixel_art]

    def target(self, size: tuple[int, int]) -> Target:
        target = self._targets.pop(size, None) or offscreen_target(self.context.gl, size)
        if len(self._targets) == MAX_TARGETS:
            release_target(self._targets.pop(next(iter(self._targets))))
        self._targets[size] = target
        return target


_threads = threading.local()


@contextmanager
def shared_context() -> Iterator[SharedContext]:
    """Makes it current, and afterwards whichever was before: an app may be in a frame."""
    before = Context.current()
    try:
        if not hasattr(_threads, "shared"):
            _threads.shared = SharedContext()
        _threads.shared.context.activate()
        yield _threads.shared
    finally:
        if before is not None and not before.is_inherited:
            before.activate()


def _close(context: Context, thread: int) -> None:
    if threading.get_ident() == thread:
        context.close()

"""Drivers other than Mesa get a buffer orphaned before it is rewritten."""

import moderngl
import numpy as np
import pytest
from support import noise

import glengine as ge
from glengine.graphics import quads

pytestmark = pytest.mark.gl


class Busy(ge.Scene):
    """A crowd, a shape, and a ring of particles that is all new in each."""

    def start(self):
        places = np.random.default_rng(1).uniform(0, 96, (17_000, 2))
        self.world.spawn_many(
            ge.Entity, len(places), image=noise(2, 2), position=places, velocity=(60, 0)
        )
        self.sparks = self.add_layer(ge.ParticleLayer("sparks", capacity=64, lifetime=9))

    def update(self, dt):
        self.sparks.burst((20 * self.world.tick, 40), 70)

    def draw(self, canvas):
        canvas.circle((10 * self.world.tick, 80), 8, color="red")


def test_each_rewrite_is_orphaned_and_the_pictures_are_the_same(monkeypatch):
    calls = []

    def spy(name, real):
        def method(buffer, *arguments):
            calls.append((name, buffer.glo))
            real(buffer, *arguments)

        monkeypatch.setattr(moderngl.Buffer, name, method)

    spy("orphan", moderngl.Buffer.orphan)
    spy("write", moderngl.Buffer.write)

    def film(mesa):
        calls.clear()
        monkeypatch.setattr(quads, "is_mesa", lambda gl: mesa)
        with ge.App(Busy, size=(96, 96), headless=True) as app:
            return [app.step() or app.screenshot() for _ in range(3)]

    plain, writes = film(True), calls[:]
    assert {name for name, _ in writes} == {"write"} and len(writes) >= 9
    assert np.array_equal(film(False), plain) and not np.array_equal(plain[0], plain[1])
    assert calls == [(name, buffer) for _, buffer in writes for name in ("orphan", "write")]


def test_mesa_is_told_from_other_drivers(stage):
    gl = stage()._parts.screen.open_display().context.gl
    assert quads.is_mesa(gl) == ("Mesa" in gl.info["GL_VERSION"])

"""Runs that have to come out the same on every CPU. As a program, it remakes their fixtures.

Do that on ARM64, so that ordinary runs of the tests compare the two:
PYTHONSAFEPATH=1 PYTHONPATH=tests build/arm/python tests/programs/portable.py
"""

import json
import platform
import zlib
from pathlib import Path

import numpy as np

import glengine as ge
from glengine.samples.evolve.cars import Cars
from glengine.samples.evolve.training import Training
from glengine.samples.evolve.walkers import Walkers
from glengine.samples.shooter import play, records

FOLDER = Path(__file__).parents[1] / "portable"


class Heaped(ge.Entity):
    body = "dynamic"


class Rambler(ge.Entity):
    pass


class Learner(ge.Entity):
    run: ge.ai.Evolution
    brain: ge.ai.Network


def heap():
    """Every kind of shape, joints, a character and a child."""
    world = ge.World(gravity=(0, 700), bounds=(0, 0, 500, 900), seed=5)
    wedge, ell = [(0, -9), (9, 7), (-9, 7)], [(0, 0), (16, 0), (16, 6), (6, 6), (6, 16), (0, 16)]
    shapes = [ge.Circle(7), ge.Box(16, 10), ge.Capsule(20, 8), ge.Polygon(wedge), ge.Polygon(ell)]
    things = [
        world.spawn(
            Heaped,
            shape=shapes[n % 5],
            position=(30 + 29 * (n % 15), 860 - 30 * (n // 15)),
            velocity=world.random.direction() * 90,
            angle=world.random.uniform(0, 360),
            restitution=n % 3 * 0.4,
        )
        for n in range(240)
    ]
    for first, second in zip(things[::12], things[1::12], strict=True):
        ge.physics.RevoluteJoint(first, second, first.position.lerp(second.position, 0.5))
    hero = world.spawn(
        ge.Character, shape=ge.Capsule(14, 24), position=(250, 200), velocity=(40, 0)
    )
    world.spawn(Rambler, parent=things[7], local_position=(9, 4))
    world.tween(hero, 3, alpha=0, ease="elastic_out")
    return world


def physics():
    (world := heap()).step(300)
    return world.checksum()


def genetic():
    def saddle(x):
        return (x[:, 0] - 1) * (x[:, 0] - 1) + 9 * (x[:, 1] - x[:, 0] * x[:, 0]) ** 2

    runs = [
        ge.ai.minimize(saddle, [(-3, 3)] * 2, selection=s, seed=1)
        for s in ("roulette", "boltzmann")
    ]
    runs += [ge.ai.minimize(name, [(-5, 5)] * 2, seed=2) for name in ("rosenbrock", "shubert")]
    return digest(*(part for run in runs for part in (run.x, run.history)))


def paths():
    walkable = ge.Random(3).random((48, 48)) > 0.25
    walkable[:3, :3] = walkable[-3:, -3:] = True
    grid, world = ge.ai.Grid(walkable, cell_size=10), ge.World(seed=4)
    exact, evolved = grid.find_path((0, 0), (47, 47)), grid.evolve_path((0, 0), (47, 47), seed=1)
    field = grid.flow_field((47, 47))
    world.spawn_many(Rambler, 400, position=world.random.uniform(0, 480, (400, 2)))
    world.steer(Rambler, speed=60, acceleration=300, follow=field, separation=8)
    world.step(200)
    distance = np.nan_to_num(field.distance, posinf=-1)
    return digest(exact.cells, [exact.length], evolved.cells, distance, world.all(Rambler).position)


def crowds():
    """Two crowds of mixed sizes that avoid each other through a door, and come to rest."""
    grid, world = ge.ai.Grid(np.ones((20, 40), bool), cell_size=16), ge.World(seed=6)
    grid[19:21, :9] = grid[19:21, 12:] = False
    for left, goal in ((30, (34, 10)), (400, (5, 10))):
        for radius in (5, 12):
            places = world.random.uniform((left, 30), (left + 200, 290), (90 // radius, 2))
            units = world.spawn_many(Rambler, len(places), position=places, shape=ge.Circle(radius))
            world.steer(units, speed=90, follow=grid.flow_field(goal, radius=radius), avoid=True)
    world.step(900)
    return world.checksum()


def networks():
    """Each activation, through every width of the kernel."""
    random, outputs = ge.Random(7), []
    for name in ("tanh", "sigmoid", "relu", "linear"):
        network = ge.ai.Network([9, 47, 31, 3], activation=name, output=name)
        weights = random.uniform(-1, 1, (37, network.weight_count))
        outputs.append(network(random.uniform(-4, 4, (37, 9)), weights))
    return digest(*outputs)


def classroom():
    """A world with rocks, and a learner whose run has not begun."""
    world, brain = ge.World(bounds=(0, 0, 400, 400), seed=8), ge.ai.Network([5, 6, 3])
    places = world.random.uniform(0, 400, (30, 2))
    world.spawn_many(ge.Entity, 30, position=places, shape=ge.Box(20, 9), angle=places[:, 0])
    bounds = [(-2, 2)] * brain.weight_count
    run = ge.ai.Evolution(None, bounds, maximize=True, population=24, generations=8, elite=2)
    world.spawn(Learner, run=run, brain=brain)
    return world


def teach(world, generations):
    """Ramblers learn to keep their distance, by their rays."""
    (learner,), ramblers = world.all(Learner), world.all(Rambler)
    for _ in range(generations):
        genes, scores = learner.run.ask(), np.zeros(24)
        world.spawn_many(Rambler, 24, position=(200, 200))
        for _ in range(40):
            seen = world.cast_fans(ramblers, [-70, -25, 0, 25, 70], 150) / 150
            moves = 200 * learner.brain(seen, genes)
            ramblers.velocity, ramblers.angular_velocity = moves[:, :2], moves[:, 2]
            scores += seen.min(axis=1)
            world.step()
        ramblers.destroy()
        learner.run.tell(scores)
        learner.brain.weights = learner.run.result.x
    return digest(learner.run.result.history, learner.brain.weights)


def learning():
    return teach(classroom(), 8)


def champions():
    """The best car and walker of a batch, each with the score that it then gets alone."""
    scores = []
    for kind in (Cars, Walkers):
        training, alone = Training(kind, "boltzmann", 1), kind(1)
        while len(training.best) < 2:
            training.tick()
        best = training.run.result
        while alone.step(best.x[None]) and alone.copies.tick[0] < kind.ticks:
            pass
        scores += float(best.value), float(alone.scores[0])
    return scores


def shooter(**options):
    """To past its first fortress."""
    with ge.App(
        play.Play(records.Records(), demo=True), size=(640, 768), headless=True, **options
    ) as app:
        game = app.scene
        app.step(3600)
        app.input.press("left")
        app.input.press("space")
        app.step(120)
        return game.score, game.world.checksum()


def digest(*arrays):
    return zlib.crc32(b"".join(np.asarray(each, "<f8").tobytes() for each in arrays))


RUNS = {
    run.__name__: run for run in (physics, genetic, paths, crowds, networks, learning, champions)
}

if __name__ == "__main__":
    results = {"made on": platform.machine()} | {name: run() for name, run in RUNS.items()}
    results["shooter"] = shooter(seed=1, record=FOLDER / "shooter.replay")
    (world := heap()).step(150)
    (FOLDER / "heap.snapshot").write_bytes(world.snapshot())
    teach(world := classroom(), 3)
    if not (FOLDER / "learner.snapshot").exists():  # its layout has to go on opening
        (FOLDER / "learner.snapshot").write_bytes(world.snapshot())
    (FOLDER / "results.json").write_text(json.dumps(results, indent=1) + "\n")

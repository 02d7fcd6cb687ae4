"""Whatever is solid and moves carries, pushes and crushes, however it is moved."""

import numpy as np
import pytest
from support import flat

import glengine as ge

WAYS = ["velocity", "tween", "assignment", "array", "static", "parent", "tweened parent", "layer"]
PUT = [way for way in WAYS if way != "velocity"]
TILESET = ge.Tileset(flat(16, 16), (16, 16))
SHAPES = [
    ge.Box(20, 20),
    ge.Capsule(30, 20),
    ge.Polygon([(-10, 10), (10, 10), (6, -10), (-6, -10)]),
]


class Crate(ge.Entity):
    shape = ge.Box(20, 20)
    body = "dynamic"


class Hero(ge.Character):
    shape = ge.Box(20, 20)
    crushes: int = 0

    @ge.on(ge.events.Crushed)
    def count(self, event):
        self.crushes += 1


class Lift(ge.Entity):
    body = "kinematic"


class Mover:
    """A box of whole tiles, which moves at `velocity` once it is started."""

    def __init__(self, world, way, centre, size, one_way=False):
        self.world, self.way, self.velocity = world, way, ge.Vec2()
        self.corner = ge.Vec2(*size) / 2 if way == "layer" else ge.Vec2()
        if way == "layer":
            cells = np.ones((size[1] // 16, size[0] // 16), int)
            self.thing = ge.TileLayer(
                "lift", TILESET, cells, solid=True, one_way=one_way, position=centre - self.corner
            )
            world.add_tiles(self.thing)
            return
        fields = {"shape": ge.Box(*size), "one_way": one_way}
        if "parent" in way:
            self.thing = world.spawn(ge.Entity, position=centre)
            world.spawn(Lift, parent=self.thing, **fields)
        else:
            body = "static" if way == "static" else "kinematic"
            self.thing = world.spawn(Lift, position=centre, body=body, **fields)

    @property
    def position(self):
        return self.thing.position + self.corner

    def start(self, velocity):
        self.velocity = ge.Vec2(*velocity)
        if self.way in ("velocity", "parent"):
            self.thing.velocity = velocity
        elif "tween" in self.way:
            self.world.tween(self.thing, 100, position=self.position + self.velocity * 100)

    def step(self, ticks=1):
        for _ in range(ticks):
            if self.way == "array":
                self.world.all(Lift).position += tuple(self.velocity / 60)
            elif self.way in ("assignment", "static", "layer"):
                self.thing.position += self.velocity / 60
            self.world.step()


def ground(world, y=0, **fields):
    return world.spawn(
        ge.Entity, shape=ge.Box(8000, 20), body="static", position=(0, y + 10), **fields
    )


def wall(world, left):
    return world.spawn(ge.Entity, shape=ge.Box(4, 400), body="static", position=(left + 2, 0))


@pytest.mark.parametrize("velocity", [(0, -200), (0, 200), (500, 0), (-900, -900), (3, -3)])
@pytest.mark.parametrize("way", PUT)
def test_riders_keep_their_seats(way, velocity):
    world = ge.World(gravity=(0, 900))
    lift = Mover(world, way, (0, 8), (320, 16))
    riders = [
        *(world.spawn(Crate, shape=s, position=(40 * i, -10)) for i, s in enumerate(SHAPES)),
        *(world.spawn(Crate, position=(-40, -10 - 20 * i)) for i in range(3)),
        *(world.spawn(Hero, position=(-80, -10 - 20 * i)) for i in (2, 0, 1)),
        *(
            world.spawn(kind, position=(-120, -10 - 20 * i))
            for i, kind in enumerate([Crate, Hero] * 2)
        ),
        *(world.spawn(Hero, position=(110 + 20 * i, -10)) for i in range(2)),
    ]
    lift.step(60)
    seats = [rider.position - lift.position for rider in riders]
    lift.start(velocity)
    for _ in range(120):
        lift.step()
        for rider, seat in zip(riders, seats, strict=True):
            assert (rider.position - lift.position - seat).length < 0.3
            assert rider.velocity.length < 5


@pytest.mark.parametrize("velocity", [(0, -200), (0, 200), (300, -100)])
def test_a_stack_of_characters_rides_a_velocity(velocity):
    world = ge.World(gravity=(0, 900))
    lift = Mover(world, "velocity", (0, 8), (320, 16))
    riders = [world.spawn(Hero, position=(0, -10 - 20 * i)) for i in (1, 2, 0)]
    riders.append(world.spawn(Crate, position=(0, -70)))
    lift.step(10)
    seats = [rider.position - lift.position for rider in riders]
    lift.start(velocity)
    lift.step(120)
    for rider, seat in zip(riders, seats, strict=True):
        assert (rider.position - lift.position - seat).length < 0.3


@pytest.mark.parametrize("kind", [Crate, Hero])
@pytest.mark.parametrize("one_way", [False, True])
@pytest.mark.parametrize("speed", [60, 2400])
@pytest.mark.parametrize("way", WAYS)
def test_what_falls_lands_on_a_rising_lift(way, speed, one_way, kind):
    world = ge.World(gravity=(0, 900))
    lift = Mover(world, way, (0, 8), (1280, 16), one_way)
    fallers = [world.spawn(kind, position=(30 * i - 600, -40 - 2.3 * i)) for i in range(40)]
    lift.step()
    lift.start((0, -speed))
    lift.step(90)
    for faller in fallers:
        assert faller.y == pytest.approx(lift.position.y - 18, abs=0.3)


@pytest.mark.parametrize(
    "kinds", [[Hero] * 6, [Crate] * 6, [Crate, Hero, Hero], [Hero, Crate, Hero]]
)
@pytest.mark.parametrize("gravity", [0, 900])
@pytest.mark.parametrize("speed", [90, 900])
@pytest.mark.parametrize("way", WAYS)
def test_a_wall_moves_a_row(way, speed, gravity, kinds):
    world = ge.World(gravity=(0, gravity))
    ground(world)
    pusher = Mover(world, way, (-8, -33), (16, 64))
    row = [world.spawn(kind, position=(15 + 23 * i, -10)) for i, kind in enumerate(kinds)]
    pusher.step(5)
    pusher.start((speed, 0))
    pusher.step(90)
    edges = [pusher.position.x - 2, *(each.x for each in row)]
    assert min(np.diff(edges)) > 19
    if way != "velocity":  # which gives a crate speed
        assert max(np.diff(edges)) < 21
        assert max(each.velocity.length for each in row) < 5
    assert not any(each.crushes for each in row if isinstance(each, Hero))


@pytest.mark.parametrize("kinds", [[Hero] * 3, [Crate] * 3, [Crate, Hero, Crate]])
@pytest.mark.parametrize("way", PUT)
def test_a_low_wall_moves_a_stack(way, kinds):
    world = ge.World(gravity=(0, 900))
    ground(world)
    pusher = Mover(world, way, (-30, -9), (16, 16))
    stack = [world.spawn(kind, position=(0, -10 - 20 * i)) for i, kind in enumerate(kinds)]
    pusher.step(5)
    pusher.start((200, 0))
    pusher.step(90)
    assert [each.x - pusher.position.x for each in stack] == pytest.approx([18] * 3, abs=0.5)


@pytest.mark.parametrize("between", [None, Hero, Crate])
@pytest.mark.parametrize("speed", [10, 200, 3000])
@pytest.mark.parametrize("way", WAYS)
def test_a_character_is_crushed_once_and_never_goes_through_the_wall(way, speed, between):
    world = ge.World(gravity=(0, 900))
    ground(world)
    wall(world, 50)
    pusher = Mover(world, way, (-48, -49), (96, 96))
    row = [world.spawn(kind, position=(x, -10)) for kind, x in ((between, 15), (Hero, 38)) if kind]
    heroes = [each for each in row if isinstance(each, Hero)]
    pusher.step(5)
    pusher.start((speed, 0))
    while pusher.position.x + 48 < 50 - 20 * len(row) + 14:
        if pusher.position.x + 48 <= 50 - 20 * len(row):
            assert not heroes[0].crushes
        pusher.step()
        assert all(each.x <= 40.001 for each in heroes)
    assert heroes[0].crushes == 1


@pytest.mark.parametrize("height", [1, 2])
@pytest.mark.parametrize("way", WAYS)
def test_a_lift_crushes_against_a_ceiling_unless_it_is_one_way(way, height):
    for one_way in (False, True):
        world = ge.World(gravity=(0, 900))
        ground(world, -100)
        lift = Mover(world, way, (0, 8), (320, 16), one_way)
        stack = [world.spawn(Hero, position=(0, -10 - 20 * i)) for i in range(height)]
        lift.step(5)
        lift.start((0, -60))
        lift.step(80 - 20 * height)
        assert not any(hero.crushes for hero in stack)
        lift.step(6)
        assert sum(hero.crushes for hero in stack) == (not one_way)
        assert all(hero.y >= -70.001 for hero in stack)


@pytest.mark.parametrize("kind", [Crate, Hero])
@pytest.mark.parametrize("way", PUT)
def test_a_wall_scrapes_a_row_off_a_platform_without_crushing(way, kind):
    world = ge.World(gravity=(0, 900))
    world.spawn(ge.Entity, shape=ge.Box(4, 100), body="static", position=(102, -51))
    lift = Mover(world, way, (0, 8), (1280, 16))
    row = [world.spawn(kind, position=(25 * i, -10)) for i in range(3)]
    lift.step(5)
    lift.start((120, 0))
    lift.step(120)
    assert [each.x for each in row] == pytest.approx([50, 70, 90], abs=0.5)
    assert not any(getattr(each, "crushes", 0) for each in row)


@pytest.mark.parametrize("gravity", [0, 900])
@pytest.mark.parametrize("seed", range(4))
def test_an_assigned_paddle_never_launches_its_ball(seed, gravity):
    rng = np.random.default_rng(seed)
    world = ge.World(gravity=(0, gravity), bounds=(0, 0, 400, 400))
    paddle = world.spawn(Lift, shape=ge.Box(80, 16), position=(200, 360), friction=0)
    ball = world.spawn(
        Crate,
        shape=ge.Circle(8),
        restitution=1,
        friction=0,
        position=(200, 200),
        velocity=(99, 280),
    )
    hits = 0
    for _ in range(2000):
        paddle.position = (ball.x + rng.uniform(-60, 60), 360 + rng.uniform(-8, 8))
        speed = ball.velocity.length
        world.step()
        hits += ball.velocity.y < 0 and 330 < ball.y < 346
        gain, may_be_pinched = ball.velocity.length - speed, abs(ball.x - 200) > 191.9
        assert (gain if may_be_pinched else abs(gain)) <= gravity / 60 + 0.01
    assert hits


@pytest.mark.parametrize("kind", [Crate, Hero])
@pytest.mark.parametrize("jump", ["teleport", "parent's teleport", "far assignment", "wrap"])
def test_a_jump_pushes_nothing(jump, kind):
    world = ge.World(bounds=(-50, -50, 100, 100))
    still = world.spawn(kind, position=(0, 0))
    root = world.spawn(ge.Entity, position=(-40, 0))
    door = world.spawn(Lift, shape=ge.Box(4, 40), position=(-40, 0), at_bounds="pass")
    if jump == "parent's teleport":
        door.parent, door.local_position = root, (0, 0)
    world.step()
    if jump == "wrap":
        door.at_bounds, door.velocity = "wrap", (-300, 0)
    elif jump == "far assignment":
        door.x = 100
    else:
        (door if jump == "teleport" else root).teleport((40, 0))
    world.step(5)
    assert door.x > 30
    assert still.position == (0, 0)


@pytest.mark.parametrize("kind", [Crate, Hero])
def test_a_paddle_that_the_bounds_stop_carries_no_further(kind):
    world = ge.World(gravity=(0, 900), bounds=(0, 0, 400, 400))
    paddle = world.spawn(Lift, shape=ge.Box(200, 16), position=(280, 308))
    rider = world.spawn(kind, position=(230, 290))
    world.step(5)
    for _ in range(30):
        paddle.x = 340
        world.step()
    assert (paddle.x, rider.x) == pytest.approx((300, 250), abs=0.01)


@pytest.mark.parametrize("kind", [Crate, Hero])
def test_a_teleported_floor_leaves_its_rider(kind):
    world = ge.World(gravity=(0, 900))
    lift = world.spawn(Lift, shape=ge.Box(200, 16), position=(0, 8))
    rider = world.spawn(kind, position=(0, -10))
    world.step(5)
    lift.teleport((30, 8))
    world.step(5)
    assert rider.x == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("kind", [Crate, Hero])
def test_a_turning_arm_takes_its_rider_round(kind):
    world = ge.World(gravity=(0, 900))
    arm = world.spawn(Lift, shape=ge.Box(400, 16))
    rider = world.spawn(kind, position=(150, -18))
    world.step(5)
    world.tween(arm, 0.3, angle=-20)
    world.step(40)
    seat = rider.position.rotate(20)
    assert tuple(seat) == pytest.approx((150, -18), abs=0.3 if kind is Crate else 6)
    assert rider.angle == pytest.approx(-20 if kind is Crate else 0, abs=0.1)


def test_a_car_rides_whole_and_a_hinged_plank_stays():
    world = ge.World(gravity=(0, 900))
    lift = Mover(world, "tween", (0, 8), (1280, 16))
    chassis = world.spawn(Crate, shape=ge.Box(60, 10), position=(0, -25))
    for x in (-20, 20):
        wheel = world.spawn(Crate, shape=ge.Circle(8), position=(x, -8))
        ge.physics.RevoluteJoint(chassis, wheel, (x, -8))
    plank = world.spawn(Crate, shape=ge.Box(100, 10), position=(-200, -5))
    ge.physics.RevoluteJoint(None, plank, (-245, -5))
    lift.step(30)
    lift.start((200, 0))
    lift.step(60)
    assert chassis.x == pytest.approx(200, abs=0.5)
    assert plank.x == pytest.approx(-200, abs=0.1)


def test_ice_slides_from_under_a_crate_and_a_ledge_keeps_one():
    world = ge.World(gravity=(0, 900))
    lift = Mover(world, "tween", (0, 8), (320, 16))
    world.spawn(ge.Entity, shape=ge.Box(100, 16), body="static", position=(210, 8))
    slippery = world.spawn(Crate, friction=0, position=(-50, -10))
    mostly_off = world.spawn(Crate, position=(166, -10))
    lift.step(30)
    lift.start((-60, 0))
    lift.step(60)
    assert (slippery.x, mostly_off.x) == pytest.approx((-50, 166), abs=0.1)


def test_a_crate_rides_on_a_walking_character():
    world = ge.World(gravity=(0, 900))
    ground(world)
    hero, crate = world.spawn(Hero, position=(0, -10)), world.spawn(Crate, position=(0, -30))
    world.step(60)
    hero.velocity = (150, 0)
    world.step(60)
    assert (hero.x, crate.x) == pytest.approx((150, 150), abs=0.1)


def test_a_solid_child_does_not_push_its_parent():
    world = ge.World()
    hero = world.spawn(Hero, velocity=(120, 0))
    world.spawn(Lift, shape=ge.Box(4, 20), parent=hero, local_position=(-12, 0))
    world.step(60)
    assert hero.x == pytest.approx(120)


@pytest.mark.parametrize("way", WAYS)
def test_a_jump_takes_the_speed_of_a_rising_lift(way):
    world = ge.World(gravity=(0, 900))
    lift = Mover(world, way, (0, 8), (320, 16))
    hero = world.spawn(Hero, position=(0, -10))
    lift.step(5)
    lift.start((0, -120))
    lift.step(5)
    hero.velocity = (0, -300)
    lift.step()
    assert hero.velocity.y == pytest.approx(-300 - 120 + 15)


@pytest.mark.parametrize("angle", [0, -20])
def test_a_belt_takes_characters_along_its_surface(angle):
    world = ge.World(gravity=(0, 900))
    ground(world, -10, angle=angle, surface_velocity=(100, 0))
    row = [world.spawn(Hero, position=(20 * i, -40)) for i in range(3)]
    world.step(40)
    before = [hero.position for hero in row]
    world.step(60)
    for hero, start in zip(row, before, strict=True):
        assert tuple(hero.position - start) == pytest.approx(tuple(ge.Vec2.from_angle(angle, 100)))


@pytest.mark.parametrize("pushed_by_bodies", [False, True])
def test_a_boulder_pushes_only_a_character_that_opts_in(pushed_by_bodies):
    world = ge.World()
    hero = world.spawn(Hero, pushed_by_bodies=pushed_by_bodies)
    boulder = world.spawn(Crate, mass=hero.mass * 9, position=(-20, 0), velocity=(300, 0))
    world.step(300)
    # In each tick the two share their momentum, so the speed falls by a tenth.
    assert hero.x == pytest.approx(pushed_by_bodies * 5 * 0.9 / (1 - 0.9), abs=0.1)
    assert hero.x - boulder.x == pytest.approx(20, abs=0.1)
    assert hero.velocity == (0, 0)


def test_a_pushable_character_bears_a_crate_and_stops_at_a_wall():
    world = ge.World(gravity=(0, 900))
    ground(world)
    wall(world, 30)
    hero = world.spawn(Hero, pushed_by_bodies=True, position=(0, -10))
    load = world.spawn(Crate, position=(0, -30))
    world.step(90)
    assert load.asleep
    world.spawn(Crate, shape=ge.Box(18, 18), density=50, position=(-40, -9), velocity=(600, 0))
    world.step(90)
    assert tuple(hero.position) == pytest.approx((20, -10), abs=1e-3)


@pytest.mark.parametrize("way", ["assignment", "parent", "layer"])
@pytest.mark.parametrize("between", ["move", "teleport", "spawn"])
def test_a_snapshot_between_a_move_and_its_tick_keeps_the_move(way, between):
    def make():
        world = ge.World(gravity=(0, 900))
        return world, Mover(world, way, (0, 8), (320, 16))

    world, lift = make()
    world.spawn(Crate, position=(0, -10))
    world.spawn(Hero, position=(50, -10))
    world.step(40)
    if between == "teleport" and way != "layer":
        lift.thing.teleport((7, 8))
    else:
        lift.thing.position += (7, -3)
    if between == "spawn":
        world.spawn(Lift, shape=ge.Box(4, 40), position=(-30, -30))
    data = world.snapshot()

    def play(world):
        for each in world.all(Lift):
            each.x += 20
        world.step(3)
        return world.checksum()

    expected = play(world)
    world.restore(data)
    world.restore(world.snapshot())
    assert play(world) == expected
    other, _ = make()
    other.restore(bytes(data))
    assert play(other) == expected


def test_a_restore_to_before_the_first_tick_forgets_where_platforms_were():
    world = ge.World()
    door, crate = world.spawn(Lift, shape=ge.Box(4, 40), position=(-40, 0)), world.spawn(Crate)
    data = world.snapshot()
    world.step()
    world.restore(data)
    door.x = 40
    world.step()
    assert crate.x == 0


@pytest.mark.parametrize(("how", "wait"), [("tween", 0), ("tween", 9), ("layer", 0), ("assign", 0)])
def test_riders_keep_up_from_a_platforms_very_first_tick(how, wait):
    world = ge.World(gravity=(0, 900))
    world.step(wait)
    if how == "layer":
        lift = ge.TileLayer("raft", ge.Tileset(flat(16, 16), (16, 16)), [[1] * 6], solid=True)
        world.add_tiles(lift)
    else:
        lift = world.spawn(ge.Entity, shape=ge.Box(96, 16), body="kinematic", position=(48, 8))
    crate = world.spawn(ge.Entity, shape=ge.Box(24, 24), body="dynamic", position=(30, -12))
    hero = world.spawn(ge.Character, shape=ge.Box(16, 28), position=(70, -14))

    class Winch(ge.Entity):
        def update(self, dt):
            lift.x += 10

    if how == "assign":
        world.spawn(Winch)
    else:
        world.tween(lift, 1, position=lift.position + ge.Vec2(600, 0))
    world.step(60)
    assert (crate.x, hero.x) == pytest.approx((630, 670), abs=0.1)


def test_a_wall_sweeps_up_a_heap_of_concave_bodies():
    """Their many parts must not use up the work that a tick may spend on pushes."""
    points = np.tile([15, 8], 5) * np.exp(1j * np.pi / 5 * np.arange(10))
    star = ge.Polygon(list(zip(points.real, points.imag, strict=True)))
    world = ge.World(gravity=(0, 900), bounds=(0, 0, 3000, 600))
    places = np.mgrid[100:400:32, 452:600:32].reshape(2, -1).T
    heap = world.spawn_many(Crate, len(places), position=places, shape=star)
    wall = world.spawn(Lift, shape=ge.Box(20, 900), position=(10, 300))
    world.step(90)
    world.tween(wall, 4, position=(300, 300))
    for _ in range(240):
        world.step()
        assert min(body.x for body in heap) > wall.x + 15

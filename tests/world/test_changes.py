"""Change tracking, against a brute-force comparison of what every entity holds."""

import gc

import numpy as np
import pytest
from bodies import Block, Crate, on_ground
from scribbler import Pillar, Scribbler, Stone, Thing
from support import subsystem

import glengine as ge
from glengine._ext.ecs import columns, motion

WATCHED = {
    columns.DRAWN: "position angle shape image layer color alpha scale flip_x flip_y visible "
    "animation_time",
    columns.WAKES_BODY: "position velocity angle angular_velocity at_bounds shape body density "
    "mass friction restitution inertia fixed_rotation gravity_scale damping angular_damping force "
    "torque sensor one_way collision_bits collision_mask surface_velocity rolling_resistance",
    columns.ONE_TICK: "force torque",
    columns.PLACES_CHILD: "parent local_position local_angle",
}


def contents(world):
    """For each class, what the entity in each slot holds."""
    store, found = world._store, {}
    for entity in world.all(ge.Entity):
        values = {name: getattr(entity, name, None) for name in type(entity)._schema.fields}
        values["parent"] = values["parent"] and store.id_of(values["parent"])
        identity = store.id_of(entity)
        found.setdefault(type(entity), {})[identity & 0xFFFFFFFF] = identity, values
    return found


def differing(before, after, names):
    def part(entry):
        return entry and (entry[0], [entry[1][name] for name in names])

    return {slot for slot in {*before, *after} if part(before.get(slot)) != part(after.get(slot))}


@pytest.mark.filterwarnings("ignore:a write to")
@pytest.mark.parametrize("seed", range(12))
def test_no_change_is_missed(seed):
    player = Scribbler(seed)
    store, listed = player.world._store, 0
    seen, before = store.changes.poll(), contents(player.world)
    for _ in range(250):
        for _ in range(player.pick([1, 1, 3])):
            player.act()
        now, after = store.changes.poll(), contents(player.world)
        for table in store.tables:
            old, new = before.get(table.entity_class, {}), after.get(table.entity_class, {})
            for flags, names in {**WATCHED, columns.ANY_COLUMN: ""}.items():
                # A child's parent reads as None once that is destroyed, with no write.
                names = names.split() or table.entity_class._schema.fields
                changed = differing(old, new, [name for name in names if name != "parent"])
                slots = table.changes(flags, seen)
                assert slots is None or changed <= set(slots)
                assert not changed or table.last_change(flags) > seen
                listed += bool(changed and slots)
        seen, before = now, after
    assert listed > 20


def reported(world, change, flags=columns.ANY_COLUMN):
    seen = world._store.changes.poll()
    change()
    world._store.changes.poll()
    found = {table.entity_class: table.changes(flags, seen) for table in world._store.tables}
    return {cls: slots for cls, slots in found.items() if slots != []}


def test_only_what_was_written_is_reported():
    world = on_ground()
    stones = world.spawn_many(Stone, 3, position=[(0, -10), (50, -10), (100, -10)])
    world.spawn(Thing, parent=stones[0], local_angle=5)
    world.spawn(Pillar, position=(200, -20), at_bounds="stop")
    world.bounds = (-300, -300, 600, 320)
    world.step(60)
    assert reported(world, world.step) == {}
    assert reported(world, lambda: (world.checksum(), world.snapshot(), stones[0].x)) == {}
    assert reported(world, lambda: setattr(stones[1], "alpha", 0.5), columns.WAKES_BODY) == {}
    assert reported(world, lambda: setattr(stones[1], "x", 55)) == {Stone: [2]}
    assert Pillar not in reported(world, world.step)


def test_more_writes_than_the_log_holds_report_everything():
    world = ge.World()
    things = list(world.spawn_many(Thing, 200))
    assert reported(world, lambda: [thing.teleport((1, 1)) for thing in things]) == {Thing: None}
    assert reported(world, lambda: things[7].teleport((2, 2))) == {Thing: [7]}


@pytest.mark.parametrize("writes", [63, 64, 65, 200])
@pytest.mark.parametrize("remove", [False, True])
def test_a_sleeper_notices_a_change_after_the_log_is_full(writes, remove):
    world = on_ground()
    pillar = world.spawn(Pillar, position=(0, -20))
    stone = world.spawn(Stone, position=(0, -50))
    world.step(60)
    assert stone.asleep
    for count in range(writes):
        pillar.health = count
    pillar.destroy() if remove else pillar.teleport((100, -20))
    world.step(60)
    assert stone.y == pytest.approx(-10, abs=0.1)


VIEWS = {
    "the array": lambda array: array,
    "a slice": lambda array: array[:, 0],
    "a slice of a slice": lambda array: array[1:].T[0],
    "a memoryview": lambda array: np.asarray(memoryview(array)),
    "another type": lambda array: array.view(np.recarray),
    "strides": lambda array: np.lib.stride_tricks.as_strided(array, (3,), (16,)),
}


@pytest.mark.parametrize("derive", VIEWS.values(), ids=VIEWS)
def test_an_array_counts_while_it_lives_and_once_more(derive):
    world = ge.World()
    world.spawn_many(Thing, 3)
    kept = [derive(world.all(Thing).position)]
    world.step(3)
    assert reported(world, world.step, columns.DRAWN) == {Thing: None}
    assert reported(world, kept.clear, columns.DRAWN) == {Thing: None}
    assert reported(world, world.step) == {}


@pytest.mark.parametrize("derive", VIEWS.values(), ids=VIEWS)
def test_a_last_write_is_checked_until_it_is_mended(derive):
    world = ge.World()
    world.spawn_many(Thing, 3)
    kept = derive(world.all(Thing).position)
    world.step(3)
    kept[...] = np.nan
    del kept
    gc.collect()
    for _ in range(2):
        with pytest.raises(ValueError, match=r"Thing.position\[\d\] must be finite"):
            world.step()
    world.all(Thing).position = (1, 2)
    world.step()


def test_bodies_at_rest_are_hashed_only_after_a_write():
    world = on_ground()
    pillars = world.spawn_many(Pillar, 50, position=[(30 * i + 90, -20) for i in range(50)])
    sleeper = world.spawn(Stone, position=(0, -10))
    world.spawn(Stone, position=(0, -900), velocity=(50, 0), gravity_scale=0)

    def rehashed():
        world.step()
        return subsystem(world, "joints").get_solver().body_set.rehashed

    world.step(60)
    assert sleeper.asleep and rehashed() == 0
    pillars[7].x += 1
    world.spawn(Pillar, position=(-500, -20))
    assert [rehashed(), rehashed()] == [2, 0]
    world.all(Pillar).position[3] += 1
    assert [rehashed(), rehashed()] == [51, 0]


@pytest.mark.parametrize("by_array", [False, True])
def test_only_another_value_wakes_a_body(by_array):
    world = on_ground()
    crate = world.spawn(Crate, position=(0, -10))
    target = world.all(Crate) if by_array else crate
    world.step(60)
    target.position, target.friction = target.position, target.friction
    world.all(Block).position[:] += 0
    world.step()
    assert crate.asleep
    target.friction += 0.25
    world.step()
    assert not crate.asleep


def grow(world, things):
    world.spawn_many(Thing, 500, position=(-1, -1))


def close_up(world, things):
    things[0].destroy()
    world.step()


def reuse_the_rows(world, things):
    world.all(Thing).destroy()
    world.spawn_many(Thing, 3, position=(-1, -1))


def join_with_others(world, things):
    world.spawn(Crate, body=None, position=(-1, -1))
    assert len(world.all(ge.Entity).position) == 4


def restore(world, things):
    world.restore(world.snapshot())


@pytest.mark.parametrize("derive", list(VIEWS.values())[1:], ids=list(VIEWS)[1:])
@pytest.mark.parametrize("move", [grow, close_up, reuse_the_rows, join_with_others, restore])
def test_a_kept_view_never_reaches_another_entity(derive, move):
    world = ge.World()
    things = list(world.spawn_many(Thing, 3, position=[(10, 0), (11, 0), (12, 0)]))
    kept = derive(world.all(Thing).position)
    held = kept.tolist()
    move(world, things)
    world.step(5)
    assert kept.tolist() == held
    places = [entity.position for entity in world.all(ge.Entity)]
    kept[...] = 99
    with pytest.warns(UserWarning, match="a write to Thing.position was lost") as caught:
        world.step(20)
    assert [entity.position for entity in world.all(ge.Entity)] == places
    assert [warning.filename for warning in caught] == [__file__]


def test_a_lost_write_is_noticed_when_the_view_is_dropped():
    world = ge.World()
    things = world.spawn_many(Thing, 3)
    kept = world.all(Thing).health[:]
    close_up(world, things)
    world.step(100)
    kept[1] = 7
    del kept
    with pytest.warns(UserWarning, match="Thing.health was lost"):
        world.step()


def test_a_kept_slice_works_until_rows_move():
    world = ge.World()
    things = list(world.spawn_many(Thing, 3))
    xs = world.all(Thing).position[:, 0]
    things[0].destroy()
    xs[1:] = 5, 6
    world.step()
    assert [thing.x for thing in things[1:]] == [5, 6]


@pytest.mark.parametrize("body", [None, "static", "kinematic", "dynamic"])
@pytest.mark.parametrize("others", [0, 1])
@pytest.mark.parametrize("by_array", [False, True])
def test_a_force_lasts_one_tick(body, others, by_array):
    world = ge.World()
    world.spawn_many(Crate, others, position=(500, 0), velocity=(10, 0))
    thing = world.spawn(Thing, shape=ge.Box(10, 10), body=body, mass=100, inertia=100)
    world.step(60)
    if by_array:
        world.all(Thing).force[0], world.all(Thing).torque[0] = (6000, 0), 6000
    else:
        thing.force, thing.torque = (6000, 0), 6000
    world.step()
    assert (thing.force, thing.torque) == ((0, 0), 0)
    thing.body = "dynamic"
    world.step(5)
    speed = 6000 / 100 / 60 if body == "dynamic" else 0
    assert thing.velocity.x == pytest.approx(speed)
    assert thing.angular_velocity == pytest.approx(np.degrees(speed))


def test_a_force_that_is_a_default_goes_on():
    class Rocket(Stone):
        force, mass = (600, 0), 10

    world = ge.World()
    rocket = world.spawn(Rocket)
    world.step(60)
    assert rocket.velocity.x == pytest.approx(60)


def test_a_dead_row_that_moves_is_not_listed():
    world = ge.World(bounds=(0, 0, 100, 100))
    things = world.spawn_many(Stone, 2, position=[(50, 50), (200, 50)], at_bounds="stop")
    things[1].destroy()  # its row stays until the table is compacted

    def move():
        motion.move(world._store, world._simulation.environment)

    assert reported(world, move, columns.DRAWN) == {}

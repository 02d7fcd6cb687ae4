"""The native encoder, against msgspec and against what a restore gives back."""

import copy
import math
import pickle
from functools import partial
from random import Random

import msgspec
import pytest
from tampering import ROUNDS

import glengine as ge
from glengine.world.snapshots.snapshot import forget
from glengine.world.snapshots.writer import Writer

EDGES = [
    sign * 2**bits + step
    for bits in (5, 7, 8, 15, 16, 31, 32, 63, 64)
    for sign in (1, -1)
    for step in (-1, 0, 1)
]


def random_value(random, depth=3, hashable=False):
    kinds = [tuple, frozenset] if hashable else [tuple, frozenset, list, set, dict]
    if depth and random.random() < 0.6:
        kind = random.choice(kinds)
        has_keys = hashable or kind in (frozenset, set, dict)
        items = [random_value(random, depth - 1, has_keys) for _ in range(random.randrange(6))]
        return (
            {key: random_value(random, depth - 1) for key in items} if kind is dict else kind(items)
        )
    number = random.choice([random.gauss(0, 1e9), 0.0, -0.0, math.inf, 5e-324])
    text = "".join(random.choices("ab\0é你\ud800"[: random.randint(1, 6)], k=random.randrange(40)))
    return random.choice([
        None, True, False, random.choice(EDGES), random.randint(-300, 300), number, text,
        random.randbytes(random.randrange(9)), ge.Vec2(number, 1),
    ])  # fmt: skip


def described(value):
    if type(value) is int and not -(2**63) <= value < 2**64:
        return ["int", hex(value)]
    if type(value) is str and not value.isascii():
        return ["str", value.encode(errors="surrogatepass")]
    if type(value) is ge.Vec2:
        return ["vec2", value.x, value.y]
    if type(value) is frozenset:
        return ["frozenset", *sorted(map(described, value), key=msgspec.msgpack.encode)]
    return ["tuple", *map(described, value)] if type(value) is tuple else value


def check(value):
    encoded = Writer(ge.World()._simulation, {}).encode(value, False)
    assert encoded == msgspec.msgpack.encode(described(value))


def test_its_bytes_are_those_of_msgspec():
    for seed in range(500 * ROUNDS):
        check(random_value(Random(seed), hashable=True))


@pytest.mark.parametrize("size", [14, 15, 16, 31, 32, 255, 256, 65_534, 65_535, 65_536])
def test_every_form_of_a_length(size):
    check(("x" * size, b"x" * size, (None,) * size, tuple(EDGES)))


def test_every_nan_is_written_alike():
    writer = Writer(ge.World()._simulation, {})
    assert writer.encode(-math.nan, False) == msgspec.msgpack.encode(math.nan)


class Holder(ge.Entity):
    held: list

    def ring(self):
        self.held.append("rung")


@pytest.mark.parametrize("seed", range(10 * ROUNDS))
def test_a_value_comes_back_here_and_elsewhere(seed):
    world, other = ge.World(), ge.World()
    value, twin = ([random_value(Random(seed + n / 20)) for n in range(20)] for _ in range(2))
    holder = world.spawn(Holder, held=[twin])
    snapshot, checksum = world.snapshot(), world.checksum()
    for each in (*twin, twin, holder.held):
        if isinstance(each, list | dict | set):
            each.clear()
    world.restore(snapshot)
    forget()
    other.restore(bytes(snapshot))
    assert holder.held == other.all(Holder)[0].held == [value]
    assert world.checksum() == other.checksum() == checksum


def test_a_list_that_holds_itself_and_tuples_that_go_too_deep():
    world, other = ge.World(), ge.World()
    holder = world.spawn(Holder, held=[])
    holder.held.append(holder.held)
    other.restore(world.snapshot())
    assert other.all(Holder)[0].held[0] is other.all(Holder)[0].held
    for _ in range(200):
        holder.held[0] = (holder.held[0],)
    with pytest.raises(ValueError, match="nested at most 100 deep"):
        world.snapshot()


def test_methods_of_every_sort_come_back():
    world, other = ge.World(), ge.World()
    holder = world.spawn(Holder, held=[])
    for call in (holder.ring, partial(holder.held.append, "added"), holder.destroy):
        world.after(0.01 + 9 * (call == holder.destroy), call)
    other.restore(world.snapshot())
    other.step()
    assert (other.all(Holder)[0].held, holder.held) == (["rung", "added"], [])


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_state_machine_can_be_copied(duplicate):
    states = [ge.ai.State("a", transitions=[ge.ai.Transition("b", after=2)]), ge.ai.State("b")]
    machine = ge.ai.StateMachine("owner", states)
    machine.update(1)
    twin = duplicate(machine)
    twin.update(1)
    assert (machine.state, machine.time, twin.state) == ("a", 1, "b")

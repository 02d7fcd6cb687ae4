"""Seeded damage, for the readers of snapshots, replays and packets."""

import math
import os
from copy import deepcopy

import msgspec

from glengine._ext.ecs.checksum import digest_bytes
from glengine.world.snapshots.envelope import HEADER, MAGIC

ROUNDS = 4 if os.environ.get("GLENGINE_SANITIZE") else 1  # times the usual number of cases
ODD = [
    None, True, 0, 1, -1, 2, 255, 2**31, 2**32 + 1, 2**63, 2**64 - 1, -(2**63), 0.0, 1e-320, 0.5,
    -1.5, 1e12, 1e300, math.inf, math.nan, "", "x", "__class__", b"", b"\xff" * 8, [], {}, [[]],
]  # fmt: skip
WORDS = [
    0,
    1,
    2,
    0x7FFFFFFF,
    0x7FFFFFFE,
    0xFFFFFFFF,
    0x7FF00000,
    0x7FF80000,
    0x43000000,
    0x80000000,
]


def opened(data):
    """A snapshot's contents."""
    return msgspec.msgpack.decode(data[HEADER.size :])


def sealed(tree):
    body = tree if isinstance(tree, bytes) else msgspec.msgpack.encode(tree)
    return HEADER.pack(MAGIC, 1, len(body), digest_bytes(body)) + body


def damaged_bytes(data, random):
    data = bytearray(data)
    at, choice = random.randrange(len(data) or 1), random.random()
    if not data:
        return random.randbytes(random.choice([1, 4, 8, 32, 48, 80]))
    if choice < 0.35:
        data[at] ^= 1 << random.randrange(8)
    elif choice < 0.7:
        data[at & ~3 : (at & ~3) + 4] = random.choice(WORDS).to_bytes(4, "little")
    elif choice < 0.8:
        other = random.randrange(len(data)) & ~3
        data[at & ~3 : (at & ~3) + 4] = data[other : other + 4]
    elif choice < 0.9:
        data[at] = random.randrange(40)
    else:
        del data[at & ~7 :]
    return bytes(data)


def places_in(tree):
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree):
        yield tree, key
        if isinstance(value, list | dict):
            yield from places_in(value)


def damage_tree(tree, random):
    """Change one place of decoded MessagePack."""
    places = list(places_in(tree))
    parent, key = random.choice(places)
    value, choice = parent[key], random.random()
    if isinstance(value, bytes) and choice < 0.9:
        parent[key] = damaged_bytes(value, random)
    elif isinstance(value, int | float) and choice < 0.5:
        parent[key] = max(min(value + random.choice([-2, -1, 1, 2]), 2**64 - 1), -(2**63))
    elif choice < 0.6:
        del parent[key]
    elif choice < 0.8:
        other, its_key = random.choice(places)
        parent[key] = deepcopy(other[its_key])
    else:
        parent[key] = deepcopy(random.choice(ODD))

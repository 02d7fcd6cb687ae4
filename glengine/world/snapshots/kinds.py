"""Which kind each Python object is."""

from collections import deque
from pathlib import PurePath
from types import CellType, FunctionType, SimpleNamespace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from glengine._ext.core.rng import Random
from glengine.ai.grid import Grid
from glengine.ai.paths import FlowField, Path
from glengine.ai.pilot import Pilot
from glengine.ai.states import State, StateMachine, Transition
from glengine.assets.animation import Animation
from glengine.assets.image import Image
from glengine.events.bus import Subscription
from glengine.geometry.shapes import Shape
from glengine.physics.joint import Joint
from glengine.world.snapshots import ai_kinds as ai
from glengine.world.snapshots import code
from glengine.world.snapshots import engine_kinds as engine
from glengine.world.snapshots import python_kinds as python
from glengine.world.snapshots.kind import Kind
from glengine.world.steering import Order
from glengine.world.timers import Timer
from glengine.world.tweens import Step, Tween

if TYPE_CHECKING:
    from glengine.world.world import World

OTHER, OBJECT, STRUCT = python.Others(), python.Objects(), python.Structs()
EXACT: dict[type, Kind] = {
    list: python.Lists(), deque: python.Deques(), bytearray: python.Bytearrays(),
    set: python.Sets(), **dict.fromkeys(python.DICTS.values(), python.Dicts()),
    np.ndarray: python.Arrays(), FunctionType: python.Functions(), CellType: python.Cells(),
    SimpleNamespace: OBJECT, Timer: engine.Timers(), Step: engine.Steps(), Tween: engine.Tweens(),
    Subscription: engine.Subscriptions(), Random: engine.Generators(), Image: engine.Images(),
    StateMachine: ai.Machines(), State: ai.States(), Transition: ai.Transitions(),
    Pilot: ai.Pilots(), Grid: ai.Grids(), Path: ai.Paths(), FlowField: ai.FlowFields(),
    Order: ai.Orders(), Animation: engine.Animations(),
}  # fmt: skip
FAMILIES: dict[type, Kind] = {
    type: python.Classes(),
    PurePath: python.Files(),
    Joint: engine.Joints(),
    Shape: engine.Shapes(),
}
BY_NAME = {kind.name: kind for kind in (OTHER, STRUCT, *EXACT.values(), *FAMILIES.values())}

_known: WeakKeyDictionary[type, Kind] = WeakKeyDictionary()


def kind_of(thing: object, world: "World") -> Kind:
    cls = type(thing)
    kind = EXACT.get(cls) or _known.get(cls) or _known.setdefault(cls, _classify(cls))
    return kind if kind.claims(thing, world) else OTHER


def _classify(cls: type) -> Kind:
    for family, kind in FAMILIES.items():
        if issubclass(cls, family):
            return kind
    if issubclass(cls, msgspec.Struct):
        is_known = code.is_game(cls.__module__) or cls in code.public_classes().values()
        return STRUCT if is_known else OTHER
    return OBJECT if python.is_plain(cls) else OTHER

from typing import Any

from glengine._ext.snapshots.encoder import NativeState
from glengine.ai.states import State

class MachineState(NativeState):
    _owner: Any
    _states: tuple[State, ...]
    _active: tuple[State, ...]
    _times: tuple[float, ...]

from glengine._ext.arena import Arena
from glengine._ext.joints import Joints
from glengine._ext.soft_step import SoftStep
from glengine._ext.store import Handle, Store
from glengine._ext.touches import Touches

class Solver:
    joints: Joints
    soft_step: SoftStep
    crowd: int
    def __new__(cls, store: Store, arena: Arena) -> Solver: ...
    def solve(self, substeps: int, may_sleep: bool, touches: Touches | None) -> None: ...
    def is_asleep(self, entity: Handle) -> bool: ...
    def digest(self) -> int: ...

from glengine._ext.collision.pairs import PairList
from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.store import Handle, Store
from glengine._ext.physics.body_set import Roster
from glengine._ext.physics.contact_solver import SoftStep
from glengine._ext.physics.joint_set import Joints

class Solver:
    joints: Joints
    roster: Roster
    soft_step: SoftStep
    crowd: int
    def __new__(cls, store: Store, arena: Environment) -> Solver: ...
    def solve(self, substeps: int, may_sleep: bool, touches: PairList | None) -> None: ...
    def is_asleep(self, entity: Handle) -> bool: ...
    def digest(self) -> int: ...

from glengine._ext.collision.pairs import PairList
from glengine._ext.ecs.environment import Environment
from glengine._ext.ecs.store import Handle, Store
from glengine._ext.physics.body_set import BodySet
from glengine._ext.physics.contact_solver import ContactSolver
from glengine._ext.physics.joint_set import Joints

class Solver:
    joints: Joints
    body_set: BodySet
    contact_solver: ContactSolver
    min_parallel_bodies: int
    def __new__(cls, store: Store, environment: Environment) -> Solver: ...
    def solve(
        self, substeps: int, may_sleep: bool, touches: PairList | None, tick: int
    ) -> None: ...
    def is_asleep(self, entity: Handle) -> bool: ...
    def digest(self) -> int: ...

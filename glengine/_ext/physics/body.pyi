from glengine._ext.ecs.store import Handle
from glengine.geometry.types import VecLike

def push(entity: Handle, amount: VecLike, point: VecLike | None, is_impulse: bool) -> None: ...

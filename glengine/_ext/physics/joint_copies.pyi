from typing import Any

import numpy as np
from numpy.typing import NDArray

from glengine._ext.physics.joint_set import Joints

def reset_joints(
    owner: Joints,
    joints: tuple[Any, ...],
    template: tuple[Any, ...],
    which: NDArray[np.int64],
    ids: NDArray[np.uint64],
) -> None: ...

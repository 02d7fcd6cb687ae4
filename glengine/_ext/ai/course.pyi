from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.clearance import Clearance
from glengine._ext.ai.flow_aims import FlowAims

class Course:
    def __new__(
        cls,
        clearance: Clearance,
        radius: float,
        flow: FlowAims | None,
        route: NDArray[np.float64] | None,
        sync: Callable[[], object],
    ) -> Course: ...

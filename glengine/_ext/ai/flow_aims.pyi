import numpy as np
from numpy.typing import NDArray

from glengine._ext.ai.flow_field import NativeFlowField

class FlowAims:
    def __new__(cls, field: NativeFlowField) -> FlowAims: ...
    def directions(self) -> NDArray[np.float64]: ...

from typing import Any

import numpy as np
from numpy.typing import NDArray

HIT: np.dtype[Any]

class PairList:
    def __len__(self) -> int: ...
    def clear(self) -> None: ...
    def take(self) -> NDArray[Any]: ...

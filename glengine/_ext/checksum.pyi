from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from glengine._ext.store import Store
from glengine._ext.table import Table

def combine(words: Iterable[int]) -> int: ...
def digest_table(store: Store, table: Table, name_digests: NDArray[np.uint64]) -> int: ...
def digest_free_ids(store: Store) -> int: ...

from collections.abc import Callable
from typing import Any

def make_hook(
    owner: type, on_new_name: Callable[[Any, str], object], on_window: Callable[[Any], object]
) -> Callable[[Any, str, Any], None]: ...

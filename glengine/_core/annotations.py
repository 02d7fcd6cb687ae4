"""Reads a class's annotations, on every supported Python."""

import sys
from typing import Any


def annotations_of(cls: type) -> dict[str, Any]:
    """Those of its own body. One that names what is not yet defined, such as `cls`, is its text."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format, ForwardRef, get_annotations

        return {
            name: each.__forward_arg__ if isinstance(each, ForwardRef) else each
            for name, each in get_annotations(cls, format=Format.FORWARDREF).items()
        }
    return dict(getattr(cls, "__annotations__", {}))

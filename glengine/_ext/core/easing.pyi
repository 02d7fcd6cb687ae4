FAMILIES: tuple[str, ...]
EASINGS: tuple[str, ...]

def ease(name: str, t: float) -> float: ...

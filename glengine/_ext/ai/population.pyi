MAX_BYTES: int

class Population:
    generation: int
    generations: int
    best: float
    history: list[float]
    def step(self, count: int) -> None: ...

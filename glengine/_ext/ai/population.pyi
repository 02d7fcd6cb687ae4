MAX_BYTES: int

class Population:
    generation: int
    generations: int
    best: float
    busy: bool
    history: list[float]
    def step(self, count: int) -> None: ...
    def check_idle(self) -> None: ...
    def dump(self) -> tuple[bytes, bytes, bytes, bytes, bytes]: ...
    def load(
        self, stream: bytes, order: bytes, costs: bytes, genomes: bytes, history: bytes
    ) -> None: ...

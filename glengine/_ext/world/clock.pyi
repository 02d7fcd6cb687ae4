class Clock:
    tick_rate: float
    time_scale: float
    tick: int
    substeps: int
    is_stepping: bool
    epoch: tuple[int, float, float]
    def __new__(cls, tick_rate: float) -> Clock: ...

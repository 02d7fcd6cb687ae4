class BodySet:
    rehashed: int

class Roster:
    rehashed: int

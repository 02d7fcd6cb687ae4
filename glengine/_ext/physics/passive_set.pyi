class PassiveSet:
    searched: int

from glengine._ext.physics.passive_set import PassiveSet

class BodySet:
    passives: PassiveSet
    visited: int
    rehashed: int

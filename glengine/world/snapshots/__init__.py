"""A world's whole state, taken and put back. docs/snapshots.md gives the format.

Each subsystem saves and restores its own part. A `Checkpoint` puts the same world back by
reference, which is quick and keeps every object's identity. `document` turns one into bytes, and
builds a world's state afresh from bytes that it cannot trust.
"""

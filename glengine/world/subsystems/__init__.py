"""The owners of a world's state. Snapshots find every module here by themselves."""

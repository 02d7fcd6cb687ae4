"""The other libraries' side of each scene, each run in an environment that has that library."""

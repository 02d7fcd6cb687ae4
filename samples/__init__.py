"""Games and short programs to play and to read: `glengine play --list`."""

"""glengine's side of each scene. Each module is a program that prints a line of JSON."""

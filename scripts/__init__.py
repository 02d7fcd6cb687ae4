"""Scripts for developing glengine."""

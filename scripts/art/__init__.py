"""Draws the art of the samples: `python -m scripts.art`."""

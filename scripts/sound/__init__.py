"""Makes the samples' sounds and music: `python -m scripts.sound`."""

"""Packs sprites, tiles, text, lights and particles for the GPU."""

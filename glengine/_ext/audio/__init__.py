"""Mixes and resamples sound."""

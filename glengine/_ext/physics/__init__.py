"""Rigid bodies, joints and characters."""

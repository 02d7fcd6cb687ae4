"""Lays text out."""

"""Fonts, shaping, rich text and translation. Nothing here needs OpenGL."""

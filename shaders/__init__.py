"""GLSL sources. The loader prepends the `#version` line."""

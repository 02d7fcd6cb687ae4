"""Images, colours, animations, shaders and render targets. Nothing here needs OpenGL."""

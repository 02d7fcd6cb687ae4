"""The window system: GLFW, monitors, the pointer and gamepads."""

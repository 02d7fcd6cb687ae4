"""Turns keys, the pointer, touch and gamepads into what each tick sees."""

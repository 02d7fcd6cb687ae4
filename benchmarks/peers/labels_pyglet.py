"""pyglet's side of the label scene. It prints milliseconds."""

import statistics
import time

import pyglet

pyglet.options["debug_gl"] = pyglet.options["shadow_window"] = False
window, batch = pyglet.window.Window(1280, 720, vsync=False), pyglet.graphics.Batch()
labels = [
    pyglet.text.Label("", 10 + i % 20 * 63, 10 + i // 20 * 14, font_size=9, batch=batch)
    for i in range(1000)
]
times = []
for frame in range(20):
    start = time.process_time()
    for i, label in enumerate(labels):
        label.text = f"HP {frame * 7 + i}"
    window.dispatch_events()
    window.clear()
    batch.draw()
    window.flip()
    times.append(time.process_time() - start)
print(statistics.median(times[5:]) * 1e3)

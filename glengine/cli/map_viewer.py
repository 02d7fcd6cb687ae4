"""The scene that `glengine map view` shows."""

from glengine._ext.vec2 import Vec2
from glengine.app import Scene
from glengine.graphics import Canvas
from glengine.maps import Map, TileLayer

KEYS = "Drag or arrows: pan    Wheel, -, =: zoom    F: fit    Tab: shapes    Esc: quit"


class Viewer(Scene):
    def __init__(self, tile_map: Map) -> None:
        self.map = tile_map
        self.grip = Vec2()

    def start(self) -> None:
        self.load_map(self.map)
        self.fit()

    def fit(self) -> None:
        area, (width, height) = self.map.bounds, self.app.size
        self.set_zoom(min(width / area.width, max(height - 72, 1) / area.height))
        self.camera.teleport(area.center)

    def set_zoom(self, zoom: float) -> None:
        """Not so far out that a frame has millions of tiles."""
        self.camera.zoom = min(max(zoom, 2 / min(self.map.tile_size), 0.01), 64)

    def update(self, dt: float) -> None:
        keys, camera = self.input, self.camera
        if keys.pressed("mouse_left") or not keys.held("mouse_left"):
            self.grip = keys.world_pointer
        turn = keys.wheel.y + 8 * dt * (keys.held("equal") - keys.held("minus"))
        self.set_zoom(camera.zoom * 1.2 ** min(max(turn, -20), 20))
        camera.position += (
            self.grip - keys.world_pointer + keys.direction() * (700 * dt / camera.zoom)
        )
        self.show_physics ^= keys.pressed("tab")
        if keys.pressed("f"):
            self.fit()
        if keys.pressed("escape"):
            self.app.quit()

    def draw(self, canvas: Canvas) -> None:
        (width, height), point = self.app.size, self.input.world_pointer
        status = f"{self.camera.zoom:.0%}    at {point.x:.0f}, {point.y:.0f}"
        for layer in reversed(list(self.map.layers.values())):
            if isinstance(layer, TileLayer) and (cell := layer.cell_at(point)) and layer[cell]:
                status += f"    {layer.name}[{cell[0]}, {cell[1]}] = {layer[cell]}"
                break
        canvas.rect((0, height - 30, width, 30), color="#10121be0")
        canvas.text(status, (12, height - 15), size=16, anchor="left")
        canvas.text(KEYS, (width - 12, height - 15), size=16, anchor="right", color="#aab2c8")

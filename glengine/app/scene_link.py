"""What a world's snapshots need of the scene around it."""

from typing import Any

from glengine.assets.color import as_color
from glengine.graphics.camera import Camera
from glengine.maps.layers import Layer

MAX_CAMERAS = 16


class Link:
    def __init__(self, scene: Any, reserved: frozenset[str]) -> None:
        self.scene, self._reserved = scene, reserved
        self.declared: frozenset[str] = scene._declared_fields
        self.layers: dict[str, Layer] = scene._layers

    def anchors(self) -> dict[str, Any]:
        scene = self.scene
        own = {name: getattr(scene, name) for name in ("app", "camera", "input", "assets")}
        added = {f"camera {n}": camera for n, camera in enumerate(scene.cameras[1:], 2)}
        return {"scene": scene} | own | added

    def own_attributes(self) -> dict[str, Any]:
        return {k: value for k, value in vars(self.scene).items() if k not in self._reserved}

    def copy_defaults(self) -> None:
        pass

    def save_view(self) -> tuple[Any, ...]:
        scene = self.scene
        states = tuple(camera._state() for camera in scene.cameras)
        return states, scene.background, scene.cameras, tuple(scene._map_layers)

    def validate_view(self, stored: Any) -> tuple[Any, ...]:
        (states, background), scene = stored, self.scene
        if not 0 < len(states) <= MAX_CAMERAS:
            raise ValueError(f"it has {len(states)} cameras")
        spares = tuple(Camera(scene.app.size) for _ in states)
        for spare, state in zip(spares, states, strict=True):
            spare._set_state(state)
        as_color(background, "background")
        cameras = scene.cameras[: len(states)] + spares[len(scene.cameras) :]
        return states, background, cameras, scene._map_layers

    def restore_view(self, view: tuple[Any, ...]) -> None:
        scene = self.scene
        states, scene.background, scene.cameras, layers = view
        scene._map_layers = list(layers)
        for camera, state in zip(scene.cameras, states, strict=True):
            camera._set_state(state)

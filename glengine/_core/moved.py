"""Keeps the released names of the modules that define public classes, since pickles hold them."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

MODULES = {
    "glengine._ext.easing": "glengine._ext.core.easing",
    "glengine.animation": "glengine.assets.animation",
    "glengine.app.touch": "glengine.app.input.touch",
    "glengine.color": "glengine.assets.color",
    "glengine.events.kinds": "glengine.events.event_types",
    "glengine.image": "glengine.assets.image",
    "glengine.physics.kinds": "glengine.physics.joint_types",
    "glengine.render_target": "glengine.assets.render_target",
    "glengine.shader": "glengine.assets.shader",
    "glengine.world.character": "glengine.ecs.character",
    "glengine.world.entity": "glengine.ecs.entity",
    "glengine.world.light": "glengine.ecs.light",
    "glengine.world.placing": "glengine.world.map_objects",
}


class MovedModules:
    """An import hook. It comes last, so it is asked only for what no file provides."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MODULES else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MODULES[module.__name__])


def install() -> None:
    sys.meta_path.append(MovedModules())

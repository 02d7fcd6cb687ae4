"""The class that a game's things derive from."""

from typing import TYPE_CHECKING, Any

from glengine._core.callers import defining_folder
from glengine._core.kinds import Owner
from glengine._ext.physics.body import push
from glengine.assets.shader import Shader, check_shader
from glengine.ecs.columns import BuiltInFields
from glengine.ecs.misspellings import check_class_body
from glengine.ecs.schema import LATER_FIELDS, Schema
from glengine.geometry.types import VecLike


class EntityType(type):
    """Turns a class's defaults and annotations into columns."""

    _schema: Schema

    def __init__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any], **kw: Any) -> None:
        super().__init__(name, bases, body, **kw)
        if "__init__" in body:
            raise TypeError(f"{name}.__init__ would never be called: use on_spawn(self)")
        for key, value in body.items():
            if hasattr(value, "_collides"):
                raise TypeError(f"{name}.{key}: @on_collision belongs on a method of a Scene")
        check_class_body(cls, body)
        schema = Schema(cls, defining_folder(cls))
        for key, value in {**schema.descriptors, "_schema": schema}.items():
            type.__setattr__(cls, key, value)

    def __setattr__(cls, name: str, value: object) -> None:
        field = cls._schema.fields.get(name) if "_schema" in vars(cls) else None
        if field is not None and not field.opt_in_bit:
            raise AttributeError(
                f"the default of {cls.__name__}.{name} is fixed: pass {name}= to spawn, "
                f"or set world.all({cls.__name__}).{name}"
            )
        super().__setattr__(name, value)

    def __call__(cls, *args: object, **kwargs: object) -> Any:
        raise TypeError(f"entities are made by a world: world.spawn({cls.__name__}, ...)")


class Entity(BuiltInFields, metaclass=EntityType):
    """A thing in a world. Subclass it, and make instances with `World.spawn`.

    Class attributes are defaults, and `spawn` overrides them. An attribute annotated `int`,
    `float`, `bool` or `Vec2` is a declared field: a native column, like the built-in ones that
    docs/entities.md lists. Using a field of a destroyed entity raises StaleEntityError.
    Each entity gets its own copy of a default that is mutable, such as a list.
    """

    if TYPE_CHECKING:
        parent: "Entity | None"

    def __init_subclass__(cls, **keywords: Any) -> None:
        # In a class's body these names are the game's own, so their defaults are given here.
        defaults = {name: keywords.pop(name) for name in LATER_FIELDS if name in keywords}
        type.__setattr__(cls, "_later_defaults", defaults)
        if "shader" in keywords and not _is_for_a_mixin(cls, keywords["shader"]):
            shader = check_shader(keywords.pop("shader"), f"the shader of {cls.__name__}")
            type.__setattr__(cls, "_sprite_shader", shader)
        super().__init_subclass__(**keywords)

    def on_spawn(self) -> None:
        """Called once, as soon as the entity exists and has its values."""

    def update(self, dt: float) -> None:
        """Called every tick, before anything moves. A class without one costs no Python."""

    def on_animation_end(self) -> None:
        """Called when the animation that is its `image` has played all its `times`."""

    def on_destroy(self) -> None:
        """Called once, just before the entity goes. Its fields can still be read."""

    @property
    def asleep(self) -> bool:
        """Whether the last tick left it, a dynamic body, at rest."""
        return bool(simulation_of(self.world).subsystems["joints"].is_asleep(self))

    def apply_force(self, force: VecLike, *, at: VecLike | None = None) -> None:
        """Push a dynamic body throughout the next tick. Forces add up.

        `at` is a point of the world, and by default the centre of mass.
        """
        push(self, force, at, False)

    def apply_impulse(self, impulse: VecLike, *, at: VecLike | None = None) -> None:
        """Change the momentum of a dynamic body or a character at once. `at` is as for a force."""
        push(self, impulse, at, True)

    def __repr__(self) -> str:
        state = f"at ({self.x:g}, {self.y:g})" if self.alive else "destroyed"
        return f"<{type(self).__name__} {state}>"


def _is_for_a_mixin(cls: type, shader: object) -> bool:
    """Whether the keyword `shader` may be meant for a base of the game's that follows Entity."""
    later = cls.__mro__[cls.__mro__.index(Entity) + 1 : -1]
    return any("__init_subclass__" in vars(base) for base in later) and type(shader) is not Shader


def check_entity_class(cls: object) -> None:
    if not isinstance(cls, EntityType):
        raise TypeError(f"expected a subclass of ge.Entity, not {cls!r}")


def simulation_of(world: Any) -> Owner:
    """For the layers beneath World, which cannot import it."""
    simulation: Owner = world._simulation
    return simulation


def schema_of(cls: type[Entity]) -> Schema:
    return cls._schema

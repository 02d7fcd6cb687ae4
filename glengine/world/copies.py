"""Many independent copies of one game, in one world."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import index
from typing import TYPE_CHECKING, Any, TypeVar, overload

import numpy as np

from glengine._core.kinds import Kind, Owner, kind_for
from glengine._core.validation import whole_number
from glengine._ext.world import copies as native
from glengine.ecs.entity import Entity
from glengine.ecs.group import Group, ids_of, owner_of
from glengine.errors import Error
from glengine.world.subsystems.copies import Replicas, State

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from glengine.physics import JointGroup

    Which = ArrayLike | slice | None

E = TypeVar("E", bound=Entity)
Size = int | tuple[int, ...]
MAX_DRAWS = 1 << 28  # in one call


class Copies:
    """What `World.replicate` returns. The copies lie on top of each other, and never meet.

    `which` picks some of them: a bool for each copy, their numbers or a slice. None is all.
    """

    def __init__(self, replicas: Replicas) -> None:
        self._replicas, self._store = replicas, replicas.simulation.store
        self._joints: tuple[object, Any] = None, None

    def __len__(self) -> int:
        return len(self._state.started)

    @property
    def tick(self) -> NDArray[np.int64]:
        """How many ticks each has run since it was reset."""
        ticks = self._replicas.simulation.clock.tick - self._state.started
        ticks.setflags(write=False)
        return ticks

    @property
    def joints(self) -> JointGroup[Any]:
        """Those of copy 0 in the order in which you made them, then those of copy 1, and so on."""
        if self._joints[0] is not (joints := self._state.joints):
            from glengine.physics import JointGroup

            self._joints = joints, JointGroup(joints)
        return self._joints[1]  # type: ignore[no-any-return]

    @overload
    def of(self, entities: Entity) -> int: ...
    @overload
    def of(self, entities: type[Entity] | Group[Any]) -> NDArray[np.int64]: ...
    def of(self, entities: Any) -> int | NDArray[np.int64]:
        """The copy that an entity is in, or that of each row of a class or group. -1 is shared."""
        if isinstance(entities, Entity) and entities in self._store.world.all(Entity):
            return native.copy_of_entity(self._store, self._store.id_of(entities))
        group = self._store.world.all(entities) if isinstance(entities, type) else entities
        if not isinstance(group, Group) or owner_of(group)[0] is not self._store:
            raise ValueError(
                f"expected a live entity, class or group of its world: {entities!r:.60}"
            )
        return native.copies_in(self._store, self._store.tables_of(owner_of(group)[1]))

    def reset(self, which: Which = None, *, seed: ArrayLike | None = None) -> None:
        """Start those copies again with new entities, as the game was when it was replicated.

        `seed` is one for each, or a number to which each adds its own. Without it, their
        generators go on. No `on_spawn` or `on_destroy` is called.
        """
        state, chosen = self._state, self._chosen(which)
        if len(set(chosen.tolist())) < len(chosen):
            hint = ": a mask must be bools, not 0 and 1" if chosen.max() <= 1 else ""
            raise ValueError(f"a copy is listed twice{hint}")
        seeds = None if seed is None else check_seeds(seed, chosen)
        if len(chosen):
            self._replicas.reset(state, chosen)
        if seeds is not None:
            native.seed(state.streams, chosen, seeds)

    def spawn(self, cls: type[E], which: Which = None, /, **values: Any) -> Sequence[E]:
        """Make an entity in each of those copies, with values as for `World.spawn_many`."""
        state, chosen = self._state, self._chosen(which)
        if cls not in state.spawns and all(cls is not model.cls for model in state.models):
            name = getattr(cls, "__name__", cls)
            raise ValueError(f"the copies cannot spawn {name}: list it in replicate's `spawns`")
        spawned: Any = self._store.world.spawn_many(cls, len(chosen), **values)
        native.put_in_copies(self._store, ids_of(spawned), chosen, state.serials)
        return spawned  # type: ignore[no-any-return]

    def uniform(
        self, low: ArrayLike, high: ArrayLike, size: Size = (), *, which: Which = None
    ) -> NDArray[np.float64]:
        """A row of that `size` for each copy, from its own generator: from `low` up to `high`."""
        drawn = self._draw(size, which, {"low": low, "high": high}, is_normal=False)
        drawn *= np.subtract(high, low)
        drawn += np.asarray(low)
        return drawn

    def normal(
        self,
        mean: ArrayLike = 0,
        deviation: ArrayLike = 1,
        size: Size = (),
        *,
        which: Which = None,
    ) -> NDArray[np.float64]:
        """The same, from a normal distribution."""
        drawn = self._draw(size, which, {"mean": mean, "deviation": deviation}, is_normal=True)
        drawn *= np.asarray(deviation)
        drawn += np.asarray(mean)
        return drawn

    def __repr__(self) -> str:
        return f"<Copies: {0 if self._replicas.state is None else len(self):,}>"

    @property
    def _state(self) -> State:
        self._store.check_thread()
        if (state := self._replicas.state) is None:
            raise Error("the world has been restored to a time before it had these copies")
        return state

    def _draw(
        self, size: Size, which: Which, terms: dict[str, ArrayLike], *, is_normal: bool
    ) -> NDArray[np.float64]:
        shape = [whole_number(n, "size") for n in (size if isinstance(size, tuple) else (size,))]
        chosen, each = self._chosen(which), math.prod(shape)
        if each * max(len(chosen), 1) > MAX_DRAWS:
            raise ValueError(f"one call draws at most {MAX_DRAWS:,} numbers")
        for name, term in terms.items():
            if not isinstance(term, int | float):
                _check_fits(name, np.shape(term), (len(chosen), *shape))
        return native.draw(self._state.streams, chosen, each, is_normal).reshape(
            len(chosen), *shape
        )

    def _chosen(self, which: Which) -> NDArray[np.int64]:
        count = len(self)
        if which is None:
            return np.arange(count, dtype=np.int64)
        if isinstance(which, slice):
            return np.arange(*which.indices(count), dtype=np.int64)
        if isinstance(which, tuple) and len(which) == 1:  # as from np.where
            which = which[0]
        given = np.array(which, ndmin=1)
        if given.dtype == bool and given.shape == (count,):
            return given.nonzero()[0].astype(np.int64, copy=False)
        if given.ndim > 1 or (given.size and given.dtype.kind not in "iu"):
            raise ValueError(
                f"`which` takes a bool for each of {count:,} copies, or their numbers, not "
                f"{given.dtype} of shape {given.shape}"
            )
        chosen = given.astype(np.int64, copy=False)
        if len(chosen) and chosen.view(np.uint64).max() >= count:
            wrong = next(each for each in given.tolist() if not 0 <= each < count)
            raise ValueError(f"there is no copy {wrong} among {count:,}")
        return chosen


def chosen_of(copies: Copies, which: Which) -> tuple[Any, NDArray[np.int64]]:
    """Their world, and the numbers of those that `which` picks."""
    return copies._store.world, copies._chosen(which)


def _check_fits(name: str, given: tuple[int, ...], drawn: tuple[int, ...]) -> None:
    pairs = zip(reversed(given), reversed(drawn), strict=False)
    if len(given) > len(drawn) or any(own not in (1, other) for own, other in pairs):
        raise ValueError(
            f"{name} has the shape {given}, which does not fit the result's, {drawn}: for a row of "
            f"that shape from each copy, pass size={given}"
        )


def check_seeds(seed: Any, chosen: NDArray[np.int64]) -> list[int]:
    try:
        if not isinstance(seed, Sequence) and np.ndim(seed) == 0:
            return [index(seed) + copy for copy in chosen.tolist()]
        seeds = [index(each) for each in seed]
    except TypeError:
        raise TypeError(
            f"seed must be an integer, or one for each copy, not {seed!r:.60}"
        ) from None
    if len(seeds) != len(chosen):
        raise ValueError(f"seed needs one integer, or {len(chosen):,}, not {len(seeds):,}")
    return seeds


@kind_for(Copies)
class CopiesKind(Kind):
    """Its state is its world's."""

    name, fixed = "copies", True

    def claims(self, thing: Copies, owner: Owner) -> bool:
        return thing._store is owner.store

    def plain(self, state: Any) -> tuple[Any, ...]:
        return ()

    def build(self, values: list[Any], source: Any) -> Copies:
        return Copies(source.owner.subsystems[Replicas.name])

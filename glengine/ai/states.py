"""State machines."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from glengine._core.kinds import (
    Kind,
    Owner,
    Source,
    expect_number,
    flat,
    kind_for,
    pairs,
)
from glengine._ext.ai.machine_state import MachineState
from glengine._ext.vec2 import non_negative_number
from glengine.errors import Error, suggestion

MAX_DEPTH = 32
MAX_EVENTS = 1000  # sent by actions, in answer to one call


@dataclass(frozen=True)
class Transition:
    """A transition to the state named `to`. It is taken when all its given conditions hold.

    `on` is an event's name; without one, it is tried at each update. `when` is a guard, called
    with the machine's owner. `after` is a time-out: seconds since its own state was entered.
    """

    to: str
    _: KW_ONLY
    on: str | None = None
    when: Callable[[Any], object] | None = None
    after: float = 0.0

    def __post_init__(self) -> None:
        non_negative_number(self.after, "after")
        if not (self.when is None or callable(self.when)):
            raise TypeError(f"when must be a function of the owner, not {self.when!r}")


@dataclass(frozen=True, eq=False)
class State:
    """`enter` and `exit` are called with the owner, and `update` with the owner and dt.

    `states` are nested in this one, and entering it enters the first of them. A State holds no
    progress, so any number of machines can share it.
    """

    name: str
    _: KW_ONLY
    enter: Callable[[Any], object] | None = None
    update: Callable[[Any, float], object] | None = None
    exit: Callable[[Any], object] | None = None
    transitions: Sequence[Transition] = ()
    states: Sequence["State"] = ()

    def __post_init__(self) -> None:
        for name in ("enter", "update", "exit"):
            action = getattr(self, name)
            if not (action is None or callable(action)):
                raise TypeError(f"state {self.name!r}: {name} must be a function, not {action!r}")
        for name, kind in (("transitions", Transition), ("states", State)):
            items = getattr(self, name)
            if not isinstance(items, Sequence) or not all(isinstance(i, kind) for i in items):
                raise TypeError(f"state {self.name!r}: {name} must be a list of {kind.__name__}")
            object.__setattr__(self, name, tuple(items))


class StateMachine(MachineState):
    """Runs `states` for an `owner`: an entity, a scene or anything else. It enters the first now.

    Inner states' transitions are tried before outer ones', each in their order. An event that an
    action sends waits until the change in progress is over. Once the owner's `alive` is False, as
    for a destroyed entity, nothing more is called.
    """

    def __init__(self, owner: Any, states: Sequence[State]) -> None:
        self._set_up(owner, states)
        self._run(self._enter, (states[0],))

    def _set_up(self, owner: Any, states: Sequence[State]) -> None:
        if not states or not all(isinstance(state, State) for state in states):
            raise TypeError("states must be a list of one or more State")
        self._owner, self._states = owner, tuple(states)
        self._ancestries: dict[str, tuple[State, ...]] = {}
        self._index_states(states, ())
        for *_, state in self._ancestries.values():
            for transition in state.transitions:
                self._ancestry(transition.to, f"a transition of {state.name!r} goes to")
        self._active, self._times = (), ()
        self._events: deque[str] = deque()
        self._busy = False

    @property
    def state(self) -> str:
        """The name of the innermost state."""
        return self._active[-1].name if self._active else ""

    @property
    def time(self) -> float:
        """Seconds since the innermost state was entered."""
        return self._times[-1] if self._times else 0.0

    def is_in(self, name: str) -> bool:
        """Whether that state is the current one, or is around it."""
        return self._ancestry(name, "is_in asks about")[-1] in self._active

    def update(self, dt: float) -> None:
        """Call once a tick: takes at most one transition, then runs updates from the outside in."""
        non_negative_number(dt, "dt")
        if self._busy:
            raise Error("a state machine cannot be updated from inside its own actions")
        self._run(self._update, dt)

    def send(self, event: str) -> None:
        """Take the first transition that waits for this event. With none, it is ignored."""
        if not isinstance(event, str):
            raise TypeError(f"an event is a name, not {event!r}")
        if self._busy:
            self._events.append(event)
        else:
            self._run(self._try_transitions, event)

    def __reduce__(self) -> tuple[Any, ...]:
        """For `copy` and `pickle`."""
        native = {name: getattr(self, name) for name in ("_owner", "_states", "_active", "_times")}
        return _blank_machine, (type(self),), vars(self) | native

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, tuple(value) if name in ("_active", "_times") else value)

    def _index_states(self, states: Sequence[State], around: tuple[State, ...]) -> None:
        for state in states:
            if state.name in self._ancestries:
                raise ValueError(f"there are two states called {state.name!r}")
            if len(around) == MAX_DEPTH:
                raise ValueError(f"state {state.name!r} is nested more than {MAX_DEPTH} deep")
            self._ancestries[state.name] = ancestry = (*around, state)
            self._index_states(state.states, ancestry)

    def _ancestry(self, name: str, context: str = "") -> tuple[State, ...]:
        if name not in self._ancestries:
            hint = suggestion(name, self._ancestries)
            raise ValueError(f"{context} the unknown state {name!r}{hint}")
        return self._ancestries[name]

    def _run(self, work: Callable[[Any], None], argument: object) -> None:
        self._busy = True
        try:
            work(argument)
            for _ in range(MAX_EVENTS):
                if not self._events:
                    return
                self._try_transitions(self._events.popleft())
            raise Error(
                f"actions sent {MAX_EVENTS} events in a row: do two states trigger each other?"
            )
        finally:
            self._busy = False
            self._events.clear()

    def _call(self, action: Callable[..., object] | None, *arguments: object) -> object:
        if action is not None and getattr(self._owner, "alive", True):
            return action(self._owner, *arguments)
        return None

    def _update(self, dt: float) -> None:
        self._times = tuple([time + dt for time in self._times])
        self._try_transitions(None)
        for state in self._active:
            self._call(state.update, dt)

    def _try_transitions(self, event: str | None) -> None:
        for state, time in zip(reversed(self._active), reversed(self._times), strict=True):
            for transition in state.transitions:
                due = time >= transition.after * (1 - 1e-9)  # so that rounding never adds a tick
                if (
                    transition.on == event
                    and due
                    and (transition.when is None or self._call(transition.when))
                ):
                    self._enter(self._ancestries[transition.to])
                    return

    def _enter(self, ancestry: tuple[State, ...]) -> None:
        # The target itself is always left and entered again; the states around it need not be.
        kept = sum(a is b for a, b in zip(self._active, ancestry[:-1], strict=False))
        while len(self._active) > kept:
            self._call(self._active[-1].exit)
            self._active, self._times = self._active[:-1], self._times[:-1]
        entering = list(ancestry[kept:])
        while entering[-1].states:
            entering.append(entering[-1].states[0])
        for state in entering:
            self._active, self._times = (*self._active, state), (*self._times, 0.0)
            self._call(state.enter)


def hand_over(old: StateMachine, owner: Any, new: object) -> StateMachine:
    """For an entity that is spawned again. `new`, if it is a machine, takes the old state."""
    if getattr(old._owner, "alive", True):  # it was another's
        return old
    if not isinstance(new, StateMachine):
        old._owner = owner
        return old
    if len(new._ancestries.get(old.state, ())) == len(old._times):
        new._active, new._times = new._ancestries.get(old.state, ()), old._times
    return new


def _blank_machine(cls: type[StateMachine]) -> StateMachine:
    return cls.__new__(cls)


@kind_for(StateMachine)
class StateMachineKind(Kind):
    """A machine describes, saves and restores itself natively."""

    name = "machine"

    def blank(self, head: Any, owner: Owner) -> Any:
        return StateMachine.__new__(StateMachine)

    def fill(self, thing: StateMachine, values: list[Any], source: Source) -> None:
        owner, states, innermost, times = map(source.value, values)
        thing._set_up(owner, states)
        active = () if innermost is None else thing._ancestry(innermost, "a machine is in")
        if len(times) != len(active):
            raise ValueError("a state machine has lost a time")
        thing._active, thing._times = active, tuple(map(expect_number, times))


@kind_for(State)
class StateKind(Kind):
    name, fixed = "state", True

    def plain(self, state: Any) -> tuple[Any, ...]:
        return flat(vars(state))

    def build(self, values: list[Any], source: Source) -> Any:
        return State(**pairs([source.value(each) for each in values]))


@kind_for(Transition)
class TransitionKind(StateKind):
    name = "transition"

    def build(self, values: list[Any], source: Source) -> Any:
        return Transition(**pairs([source.value(each) for each in values]))

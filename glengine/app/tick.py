"""The tick driver. Plain, checked and online ticks all run through its `simulate`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from glengine._core.jobs import run_jobs
from glengine._core.side_effects import Gate
from glengine._ext.core.profiler import enter
from glengine.app.input.state import InputState
from glengine.app.scene_runner import SceneRunner
from glengine.app.stack import SceneStack
from glengine.events.dispatcher import Dispatcher

if TYPE_CHECKING:
    from glengine._core.journal import Journal


class SharedInput(NamedTuple):
    """What stands in for this machine's input, in one tick of an online match."""

    read: Callable[[str, str, Any], Any]
    send_events: Callable[[], None]
    is_repeat: bool  # the tick has run before


class Online(Protocol):
    """An online match. It decides which ticks of its scene to run."""

    runner: SceneRunner | None  # once its ticks have begun

    def has_ended(self) -> bool: ...

    def advance(self) -> None: ...

    def cancel(self) -> None: ...


class TickDriver:
    def __init__(
        self, stack: SceneStack, inputs: InputState, dispatcher: Dispatcher, gate: Gate, check: bool
    ) -> None:
        self.stack, self.inputs, self.dispatcher, self.gate = stack, inputs, dispatcher, gate
        self.match: Online | None = None
        self.checks = check

    def tick(self) -> None:
        """One tick of the app: the top scene's, and that of a match which goes on beneath it."""
        enter("input")
        if jobs := self.gate.jobs.each_tick:
            run_jobs(jobs)
        top, online = self.stack.top, None if self.match is None else self._advance(self.match)
        if online is not top:
            self.take_input(top)
            if self.checks:
                self._simulate_twice(top)
            else:
                self.simulate(top)
            top.advance_visuals()
        if online is not None:
            online.advance_visuals()

    def take_input(self, runner: SceneRunner) -> None:
        enter("input")
        self.inputs.take(runner.scene.camera, runner.scene.touch_controls, runner.widgets)

    def simulate(
        self,
        runner: SceneRunner,
        journal: "Journal | None" = None,
        shared: SharedInput | None = None,
    ) -> None:
        """Run a scene's tick once. One that may run again needs a `journal`."""
        gate, inputs, dispatcher = self.gate, self.inputs, self.dispatcher
        top_world, dispatcher.top_world = dispatcher.top_world, runner.scene.world
        gate.journal, inputs.shared = journal, None if shared is None else shared.read
        inputs.is_simulating, inputs.is_repeating = True, shared is not None and shared.is_repeat
        try:
            runner.simulate(self._send_events if shared is None else shared.send_events)
        finally:
            gate.journal, inputs.shared, dispatcher.top_world = None, None, top_world
            inputs.is_simulating = inputs.is_repeating = False

    def leave_match_scene(self) -> None:
        """For a `switch` or a `pop` from a match's own tick, which means that match's scene."""
        journal, runner = self.gate.journal, None if self.match is None else self.match.runner
        if journal is not None and journal is self.gate.online and runner is not None:
            self.gate.when_final_or_local(lambda: self.stack.uncover(runner))
            self.end_match_here()

    def end_match_here(self) -> None:
        """Ticks that ran ahead of this one on predictions must have no effects."""
        if (journal := self.gate.journal) is not None and not journal.is_local:
            journal.when_final(journal.end_here)

    def set_match(self, match: Online | None) -> None:
        if self.match is not None:
            self.match.cancel()
        self.match = match

    def _send_events(self) -> None:
        inputs = self.inputs
        inputs.send_events()
        # Those that are given in a scene over a match are for the match.
        if inputs.commands.waiting and (self.match is None or self.match.runner is None):
            inputs.commands.send_offline(self.dispatcher.top_world)

    def _advance(self, match: Online) -> SceneRunner | None:
        if match.has_ended():
            self.match = None
            return None
        enter("network")
        match.advance()
        return match.runner

    def _simulate_twice(self, runner: SceneRunner) -> None:
        from glengine._core.journal import Journal
        from glengine.app.check import Check

        journal, held, check = Journal(predicts=False), self.inputs.save(), Check(runner.scene)
        self.simulate(runner, journal)
        check.roll_back()
        self.inputs.restore(held)
        journal.confirm(1)
        journal.rewind(0)
        self.simulate(runner, journal)
        check.compare()

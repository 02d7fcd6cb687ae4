"""The input of an online match's players, as the frames that the machines exchange."""

from collections.abc import Callable, Sequence

from glengine._ext.vec2 import Vec2
from glengine.app.input.commands import any_defined
from glengine.app.input.state import InputState
from glengine.errors import Error
from glengine.net.input_frames import (
    HELD,
    MAX_ACTIONS,
    PRESSED,
    RELEASED,
    CommandBudget,
    FrameLayout,
)

FLAGS = {"held": HELD, "pressed": PRESSED, "released": RELEASED}


class SharedActions:
    """A player's are those that begin with that player's prefix."""

    def __init__(self, state: InputState, players: Sequence[str], has_pointer: bool) -> None:
        self._state, self.players = state, players
        self._aliases: list[list[list[str]]] = []  # for each player's action: anyone's of that name
        self._places: dict[str, tuple[int, int]] = {}  # of each action: the player, and its byte
        bound = sorted(state.bindings.actions)
        own = [[name for name in bound if name.startswith(f"{each}_")] for each in players]
        least = int(any(own) or not (has_pointer or any_defined()))
        for number, (player, names) in enumerate(zip(players, own, strict=True)):
            if not least <= len(names) <= MAX_ACTIONS:
                raise ValueError(
                    f"{player!r} has {len(names)} actions, and a player needs 1 to {MAX_ACTIONS}: "
                    f'bind some such as "{player}_fire" by the end of start()'
                )
            self._places |= {name: (number, 1 + 2 * i) for i, name in enumerate(names)}
        for player, names in zip(players, own, strict=True):
            aliases = ([each + name[len(player) :] for each in players] for name in names)
            self._aliases.append([[n for n in each if n in self._places] for each in aliases])
        self.layouts = [FrameLayout(len(names), has_pointer) for names in own]
        self._pointer = Vec2() if has_pointer else None

    def local_frame(
        self, player: int, tick: int, budget: CommandBudget, *, has_input: bool
    ) -> bytes:
        """Any player's keys work, since there is only one at this machine."""
        state, states, commands = self._state, [], []
        for names in self._aliases[player]:
            held = [name for name in names if has_input and state.is_held(name)]
            pressed = bool(held) and all(map(state.is_pressed, held))
            released = has_input and any(map(state.is_released, names))
            value = has_input * max(map(state.value_of, names))
            states.append((bool(held), pressed, released, value))
        if has_input and self._pointer is not None:
            self._pointer = state.world_pointer
        waiting = state.commands.waiting
        while waiting and budget.spend(tick, waiting[0]):
            commands.append(waiting.popleft())
        return self.layouts[player].pack(states, self._pointer, commands)

    def read(
        self,
        frames: Sequence[bytes],
        read_local: Callable[[float], float],
        name: str,
        aspect: str,
        real: Callable[[str], float],
    ) -> float:
        """In place of the input's own answer. One that is not shared goes through `read_local`."""
        place = self._places.get(name)
        if place is None:
            return read_local(real(name))
        flags, level = frames[place[0]][place[1] : place[1] + 2]
        return level / 255 if aspect == "value" else bool(flags & FLAGS[aspect])

    def pointer_of(self, frames: Sequence[bytes], player: str) -> Vec2:
        if self._pointer is None:
            raise Error("this match does not share pointers: pass pointer=True to play_online")
        if player not in self.players:
            raise ValueError(f"the players are {', '.join(self.players)}, and not {player!r:.40}")
        number = self.players.index(player)
        return self.layouts[number].pointer_of(frames[number])

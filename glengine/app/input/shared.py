"""The actions of an online match's players, as the frames that the machines exchange."""

from collections.abc import Callable, Sequence

from glengine.app.input.state import InputState
from glengine.net.input_frames import HELD, LEAVES, MAX_ACTIONS, PRESSED, RELEASED, frame_of

FLAGS = {"held": HELD, "pressed": PRESSED, "released": RELEASED}


class SharedActions:
    """A player's are those that begin with that player's prefix."""

    def __init__(self, state: InputState, players: Sequence[str]) -> None:
        self._state, self._players = state, players
        self.names: list[list[str]] = []  # each player's, without the prefix
        self._places: dict[str, tuple[int, int]] = {}  # of each action: the player, and its byte
        bound = sorted(state.bindings.actions)
        for number, player in enumerate(players):
            names = [name for name in bound if name.startswith(f"{player}_")]
            if not 0 < len(names) <= MAX_ACTIONS:
                raise ValueError(
                    f"{player!r} has {len(names)} actions, and a player needs 1 to {MAX_ACTIONS}: "
                    f'bind some such as "{player}_fire" by the end of start()'
                )
            self.names.append([name[len(player) :] for name in names])
            self._places |= {name: (number, 1 + 2 * i) for i, name in enumerate(names)}

    def local_frame(self, player: int, *, has_input: bool) -> bytes:
        """Any player's keys work, since there is only one at this machine."""
        state, states = self._state, []
        for action in self.names[player]:
            names = [each + action for each in self._players if each + action in self._places]
            held = [name for name in names if has_input and state.is_held(name)]
            pressed = bool(held) and all(map(state.is_pressed, held))
            released = has_input and any(map(state.is_released, names))
            value = has_input * max(map(state.value_of, names))
            states.append((bool(held), pressed, released, value))
        return frame_of(states)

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

    def leavers(self, frames: Sequence[bytes]) -> list[str]:
        both = zip(self._players, frames, strict=True)
        return [player for player, frame in both if frame[0] == LEAVES]

"""Groups of voices that are turned up, down or paused together."""

from glengine._core.validation import check_range
from glengine._ext.audio.mixer import NativeMixer

MAX_VOLUME = 16


def check_volume(value: float) -> float:
    """A little outside its range is no error, so that a volume can be tweened to either end."""
    return min(max(check_range(value, "volume", -1, MAX_VOLUME), 0), MAX_VOLUME)


class Bus:
    """A group of voices with one `volume` and one `paused` switch. `Mixer.bus` returns one.

    `volume` is a factor, so 1 leaves its voices as they are.
    """

    def __init__(self, native: NativeMixer, number: int) -> None:
        self._native, self._number = native, number
        self._volume, self._paused, self._held = 1.0, False, False

    @property
    def volume(self) -> float:
        return self._volume

    @volume.setter
    def volume(self, value: float) -> None:
        self._volume = check_volume(value)
        self._send()

    @property
    def paused(self) -> bool:
        return self._paused

    @paused.setter
    def paused(self, value: bool) -> None:
        self._paused = bool(value)
        self._send()

    def _send(self) -> None:
        self._native.set_bus(self._number, self._volume, self._paused or self._held)


def suspend(bus: Bus, suspended: bool) -> None:
    """The app's pause, which leaves the game's own as it is."""
    bus._held = suspended
    bus._send()

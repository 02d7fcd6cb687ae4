"""The handle by which a game controls a sound that is playing."""

from glengine._core.validation import check_range
from glengine._ext.ecs.store import Handle
from glengine._ext.vec2 import Vec2, finite_vector, non_negative_number
from glengine.audio.bus import check_volume
from glengine.audio.playback import Placed, Playback, to_frames
from glengine.audio.sources import Music, Sound
from glengine.geometry.types import VecLike


class Voice:
    """A sound that is playing, as `Mixer.play` returns. Once it has ended, changes do nothing.

    You can assign `volume`, `pan`, `pitch` and `at`. `volume` is a factor. `pan` goes from -1
    (left) to 1 (right). A `pitch` of 2 is an octave up and twice as fast. `at` is None, a point in
    the world, or an entity to follow.
    """

    __slots__ = ("__weakref__", "_playback")

    def __init__(self, playback: Playback) -> None:
        self._playback = playback

    @property
    def source(self) -> Sound | Music:
        return self._playback.source

    @property
    def active(self) -> bool:
        """True until it has ended or has been stopped, even while it is paused."""
        return self._playback.active

    @property
    def paused(self) -> bool:
        return self._playback.paused

    @property
    def plays(self) -> int:
        """How many times it has played to its end, or to the end of its loop."""
        timeline = self._playback.timeline
        passes, position = timeline.locate(self._playback.frame())
        return passes + (position >= timeline.length)

    @property
    def time(self) -> float:
        """The position in its source, in seconds. After the last play, it is the whole duration."""
        timeline = self._playback.timeline
        return min(timeline.locate(self._playback.frame())[1], timeline.length) / timeline.rate

    @property
    def volume(self) -> float:
        return self._playback.volume

    @volume.setter
    def volume(self, value: float) -> None:
        self._playback.set_volume(check_volume(value), 0)

    @property
    def pan(self) -> float:
        return self._playback.pan

    @pan.setter
    def pan(self, value: float) -> None:
        self._playback.pan = check_range(value, "pan", -1, 1)
        self._playback.send_pan_and_pitch()

    @property
    def pitch(self) -> float:
        return self._playback.pitch

    @pitch.setter
    def pitch(self, value: float) -> None:
        self._playback.pitch = check_range(value, "pitch", 1 / 16, 16)
        self._playback.send_pan_and_pitch()

    @property
    def at(self) -> Placed | Vec2 | None:
        return self._playback.target

    @at.setter
    def at(self, value: Placed | VecLike | None) -> None:
        if value is None or isinstance(value, Handle):
            self._playback.follow(value)
        else:
            self._playback.follow(finite_vector(value, "at"))

    def pause(self) -> None:
        self._playback.set_paused(True)

    def resume(self) -> None:
        self._playback.set_paused(False)

    def seek(self, seconds: float) -> None:
        """Jump to a time in the source, within the current play: at most to that play's end."""
        self._playback.seek(non_negative_number(seconds, "seconds"))

    def fade(self, volume: float, seconds: float) -> None:
        """Fade linearly to a `volume`. The attribute has the new value at once."""
        playback, volume = self._playback, check_volume(volume)
        playback.set_volume(volume, to_frames(seconds, playback.mixer.rate, "seconds"))

    def stop(self, *, fade: float = 0) -> None:
        """Stop it, after fading out for `fade` seconds. Its `on_end` is not called."""
        playback = self._playback
        playback.stop(to_frames(fade, playback.mixer.rate, "fade"))
        playback.on_end = None

    def __repr__(self) -> str:
        return f"<Voice {'of' if self.active else 'that was'} {self.source!r}>"

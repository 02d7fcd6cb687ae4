"""An app's mixer, which hears from where the camera is and pauses with the game."""

from typing import TYPE_CHECKING

from glengine._ext.core.profiler import enter
from glengine.app.stack import SceneStack

if TYPE_CHECKING:
    from glengine.audio import Mixer


class AudioOutput:
    """It opens nothing until `open`. With `offline`, each tick renders its share of sound."""

    def __init__(self, stack: SceneStack, tick_rate: float, *, offline: bool) -> None:
        self.mixer: Mixer | None = None
        self._stack, self._tick_rate, self._offline = stack, tick_rate, offline
        self._owed_frames = 0.0

    def open(self) -> "Mixer":
        from glengine.audio import Mixer

        self.mixer = Mixer(offline=self._offline)
        self.set_paused(self._stack.paused)
        self._place_listener(self.mixer)
        return self.mixer

    def set_paused(self, paused: bool) -> None:
        if self.mixer is not None:
            from glengine.audio.bus import suspend

            suspend(self.mixer.master, paused)

    def tick(self) -> None:
        if (mixer := self.mixer) is None:
            return
        enter("sound")
        self._place_listener(mixer)
        if self._offline:
            frames, self._owed_frames = divmod(self._owed_frames + mixer.rate / self._tick_rate, 1)
            mixer.render(int(frames))
        else:
            mixer.update()

    def close(self) -> None:
        if self.mixer is not None:
            self.mixer.close()

    def _place_listener(self, mixer: "Mixer") -> None:
        view = self._stack.visible()[0].scene.camera.view
        mixer.listener, mixer.reach = view.center, view.width / 2

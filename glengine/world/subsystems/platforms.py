"""Where a world's platforms were at the last tick, for those that have been moved since."""

from functools import partial

from glengine.world.subsystem import Commit, Document, Loading, Saved, Subsystem
from glengine.world.subsystems.physics import Physics


class PlatformPoses(Subsystem):
    name = "platforms"  # which is restored after the solver and the layers, as it has to be

    def checkpoint(self) -> Saved:
        platforms = self.simulation.get(Physics).platforms
        dump = b"" if platforms is None else platforms.tracker.dump()
        return Saved((), natives={self.name: dump} if dump else None)

    def rewind(self, saved: Saved, loading: Loading) -> Commit:
        dump = loading.natives.get(self.name, b"")
        if dump != b"" and not loading.trusted:
            from glengine._ext.physics import platform_tracker

            platform_tracker.check(dump)
        return partial(self._commit, dump, loading.natives["solver"] is not None)

    def load(self, document: Document, loading: Loading) -> Commit:
        return self.rewind(Saved(()), loading)

    def _commit(self, dump: bytes, has_ticked: bool) -> None:
        if (platforms := self.simulation.get(Physics).platforms) is not None:
            platforms.tracker.load(dump, has_ticked)

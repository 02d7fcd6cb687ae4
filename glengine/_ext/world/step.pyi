from collections.abc import Callable

from glengine.world.simulation import Simulation
from glengine.world.subsystems.contacts import Contacts
from glengine.world.subsystems.physics import Physics
from glengine.world.subsystems.settings import Settings
from glengine.world.subsystems.tables import Tables

class Stepper:
    def __new__(
        cls,
        simulation: Simulation,
        settings: Settings,
        tables: Tables,
        contacts: Contacts,
        physics: Physics,
    ) -> Stepper: ...
    def run(self, ticks: int, first: Callable[[float], object] | None) -> None: ...

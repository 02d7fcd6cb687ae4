"""Settings and progress that outlast a run."""

from glengine.saves.slots import Saves

__all__ = ["Saves"]

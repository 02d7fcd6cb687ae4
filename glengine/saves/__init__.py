"""Settings, progress and whole games that outlast a run."""

from glengine.saves.slots import Saves

__all__ = ["Saves"]

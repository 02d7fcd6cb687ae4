"""What is kept between runs."""

from dataclasses import dataclass, field
from typing import NamedTuple

import glengine as ge

PLACES = 5


class Difficulty(NamedTuple):
    name: str
    budget: int  # plans that an ace's pilot tries each time
    fire: float  # how fast enemies reload


DIFFICULTIES = (
    Difficulty("Easy", 3, 0.6),
    Difficulty("Normal", 40, 1),
    Difficulty("Hard", 160, 1.4),
)


@dataclass
class Entry:
    name: str
    score: int
    wave: int


@dataclass
class Records:
    table: list[Entry] = field(default_factory=list)
    pilot: str = "ACE"
    muted: bool = False
    chinese: bool = False
    difficulty: int = 1
    music: float = 0.8
    effects: float = 1.0

    @property
    def level(self) -> int:
        return self.difficulty % len(DIFFICULTIES)

    def enter(self, score: int, wave: int) -> Entry | None:
        """Its place in the table, if it has earned one."""
        entry = Entry(self.pilot, score, wave)
        if score:
            self.table = sorted([*self.table, entry], key=lambda each: -each.score)[:PLACES]
        return entry if any(each is entry for each in self.table) else None

    def save(self) -> str:
        """Returns what went wrong, if anything did. A full disk should not end the game."""
        try:
            ge.Saves("Island Patrol").save("records", self)
        except ge.FileError as error:
            return f"Not saved: {str(error).rpartition(': ')[2]}"
        return ""


def load_records() -> Records:
    records: Records = ge.Saves("Island Patrol").load("records", Records(), type=Records)
    records.music, records.effects = (min(max(v, 0), 1) for v in (records.music, records.effects))
    return records

"""How more than two channels become two."""

import numpy as np
from numpy.typing import NDArray

# Each channel's speaker. Capitals are in front, "l" and "r" at the side, and "-" is left out.
OGG_LAYOUTS = {3: "LCR", 4: "LRlr", 5: "LCRlr", 6: "LCRlr-", 7: "LCRlrc-", 8: "LCRlrlr-"}
WAV_LAYOUTS = {3: "LRC", 4: "LRC-", 5: "LRC<>", 6: "LRC-lr", 7: "LRC--lr", 8: "LRC-<>lr"}
GAINS = {
    "L": (1, 0), "R": (0, 1), "C": (0.5, 0.5), "l": (0.5, 0), "r": (0, 0.5), "c": (0.25, 0.25),
    "<": (0.25, 0), ">": (0, 0.25), "-": (0, 0),
}  # fmt: skip


def downmix(kind: str, channels: int) -> NDArray[np.float32]:
    """The gain of each channel in the left and the right, as (channels, 2)."""
    if kind == "OGG":
        layout = OGG_LAYOUTS.get(channels, "c" * channels)
    else:
        layout = WAV_LAYOUTS[min(channels, 8)].ljust(channels, "-")
    return np.array([GAINS[speaker] for speaker in layout], np.float32)

"""Bullets against targets on pygame-ce: overlaps_pygame COUNT.

`collidelistall` is faster than both pygame's `groupcollide` and arcade's spatial hash.
"""

import json
import sys

import pygame

from benchmarks.scenes.overlaps import Points, measure


class Rects:
    def __init__(self, bullets: Points, targets: Points) -> None:
        self.bullets = [pygame.FRect(0, 0, 4, 4).move_to(center=point) for point in bullets]
        self.targets = [pygame.FRect(0, 0, 32, 32).move_to(center=point) for point in targets]

    def move(self, bullets: Points) -> None:
        for rect, point in zip(self.bullets, bullets, strict=True):
            rect.center = point

    def count_hits(self) -> int:
        return sum(len(target.collidelistall(self.bullets)) for target in self.targets)


if __name__ == "__main__":
    print(json.dumps(measure(Rects, int(sys.argv[1]))))

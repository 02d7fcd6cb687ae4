"""A game that shows one picture from a file, and prints when that is done: launch_pygame PNG."""

import os
import sys
import time

import pygame

if __name__ == "__main__":
    pygame.display.init()
    screen = pygame.display.set_mode((1280, 720))
    hero = pygame.image.load(sys.argv[1]).convert_alpha()
    pygame.event.pump()
    screen.fill("black")
    screen.blit(hero, (640, 360))
    pygame.display.flip()
    print(f'{{"done_at": {time.monotonic()}}}', flush=True)
    os._exit(0)

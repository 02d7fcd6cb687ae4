"""What comes when."""

import glengine as ge

from .boss import Fortress
from .fighters import Ace, Gunner
from .records import Difficulty
from .things import WIDTH, Bomber, News, Scout

STAGE = 16  # waves, the last of which is a fortress


def launch_wave(world: ge.World, number: int, difficulty: Difficulty) -> float:
    """Spawn a wave above the screen. Returns the seconds until the next, which shrink."""
    random = world.random
    pace = min(1 + number * 0.025, 1.9)
    x = random.uniform(130, WIDTH - 130)
    if number % STAGE == STAGE - 1:
        world.events.send(News("A fortress is coming!"))
        world.spawn(Fortress, position=(WIDTH / 2, -700), health=170 + 5 * number)
        return 3
    if number % 7 == 3:
        for i in range(min(1 + number // 14, 3)):
            world.spawn(
                Ace,
                position=((x + 170 * i) % (WIDTH - 80) + 40, -30),
                velocity=(0, 210),
                budget=difficulty.budget,
            )
        return 4 / pace
    if number % 6 == 5:
        world.spawn(Bomber, position=(x, -50), velocity=(0, 48 * pace))
    elif number % 3 == 2 or (number > 12 and number % 3 == 1):
        count = min(2 + number // 8, 5)
        for i in range(count):
            place = (WIDTH * (i + 0.5) / count + random.uniform(-30, 30), -35 - 45 * (i % 2))
            world.spawn(Gunner, position=place, velocity=(0, 95 * pace))
    elif number % 2:
        sway = random.choice((-210, 210))
        for i in range(7):  # a snake: each follows the one in front
            age = -i * 52 / (170 * pace)
            place = (x + sway * 0.44 * ge.Vec2.from_angle(age * 130).y, -30 - 52 * i)
            world.spawn(Scout, position=place, velocity=(0, 170 * pace), sway=sway, age=age)
    else:
        for i in range(-2, 3):  # a V
            world.spawn(Scout, position=(x + 52 * i, -30 - 38 * abs(i)), velocity=(0, 185 * pace))
    return 2.4 / pace

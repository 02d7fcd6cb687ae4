"""Emberwick, its river, and the wild bank beyond."""

from itertools import pairwise

from scripts.art.quest.plan import Cell, Plan, area
from scripts.art.quest.tileset import Tiles

WIDTH, HEIGHT = 60, 44
ROADS = (
    ((12, 23), (47, 23), (47, 17), (51, 17), (51, 9)),
    ((18, 15), (18, 17), (32, 17), (32, 15)),
    ((25, 17), (25, 30), (12, 30), (12, 31)),
    ((12, 22), (12, 23)),
    ((25, 30), (32, 30), (32, 29)),
)
HOUSES = {"cottage": (18, 14), "smithy": (32, 14), "inn": (12, 21)}
RING = ((50, 31), (54, 31), (48, 34), (56, 34), (50, 37), (54, 37))
TREES = {
    "cherry": ((22, 13), (29, 33), (19, 27), (8, 13)),
    "maple": ((28, 12), (36, 19), (7, 26), (45, 29), (55, 22)),
    "oak": ((13, 11), (35, 36), (24, 8), (33, 7), (44, 14), (45, 38), (7, 18)),
    "pine": ((46, 9), (56, 11), (55, 16), (52, 26), (16, 7), (36, 10)),
}


def disc(x: int, y: int, across: float, down: float) -> set[Cell]:
    near = area(x - 9, y - 9, x + 9, y + 9)
    return {(u, v) for u, v in near if ((u - x) / across) ** 2 + ((v - y) / down) ** 2 <= 1}


def _land(plan: Plan) -> None:
    plan.fill("Ground", plan.cells, *(f"grass {n}" for n in range(6)))
    plan.terrain("Ground", "Dug", area(8, 34, 17, 38))
    roads = set()
    for road in ROADS:
        for (x, y), (u, v) in pairwise(road):
            roads |= area(min(x, u), min(y, v), max(x, u) + 1, max(y, v) + 1)
    plan.terrain("Roads", "Road", roads)
    plan.terrain("Water", "Cobbles", disc(25, 22, 4.6, 3.6) | disc(26, 22, 4.6, 3.6))
    bends = [0] * 9 + [1] * 6 + [0] * 14 + [-1] * 5 + [0] * 4 + [1] * 7
    river = {(x + bend, y) for y, bend in enumerate(bends) for x in (39, 40, 41)}
    wet = plan.terrain("Water", "Water", river | disc(24, 37, 3.4, 2.3))
    plan.fill("Blocked", wet - area(38, 23, 41, 23), "low")
    plan.fill("Litter", ((23, 36), (25, 37), (39, 18), (40, 27)), "lily")
    plan.stamp("bridge", 39, 24, "Litter")
    woods = area(0, 0, WIDTH, HEIGHT) - area(3, 4, WIDTH - 2, HEIGHT - 2)
    plan.fill("Blocked", plan.terrain("Litter", "Thicket", woods), "wall")


def _buildings(plan: Plan) -> None:
    for name, (x, y) in HOUSES.items():
        plan.build(name, x, y, 3, "wall")
        plan.door((x, y), name, 1)
    plan.build("home", 32, 28, 3, "wall")
    plan.build("barrow", 51, 8, 4, "wall")
    plan.layers["Blocked"].pop((51, 7))
    plan.place("Door", (51, 7), to="barrow")
    plan.place("Spot", (51, 9), name="barrow")
    plan.place("Gate", (51, 8), name="barrow", needs="key")
    plan.build("beacon", 25, 21)
    plan.place("Spot", (25, 21), name="beacon")
    plan.place("Spot", (25, 24), name="start")
    for cell in ((21, 19), (29, 19), (17, 22), (36, 22), (23, 29), (43, 22)):
        plan.build("lamp", *cell)
        plan.place("Lamp", (cell[0], cell[1] - 1))
    plan.place("Lamp", *HOUSES.values(), (32, 28))
    for x in range(6, 19):
        for y in (32,) * (x not in (11, 12, 13)) + (40,):
            plan.build("fence", x, y)
    for name, cells in {
        "pumpkin": ((8, 34), (10, 37), (15, 34), (16, 37), (13, 36), (8, 37)),
        "barrel": ((35, 14), (35, 13), (8, 21), (29, 28)),
        "rock": ((44, 19), (51, 21), (28, 38), (47, 12), (10, 8), (49, 27)),
        "menhir": (*RING, (49, 11), (53, 11), (20, 34)),
    }.items():
        for cell in cells:
            plan.build(name, *cell)


def _life(plan: Plan) -> None:
    for name, cell, roam in (
        ("elder", (23, 23), 12),
        ("farmer", (15, 29), 20),
        ("child", (28, 26), 36),
        ("pedlar", (33, 21), 20),
        ("ghost", (22, 33), 10),
    ):
        plan.place("Villager", cell, name=name, roam=roam)
    plan.place("Slime", (9, 35), (12, 38), (14, 35), (16, 38), (11, 35), is_pest=True)
    plan.place("Slime", (46, 26), (50, 20), (47, 35), (54, 28), (49, 14))
    plan.place("Toadstool", (53, 14), (52, 29), (46, 32), (55, 39))
    plan.place("Sign", (37, 25), name="bridge")
    plan.place("Sign", (21, 31), name="pond")
    plan.place("Buried", (52, 34), item="key")
    plan.place("Buried", (31, 37), item="locket")
    plan.place("Buried", (53, 20), item="star_iron")
    plan.place("Buried", (11, 14), (27, 9), (44, 34), (5, 29), item="coins")
    plan.place("Chest", (5, 7), item="potion")
    plan.place("Bush", (6, 7), (5, 8), (6, 8), (4, 8), (4, 7), (5, 6), (15, 15), (14, 15))
    plan.place("Bush", (29, 15), (35, 29), (35, 30), (21, 26), (45, 21), (46, 20), (50, 24))
    plan.place("Pot", (16, 21), (29, 14))


def _plants(plan: Plan) -> None:
    trees = [(y, x, name) for name, cells in TREES.items() for x, y in cells]
    edge = [(x, y) for x in range(1, WIDTH, 3) for y in (3 + x % 2, HEIGHT - x % 2)]
    edge += [(x + y % 2, y) for y in range(7, HEIGHT - 1, 3) for x in (1, WIDTH - 2)]
    for x, y in edge:
        if not 38 <= x <= 42 and (y > 9 or not 47 < x < 55):
            trees.append((y, x, plan.chance.choice(("oak", "pine", "pine"))))
    for y, x, name in sorted(trees):
        if plan.stamp(name, x, y):
            plan.fill("Blocked", [(x, y)], "wall")
    taken = {cell for name in ("Roads", "Water", "Litter", "Blocked") for cell in plan.layers[name]}
    free = plan.cells - taken - area(7, 33, 17, 38)
    plan.fill("Litter", plan.chance.sample(sorted(free), 150), "tufts", "tufts", "tufts", "pebbles")
    for number, (x, y) in enumerate(plan.chance.sample(sorted(free), 36)):
        bed = sorted(free & disc(x, y, 2, 1.5))
        plan.fill("Litter", plan.chance.sample(bed, len(bed) // 2), f"flowers {number % 4}")


def village(tiles: Tiles) -> Plan:
    plan = Plan("village", (WIDTH, HEIGHT), tiles, light="sky")
    for step in (_land, _buildings, _life, _plants):
        step(plan)
    return plan

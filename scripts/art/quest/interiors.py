"""The houses, the barrow and the moth's lair."""

from scripts.art.quest.plan import Cell, Plan, area
from scripts.art.quest.tileset import Tiles


def carve(plan: Plan, floor: set[Cell], style: str) -> None:
    """Everything else is wall, which shows its face where there is floor below it."""
    walls, kind = plan.cells - floor, "planks" if style == "home" else "flagstones"
    faces = {(x, y) for x, y in walls if (x, y + 1) in floor}
    plan.fill("Ground", floor, *(f"{kind} {n}" for n in (0, 0, 1, 1, 1, 2, 3)))
    plan.fill("Ground", faces, *(f"{style} face {n}" for n in range(4)))
    plan.fill("Roads", {(x, y + 1) for x, y in faces}, "shade")
    plan.fill("Blocked", walls, "wall")
    for x, y in sorted(walls - faces):
        around = ((x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y))
        sides = sum((cell in floor or cell in faces) << bit for bit, cell in enumerate(around))
        plan.fill("Ground", [(x, y)], f"{style} top {sides}")
    if style == "crypt":
        plan.fill("Litter", plan.chance.sample(sorted(floor), len(floor) // 28), "bones", "pebbles")


def room(name: str, tiles: Tiles, hearth: int, **furniture: list[Cell]) -> Plan:
    plan = Plan(name, (15, 11), tiles, light="hearth")
    carve(plan, area(1, 2, 13, 8) | {(7, 9), (7, 10)}, "home")
    plan.door((7, 10), "village", -2)
    plan.stamp("rug", 7, 7, "Litter")
    plan.build("forge" if name == "smithy" else "hearth", hearth, 2)
    plan.place("Lamp", (7, 3), (7, 6))
    for thing, cells in furniture.items():
        for cell in cells:
            plan.build(thing, *cell, depth=1 + (thing == "bed"))
    return plan


def barrow(tiles: Tiles) -> Plan:
    plan = Plan("barrow", (45, 47), tiles, light="fog")
    porch, hall = area(18, 39, 26, 43) | area(22, 44, 22, 45), area(16, 25, 28, 33)
    west, east = (
        area(3, 25, 10, 32) | area(2, 12, 12, 21),
        area(34, 25, 42, 33) | area(33, 14, 42, 21),
    )
    passages = (
        area(21, 34, 23, 38) | area(11, 28, 15, 30) | area(29, 28, 33, 30) | area(21, 9, 23, 21)
    )
    doorways = {(x, y) for x in (6, 22, 38) for y in (22, 23, 24)} | {(22, 8), (22, 7), (35, 13)}
    carve(plan, porch | hall | west | east | passages | doorways | area(34, 11, 36, 12), "crypt")
    plan.door((22, 45), "village", -2)
    plan.door((22, 7), "lair", 2)
    for cell in (
        (19, 27),
        (25, 27),
        (19, 31),
        (25, 31),
        (5, 15),
        (9, 15),
        (5, 18),
        (9, 18),
        (38, 29),
    ):
        plan.build("pillar", *cell, block="wall")
    plan.place("Brazier", (19, 39), (25, 39), (21, 25), (23, 25), (3, 25), (42, 14), is_lit=True)
    plan.place("Sign", (20, 40), name="porch")
    plan.place("Sign", (8, 25), name="plates")
    plan.place("Sign", (36, 25), name="braziers")
    plan.place("Plate", (4, 27), (9, 31))
    plan.place("Gate", (6, 24), name="plates")
    plan.place("Brazier", (35, 27), (41, 27), (35, 32), (41, 32), is_puzzle=True)
    plan.place("Gate", (38, 24), name="braziers")
    plan.place("Gate", (22, 24), name="seals", needs="sun_seal moon_seal")
    plan.place("Gate", (35, 13), name="cell")
    plan.place("Villager", (35, 12), name="thief", roam=0)
    plan.place("Chest", (7, 12), item="moon_seal")
    plan.place("Chest", (40, 14), item="sun_seal")
    plan.place("Chest", (2, 21), item="coins")
    for cell, across in (
        ((17, 29), 9),
        ((27, 26), -3),
        ((3, 14), 8),
        ((11, 17), -8),
        ((4, 20), 6),
        ((34, 17), 7),
    ):
        plan.place("Skeleton", cell, beat=across)
    plan.place("Bat", (22, 35), (13, 29), (37, 31), (40, 30), (41, 19), (22, 12))
    plan.place("Toadstool", (34, 20), (41, 16), (4, 31))
    for phase, y in enumerate((19, 16, 13)):
        plan.place("Spikes", *sorted(area(21, y, 23, y)), phase=phase)
    plan.place("Spikes", *sorted(area(31, 28, 31, 30)))
    plan.place("Pot", (18, 43), (26, 43), (26, 42), (16, 25), (28, 33), (16, 33), (12, 12), (2, 12))
    plan.place("Pot", (42, 21), (33, 14), (21, 9), (23, 9), (10, 25))
    return plan


def lair(tiles: Tiles) -> Plan:
    plan = Plan("lair", (21, 14), tiles, light="gloom")
    carve(plan, area(2, 2, 18, 11) | area(1, 4, 19, 9) | area(10, 12, 10, 13), "crypt")
    plan.door((10, 13), "barrow", -2)
    plan.build("nest", 10, 3)
    plan.place("Spot", (10, 7), name="middle")
    plan.place("Moth", (10, 5))
    plan.place("Flame", (10, 2))
    plan.place("Brazier", (4, 3), (16, 3), (4, 10), (16, 10), is_lit=True)
    plan.place("Pot", (1, 4), (19, 4), (1, 9), (19, 9), loot="heart")
    return plan


def all_of_them(tiles: Tiles) -> list[Plan]:
    cottage = room("cottage", tiles, 7, bed=[(1, 3)], shelves=[(3, 2), (10, 2)], table=[(10, 6)])
    cottage.place("Chest", (13, 2), item="coins")
    cottage.place("Sign", (3, 6), name="diary")
    cottage.place("Pot", (1, 8), (13, 8))
    smithy = room(
        "smithy",
        tiles,
        4,
        anvil=[(5, 5)],
        barrel=[(1, 2), (13, 2), (13, 3), (12, 2)],
        shelves=[(9, 2)],
        table=[(11, 7)],
    )
    smithy.place("Villager", (7, 4), name="smith", roam=8)
    smithy.place("Pot", (1, 7), (1, 8))
    inn = room(
        "inn",
        tiles,
        7,
        bed=[(11, 3), (13, 3)],
        shelves=[(2, 2)],
        table=[(2, 5), (2, 8), (11, 7)],
        barrel=[(1, 2), (4, 2)],
    )
    inn.place("Villager", (6, 4), name="innkeeper", roam=10)
    return [cottage, smithy, inn, barrow(tiles), lair(tiles)]

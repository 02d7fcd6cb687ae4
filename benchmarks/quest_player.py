"""Plays `quest` to its end through its controls. The tests use it too.

It remembers nothing: each move follows from the game's state, so it carries on from any save.
"""

from typing import TYPE_CHECKING, Any

import glengine as ge

if TYPE_CHECKING:
    from samples.quest import adventure, digging, foes, moth, puzzles, things, villagers
else:
    from glengine.samples.quest import adventure, digging, foes, moth, puzzles, things, villagers

BEAT = 24  # ticks between two presses in a conversation
ANSWERS = (
    *("I'll fight them", "Give it back", "A keener blade", "Sleep until night", "Let her out"),
    *("Aldous is sorry. Let's share it", "Not now", "Take the flame"),
)
Move = tuple[ge.Vec2, str]  # the stick, and a key to tap or ""
STILL = ge.Vec2()


def press_keys(app: ge.App, answers: tuple[str, ...] = ANSWERS) -> None:
    """Give the input for the next tick."""
    game = app.scene
    assert isinstance(game, adventure.Adventure)
    is_watching = game.is_busy or game.story is None
    stick, key = (STILL, answer(game, answers)) if is_watching else choose(game)
    app.input.tilt("left_stick", stick)
    if key:
        app.input.press(key)
        app.input.release(key)


def is_answering(game: adventure.Adventure) -> bool:
    """Whether it is moving the focus among the choices, which is no part of a save."""
    line = game.talk.line
    return line is not None and bool(line.choices) and game.world.tick % BEAT >= BEAT - 6


def answer(game: adventure.Adventure, answers: tuple[str, ...]) -> str:
    line, beat = game.talk.line, game.world.tick % BEAT
    if line is None or game.talk.reveal < len(str(line.text)):
        return ""
    if not line.choices:
        return "enter" if beat == BEAT - 1 else ""
    offered = [str(each) for each in line.choices]
    wanted, focused = next(each for each in answers if each in offered), game.ui.focused
    if beat < BEAT - 6 or not isinstance(focused, ge.ui.Button):
        return ""
    if str(focused.text) != wanted:
        return "tab"
    return "enter" if beat == BEAT - 1 else ""


def choose(game: adventure.Adventure) -> Move:
    hero, world = game.hero, game.world
    if hero.health <= 1 and game.has("potion"):
        return STILL, "q"
    for queen in world.all(moth.Moth):
        return duel(game, queen)
    near = [each for each in world.all(foes.Foe) if is_threat(game, each)]
    if near and game.damage:
        return strike(game, min(near, key=lambda each: (each.position - hero.position).length))
    return (explore if "opened barrow" in game.deeds else prepare)(game)


def is_threat(game: adventure.Adventure, foe: ge.Entity) -> bool:
    is_near = (foe.position - game.hero.position).length < 56
    return is_near and not game.world.cast_ray(game.hero.position, foe.position, ge.Tile)


def prepare(game: adventure.Adventure) -> Move:
    """The errands above ground."""
    if not game.damage or game.has("star_iron"):
        return talk_to(game, "smithy", "smith")
    if not game.has("spade") and game.place == "village":
        pests = [each for each in game.world.all(foes.Slime) if each.is_pest]
        return strike(game, pests[0]) if pests else talk_to(game, "village", "farmer")
    if game.has("locket"):
        return talk_to(game, "village", "child")
    for item, is_done in (
        ("locket", "returned locket" in game.deeds),
        ("key", game.has("key")),
        ("star_iron", game.has("star_sword")),
    ):
        if not is_done:
            return leave_for(game, "village") or unearth(game, item)
    if "heard keeper" not in game.deeds:
        return talk_to(game, *(("village", "ghost") if game.is_night else ("inn", "innkeeper")))
    return leave_for(game, "village") or use(game, find(game, puzzles.Gate, name="barrow"))


def explore(game: adventure.Adventure) -> Move:
    """The barrow."""
    world, deeds = game.world, game.deeds
    if move := leave_for(game, "lair" if "opened seals" in deeds else "barrow"):
        return move
    if "opened plates" not in deeds:
        near, far = world.all(puzzles.Plate)
        if (game.dog.position - near.position).length > 1:
            return use(game, near)
        return head_for(game, far.position), ""
    if not game.has("moon_seal"):
        return use(game, find(game, things.Chest, item="moon_seal"))
    if "opened braziers" not in deeds:
        first, second, third, fourth = (b for b in world.all(puzzles.Brazier) if b.is_puzzle)
        return strike(game, next(b for b in (first, second, fourth, third) if not b.is_lit))
    if not game.has("sun_seal"):
        return use(game, find(game, things.Chest, item="sun_seal"))
    if "opened cell" not in deeds:
        return talk_to(game, "barrow", "thief")
    return use(game, find(game, puzzles.Gate, name="seals"))


def duel(game: adventure.Adventure, queen: moth.Moth) -> Move:
    hero = game.hero
    if queen.is_resting:
        return strike(game, queen, 30)
    for danger in game.world.in_shape(ge.Circle(22), hero.position, (foes.Spore, foes.Bat)):
        return strike(game, danger)
    circling = queen.home + (hero.position - queen.home).normalize().rotate(35) * 66
    is_close = (queen.position - hero.position).length < 34
    return head_for(game, circling), "z" if is_close else ""


def find(game: adventure.Adventure, kind: type[ge.Entity], **wanted: object) -> Any:
    group = game.world.all(kind)
    return next(e for e in group if all(getattr(e, name) == wanted[name] for name in wanted))


def leave_for(game: adventure.Adventure, place: str) -> Move | None:
    if game.place == place:
        return None
    doors = {door.to: door for door in game.world.all(things.Door)}
    door = doors.get(place) or doors.get("barrow") or doors["village"]
    return head_for(game, door.position), ""


def talk_to(game: adventure.Adventure, place: str, name: str) -> Move:
    return leave_for(game, place) or use(game, find(game, villagers.Villager, name=name))


def use(game: adventure.Adventure, thing: ge.Entity) -> Move:
    return head_for(game, thing.position), "space" if game.in_reach is thing else ""


def strike(game: adventure.Adventure, thing: ge.Entity, reach: float = 24) -> Move:
    way = thing.position - game.hero.position
    if way.length < reach and game.in_reach is None:
        return way.normalize(), "space" if game.hero.is_free else ""
    return head_for(game, thing.position), ""


def unearth(game: adventure.Adventure, item: str) -> Move:
    place = find(game, digging.Buried, item=item).position
    is_there = (place - game.hero.position).length < 11
    return head_for(game, place), "x" if is_there and game.hero.is_free else ""


def head_for(game: adventure.Adventure, goal: ge.Vec2) -> ge.Vec2:
    here = game.hero.position
    if (goal - here).length < 22:
        return (goal - here).normalize()
    grid = ge.ai.Grid(game.grid.walkable, cell_size=16)
    start, end = grid.cell_at(here), grid.cell_at(goal)
    assert start and end
    for villager in game.world.all(villagers.Villager):
        if (cell := grid.cell_at(villager.position)) and cell != start:
            grid[cell] = False
    grid[end] = True
    path = grid.find_path(start, end, nearest=True)
    step = grid.center_of(path.cells[1]) if path and len(path.cells) > 1 else goal
    ahead = game.world.in_shape(ge.Circle(12), step, puzzles.Spikes)
    is_on_spikes = game.world.in_shape(ge.Circle(5), here, puzzles.Spikes)
    if any(each.is_up for each in ahead) and not is_on_spikes:
        return STILL
    return (step - here).normalize()

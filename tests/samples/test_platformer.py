from support import tap

import glengine as ge
from glengine.samples.platformer import foes, level, things
from glengine.samples.platformer.progress import Progress, load_progress
from glengine.samples.platformer.title import Title


def choose(scene):
    """Which way to run and whether to jump, from what a player can see."""
    world, hero = scene.world, scene.hero

    def ground(ahead, depth=26):
        start = hero.position + ge.Vec2(ahead, -8)
        return world.cast_ray(start, start + ge.Vec2(0, depth + 8), ge.Tile) is not None

    if abs(way := world.all(things.Door)[0].x - hero.x) < 20 or way < 0:
        return (1 if way > 0 else -1), False
    lift = min(world.all(things.Lift), key=lambda each: abs(each.x - hero.x))
    way, travel = lift.position - hero.position, ge.Vec2(lift.across, lift.down)
    gone = (lift.position - lift.home).length / travel.length
    if abs(way.x) < 27 and 0 < way.y < 60 and not ground(0, 12):
        return way.x > -8 or gone > 0.9, gone > 0.9 and way.y < 16
    if not hero.on_floor:
        return True, False
    if 0 < lift.home.x - hero.x < 50 and not ground(8):
        return gone < 0.02, False
    dangers = world.in_rect((hero.x + 8, hero.y - 10, 26, 22), (foes.Foe, things.Spikes))
    return True, bool(dangers) or hero.on_wall or not ground(4)


def test_scripted_keys_win_both_levels():
    with ge.App(Title, size=level.SIZE, headless=True) as app:
        tap(app, "enter")
        for _ in range(60 * 200):
            if isinstance(scene := app.scene, level.Level):
                runs, jumps = choose(scene)
                app.input.tilt("left_stick", (runs, 0))
                if jumps and not app.input.held("space"):
                    app.input.press("space")
                elif scene.hero.velocity.y >= 0:
                    app.input.release("space")
                app.step()
            elif scene.heading == "OUCH!":
                tap(app, "enter")
            else:
                break
        assert getattr(app.scene, "heading", None) == "HOME AT LAST", app.scene.hero
        assert int(app.scene.lead.split()[0]) > 10 and load_progress() == Progress()


def test_a_checkpoint_is_saved_and_running_on_blindly_loses():
    with ge.App(level.Level(Progress()), size=level.SIZE, headless=True) as app:
        scene, coins = app.scene, len(app.scene.world.all(things.Coin))
        app.input.press("right")
        app.step(90)
        flag = scene.world.all(things.Checkpoint)[0]
        scene.hero.teleport(flag.position - ge.Vec2(20, 0))
        app.step(600)
        assert app.scene.heading == "OUCH!" and scene.hearts == 0
    with ge.App(Title, size=level.SIZE, headless=True) as app:
        assert app.scene.ui.focused.text == "Continue"
        tap(app, "pad_a")
        scene = app.scene
        assert scene.hero.position == flag.position and scene.hearts == 3
        assert scene.progress.coins == coins - len(scene.world.all(things.Coin)) >= 3


def test_a_slime_charges_and_is_stomped():
    with ge.App(level.Level(Progress()), size=level.SIZE, headless=True) as app:
        hero, slime, states = app.scene.hero, app.scene.world.all(foes.Slime)[1], []
        hero.teleport(slime.position - ge.Vec2(100, 3))
        while app.scene.hearts == 3:
            app.step()
            states.append(slime.mind.state)
        assert list(dict.fromkeys(states)) == ["patrol", "bristle", "charge"]
        while slime.mind.state != "rest":
            app.step()
        hero.teleport(slime.position - ge.Vec2(0, 30))
        hero.velocity = (0, 0)
        app.step(20)
        assert not slime.alive and hero.velocity.y < 0 and app.scene.hearts == 2

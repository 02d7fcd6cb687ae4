from contextlib import ExitStack

import numpy as np
import pytest
from support import tap

import glengine as ge
from benchmarks import skirmish
from glengine import ui
from glengine.samples.skirmish import battle, land, lobby
from glengine.samples.skirmish.hud import SIZE
from glengine.samples.skirmish.land import CELL
from glengine.samples.skirmish.orders import Build, March, Produce
from glengine.samples.skirmish.pieces import (
    Base,
    Building,
    Factory,
    Piece,
    Tank,
    Trooper,
    Turret,
    Unit,
    Well,
)
from glengine.samples.skirmish.play import Online, Play

CLEARING = ge.Vec2(27, 11) * CELL  # in the first player's corner


@pytest.fixture
def app():
    """With nobody in the other seats."""
    with ge.App(Play(lobby.Title), size=SIZE, headless=True) as app:
        app.step(2)
        yield app


def of_team(game, kind, team):
    return [each for each in game.world.all(kind) if each.team == team]


def disband(game):
    game.world.all(Unit).destroy()
    game.world.all(Factory).done_at = 1e9


def enlist(game, kind, team, *places):
    game.enlist(kind, team, np.array(places, float), game.routes.add(ge.Vec2(*places[0])))
    return list(game.world.all(kind))[-len(places) :]


def click(app, point, button="mouse_left"):
    app.input.pointer = app.scene.camera.to_screen(point)
    tap(app, button)
    app.step(battle.ROUND)


def press(app, text):
    """Click the button with that text."""

    def buttons(widget):
        if isinstance(widget, ui.Button):
            return [widget]
        return [each for child in getattr(widget, "children", ()) for each in buttons(child)]

    app.step()
    found = buttons(app.scene._hud.bar if isinstance(app.scene, Play) else app.scene._card)
    app.input.pointer = next(each for each in found if each.text.startswith(text)).rect.center
    tap(app, "mouse_left")
    app.step(battle.ROUND)


def test_a_box_selects_own_units_and_a_right_click_sends_them(app):
    game = app.scene
    disband(game)
    inside = enlist(game, Trooper, 0, (500, 400), (520, 420))
    (outside,) = enlist(game, Trooper, 0, (500, 500))
    (enemy,) = enlist(game, Trooper, 1, (690, 400))
    app.input.pointer = game.camera.to_screen((720, 440))
    app.input.press("mouse_left")
    app.step()
    app.input.pointer = game.camera.to_screen((440, 200))  # over a factory as well
    app.input.release("mouse_left")
    app.step()
    assert game._controls.selected == inside
    enemy.destroy()
    click(app, CLEARING, "mouse_right")
    app.step(240)
    assert all((each.position - CLEARING).length < 40 for each in inside)
    assert (outside.position - (500, 500)).length < CELL


def test_only_troopers_cross_a_footbridge(app):
    game, start, goal = app.scene, (42 * CELL, 20.5 * CELL), ge.Vec2(53, 20.5) * CELL
    disband(game)
    units = enlist(game, Trooper, 0, start) + enlist(game, Tank, 0, (start[0] - 40, start[1]))
    app.input.send_command(March(units, goal, False))
    northmost = [unit.y for unit in units]
    for _ in range(100):
        app.step(10)
        northmost = [min(y, unit.y) for y, unit in zip(northmost, units, strict=True)]
    assert all((unit.position - goal).length < 40 for unit in units)
    assert northmost[0] > 20 * CELL and northmost[1] < 15 * CELL


@pytest.mark.parametrize("attack", [True, False])
def test_an_attack_stops_to_fight_and_a_run_does_not(app, attack):
    game = app.scene
    disband(game)
    (tank,) = enlist(game, Tank, 0, (600, 600))
    (enemy,) = enlist(game, Tank, 1, (720, 640))
    app.input.send_command(March([tank], ge.Vec2(900, 600), attack))
    app.step(150)
    assert (tank.x < 680) == attack and max(tank.health, enemy.health) < tank.full_health


def test_buttons_build_a_factory_and_make_it_produce_tanks(app):
    game = app.scene
    game.world.all(Unit).destroy()
    press(app, "Factory")
    click(app, ge.Vec2(33, 17) * CELL)  # a pond
    assert len(of_team(game, Factory, 0)) == 3
    click(app, CLEARING)
    (new,) = game.world.at_point(CLEARING, Factory)
    assert game.gold[0] < 250 - Factory.COST + 10
    assert not game.routes.grid[game.routes.grid.cell_at(CLEARING)]
    click(app, CLEARING)
    press(app, "Make tanks")
    click(app, CLEARING + ge.Vec2(150, 0), "mouse_right")
    app.step(330)
    assert new.makes_tanks and len(of_team(game, Tank, 0)) == len(game.world.all(Tank)) > 0
    assert game.world.all(Tank)[0].x > CLEARING.x + 100
    new.health = 0
    app.step(battle.ROUND)
    assert game.routes.grid[game.routes.grid.cell_at(CLEARING)]


def test_nobody_commands_anothers_pieces(app):
    game = app.scene
    theirs = of_team(game, Piece, 1)
    routes = [each.route for each in theirs]
    app.input.send_command(March(theirs, CLEARING, False))
    app.input.send_command(Produce(of_team(game, Factory, 1), True))
    app.step(2)
    assert [each.route for each in theirs] == routes
    assert not game.world.all(Factory).makes_tanks.any()


@pytest.mark.parametrize("at", [(264, 264), (-200, 30), (1e12, -1e12), (1700, 264)])
def test_a_building_needs_room_near_its_owner(app, at):
    app.input.send_command(Build("turret", ge.Vec2(*at)))
    app.input.send_command(March(of_team(app.scene, Unit, 0), ge.Vec2(*at), True))
    app.step(2)
    assert not app.scene.world.all(Turret) and app.scene.gold[0] >= 250


def test_the_fog_hides_enemies_until_a_unit_comes_near(app):
    game = app.scene
    pieces = game.world.all(Piece)
    app.step(battle.ROUND)
    assert (pieces.locally_visible == (pieces.team == 0)).all()
    (base,) = of_team(game, Base, 1)
    enlist(game, Tank, 0, base.position + ge.Vec2(0, -150))
    app.step(battle.ROUND)
    assert base.locally_visible and not of_team(game, Base, 2)[0].locally_visible


def test_a_well_pays_and_raises_the_limit_of_the_army(app):
    game = app.scene
    disband(game)
    income = game.income(0)
    enlist(game, Trooper, 0, land.WELLS[0])
    app.step(62)
    assert game.world.all(Well)[0].team == 0 and game.income(0) > income
    assert game.limits().tolist() == [307, 230, 230, 230]


@pytest.mark.parametrize(("fallen", "heading"), [([0], "DEFEAT"), ([1, 2, 3], "VICTORY")])
def test_the_last_base_wins(app, fallen, heading):
    game = app.scene
    for team in fallen:
        of_team(game, Base, team)[0].health = 0
    app.step(2 * battle.ROUND)
    assert app.scene._card.children[0].text == heading
    assert not np.isin(game.world.all(Piece).team, fallen).any()
    press(app, "Leave")
    assert isinstance(app.scene, lobby.Title)


def test_a_base_with_no_well_crumbles(app, monkeypatch):
    monkeypatch.setattr(battle, "GRACE", 1)
    game = app.scene
    disband(game)
    game.world.all(Well)[0].team = 2
    app.step(130)
    assert (game.world.all(Base).health < 4000).tolist() == [True, True, False, True]
    assert "crumbling" in game._hud.news[0]


def test_escape_pauses_an_offline_game(app):
    world = app.scene.world
    tap(app, "escape")
    paused = world.tick
    app.step(10)
    assert world.tick == paused
    press(app, "Back")
    assert world.tick > paused


def test_the_computer_builds_and_takes_wells():
    with ge.App(game := battle.Battle([1]), headless=True) as app:
        app.step(20 * 60)
        assert len(of_team(game, Building, 1)) > 3 == len(of_team(game, Building, 0))
        assert game.wells_held(1) > game.wells_held(0)


def test_it_passes_the_check_and_replays(tmp_path):
    path = tmp_path / "run.replay"
    with ge.App(
        Play(lobby.Title, [1, 2, 3]), size=SIZE, headless=True, record=path, check=True
    ) as app:
        game = app.scene
        press(app, "Whole army")
        click(app, CLEARING, "mouse_right")
        press(app, "Turret")
        click(app, CLEARING)
        app.step(30)
        assert game.world.all(Turret)
        ticks, checksum = game.world.tick, game.world.checksum()
    with ge.App(Play(lobby.Title, [1, 2, 3]), size=SIZE, headless=True, replay=path) as app:
        app.step(ticks)
        assert app.scene.world.checksum() == checksum


def test_four_machines_agree_on_a_bad_line_and_one_comes_back():
    with ExitStack() as owned:
        table = skirmish.Table(owned)
        played = table.play(400)
        assert played.agrees and min(played.units) > 950
        assert table.players[0].game.routes.count > 30
        table.rejoin()
        assert table.players[-1].match.player == "p4"


def test_the_lobby_hosts_and_the_computer_holds_a_seat_while_it_is_empty(monkeypatch):
    link = ge.net.Link()
    monkeypatch.setenv("GLENGINE_INTERFACE", "127.0.0.1")
    monkeypatch.setattr(lobby, "transport", lambda network: link)
    monkeypatch.setattr(lobby, "DEMO_AFTER", -1)

    def run(ticks):
        for _ in range(ticks):
            for each in apps:
                each.step()

    with ExitStack() as owned:
        apps = [owned.enter_context(ge.App(lobby.Title, size=SIZE, headless=True)) for _ in "123"]
        host, guest, spectator = apps
        press(host, "Host a game")
        host.scene._players.value = 1
        press(host, "Host")
        run(20)
        assert host.scene.computers == [False, True, True, True]
        for app in (guest, spectator):
            press(app, "Join a game")
            app.scene._address.text = host.scene.status()
            app.scene._watch.value = app is spectator
            press(app, "Join")
            run(90)
        assert [app.scene.team for app in apps] == [0, 1, None]
        assert all(isinstance(app.scene, Online) and not app.scene.computers[1] for app in apps)
        assert spectator.scene.world.all(Piece).locally_visible.all()
        tap(guest, "escape")
        before = host.scene.world.tick
        run(30)
        assert host.scene.world.tick > before + 20
        press(guest, "Leave")
        run(30)
        assert host.scene.computers[1] and spectator.scene.computers[1]
        assert isinstance(guest.scene, lobby.Title)
        spectator.scene.gold[0] += 1
        run(90)
        assert "desync" in spectator.scene._hud.warning[0]


def test_the_lobby_says_why_it_cannot_connect(monkeypatch):
    monkeypatch.delenv("GLENGINE_RENDEZVOUS", raising=False)
    with ge.App(lobby.Title, size=SIZE, headless=True) as app:
        press(app, "Host a game")
        app.scene._network.value = "Internet"
        press(app, "Host")
        assert "GLENGINE_RENDEZVOUS" in app.scene._notice.text

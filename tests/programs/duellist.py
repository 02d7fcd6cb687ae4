"""Goes through the lobby of `versus` by its keys, and flies a match.

duellist.py host|join CODE plays on the LAN. duellist.py open INTERFACE prints a room code, and
duellist.py knock INTERFACE CODE joins that room.
"""

import sys
import time
from functools import partial

import glengine as ge
from glengine.samples.versus import lobby, things
from glengine.samples.versus.duel import PLAYERS

ROLE, DETAIL = sys.argv[1:3]
lobby.Hosting.join_code = lambda _: DETAIL
ge.net.Internet = partial(ge.net.Internet, interface=DETAIL)
lobby.Online.update, update = lambda self, dt: report(self, dt), lobby.Online.update


def report(duel, dt):
    update(duel, dt)
    if duel.winner is not None and duel.won_at == duel.world.time:
        outcome = duel.world.tick, duel.scores[:], duel.alone, duel.world.checksum()
        duel.app.when_final(print, *outcome)
        duel.app.quit()


def tap(key):
    app.input.press(key)
    app.input.release(key)
    app.step()


def fly(duel):
    side = PLAYERS.index(duel._match.player)
    for plane in (each for each in duel.world.all(things.Plane) if each.side == side):
        turn, boost, fire = things.autopilot(plane)
        keys = {"left": turn < -0.3, "right": turn > 0.3, "up": boost, "space": fire and side == 0}
        for key, down in keys.items():
            (app.input.press if down else app.input.release)(key)


with ge.App(lobby.Menu, headless=True) as app:
    for _ in range({"host": 2, "join": 3, "open": 6, "knock": 7}[ROLE]):
        tap("down")
    tap("enter")
    while ROLE == "open" and not (code := app.scene.rows()[0].partition("Room code ")[2]):
        assert not app.scene.notice, app.scene.notice
        app.step()
        time.sleep(0.02)
    if ROLE == "open":
        print(code, flush=True)
    elif ROLE == "knock":
        app.input.type(sys.argv[3].lower())
        app.step()
        tap("enter")
    while isinstance(app.scene, lobby.Joining) and not app.scene._search.hosts:
        app.step()
        time.sleep(0.02)
    if isinstance(app.scene, lobby.Joining):
        tap("enter")
        app.input.type(DETAIL)
        app.step()
        tap("enter")
    while not app._main_loop.is_over:
        assert not getattr(app.scene, "notice", ""), app.scene.notice
        if isinstance(app.scene, lobby.Online):
            assert app.scene.world.time < 120, f"a stalemate at {app.scene.scores}"
            fly(app.scene)
        app.step()
        time.sleep(0.004)

"""The title, hosting and joining, over a battle between computers.

GLENGINE_RENDEZVOUS names the server for room codes. GLENGINE_INTERFACE, such as 127.0.0.1, keeps
the game to the network with that address, where it neither announces nor looks for hosts.
"""

import math
import os
from functools import partial
from typing import Any

import glengine as ge
from glengine import ui

from .battle import TEAMS
from .controls import RED
from .hud import GOLD, THEME, card, sentence
from .play import Online, Play
from .view import View

GAME, VERSION, GUESTS = "glengine skirmish", "1", 7
DEMO_AFTER = 60  # ticks, when it is headless
NETWORKS = ("LAN", "Internet")


def transport(network: str) -> ge.net.Lan | ge.net.Internet:
    interface = os.environ.get("GLENGINE_INTERFACE")
    if network == "LAN":
        return ge.net.Lan(interface=interface, announce=interface is None)
    if not (server := os.environ.get("GLENGINE_RENDEZVOUS")):
        raise ValueError("set GLENGINE_RENDEZVOUS to the address of a rendezvous server")
    return ge.net.Internet(server, interface=interface)


def labelled(text: str, widget: ui.Widget) -> ui.Row:
    widget.grow = True
    return ui.Row(ui.Label(text, width=170), widget, align="center")


class Title(View):
    VOLUME = 0

    def __init__(self) -> None:
        super().__init__(TEAMS)
        self._waiting: tuple[Online, ge.net.Connection, ge.Match] | None = None
        self._search: ge.net.Search | None = None

    def start(self) -> None:
        super().start()
        self.ui.theme = THEME
        self._network = ui.Dropdown(list(NETWORKS), "LAN")
        self._password = ui.TextField(placeholder="optional, on a LAN", max_length=20)
        self._name = ui.TextField(placeholder="to get your seat back", max_length=16)
        self._players = ui.Dropdown({n: f"{n} of 4 players" for n in range(1, 5)}, 2)
        self._address = ui.TextField(max_length=60)
        self._watch = ui.Toggle("Only watch", False)
        self.show_title()
        if not self.audio.voices:
            self.audio.play(self.assets.music("../sound/battle.ogg"), times=math.inf, volume=0.3)

    def exit(self) -> None:
        self.stop_searching()

    def show(self, heading: str, lead: str, *widgets: ui.Widget) -> None:
        self.stop_searching()
        self._notice = ui.Label("", align="center", width=400, height=44)
        self.ui.clear()
        self._card = self.ui.add(card(heading, lead, *widgets, self._notice), "right", margin=50)

    def show_title(self) -> None:
        self.hang_up()
        self.show(
            "SKIRMISH",
            "Take the wells: each pays gold, and lets you keep a larger army. "
            "Without one, your base will crumble. The last base wins.",
            ui.Button("Play against the computer", partial(self.play, TEAMS[1:])),
            ui.Button("Host a game", self.show_hosting),
            ui.Button("Join a game", self.show_joining),
            ui.Button("Quit", self.app.quit),
        )

    def show_hosting(self) -> None:
        self.show(
            "HOST",
            "The computer plays the empty seats until someone joins.",
            labelled("Network", self._network),
            labelled("Start with", self._players),
            labelled("Password", self._password),
            ui.Button("Host", partial(self.app.when_final, self.connect, True)),
            ui.Button("Back", self.show_title),
        )

    def show_joining(self) -> None:
        self._hosts, self._listed = ui.Column(), list[str]()
        self.show(
            "JOIN",
            "You can join a battle that has already begun.",
            labelled("Network", self._network),
            labelled("Address or room code", self._address),
            self._hosts,
            labelled("Password", self._password),
            labelled("Your name", self._name),
            self._watch,
            ui.Button("Join", partial(self.app.when_final, self.connect, False)),
            ui.Button("Back", self.show_title),
        )
        if "GLENGINE_INTERFACE" not in os.environ:
            self._search = ge.net.find(GAME)

    def play(self, computers: range) -> None:
        self.app.switch(Play(Title, computers), transition="fade")

    def connect(self, is_host: bool) -> None:
        self.hang_up()
        try:
            via = transport(str(self._network.value))
            code = self._password.text if isinstance(via, ge.net.Lan) else ""
            terms: dict[str, Any] = {"via": via, "version": VERSION, "code": code}
            if is_host:
                connection = ge.net.host(GAME, name="Skirmish", guests=GUESTS, **terms)
            else:
                connection = ge.net.join(GAME, self._address.text, name=self._name.text, **terms)
        except (ge.Error, ValueError) as error:
            self.tell(sentence(str(error)), RED)
            return
        game, watch = Online(Title), self._watch.value and not is_host
        match = game.connect(self.app, connection, players=self._players.value or 1, watch=watch)
        self._waiting = game, connection, match

    def hang_up(self) -> None:
        if self._waiting:
            self._waiting[0].exit()
            self._waiting = None

    def stop_searching(self) -> None:
        if self._search:
            self._search.close()
            self._search = None

    def tell(self, text: str, color: str = GOLD) -> None:
        self._notice.text, self._notice.color = text, color

    def update(self, dt: float) -> None:
        super().update(dt)
        self.follow_the_action()
        if self._waiting:
            self.report(*self._waiting[1:])
        if self._search:
            self.list_hosts([host.address for host in self._search.hosts[:4]])
        if self.input.pressed("escape"):
            self.show_title()
        elif self.app.headless and self.world.tick == DEMO_AFTER:
            self.play(TEAMS)

    def report(self, connection: ge.net.Connection, match: ge.Match) -> None:
        if match.problem:
            self.tell(sentence(match.problem), RED)
            self.app.when_final(self.hang_up)
        elif connection.is_host:
            waiting = f"Others can join {connection.address}\n{len(connection.peers)} so far"
            self.tell(waiting if connection.address else "Opening a room")
        else:
            self.tell("Waiting for the host" if connection.peers else "Connecting")

    def list_hosts(self, addresses: list[str]) -> None:
        if addresses != self._listed:
            self._listed = addresses
            for button in list(self._hosts.children):
                self._hosts.remove(button)
            for each in addresses:
                self._hosts.add(ui.Button(each, partial(setattr, self._address, "text", each)))

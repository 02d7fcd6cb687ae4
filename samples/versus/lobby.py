"""The menu, hosting and joining.

GLENGINE_RENDEZVOUS names the server for room codes, and GLENGINE_BLUETOOTH an adapter, as usb:0.
"""

import os

import glengine as ge
from glengine.events import Typed

from .duel import PLAYERS, Duel, Sky
from .things import GOLD, HEIGHT, INK, MUTED, NAMES, PAPER, WIDTH

GAME, VERSION = "glengine versus", "1"
MIDDLE, ROW = WIDTH / 2, 38
Via = ge.net.Lan | ge.net.Internet | ge.net.Bluetooth | ge.net.Link


class Online(Duel):
    """A duel that also shows how its line is doing, and hangs up when it is over."""

    _match: ge.Match

    def __init__(self, connection: ge.net.Connection) -> None:
        super().__init__(Menu)
        self._connection = connection

    def exit(self) -> None:
        self._match.cancel()
        self._connection.close()

    def captions(self) -> tuple[str, str, str]:
        mine = PLAYERS.index(self._match.player or "p1")
        trips = [self._connection.round_trip(peer) for peer in self._connection.peers]
        other = f"{NAMES[1 - mine]} is {max(trips, default=0) * 1000:.0f} ms away"
        if self.alone:
            other = "The computer has taken over"
        elif self._match.waiting:
            other = f"Waiting for {NAMES[1 - mine]}"
        own = f"You are {NAMES[mine]}: arrows or A, D, W, and Space"
        return (other, "Esc: leave", own) if mine else (own, "Esc: leave", other)


class Page(Sky):
    """A list to choose from, over a fight between two computers."""

    title = "VERSUS"
    row: int = 0
    notice: str = ""

    def rows(self) -> list[str]:
        raise NotImplementedError

    def choose(self) -> None:
        """Act on the row."""

    def back(self) -> None:
        self.app.switch(Menu)

    def hint(self) -> str:
        return "Up, Down: choose    Enter: go    Esc: back"

    def update(self, dt: float) -> None:
        super().update(dt)
        down, up, go, back = (
            any(map(self.input.pressed, names))
            for names in (
                ("down", "pad_down"),
                ("up", "pad_up"),
                ("enter", "pad_a"),
                ("escape", "pad_b"),
            )
        )
        self.row = (self.row + down - up) % len(self.rows())
        if go:
            self.choose()
        elif back:
            self.back()

    def draw(self, canvas: ge.Canvas) -> None:
        rows = self.rows()
        height = 160 + ROW * len(rows)
        top = (HEIGHT - height) / 2
        canvas.rect((MIDDLE - 250, top, 500, height), color=INK + "e8", radius=18)
        canvas.text(self.title, (MIDDLE, top + 52), size=48, color=GOLD, anchor="center")
        for number, text in enumerate(rows):
            y, is_chosen = top + 118 + ROW * number, number == self.row and len(rows) > 1
            if is_chosen:
                canvas.rect((MIDDLE - 220, y - 17, 440, 34), color=GOLD, radius=9)
            canvas.text(
                text, (MIDDLE, y), size=21, color=INK if is_chosen else PAPER, anchor="center"
            )
        canvas.text(self.hint(), (MIDDLE, top + height - 28), size=16, color=MUTED, anchor="center")
        if self.notice:
            canvas.rect((0, HEIGHT - 44, WIDTH, 44), color=INK + "e8")
            text = self.notice[0].upper() + self.notice[1:120]
            canvas.text(text, (MIDDLE, HEIGHT - 22), size=17, color="#ffa8a8", anchor="center")


class Menu(Page):
    def __init__(self, notice: str = "") -> None:
        self.notice = notice

    def rows(self) -> list[str]:
        return [
            "Two on this keyboard",
            "Against the computer",
            "Host on the LAN",
            "Join on the LAN",
            "Host over Bluetooth",
            "Join over Bluetooth",
            "Host on the internet",
            "Join with a room code",
        ]

    def choose(self) -> None:
        if self.row < 2:
            self.app.switch(Duel(Menu, bots=(1,) * self.row))
        elif self.row < 6:
            adapter = os.environ.get("GLENGINE_BLUETOOTH")
            via = ge.net.Lan() if self.row < 4 else ge.net.Bluetooth(adapter)
            self.app.switch(Joining(via) if self.row % 2 else Hosting(via))
        else:
            try:
                rooms = ge.net.Internet(os.environ.get("GLENGINE_RENDEZVOUS", ""))
            except ValueError:
                self.notice = "set GLENGINE_RENDEZVOUS to the address of a rendezvous server"
                return
            self.app.switch(JoiningRoom(rooms) if self.row % 2 else HostingRoom(rooms))

    def update(self, dt: float) -> None:
        super().update(dt)
        if self.app.headless and self.world.tick == 60:
            self.app.switch(Duel(Menu, bots=(0, 1)))

    def back(self) -> None:
        self.app.quit()

    def hint(self) -> str:
        return "Up, Down: choose    Enter: go    Esc: quit"


class Waiting(Page):
    """It has a connection, which becomes the duel's once the other player is there."""

    def __init__(self, via: Via) -> None:
        self.via = via
        self._duel: Online | None = None

    def play(self, connection: ge.net.Connection) -> None:
        self._duel = Online(connection)
        self._duel._match = self.app.play_online(self._duel, connection, players=PLAYERS)

    def hang_up(self) -> None:
        if self._duel is not None:
            self._duel.exit()
            self._duel = None

    def back(self) -> None:
        self.app.when_final(self.hang_up)
        super().back()

    def problem(self) -> str:
        return "" if self._duel is None else self._duel._match.problem


class Hosting(Waiting):
    title = "HOSTING"

    def start(self) -> None:
        super().start()
        self._code = self.join_code()
        try:
            self.play(
                ge.net.host(
                    GAME, via=self.via, version=VERSION, code=self._code, name="Versus", guests=1
                )
            )
        except ge.Error as error:
            self.app.switch(
                Menu(str(error).replace('Bluetooth("usb:0")', "GLENGINE_BLUETOOTH=usb:0"))
            )

    def join_code(self) -> str:
        return f"{int.from_bytes(os.urandom(4)) % 10_000:04}"

    def rows(self) -> list[str]:
        address = self._duel._connection.address if self._duel else ""
        return [f"{address or 'Opening'}      Join code {self._code}"]

    def hint(self) -> str:
        return "Waiting for the other player    Esc: back"

    def update(self, dt: float) -> None:
        super().update(dt)
        if self.problem():
            self.app.switch(Menu(self.problem()))


class HostingRoom(Hosting):
    def join_code(self) -> str:
        return ""  # the room code is secret enough

    def rows(self) -> list[str]:
        code = self._duel._connection.address if self._duel else ""
        return [f"Room code {code}" if code else "Opening a room"]


class JoiningRoom(Waiting):
    title = "JOIN"
    typed: str = ""

    def rows(self) -> list[str]:
        return [f"Room code: {self.typed}_" if self._duel is None else f"Joining {self.typed}"]

    def hint(self) -> str:
        return "The host's screen shows the code    Enter: go    Esc: back"

    @ge.on(Typed)
    def type(self, event: Typed) -> None:
        if self._duel is None:
            self.typed = (self.typed + event.text.strip().upper())[:9]

    def update(self, dt: float) -> None:
        super().update(dt)
        if self.problem():
            self.notice = self.problem()
            self.app.when_final(self.hang_up)
        elif self._duel is None and self.input.pressed("backspace"):
            self.typed = self.typed[:-1]

    def choose(self) -> None:
        if self._duel is None:
            self.notice = ""
            self.app.when_final(self.join)

    def join(self) -> None:
        try:
            self.play(ge.net.join(GAME, self.typed, via=self.via, version=VERSION))
        except ge.Error as error:
            self.notice = str(error)


class Joining(Waiting):
    """The last row takes an address, for where no host can be found."""

    title = "JOIN"
    typed: str = ""
    address: str = ""  # once one is chosen, and the code is being typed

    def start(self) -> None:
        super().start()
        self._search = ge.net.find(GAME, via=self.via)

    def exit(self) -> None:
        self._search.close()

    def rows(self) -> list[str]:
        if self._duel is not None:
            return [f"Joining {self.address}"]
        if self.address:
            return [f"Join code: {self.typed}_"]
        found = [f"{each.name[:16]}    {each.address}" for each in self._search.hosts[:8]]
        return [*found, f"Address: {self.typed}_"]

    def hint(self) -> str:
        if self.address:
            return "The host's screen shows the code    Enter: go    Esc: back"
        return (
            super().hint() if self._search.hosts else "Looking for hosts    Enter: go    Esc: back"
        )

    @ge.on(Typed)
    def type(self, event: Typed) -> None:
        self.typed = (self.typed + event.text.strip())[:26]
        self.row = len(self.rows()) - 1

    def update(self, dt: float) -> None:
        super().update(dt)
        if self.input.pressed("backspace"):
            self.typed = self.typed[:-1]
        self.notice = self.problem() or self.notice or self._search.problem
        if self.problem():
            self.address = ""
            self.app.when_final(self.hang_up)

    def choose(self) -> None:
        if not self.address:
            addresses = [each.address for each in self._search.hosts[:8]] + [self.typed]
            self.address, self.notice = addresses[self.row], ""
        elif self._duel is None:
            self.app.when_final(self.join, self.typed)
        self.typed = ""

    def join(self, code: str) -> None:
        try:
            self.play(ge.net.join(GAME, self.address, via=self.via, version=VERSION, code=code))
        except (ge.Error, ValueError) as error:
            self.address, self.notice = "", str(error)

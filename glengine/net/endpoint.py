"""All the lines of one end, and what has come in on them."""

import os
from collections import Counter
from collections.abc import Callable

from glengine.net.handshake import Answering, Asking, Greeting, Refusal, Refused, Terms, pack
from glengine.net.peer import GAME, GOODBYE, GRACE, MATCH, MAX_BACKLOG, Broken, Line
from glengine.net.transport import Port

HOST = 0  # a guest's number for its one peer
JOINED, LEFT, MESSAGE = range(3)
MAX_CALLERS = 32  # that are not yet peers
CALLS = 16  # that one pump takes
GREETING_TIME = 10  # seconds
GUESSES, GUESS_RATE = 5, 1  # wrong join codes at once, and a second
PER_MESSAGE = 256  # bytes that a waiting message is taken to cost, beyond its own
MAX_NEWS = 100_000

News = tuple[int, int, bytes]  # what, the peer, and its name, the reason or the message
Status = tuple[str, str, str, list[tuple[int, str, float]]]  # state, address, problem and peers


class Exchange:
    """`room` is how many guests a host takes, and None for a guest."""

    def __init__(
        self, port: Port, terms: Terms, clock: Callable[[], float], room: int | None, timeout: float
    ) -> None:
        self.port, self.closed, self.problem = port, False, ""
        self._terms, self._clock, self._room, self._timeout = terms, clock, room, timeout
        self._callers: list[Greeting] = []
        self._lines: dict[int, Line] = {}
        self._names: dict[int, str] = {}
        self._news: dict[int, list[News]] = {GAME: [], MATCH: []}
        self._backlog: Counter[tuple[int, int]] = Counter()  # by lane and peer
        self._numbered, self._process = 0, os.getpid()
        self._guesses, self._pumped = float(GUESSES), clock()

    def status(self) -> Status:
        is_open = self.port.address if self._room else self._lines
        state = "closed" if self.closed else "open" if is_open else "opening"
        peers = [(n, self._names[n], round(line.round_trip, 3)) for n, line in self._lines.items()]
        return state, self.port.address, self.problem, peers

    def take(self, lane: int) -> list[News]:
        news, self._news[lane] = self._news[lane], []
        for key in [key for key in self._backlog if key[0] == lane]:
            del self._backlog[key]
        return news

    def send(self, lane: int, data: bytes, to: int | None, reliable: bool) -> None:
        for number, line in self._lines.items() if self._is_open() else ():
            if to in (None, number):
                line.send(bytes([lane]) + data, reliable, self._clock())

    def drop(self, number: int, reason: str, last_words: str | None) -> None:
        """Both complete "The host ..." or "The guest ..."."""
        if not self._is_open() or (line := self._lines.pop(number, None)) is None:
            return
        del self._names[number]
        line.close(None if last_words is None else bytes([GOODBYE]) + last_words.encode())
        if self._room is None:
            self._fail(f"the host {reason}")
        else:
            self._tell(LEFT, number, f"the guest {reason}")

    def keep_alive(self, waited: float) -> None:
        """In place of `pump`, once the game has been held up for that many seconds."""
        if waited < GRACE * self._timeout and self.pump():
            self.say_held_up()

    def say_held_up(self) -> None:
        if self._is_open():
            for line in self._lines.values():
                line.say_held_up(self._clock())

    def held_up(self) -> list[int]:
        """The peers that have just said so."""
        return [number for number, line in self._lines.items() if line.is_held_up(self._clock())]

    def close(self) -> None:
        if self._is_open():
            self.closed = True
            for line in self._lines.values():
                line.close(bytes([GOODBYE]) + b"left")
            for caller in self._callers:
                caller.line.close()
            self._lines, self._callers = {}, []
            self.port.close()

    def pump(self) -> bool:
        """Do what can be done at once. Returns whether it is still open."""
        if not self._is_open():
            return False
        now = self._clock()
        self._guesses = min(self._guesses + (now - self._pumped) * GUESS_RATE, GUESSES)
        self._pumped = now
        self._take_calls(now)
        for caller in list(self._callers):
            self._greet(caller, now)
        if not self.closed:
            self._take_datagrams(now)
        for number, line in list(self._lines.items()):
            try:
                for data in line.frames(now):
                    self._deliver(number, data, False, now)
                line.tend(now, self._timeout)
            except Broken as error:
                self.drop(number, str(error), None)
        if self.port.problem and not self.closed:
            self._fail(self.port.problem)
        return not self.closed

    def _is_open(self) -> bool:
        """A forked child shares the sockets and keys, so one word from it would spoil each line."""
        if not self.closed and self._process != os.getpid():
            self.problem = "the connection belongs to the process that this one was forked from"
            self.closed, self._lines, self._callers = True, {}, []
        return not self.closed

    def _fail(self, problem: str) -> None:
        self.problem = problem
        for number in self._lines or ([] if self._room else [HOST]):
            self._tell(LEFT, number, problem)
        self.close()

    def _tell(self, what: int, number: int, text: str) -> None:
        self._news[GAME].append((what, number, text.encode()))

    def _take_calls(self, now: float) -> None:
        for _ in range(CALLS):
            if (stream := self.port.accept()) is None:
                return
            line = Line(stream, self.port, now)
            self._callers.append((Answering if self._room else Asking)(line, self._terms))
            if len(self._callers) > MAX_CALLERS:  # one that has said nothing goes first
                ousted = min(self._callers, key=lambda caller: caller.line.cipher is not None)
                self._callers.remove(ousted)
                ousted.line.close()

    def _greet(self, caller: Greeting, now: float) -> None:
        try:
            frames = caller.line.frames(now)
            while caller.name is None and (data := next(frames, None)) is not None:
                caller.hear(data)
            caller.line.flush()
            if caller.name is not None and (self._guesses >= 1 or not self._room):
                self._admit(caller, caller.name)
            elif now - caller.line.opened > GREETING_TIME:
                raise Broken(f"did not answer in {GREETING_TIME} s")
        except Broken as error:
            self._callers.remove(caller)
            if isinstance(error, Refused):
                caller.line.write(pack(Refusal(str(error))))
            caller.line.close()
            if self._room is None:
                self._fail(f"the host {error}")

    def _admit(self, caller: Greeting, name: str) -> None:
        if isinstance(caller, Answering):
            if not caller.judge():
                self._guesses -= 1
                raise Refused("the join code is wrong")
            is_swamped = len(self._news[GAME]) > MAX_NEWS or self._backlog.total() > 4 * MAX_BACKLOG
            if len(self._lines) == self._room or is_swamped:
                raise Refused("the game is full")
            caller.welcome()
            self._numbered += 1
        self._callers.remove(caller)
        caller.line.admit()
        self._lines[self._numbered], self._names[self._numbered] = caller.line, name
        self._tell(JOINED, self._numbered, name)

    def _take_datagrams(self, now: float) -> None:
        for packet, sender in self.port.datagrams():
            for number, line in list(self._lines.items()):
                if line.cipher is not None and packet.startswith(line.cipher.token):
                    try:
                        if (data := line.take_datagram(packet, sender, now)) is not None:
                            self._deliver(number, data, True, now)
                    except Broken as error:
                        self.drop(number, str(error), None)
            if self.closed:
                return

    def _deliver(self, number: int, data: bytes, by_datagram: bool, now: float) -> None:
        if self._lines[number].handle(data, by_datagram, now):
            key = data[0], number
            self._backlog[key] += len(data) + PER_MESSAGE
            if self._backlog[key] > MAX_BACKLOG:
                raise Broken("sent more than the game took")
            self._news[data[0]].append((MESSAGE, number, data[1:]))

"""A leaderboard for the shooter: GET and POST /scores. It believes whatever score it is told.

python -m glengine.samples.shooter.server
ISLAND_PATROL_BOARD=127.0.0.1:8474 glengine play shooter
"""

import argparse
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import msgspec

import glengine as ge

from .records import Entry

KEPT, LONGEST = 100, 1024


class Board(ThreadingHTTPServer):
    def __init__(self, host: str = "127.0.0.1", port: int = 8474) -> None:
        self.saves, self.lock = ge.Saves("Island Patrol"), threading.Lock()
        self.table: list[Entry] = self.saves.load("board", [], type=list[Entry])
        super().__init__((host, port), Visit)

    def enter(self, entry: Entry) -> None:
        is_fair = 0 < entry.score < 10**9 and 0 <= entry.wave < 10**6
        if not (is_fair and 0 < len(entry.name) <= 10 and entry.name.isprintable()):
            raise ValueError("a score needs a name of 1 to 10 characters, and numbers in range")
        with self.lock:
            table = sorted([*self.table, entry], key=lambda each: -each.score)[:KEPT]
            self.saves.save("board", table)
            self.table = table


class Visit(BaseHTTPRequestHandler):
    server: Board
    timeout = 5

    def do_GET(self) -> None:
        if self.path == "/scores":
            self.answer(200, self.server.table)
        else:
            self.answer(404, {"error": "there is only /scores"})

    def do_POST(self) -> None:
        try:
            length = int(self.headers.get("content-length", ""))
            # A web page cannot send JSON to another site without asking first.
            if self.headers.get_content_type() != "application/json" or not 0 < length <= LONGEST:
                raise ValueError(f"expected JSON of at most {LONGEST} bytes")
            entry = msgspec.json.decode(self.rfile.read(length), type=Entry)
            if self.path == "/scores":
                self.server.enter(entry)
        except (ValueError, RecursionError, msgspec.DecodeError) as error:
            self.answer(400, {"error": str(error)})
        except ge.FileError:
            self.answer(507, {"error": "the score could not be saved"})
        else:
            self.do_GET()

    def answer(self, status: int, content: object) -> None:
        body = msgspec.json.encode(content)
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="A leaderboard for the shooter.")
    parser.add_argument("--host", default="127.0.0.1", help="0.0.0.0 lets other machines in")
    parser.add_argument("--port", type=int, default=8474)
    options = parser.parse_args()
    try:
        board = Board(options.host, options.port)
    except (OSError, OverflowError, ge.FileError) as error:
        sys.exit(f"cannot serve on {options.host}:{options.port}: {error}")
    print(f"ISLAND_PATROL_BOARD={options.host}:{board.server_port}", flush=True)
    with board, suppress(KeyboardInterrupt):
        board.serve_forever()

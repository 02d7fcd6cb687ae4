"""A game to pack, which needs each part that packing can leave out. It writes down how it went."""

import sys
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import glengine as ge


class Greeter(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"hello")

    def log_message(self, *_):
        pass


class Play(ge.Scene):
    def start(self):
        self.world.spawn(ge.Entity, image="red.png", position=(20, 20))
        self.app.icon = "red.png"

    def draw(self, canvas):
        canvas.text("Hi", (40, 40))


def play():
    server = HTTPServer(("127.0.0.1", 0), Greeter)
    threading.Thread(target=server.handle_request, daemon=True).start()
    via, answers = ge.net.Lan(interface="127.0.0.1", port=0, announce=False), []
    with ge.App(Play, size=(100, 100)) as app:
        voice = app.audio.play(app.scene.assets.music("tone.ogg"), times=99)
        ge.net.fetch(f"http://127.0.0.1:{server.server_port}/", on_done=answers.append)
        guest = ge.net.join("game", (host := ge.net.host("game", via=via)).address, via=via)
        deadline = time.monotonic() + 120
        while not (answers and guest.peers and host.peers) and time.monotonic() < deadline:
            app.step()
            app.draw()
        pixel = app.screenshot()[20, 20].tolist()
        return pixel, voice.active, answers[0].result().text, len(host.peers), sys.frozen


if __name__ == "__main__":
    try:
        outcome = repr(play())
    except Exception:  # which a packed game on Windows would show in a dialog, and wait
        outcome = traceback.format_exc()
    Path(sys.argv[1]).write_text(outcome)

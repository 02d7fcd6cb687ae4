"""`glengine rendezvous`: the server that hands out room codes."""

import argparse
import os
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from glengine.cli.arguments import AddParser
from glengine.errors import DeviceError

if TYPE_CHECKING:
    from glengine.net.rooms.server import Settings

SECRET_VARIABLE = "GLENGINE_RELAY_SECRET"
STUN_PORT = 3478
MAX_NUMBER = 500_000  # half of all the names that rooms can have
LIMITS = {
    "rooms": "the most rooms that are open at once",
    "rooms_per_address": "the most of them for one address",
    "tries_per_minute": "how often one address may open or join a room",
    "room_minutes": "how long a room code lasts",
}


def register(add_parser: AddParser) -> None:
    parser = add_parser("rendezvous", help="run the server that gives out room codes")
    parser.add_argument(
        "--listen", nargs="+", default=["127.0.0.1"], metavar="ADDRESS", help="default: 127.0.0.1"
    )
    parser.add_argument("--port", type=_port, metavar="N", help="default: 47475; 0 picks one")
    parser.add_argument(
        "--relay", type=_server, metavar="HOST[:PORT]", help=f"TURN, with ${SECRET_VARIABLE}"
    )
    parser.add_argument("--stun", type=_server, metavar="HOST[:PORT]", help="default: the relay")
    parser.add_argument("--behind-proxy", action="store_true", help="trust X-Forwarded-For")
    for name, meaning in LIMITS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=_limit, metavar="N", help=meaning)
    parser.set_defaults(run=rendezvous)


def rendezvous(options: argparse.Namespace) -> int:
    import asyncio
    import logging

    from glengine.net.internet import PORT

    try:
        from glengine.net.rooms.server import Settings
    except ImportError:
        raise DeviceError('the server needs an extra: pip install "glengine[internet]"') from None
    secret = os.environ.get(SECRET_VARIABLE, "")
    if options.relay and not secret:
        raise DeviceError(f"--relay needs coturn's static-auth-secret in {SECRET_VARIABLE}")
    settings = Settings(
        behind_proxy=options.behind_proxy,
        stun=options.stun,
        relay=options.relay,
        relay_secret=secret,
        **{name: limit for name in LIMITS if (limit := getattr(options, name))},
    )
    _allow_many_sockets()
    # Each port scanner would leave a traceback.
    logging.getLogger("websockets.server").addFilter(lambda r: "handshake" not in str(r.msg))
    asyncio.run(_serve(settings, options.listen, PORT if options.port is None else options.port))
    return 0


async def _serve(settings: "Settings", interfaces: list[str], port: int) -> None:
    from glengine.net.addresses import with_port
    from glengine.net.rooms.server import Rendezvous
    from glengine.net.sockets import cause_of

    try:
        server = await Rendezvous(settings).listen(interfaces, port)
    except (OSError, UnicodeError) as error:
        raise DeviceError(f"cannot listen on port {port}: {cause_of(error)}") from None
    for each in server.sockets:
        print(f"Listening on {with_port(*each.getsockname()[:2])}", flush=True)
    if not (settings.stun or settings.relay):
        print("Without --relay or --stun, players behind routers cannot meet.", flush=True)
    await server.serve_forever()


def _allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def _server(text: str) -> tuple[str, int]:
    from glengine.net.addresses import split_port

    try:
        return split_port(text, STUN_PORT)
    except ValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _port(text: str) -> int:
    return _number(text, 0, 65535)


def _limit(text: str) -> int:
    return _number(text, 1, MAX_NUMBER)


def _number(text: str, least: int, most: int) -> int:
    if not (text.isdecimal() and least <= int(text) <= most):
        raise argparse.ArgumentTypeError(f"expected a number from {least} to {most}, not {text!r}")
    return int(text)

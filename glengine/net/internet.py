"""Playing across the internet by room code. The work is in `rooms`, which needs the extra."""

from types import ModuleType
from urllib.parse import urlsplit

from glengine.errors import DeviceError, NetError
from glengine.net.addresses import check_interface
from glengine.net.transport import Advertisement, Scanner, Socket, Transport

PORT = 47475


class Internet(Transport):
    """Connects across routers, by a room code. It needs `pip install glengine[internet]`.

    `server` is the game's rendezvous server, such as "example.com" or "wss://example.com/rooms".
    A host's `address` is its room code, once it is open. `interface` is the address of the one
    network to play on. With `relay_only`, other players never learn this machine's address.
    """

    def __init__(
        self, server: str, *, interface: str | None = None, relay_only: bool = False
    ) -> None:
        self._url, self._interface = _url_of(server), check_interface(interface)
        self._relay_only = bool(relay_only)

    def _listen(self, advertisement: Advertisement) -> Socket:
        opened: Socket = _client().HostSocket(self._url, self._interface, self._relay_only)
        return opened

    def _connect(self, address: str) -> Socket:
        opened: Socket = _client().GuestSocket(
            self._url, self._interface, self._relay_only, address
        )
        return opened

    def _scan(self, game: str) -> Scanner:
        raise NetError("rooms cannot be searched for: join with the code that the host shows")


def _url_of(server: str) -> str:
    if not isinstance(server, str):
        raise TypeError(f"server must be a string, not {server!r}")
    is_url = "://" in server
    try:
        url = urlsplit(server if is_url else f"ws://{server}")
        has_host = url.hostname and url.port != 0 and server.isprintable() and " " not in server
        if has_host and url.scheme in ("ws", "wss") and not url.fragment:
            has_port = is_url or url.port
            return url.geturl() if has_port else f"ws://{url.netloc}:{PORT}{url.path}"
    except ValueError:
        pass
    raise ValueError(f'server must be like "example.com" or "wss://example.com", not {server!r}')


def _client() -> ModuleType:
    try:
        from glengine.net.rooms import client
    except ImportError as error:
        raise DeviceError(
            'playing across the internet needs an extra: pip install "glengine[internet]"'
        ) from error
    return client

"""One HTTP request on its way, on the network's thread."""

import asyncio
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from glengine._core.files import writing
from glengine.errors import NetError
from glengine.net.http_route import Route, causes_of

if TYPE_CHECKING:
    import httpx

MAX_REDIRECTS = 10
CHUNK = 1 << 20
# By class, since on Windows their numbers all stand for "Invalid argument".
CAUSES: dict[type, str] = {
    ConnectionRefusedError: "Connection refused",
    ConnectionResetError: "Connection reset by peer",
    ConnectionAbortedError: "Connection aborted",
    BrokenPipeError: "Broken pipe",
}

Reply = tuple[int, str, list[tuple[str, str]], bytes]  # status, address, headers and body


@dataclass
class Transfer:
    method: str
    url: str
    headers: dict[str, str]
    body: bytes | None
    timeout: float
    max_size: int
    save_to: Path | None
    trust: Path | None
    received: int = 0
    expected: int = 0

    async def run(self) -> Reply:
        """Raises NetError, or FileError for `save_to` and `trust`."""
        import httpx

        where = f"{self.method} {without_secrets(self.url)}"
        try:
            async with (
                asyncio.timeout(None if self.save_to else self.timeout),
                AsyncExitStack() as clients,
            ):
                return await self._follow(clients)
        except (TimeoutError, httpx.TimeoutException):
            raise NetError(f"{where} timed out after {self.timeout:g} s") from None
        except (
            httpx.HTTPError,
            httpx.InvalidURL,
            NetError,
            OSError,
            ValueError,
            zlib.error,
        ) as error:
            raise NetError(f"{where} failed: {_root_cause(error)}") from None

    async def _follow(self, clients: AsyncExitStack) -> Reply:
        import httpx

        # By hand, since httpx would read the body of a redirect with no limit.
        headers = {"accept-encoding": "gzip, deflate", "user-agent": "glengine"} | self.headers
        encoded = {name.encode(): value.encode() for name, value in headers.items()}
        route = Route(self.timeout, self.trust, clients)
        client = await route.client_for(httpx.URL(self.url))
        request = client.build_request(self.method, self.url, headers=encoded, content=self.body)
        for _ in range(MAX_REDIRECTS + 1):
            response = await route.send(request)
            try:
                if response.next_request is None:
                    return await self._read(response)
            finally:
                await response.aclose()
            if response.next_request.url.scheme not in ("https", request.url.scheme):
                raise NetError(
                    f"it was redirected to {response.next_request.url.scheme}, which is not safe"
                )
            request = response.next_request
        raise NetError(f"it was redirected more than {MAX_REDIRECTS} times")

    async def _read(self, response: "httpx.Response") -> Reply:
        length, body = response.headers.get("content-length", ""), bytearray()
        self.expected = int(length) if length.isdecimal() and self.method != "HEAD" else 0
        self._check_size(self.expected)
        if self.save_to is not None and response.is_success:
            with writing(self.save_to) as file:
                async for chunk in self._chunks(response):
                    file.write(chunk)
        else:
            async for chunk in self._chunks(response):
                body += chunk
        return response.status_code, str(response.url), [*response.headers.items()], bytes(body)

    async def _chunks(self, response: "httpx.Response") -> AsyncIterator[bytes]:
        inflater, size = Inflater(response.headers.get("content-encoding", "")), 0
        async for raw in response.aiter_raw():
            self.received += len(raw)
            self._check_size(self.received)
            for chunk in inflater.feed(raw):
                size += len(chunk)
                self._check_size(size)
                yield chunk
                await asyncio.sleep(0)  # so that a cancel or a time-out gets its turn
        inflater.finish()

    def _check_size(self, size: int) -> None:
        if size > self.max_size:
            raise NetError(f"its body is larger than the limit of {self.max_size:,} bytes")


class Inflater:
    """Decompresses a chunk at a time, where httpx would inflate all that one packet holds."""

    def __init__(self, coding: str) -> None:
        self._coding, self._start = coding.strip().lower(), b""
        self._decompressor: Any = None

    def feed(self, data: bytes) -> Iterator[bytes]:
        if self._coding in ("", "identity", "utf-8", "none"):
            yield data
            return
        if self._coding not in ("gzip", "x-gzip", "deflate"):
            raise NetError(f"its body is packed as {self._coding!r:.40}, which was not asked for")
        chunk = b""
        while data or len(chunk) == CHUNK:
            if (
                self._decompressor is None or self._decompressor.eof
            ):  # gzip can have several members
                data, self._start = self._start + data, b""
                if len(data) < 2:
                    self._start = data
                    return
                has_header = data[0] & 15 == 8 and int.from_bytes(data[:2]) % 31 == 0
                is_bare = self._coding == "deflate" and not has_header
                self._decompressor = zlib.decompressobj(-15 if is_bare else 47)
            chunk = self._decompressor.decompress(data, CHUNK)
            data = (
                self._decompressor.unused_data
                if self._decompressor.eof
                else self._decompressor.unconsumed_tail
            )
            yield chunk

    def finish(self) -> None:
        if self._start or (self._decompressor is not None and not self._decompressor.eof):
            raise NetError("its body is cut short")


def without_secrets(url: str) -> str:
    """For a message: with no password and no query."""
    scheme, _, rest = url.partition("?")[0].partition("://")
    server, slash, path = rest.partition("/")
    return f"{scheme}://{server.rpartition('@')[2]}{slash}{path}"


def _root_cause(error: BaseException) -> str:
    text = str(error)
    for cause in causes_of(error):
        text = CAUSES.get(type(cause)) or text or str(error := cause)
    return text or type(error).__name__

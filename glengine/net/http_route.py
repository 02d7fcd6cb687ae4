"""How a request reaches its server: through which proxy, and trusting which authorities."""

import asyncio
import os
import ssl
from collections.abc import Iterator
from contextlib import AsyncExitStack, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from glengine.errors import FileError

if TYPE_CHECKING:
    import httpx


class Route:
    """For one request and its redirects. Its clients close with `clients`."""

    def __init__(self, timeout: float, trust: Path | None, clients: AsyncExitStack) -> None:
        from http.cookiejar import CookieJar

        self._timeout, self._trust, self._clients = timeout, trust, clients
        self._cookies = CookieJar()
        self._by_server: dict[bytes, httpx.AsyncClient] = {}

    async def client_for(self, url: "httpx.URL") -> "httpx.AsyncClient":
        if url.netloc not in self._by_server:
            self._by_server[url.netloc] = await self._open(url, _context(self._trust))
        return self._by_server[url.netloc]

    async def send(self, request: "httpx.Request") -> "httpx.Response":
        """The system's store gets its turn where Mozilla's authorities refuse a certificate.

        One context with both would put the system's stricter rules on Mozilla's authorities too.
        """
        import httpx

        try:
            return await (await self.client_for(request.url)).send(request, stream=True)
        except httpx.ConnectError as error:  # so nothing has been sent
            is_chosen = self._trust or any(map(os.environ.get, ("SSL_CERT_FILE", "SSL_CERT_DIR")))
            refusals = (isinstance(each, ssl.SSLCertVerificationError) for each in causes_of(error))
            if not is_chosen and any(refusals):
                import truststore

                client = await self._open(
                    request.url, truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
                )
                with suppress(httpx.ConnectError):
                    return await client.send(request, stream=True)
            raise

    async def _open(self, url: "httpx.URL", context: ssl.SSLContext) -> "httpx.AsyncClient":
        import urllib.request

        import httpx

        # httpx takes the system's proxy, but not the list of servers that go around it.
        is_direct = await asyncio.to_thread(urllib.request.proxy_bypass, url.netloc.decode())
        client = httpx.AsyncClient(
            verify=context, timeout=self._timeout, cookies=self._cookies, trust_env=not is_direct
        )
        return await self._clients.enter_async_context(client)


def causes_of(error: BaseException) -> Iterator[BaseException]:
    while (deeper := error.__cause__ or error.__context__) is not None:
        # A name with several addresses fails once for each.
        error = deeper.exceptions[0] if isinstance(deeper, BaseExceptionGroup) else deeper
        yield error


@cache
def _context(trust: Path | None) -> ssl.SSLContext:
    import httpx

    if trust is None:
        return httpx.create_ssl_context()
    try:
        return ssl.create_default_context(cafile=trust)
    except OSError as error:
        raise FileError(f"{trust} cannot be read as certificates: {error}") from None

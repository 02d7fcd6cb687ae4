"""HTTP requests that never block a frame."""

import json as standard_json
import os
import re
from collections.abc import Callable, Mapping
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import msgspec

from glengine._core import side_effects
from glengine._core.files import PathLike
from glengine._core.provenance import note_received
from glengine._core.validation import whole_number
from glengine._ext.vec2 import positive_number
from glengine.errors import FileError, NetError
from glengine.net import charsets, loop
from glengine.net.transfer import Reply, Transfer, without_secrets

MAX_BODY, MAX_DOWNLOAD = 64 << 20, 4 << 30
TOKEN = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.A)
Outcome = tuple[str, str, Reply | None]  # an error's class and message, or else the reply
NO_JSON: Any = object()


@dataclass(frozen=True)
class Response:
    """A server's response, whatever its `status`. `url` is the last one, after any redirects.

    The names of `headers` are in lower case. `content` is empty if it went to a file.
    """

    status: int
    url: str
    headers: Mapping[str, str]
    content: bytes = field(repr=False)

    @property
    def ok(self) -> bool:
        """Whether the status is from 200 to 299."""
        return 200 <= self.status < 300

    @property
    def text(self) -> str:
        """The body, decoded by its BOM, header or declaration, as UTF-8, or else by detection."""
        return self._decoded[0]

    @property
    def encoding(self) -> str:
        return self._decoded[1]

    def json(self) -> Any:
        """Raises ValueError if it is not JSON."""
        try:
            return standard_json.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{without_secrets(self.url)} did not give JSON: {error}") from None

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        return charsets.decode(self.content, self.headers.get("content-type", ""))


def fetch(
    url: str,
    *,
    method: str | None = None,
    params: Mapping[str, object] | None = None,
    json: Any = NO_JSON,
    form: Mapping[str, object] | None = None,
    data: bytes | None = None,
    headers: Mapping[str, str] | None = None,
    save_to: PathLike | None = None,
    timeout: float = 30,
    max_size: int | None = None,
    trust: PathLike | None = None,
    on_done: "Callable[[Request], object] | None" = None,
) -> "Request":
    """Start a GET, or a POST of `json`, a `form` or `data`. `params` are added to the query.

    With `save_to`, a successful body replaces that file once it is whole. `timeout` is for the
    whole request, and for a download it is the longest silence. `max_size` holds for the body both
    as sent and unpacked: by default 64 MB, or 4 GB for a download. TLS is always verified, against
    the system's authorities and Mozilla's, or else the certificates in the file `trust`.
    """
    body, kind = _body(json, form, data)
    method = ("GET" if body is None else "POST") if method is None else method
    if not (isinstance(method, str) and TOKEN.fullmatch(method)):
        raise ValueError(f'method must be a word such as "PUT", not {method!r}')
    if not (on_done is None or callable(on_done)):
        raise TypeError(f"on_done must be a function, not {on_done!r}")
    usual = MAX_BODY if save_to is None else MAX_DOWNLOAD
    request = Request(
        Transfer(
            method.upper(),
            _address(url, params),
            ({"content-type": kind} if kind else {}) | _headers(headers or {}),
            body,
            positive_number(timeout, "timeout"),
            whole_number(usual if max_size is None else max_size, "max_size"),
            None if save_to is None else Path(os.fspath(save_to)).absolute(),
            None if trust is None else Path(os.fspath(trust)).absolute(),
        )
    )
    if on_done is not None:
        request.add_done_callback(on_done)  # type: ignore[arg-type]
    return request


class Request(futures.Future[Response]):
    """What `fetch` returns. `result` gives a Response, or raises NetError or FileError.

    It can be cancelled until it is done. A callback that is added where an app is open runs on the
    game's thread, at the start of a tick, and not once the app has closed.
    """

    def __init__(self, transfer: Transfer) -> None:
        super().__init__()
        self._noted = False  # the recording has its outcome
        self._identity = transfer.method, transfer.url, transfer.body  # in a tick that runs again
        started = side_effects.act(
            "fetch", lambda: (transfer, loop.start(_outcome_of(transfer))), self._identity
        )
        self._work: futures.Future[Outcome] | None = None if started is None else started[1]
        self._transfer = transfer if started is None else started[0]
        if self._work is not None:
            self._work.add_done_callback(self._end_with)

    @property
    def progress(self) -> float:
        """From 0 to 1, or 0 until it is done if the server does not say how much there is."""
        transfer = self._transfer
        part = min(transfer.received / transfer.expected, 1.0) if transfer.expected else 0.0
        return 1.0 if self.done() else side_effects.ask("progress", lambda: part, float, 0.0)

    def cancel(self) -> bool:
        was_done = self.cancelled()
        if self.done() and not was_done or not super().cancel():  # noqa: RUF021
            return False
        if not was_done:
            self.set_running_or_notify_cancel()
            if self._work is not None:
                self._work.cancel()
        return True

    def done(self) -> bool:
        return self._learn(0)

    def result(self, timeout: float | None = None) -> Response:
        self._wait(timeout)
        return super().result(0)

    def exception(self, timeout: float | None = None) -> BaseException | None:
        self._wait(timeout)
        return super().exception(0)

    def add_done_callback(self, fn: Callable[[futures.Future[Response]], object]) -> None:
        app = side_effects.current()
        if app is None:
            super().add_done_callback(fn)
        else:
            add = partial(app.jobs.each_tick.append, partial(self._call_if_done, [fn]))
            side_effects.once("callback", add, detail=self._identity)

    def _call_if_done(self, waiting: list[Callable[["Request"], object]]) -> bool:
        if waiting and self.done():
            waiting.pop()(self)
        return bool(waiting)

    def _wait(self, timeout: float | None) -> None:
        if not self._learn(timeout):
            raise TimeoutError(f"{without_secrets(self._transfer.url)} has not answered yet")

    def _learn(self, timeout: float | None) -> bool:
        def look() -> Outcome | None:
            with suppress(TimeoutError, futures.CancelledError):
                return None if self._work is None else self._work.result(timeout)
            return None

        if self._noted or self.cancelled():
            return True
        outcome = side_effects.ask("http", look, Outcome | None, None)
        if outcome is not None:
            self._end(outcome)
            self._noted = (app := side_effects.current()) is not None and app.in_scene
        return outcome is not None or self.cancelled()

    def _end_with(self, work: futures.Future[Outcome]) -> None:
        if not work.cancelled():
            self._end(work.result())

    def _end(self, outcome: Outcome) -> None:
        error, message, reply = outcome
        with suppress(futures.InvalidStateError):  # both threads may come here
            if reply is None:
                self.set_exception(side_effects.ERRORS.get(error, NetError)(message))
            else:
                note_received(reply[3])
                self.set_result(Response(reply[0], reply[1], dict(reply[2]), reply[3]))


async def _outcome_of(transfer: Transfer) -> Outcome:
    try:
        return "", "", await transfer.run()
    except (NetError, FileError) as error:
        return type(error).__name__, str(error), None
    except Exception as error:  # such as a proxy that needs a package: never leave a game waiting
        return "NetError", f"{without_secrets(transfer.url)} failed: {error!r}", None


def _address(url: str, params: Mapping[str, object] | None) -> str:
    if not isinstance(url, str):
        raise TypeError(f"url must be a string, not {url!r}")
    parts = urlsplit(url.strip())
    if (
        parts.scheme not in ("http", "https")
        or not parts.hostname
        or re.search(r"[\0-\x1f]", url.strip())
    ):
        raise ValueError(f"url must be http:// or https://, a server and a path, not {url!r:.200}")
    query = "&".join(filter(None, [parts.query, urlencode(params or {}, doseq=True)]))
    return parts._replace(query=query).geturl()


def _headers(headers: Mapping[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (isinstance(name, str) and isinstance(value, str)):
            raise TypeError(f"a header's name and value must be strings, not those of {name!r}")
        if not TOKEN.fullmatch(name) or re.search(r"[\0-\x08\n-\x1f]", value):
            raise ValueError(f"the header {name!r} has a line break, or another sign that is unfit")
    return {name.lower(): value.strip() for name, value in headers.items()}


def _body(
    json: Any, form: Mapping[str, object] | None, data: bytes | None
) -> tuple[bytes | None, str]:
    if (json is not NO_JSON) + (form is not None) + (data is not None) > 1:
        raise ValueError("give only one of `json`, `form` and `data`")
    if json is not NO_JSON:
        return msgspec.json.encode(json), "application/json"
    if form is not None:
        return urlencode(form, doseq=True).encode(), "application/x-www-form-urlencoded"
    if not isinstance(data, bytes | None):
        raise TypeError(f"data must be bytes, not {type(data).__name__}: use `form` or `json`")
    return data, ""

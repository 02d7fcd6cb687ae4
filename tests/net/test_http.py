import asyncio
import concurrent.futures
import errno
import gzip
import json
import socket
import ssl
import threading
import time
import tracemalloc
import urllib.request
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote

import pytest
import trustme
import truststore
from support import until

import glengine as ge
from glengine._core.jobs import run_jobs
from glengine.net import fetch, http_route
from glengine.samples.shooter import play as screens
from glengine.samples.shooter import records
from glengine.samples.shooter.server import Board

SIMPLIFIED = [
    "你好，世界",
    "排行榜",
    "游戏结束！最高分：一万分",
    "玩家张伟击落了三架敌机，获得金牌。",
]
TRADITIONAL = [
    "你好，世界",
    "排行榜",
    "遊戲結束！最高分：一萬分",
    "玩家陳偉擊落了三架敵機，獲得金牌。",
]


class Visit(BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.seen.append(self)
        with suppress(OSError):
            self.server.answer(self)

    do_POST = do_PUT = do_HEAD = do_GET

    def reply(self, body=b"", status=200, length=None, **headers):
        self.send_response(status)
        for name, value in ({"content_length": length or len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    with server:
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def server():
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), Visit)) as server:
        server.seen, server.answer = [], Visit.reply
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server


def text_of(body, kind="text/html"):
    return ge.net.Response(200, "", {"content-type": kind}, body).text


def test_text_is_read_by_the_header_that_came_with_it(server):
    server.answer = lambda visit: visit.reply(
        "Ж".encode("koi8-r"), content_type="a; charset=koi8-r"
    )
    assert fetch(server.url).result().text == "Ж"


@pytest.mark.parametrize(
    ("encoding", "label", "texts"),
    [
        ("utf-8", "UTF-8", [*SIMPLIFIED, "😀"]),
        ("gbk", "GBK", SIMPLIFIED + TRADITIONAL),
        ("gbk", "gb2312", ["朱镕基说，这是我们的游戏"]),
        ("gb18030", "GB18030", ["这是我们的游戏 😀"]),
        ("big5", "Big5", TRADITIONAL),
    ],
)
def test_chinese_comes_back_right_labelled_or_not(encoding, label, texts):
    for text in texts:
        assert text_of(text.encode(encoding), f'text/plain; charset="{label}"') == text
        for page in (
            text,
            f'{{"name": "{text}"}}',
            f'<!-- <meta charset="koi8-r"> --><meta charset="{label}">{text}',
            f'<meta http-equiv="Content-Type" content="text/html; charset={label}">{text}',
            f"<?xml version='1.0' encoding='{label}'?><a>{text}</a>",
            " " * 100_000 + text * 3,
        ):
            assert text_of(page.encode(encoding)) == page


def test_the_order_of_the_clues():
    text = SIMPLIFIED[2]
    for encoding in ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "gb18030"):
        assert text_of(f"\ufeff{text}".encode(encoding), "text/html; charset=big5") == text
    page = '<meta charset="gbk">你好'
    assert text_of(page.encode("big5"), "text/html; charset=big5") == page
    for label in ("utf-8", "nonsense", "zlib", "unicode_escape"):
        assert text_of(text.encode("gbk"), f"text/html; charset={label}") == text
    assert text_of((text * 5).encode()[:-1]) == (text * 5)[:-1] + "\ufffd"
    for other, encoding in (
        ("Die Tür ist geöffnet, und das Spiel läuft schön. ", "cp1252"),
        ("게임을 다시 시작하려면 아무 키나 누르세요. ", "cp949"),
        ("こんにちは、ゲームをはじめましょう。", "cp932"),
    ):
        assert text_of((other * 4).encode(encoding)) == other * 4


def test_what_is_sent(server):
    odd = {"名字": "张 三&x=1#+", "list": [1, 2]}
    fetch(f"{server.url}/排行 榜/a%2Fb?旧=值", params=odd, headers={"X-Name": "李"}).result()
    fetch(server.url, form=odd).result()
    fetch(server.url, method="put", json=odd).result()
    get, form, put = server.seen
    path, query = get.path.split("?")
    sent = {"名字": [odd["名字"]], "list": ["1", "2"]}
    assert get.path.isascii() and path.endswith("a%2Fb") and unquote(path) == "/排行 榜/a/b"
    assert parse_qs(query) == sent | {"旧": ["值"]} and parse_qs(form.body.decode("ascii")) == sent
    assert (form.command, put.command, json.loads(put.body)) == ("POST", "PUT", odd)
    assert get.headers["x-name"].encode("latin-1").decode() == "李"
    for options in (
        {"headers": {"a": "b\r\nEvil: 1"}},
        {"method": "GET /"},
        {"json": 1, "data": b""},
    ):
        with pytest.raises(ValueError):
            fetch(server.url, **options)
    for url in ("file:///etc/hostname", "127.0.0.1/scores", f"{server.url}/a\r\nb"):
        with pytest.raises(ValueError, match="url must be"):
            fetch(url)


def test_statuses_and_redirects(server):
    def answer(visit):
        if visit.path == "/end":
            visit.reply(b'{"a": [1]}', 404)
        else:
            visit.reply(
                status=302, length=1 << 40, location="/end" if visit.path == "/" else "/loop"
            )

    server.answer = answer
    response = fetch(server.url).result()
    assert (response.status, response.ok, response.json()) == (404, False, {"a": [1]})
    assert response.url.endswith("/end") and response.headers["content-length"] == "10"
    with pytest.raises(
        ge.NetError, match=r"^GET http://127.0.0.1:\d+/loop failed: .* more than 10"
    ):
        fetch(server.url.replace("//", "//me:secret@") + "/loop?key=secret").result()


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", gzip.compress),
        ("gzip", lambda data: gzip.compress(data[:9]) + gzip.compress(data[9:])),
        ("deflate", zlib.compress),
        ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ],
)
def test_the_limit_holds_after_decompression(server, coding, pack):
    body = pack(bytes(3 << 20))
    server.answer = lambda visit: visit.reply(body, content_encoding=coding)
    assert fetch(server.url).result().content == bytes(3 << 20)
    body = body[: len(body) // 2]
    assert "cut short" in str(fetch(server.url).exception())
    body = pack(bytes(20 << 20))
    tracemalloc.start()
    try:
        assert "larger than the limit of 2,000,000" in str(
            fetch(server.url, max_size=2 * 10**6).exception()
        )
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


def halting(go_on):
    def answer(visit):
        visit.reply(b"a" * 1000, length=4000)
        if go_on.wait(60):
            visit.wfile.write(b"b" * 3000)

    return answer


def test_a_download_shows_progress_and_replaces_its_file_only_when_whole(server, tmp_path):
    go_on, path = threading.Event(), tmp_path / "地图.bin"
    server.answer = halting(go_on)
    path.write_bytes(b"old")
    with pytest.raises(ge.NetError, match=r"timed out after 0\.1 s"):
        fetch(server.url, save_to=path, timeout=0.1).result()
    cancelled, request = (fetch(server.url, save_to=path) for _ in range(2))
    until(lambda: cancelled.progress == request.progress == 0.25)
    assert cancelled.cancel() and cancelled.done() and path.read_bytes() == b"old"
    with pytest.raises(concurrent.futures.CancelledError):
        cancelled.result()
    with pytest.raises(TimeoutError):
        request.result(0.01)
    go_on.set()
    assert concurrent.futures.wait([cancelled, request], 60).not_done == set()
    assert (request.result().content, request.progress, request.cancel()) == (b"", 1, False)
    assert path.read_bytes() == b"a" * 1000 + b"b" * 3000
    until(lambda: list(tmp_path.iterdir()) == [path])
    server.answer = lambda visit: visit.reply(b"gone", 410)
    assert fetch(server.url, save_to=path).result().text == "gone" and path.stat().st_size == 4000
    server.answer = Visit.reply
    assert isinstance(fetch(server.url, save_to=tmp_path / "no/file").exception(), ge.FileError)


def test_a_trickle_cannot_outlast_the_timeout(server):
    def answer(visit):
        visit.reply(length=10_000)
        for _ in range(10_000):
            visit.wfile.write(b".")
            time.sleep(0.02)

    server.answer = answer
    assert "timed out" in str(fetch(server.url, timeout=0.3).exception(60))


@pytest.fixture
def secure(tmp_path, monkeypatch):
    """A server whose authority, in the file `trust`, nobody knows."""
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    secure = ThreadingHTTPServer(("127.0.0.1", 0), Visit)
    secure.socket = context.wrap_socket(secure.socket, server_side=True)
    secure.seen, secure.answer, secure.trust = [], Visit.reply, tmp_path / "ca.pem"
    secure.url = f"https://127.0.0.1:{secure.server_port}"
    authority.cert_pem.write_to_path(secure.trust)
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(http_route, "_context", http_route._context.__wrapped__)
    with serving(secure):
        yield secure


def test_tls_is_verified(server, secure):
    url, trust = secure.url, secure.trust
    assert "CERTIFICATE_VERIFY_FAILED" in str(fetch(url).exception())
    assert "mismatch" in str(fetch(url.replace("127.0.0.1", "localhost"), trust=trust).exception())
    assert fetch(url, trust=trust).result().ok and len(secure.seen) == 1
    secure.answer = lambda visit: visit.reply(status=307, location=server.url)
    assert "redirected to http," in str(fetch(url, trust=trust).exception()) and not server.seen


@pytest.mark.parametrize("holder", ["system", "certifi", "environment"])
def test_an_authority_is_trusted_wherever_it_is_kept(secure, monkeypatch, holder):
    if holder == "system":
        store = ssl.create_default_context(cafile=secure.trust)
        monkeypatch.setattr(truststore, "SSLContext", lambda protocol: store)
    elif holder == "certifi":
        monkeypatch.setattr("certifi.where", lambda: str(secure.trust))
    else:
        monkeypatch.setenv("SSL_CERT_FILE", str(secure.trust))
    assert fetch(secure.url, data=b"once").result().ok
    assert [visit.body for visit in secure.seen] == [b"once"]
    trustme.CA().cert_pem.write_to_path(other := secure.trust.with_name("other.pem"))
    assert isinstance(fetch(secure.url, trust=other).exception(), ge.NetError)
    assert isinstance(fetch(secure.url.replace("127.0.0.1", "localhost")).exception(), ge.NetError)


def test_the_systems_bypass_list_holds_for_each_redirect(server, monkeypatch):
    """One server plays all parts. Only as a proxy is it asked for whole addresses."""
    port = server.server_port
    monkeypatch.setattr("httpx._utils.getproxies", lambda: {"http": server.url})
    monkeypatch.setattr(urllib.request, "proxy_bypass", lambda host: host == f"127.0.0.1:{port}")
    hops = [f"http://localhost:{port}/b", f"{server.url}/c"]

    def answer(visit):
        moved = {"status": 302, "location": hops.pop(0)} if hops else {}
        visit.reply(set_cookie="visit=1", **moved)

    server.answer = answer
    assert fetch(f"{server.url}/a").result().ok
    assert [visit.path for visit in server.seen] == ["/a", f"http://localhost:{port}/b", "/c"]
    assert [visit.headers["cookie"] for visit in server.seen] == [None, None, "visit=1"]


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
@pytest.mark.parametrize("as_on_windows", [False, True])
def test_a_refused_connection_is_called_that(monkeypatch, host, as_on_windows):
    async def refuse(*_, **__):
        raise ConnectionRefusedError(errno.EINVAL, "Der Remotecomputer hat abgelehnt")

    if as_on_windows:
        monkeypatch.setattr(asyncio.BaseEventLoop, "create_connection", refuse)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    assert str(fetch(f"http://{host}:{port}").exception()).endswith("failed: Connection refused")


@pytest.mark.parametrize("check", [False, True])
def test_callbacks_run_in_a_tick_and_a_replay_asks_nobody(server, tmp_path, check):
    class Play(ge.Scene):
        got: list

        def update(self, dt):
            if self.world.tick == 0:
                self.got = []
                fetch(server.url, json=1, on_done=self.take)

        def take(self, request):
            assert threading.current_thread() is threading.main_thread()
            self.got.append((self.world.tick, request.result().text))

    server.answer = lambda visit: visit.reply("谢谢".encode())
    with ge.App(Play, headless=True, record=tmp_path / "a", check=check) as app:
        until(lambda: app.step() or app.scene.got)
        app.step(5)
    with ge.App(Play, headless=True, replay=tmp_path / "a") as again:
        again.step(100_000)
    assert again.scene.got == app.scene.got and app.scene.got[0][1] == "谢谢"
    assert len(server.seen) == len(app.scene.got) == 1


def test_the_shooter_posts_to_its_leaderboard(monkeypatch):
    with serving(Board(port=0)) as board:
        assert board.server_address[0] == "127.0.0.1"
        url = f"http://127.0.0.1:{board.server_port}/scores"
        for bad in (
            {"name": "A", "score": "9", "wave": 1},
            {"name": "\n", "score": 9, "wave": 1},
            [],
        ):
            assert fetch(url, json=bad).result().status == 400
        monkeypatch.setenv("ISLAND_PATROL_BOARD", f"127.0.0.1:{board.server_port}")
        with ge.App(screens.Play(records.Records()), headless=True) as app:
            app.scene.score = 4200
            app.push(screens.GameOver(app.scene))
            app.input.press("escape")
            app.step()
            until(lambda: board.table)
            app.step(31)
            until(lambda: run_jobs(app._parts.gate.jobs.each_tick) or app.scene.everyones)
            assert app.scene.everyones == (records.Entry("ACE", 4200, 0),)
    with Board(port=0) as restarted:
        assert restarted.table == board.table

"""Hostile maps are refused by a process that may take only 400 MB more."""

import base64
import json
import struct
import sys
import zlib

import pytest
import zstandard
from support import noise, python

LOADER = """
import json, resource, sys
from pathlib import Path
import PIL.Image, zstandard
import glengine as ge
ge.Map
cap = int(Path("/proc/self/statm").read_text().split()[0]) * 4096 + (400 << 20)
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sorted(Path(sys.argv[1]).glob("bad*")):
    try:
        ge.Map.load(path)
    except ge.FileError as error:
        print(json.dumps(path.name in str(error)))
"""


def tmx(inside, side=4, image="a.png", infinite=0):
    return (
        f'<map orientation="orthogonal" width="{side}" height="{side}" tilewidth="4" '
        f'tileheight="4" infinite="{infinite}"><tileset firstgid="1" name="a" tilewidth="4" '
        f'tileheight="4"><image source="{image}"/></tileset>{inside}</map>'
    )


def layer(data, side=4, compression="zlib"):
    return (
        f'<layer name="a" width="{side}" height="{side}"><data encoding="base64" '
        f'compression="{compression}">{base64.b64encode(data).decode()}</data></layer>'
    )


def gigabyte_of_zlib():
    packer = zlib.compressobj()
    first, more = (packer.compress(bytes(1 << 20)) + packer.flush(zlib.Z_FULL_FLUSH) for _ in "12")
    return first + more * 1023


def vast_png():
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", 16000, 16000, 8, 6, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + head + chunk(b"IDAT", gigabyte_of_zlib()) + chunk(b"IEND", b"")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_each_is_refused_under_the_cap(tmp_path):
    noise(4, 4).save(tmp_path / "a.png")
    (tmp_path / "vast.png").write_bytes(vast_png())
    packer = zstandard.ZstdCompressor().compressobj()
    zstd = b"".join([packer.compress(bytes(1 << 24)) for _ in range(64)]) + packer.flush()
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    chunks = "".join(
        f'<chunk x="{at}" y="{at}" width="1" height="1">1</chunk>' for at in (0, 10**6)
    )
    hostile = [
        f'<!DOCTYPE map [<!ENTITY e0 "ha">{laughs}]><map>&e9;</map>',
        tmx(layer(gigabyte_of_zlib())),
        tmx(layer(zstd, compression="zstd")),
        tmx(layer(gigabyte_of_zlib(), 16384), 16384),
        tmx(layer(zlib.compress(b""), 10**9), 10**9),
        tmx(f'<layer name="a"><data encoding="csv">{chunks}</data></layer>', infinite=1),
        tmx("", image="vast.png"),
        tmx("<group>" * 10**6 + "</group>" * 10**6),
        '{"type": "map", "layers": ' + "[" * 10**6 + "]" * 10**6 + "}",
    ]
    for number, text in enumerate(hostile):
        (tmp_path / f"bad{number}.tmx").write_text(text)
    done = python("-c", LOADER, tmp_path)
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert len(results) == len(hostile), done.stderr
    assert all(results), results

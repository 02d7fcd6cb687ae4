"""The encodings in which Tiled stores a layer's cells."""

import base64
import binascii
import re
import warnings
import zlib

import numpy as np
from numpy.typing import NDArray


def decode_cells(text: str, encoding: str, compression: str, count: int) -> NDArray[np.uint32]:
    """Exactly `count` cells. Raises ValueError, and never inflates more than they need."""
    if encoding == "csv":
        return check_count(_parse_csv(text, count), count)
    if encoding != "base64":
        raise ValueError(f"the encoding {encoding!r} is unknown: use csv or base64")
    try:
        data = base64.b64decode("".join(text.split()), validate=True)
    except (binascii.Error, ValueError) as error:
        raise ValueError(f"the data is not Base64 ({error})") from None
    if compression:
        data = _inflate(data, compression, 4 * count + 4)
    if len(data) > 4 * count:
        raise ValueError(f"the data has more than the {count:,} tiles that the layer's size needs")
    if len(data) % 4:
        raise ValueError(f"the data is {len(data):,} bytes, which is not whole 4-byte tiles")
    return check_count(np.frombuffer(data, "<u4"), count)


def check_count(cells: NDArray[np.uint32], count: int) -> NDArray[np.uint32]:
    if len(cells) != count:
        raise ValueError(f"the data has {len(cells):,} tiles, but the layer's size needs {count:,}")
    return cells


def _parse_csv(text: str, count: int) -> NDArray[np.uint32]:
    text = text.strip().removesuffix(",")
    if text.count(",") > count:
        raise ValueError(f"the data has more than the {count:,} tiles that the layer's size needs")
    bare = text.encode(errors="replace").translate(None, b" \t\n\r\f\v")
    is_suspect = bare.translate(None, b"0123456789,") or b",," in bare  # far quicker than a search
    if is_suspect and (stray := re.search(r"[^0-9,\s]|,\s*,", text, re.ASCII)):
        near = text[max(stray.start() - 8, 0) : stray.end() + 8]
        raise ValueError(f"the CSV data has something other than a tile id, near {near!r}")
    try:
        with warnings.catch_warnings(action="error"):  # older numpy only warns
            cells = np.fromstring(text, np.int64, sep=",")
    except (DeprecationWarning, ValueError):
        raise ValueError("the CSV data needs one comma between each two tile ids") from None
    if cells.max(initial=0) > 0xFFFFFFFF:
        raise ValueError("the CSV data has a tile id that does not fit in 32 bits")
    return cells.astype(np.uint32)


def _inflate(data: bytes, compression: str, most: int) -> bytes:
    if compression in ("zlib", "gzip"):
        stream = zlib.decompressobj(zlib.MAX_WBITS + 32)  # either header
        try:
            result = stream.decompress(data, most)
        except zlib.error as error:
            raise ValueError(f"the {compression} data is corrupt ({error})") from None
        if len(result) < most and not stream.eof:
            raise ValueError(f"the {compression} data is cut short")
        return result
    if compression == "zstd":
        import zstandard

        try:
            return zstandard.ZstdDecompressor().stream_reader(data).read(most)
        except zstandard.ZstdError as error:
            raise ValueError(f"the zstd data is corrupt ({error})") from None
    raise ValueError(f"the compression {compression!r} is unknown: use zlib, gzip or zstd")

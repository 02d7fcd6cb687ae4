"""Identifies a sound file's container, and detects truncation, which libsndfile does not."""

import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from glengine._core.files import open_file
from glengine.errors import FileError

EXTENSIONS = {
    ".wav": "WAV",
    ".wave": "WAV",
    ".ogg": "OGG",
    ".oga": "OGG",
    ".mp3": "MP3",
    ".flac": "FLAC",
}
MAGIC = {b"RIFF": "WAV", b"RIFX": "WAV", b"RF64": "WAV", b"OggS": "OGG", b"fLaC": "FLAC"}
MAX_CHUNKS = 10_000  # in a WAV file
OGG_PAGE = 27 + 255 + 255 * 255  # bytes, at most
UNKNOWN_SIZE = 0x7FFF0000  # or more: what a program that wrote to a pipe leaves

# Layer III's kbit/s, by a frame's index: for MPEG 1, and for 2 and 2.5.
MP3_BITRATES = (
    (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0),
    (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0),
)


class Container(NamedTuple):
    kind: str  # as in EXTENSIONS
    start: int  # past an ID3 tag
    states_length: bool  # where libsndfile would otherwise guess it from the first frame


def identify(path: Path) -> Container:
    """Raises FileError for anything that is not in EXTENSIONS, or is only a part of one."""
    with open_file(path) as file:
        size = os.fstat(file.fileno()).st_size
        if not size:
            raise FileError(f"{path} is empty")
        start = _skip_tag(file)
        head = file.read(4096)
        kind = MAGIC.get(head[:4], "MP3" if _mp3_frame_size(head.lstrip(b"\0")) else None)
        if kind is None or (kind == "WAV" and len(head) >= 12 and head[8:12] != b"WAVE"):
            raise FileError(
                f"{path} is not a sound in a known format (WAV, Ogg Vorbis or Opus, MP3, FLAC)"
            )
        if EXTENSIONS.get(path.suffix.lower(), kind) != kind:
            raise FileError(f"{path} is really {kind}: rename it to end in .{kind.lower()}")
        file.seek(start)
        check = {"WAV": _is_whole_wav, "OGG": _is_whole_ogg, "MP3": _is_whole_mp3}.get(kind)
        if check and not check(file, size):
            raise truncated_error(path)
        return Container(kind, start, kind != "MP3" or _has_lame_header(head))


def truncated_error(path: Path) -> FileError:
    return FileError(f"{path} is cut short: its end is missing or broken")


def wav_chunks(file: BinaryIO) -> Iterator[tuple[bytes, int, str]]:
    """Each one's name, size and byte order for `struct`, with the file at its contents."""
    order, at = ">" if file.read(12).startswith(b"RIFX") else "<", file.tell()
    wide_size = UNKNOWN_SIZE
    for _ in range(MAX_CHUNKS):
        file.seek(at)
        if len(header := file.read(8)) < 8:
            return
        name, size = struct.unpack(f"{order}4sI", header)
        yield name, size, order
        if name == b"ds64":  # RF64 keeps the size of its samples here
            wide_size = min(int.from_bytes(file.read(16)[8:], "little"), 1 << 40)
        elif name == b"data" and size >= UNKNOWN_SIZE:
            size = wide_size
        at += 8 + size + size % 2


def wav_fact(file: BinaryIO) -> int:
    """How many frames a compressed WAV file has before its last block's padding, or 0."""
    for name, _, order in wav_chunks(file):
        if name == b"fact":
            return int.from_bytes(file.read(4), "big" if order == ">" else "little")
    return 0


def _skip_tag(file: BinaryIO) -> int:
    head = file.read(10)
    if len(head) < 10 or not head.startswith(b"ID3"):
        return file.seek(0)
    size = sum(byte << shift for byte, shift in zip(head[6:], (21, 14, 7, 0), strict=True))
    return file.seek(size + (20 if head[5] & 0x10 else 10))


def _is_whole_wav(file: BinaryIO, size: int) -> bool:
    length = next((length for name, length, _ in wav_chunks(file) if name == b"data"), None)
    return length is not None and (length >= UNKNOWN_SIZE or file.tell() + length <= size)


def _is_whole_ogg(file: BinaryIO, size: int) -> bool:
    """Whether a whole page that is marked as the last is near the end (RFC 3533)."""
    file.seek(max(size - 2 * OGG_PAGE, 0))
    tail = file.read()
    at = len(tail)
    while (at := tail.rfind(b"OggS\0", 0, at)) >= 0:
        if at + 27 <= len(tail) and tail[at + 5] & 4:
            body = at + 27 + tail[at + 26]
            return body + sum(tail[at + 27 : body]) <= len(tail)
    return False


def _mp3_frame_size(header: bytes) -> int:
    """0 unless it starts an MPEG Layer III frame."""
    if len(header) < 4 or header[0] != 0xFF or header[1] & 0xE6 != 0xE2:
        return 0
    version, rate_index = header[1] >> 3 & 3, header[2] >> 2 & 3
    if version == 1 or rate_index == 3:
        return 0
    rate = (44100, 48000, 32000)[rate_index] // {3: 1, 2: 2, 0: 4}[version]
    bits = MP3_BITRATES[version != 3][header[2] >> 4] * 1000
    return bits and (144 if version == 3 else 72) * bits // rate + (header[2] >> 1 & 1)


def _is_whole_mp3(file: BinaryIO, size: int) -> bool:
    """By the length in its Xing header, or else by whether its last frame ends."""
    at, head = file.tell(), file.read(4096)
    at, head = at + len(head) - len(head.lstrip(b"\0")), head.lstrip(b"\0")
    tag = _xing_tag(head)
    if tag > 0 and len(head) >= tag + 16 and head[tag + 7] & 3 == 3:
        # Some encoders count the tags in front too.
        return int.from_bytes(head[tag + 12 : tag + 16]) <= size
    while at < size:
        file.seek(at)
        length = _mp3_frame_size(file.read(4))
        if not length:  # a tag at the end
            return True
        at += length
    return at == size


def _xing_tag(head: bytes) -> int:
    return max(head.find(b"Xing", 0, 48), head.find(b"Info", 0, 48))


def _has_lame_header(head: bytes) -> bool:
    """Whether the first frame gives the number of frames, and then the encoder's delay."""
    tag = _xing_tag(head)
    flags, frames, delay = head[tag + 7 : tag + 8], head[tag + 8 :][:4], head[tag + 141 :][:2]
    has_crc = not head[1] & 1  # such a file's length has always counted this frame too
    return tag > 0 and flags == b"\x0f" and any(frames) and any(delay) and not has_crc

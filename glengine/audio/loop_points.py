"""Reads a file's loop points, which neither soundfile nor miniaudio gives."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from glengine._core.files import open_file
from glengine.audio.formats import MAX_CHUNKS, Container, wav_chunks

MAX_COMMENTS = 16 << 20  # bytes, with any cover picture
OPUS_RATE = 48000  # at which Opus counts, whatever it is decoded at
LOOP_COMMENT = re.compile(rb"LOOP[-_]?(START|END|LENGTH)=(.{0,40})", re.I | re.S)
TIME = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:\.\d*)?)")


def read_loop(path: Path, container: Container, rate: int, frames: int) -> tuple[int, int] | None:
    """Its first frame and the one after its last. Raises ValueError if they make no sense."""
    with open_file(path) as file:
        file.seek(container.start)
        if container.kind == "WAV":
            loop = _sampler_loop(file)
        elif container.kind == "FLAC":
            loop = _commented_loop(_flac_comments(file), rate, rate, frames)
        elif container.kind == "OGG":
            packet = _second_packet(file)
            is_opus = packet.startswith(b"OpusTags")
            comments = packet[len(b"OpusTags" if is_opus else b"\x03vorbis") :]
            loop = _commented_loop(comments, OPUS_RATE if is_opus else rate, rate, frames)
        else:
            loop = None
    if loop is None:
        return None
    start, end = loop
    end -= end == frames + 1  # editors differ on whether the end is a part of it
    if not 0 <= start < end <= frames:
        raise ValueError(f"it is from sample {start:,} to {end:,}, of {frames:,}")
    return start, end


def _sampler_loop(file: BinaryIO) -> tuple[int, int] | None:
    for name, size, order in wav_chunks(file):
        if name == b"smpl" and len(data := file.read(min(size, 60))) == 60:
            count, _, _, direction, start, last = struct.unpack_from(f"{order}6I", data, 28)
            if count and direction:
                raise ValueError("it plays backwards, or back and forth")
            return (start, last + 1) if count else None
    return None


def _flac_comments(file: BinaryIO) -> bytes:
    file.seek(4, 1)
    for _ in range(MAX_CHUNKS):
        if len(header := file.read(4)) < 4:
            break
        if header[0] & 127 == 4:
            return file.read(int.from_bytes(header[1:]))
        if header[0] & 128:  # the last block
            break
        file.seek(int.from_bytes(header[1:]), 1)
    return b""


def _second_packet(file: BinaryIO) -> bytes:
    """Of an Ogg stream (RFC 3533), whose first packet has a page to itself."""
    packet = bytearray()
    for page in range(MAX_CHUNKS):
        header = file.read(27)
        if len(header) < 27 or not header.startswith(b"OggS") or len(packet) > MAX_COMMENTS:
            break
        for size in file.read(header[26]):
            segment = file.read(size)
            if page:
                packet += segment
                if size < 255:
                    return bytes(packet)
    return bytes(packet)


def _comments(data: bytes) -> Iterator[bytes]:
    """The start of each in a Vorbis comment block."""
    at = 4 + int.from_bytes(data[:4], "little")  # past the encoder's name
    count, at = int.from_bytes(data[at : at + 4], "little"), at + 4
    for _ in range(min(count, MAX_CHUNKS)):
        size = int.from_bytes(data[at : at + 4], "little")
        yield data[at + 4 : at + 4 + min(size, 100)]
        at += 4 + size


def _commented_loop(data: bytes, counted_at: int, rate: int, frames: int) -> tuple[int, int] | None:
    found: dict[str, int] = {}
    for match in filter(None, map(LOOP_COMMENT.match, _comments(data))):
        name, text = match[1].decode().upper(), match[2].decode("ascii", "replace").strip()
        if text.isdecimal():
            found[name] = round(int(text) * rate / counted_at)
        elif time := TIME.fullmatch(text):
            hours, minutes, seconds = (float(part or 0) for part in time.groups())
            found[name] = round((3600 * hours + 60 * minutes + seconds) * rate)
        else:
            raise ValueError(f"LOOP{name} is {text!r}, which is no number of samples or time")
    if not found:
        return None
    start = found.get("START", 0)
    return start, start + found["LENGTH"] if "LENGTH" in found else found.get("END", frames)

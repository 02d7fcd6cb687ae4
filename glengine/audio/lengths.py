"""How long a file says that it is. miniaudio's binding offers that only format by format."""

import os
from pathlib import Path

from miniaudio import ffi, lib

from glengine.audio.decoder import native_call
from glengine.audio.formats import OGG_PAGE
from glengine.files import open_file


def stated_length(path: Path, kind: str) -> int:
    """In frames, or 0 if it does not say."""
    return {"WAV": _of_wav, "OGG": _of_ogg, "MP3": _of_mp3, "FLAC": _of_flac}[kind](path)


def _of_wav(path: Path) -> int:
    (start, name), wav = native_call("ma_dr_wav_init_file", path), ffi.new("ma_dr_wav *")
    if not start(wav, name, ffi.NULL):
        return 0
    frames: int = wav.totalPCMFrameCount
    lib.ma_dr_wav_uninit(wav)
    return frames if frames <= 2 * os.path.getsize(path) else 0  # no encoding is under 4 bits


def _of_mp3(path: Path) -> int:
    (start, name), mp3 = native_call("ma_dr_mp3_init_file", path), ffi.new("ma_dr_mp3 *")
    if not start(mp3, name, ffi.NULL):
        return 0
    frames: int = lib.ma_dr_mp3_get_pcm_frame_count(mp3)
    lib.ma_dr_mp3_uninit(mp3)
    return frames if frames < 1 << 40 else 0


def _of_flac(path: Path) -> int:
    start, name = native_call("ma_dr_flac_open_file", path)
    flac = start(name, ffi.NULL)
    if not flac:
        return 0
    frames: int = flac.totalPCMFrameCount
    lib.ma_dr_flac_close(flac)
    return frames


def _of_ogg(path: Path) -> int:
    """The granule position of its last page."""
    with open_file(path) as file:
        file.seek(max(file.seek(0, os.SEEK_END) - 2 * OGG_PAGE, 0))
        tail = file.read()
    at = tail.rfind(b"OggS\0")
    frames = int.from_bytes(tail[at + 6 : at + 14], "little")
    return frames if at >= 0 and frames < 1 << 40 else 0

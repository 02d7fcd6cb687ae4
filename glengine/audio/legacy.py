"""Decodes, with miniaudio, the few files that libsndfile refuses or cuts short.

Those are MP3 with no LAME header, FLAC that is not of 8, 16 or 24 bits, WAV of 64-bit integers or
with a malformed chunk, and Vorbis whose headers have wrong checksums.
"""

import mmap
import sys
from typing import BinaryIO

import numpy as np
from miniaudio import ffi, lib
from numpy.typing import NDArray


class Legacy:
    """The file is mapped, so nothing else may write to it. Raises ValueError if it is refused."""

    def __init__(self, file: BinaryIO, kind: str) -> None:
        self._kind, self._map = kind, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._data, self._native = ffi.from_buffer(self._map), ffi.new("ma_decoder *")
        config = lib.ma_decoder_config_init(lib.ma_format_f32, 0, 0)
        encoding = "vorbis" if kind == "OGG" else kind.lower()
        config.encodingFormat = getattr(lib, f"ma_encoding_format_{encoding}")
        if lib.ma_decoder_init_memory(
            self._data, len(self._map), ffi.addressof(config), self._native
        ):
            self._unmap()
            raise ValueError("its header cannot be read")
        self.rate: int = self._native.outputSampleRate
        self.channels: int = self._native.outputChannels
        self.position = 0
        if kind == "OGG" and self.channels > 2:
            self.close()
            raise ValueError("miniaudio turns most surround Vorbis into noise")

    def length(self) -> int:
        """In frames, or 0 if they have to be counted."""
        if self._kind == "FLAC":
            if not (flac := lib.ma_dr_flac_open_memory(self._data, len(self._map), ffi.NULL)):
                return 0
            frames: int = flac.totalPCMFrameCount
            lib.ma_dr_flac_close(flac)
            return frames
        mp3 = ffi.new("ma_dr_mp3 *")
        if self._kind == "MP3" and lib.ma_dr_mp3_init_memory(
            mp3, self._data, len(self._map), ffi.NULL
        ):
            frames = lib.ma_dr_mp3_get_pcm_frame_count(mp3)
            lib.ma_dr_mp3_uninit(mp3)
            return frames if frames < 1 << 40 else 0
        return 0

    def read(self, frames: int) -> NDArray[np.float32]:
        out, count = np.empty((frames, self.channels), np.float32), ffi.new("ma_uint64 *")
        lib.ma_decoder_read_pcm_frames(self._native, ffi.from_buffer(out), frames, count)
        if sys.platform != "win32":  # what has been played need not stay in memory
            self._map.madvise(mmap.MADV_DONTNEED)
        self.position += count[0]
        return out[: count[0]]

    def seek_before(self, frame: int) -> None:
        """Go to a frame, or to one before it."""
        if self._kind == "MP3" and self.position <= frame:
            return
        for start in (0,) if self._kind == "MP3" else (frame, 0):
            if lib.ma_decoder_seek_to_pcm_frame(self._native, start) == lib.MA_SUCCESS:
                self.position = start
                return

    def close(self) -> None:
        lib.ma_decoder_uninit(self._native)
        self._unmap()

    def _unmap(self) -> None:
        ffi.release(self._data)
        self._map.close()

"""The sound device. It calls the native mixer directly, so no Python stands between them."""

import os
import sys
import weakref
from typing import Any

from miniaudio import ffi, lib

from glengine._ext.audio.mixer import NativeMixer
from glengine.errors import DeviceError

PERIODS = 2


class Device:
    """With `silent`, one that takes frames at the right pace and plays nothing."""

    def __init__(
        self, native: NativeMixer, rate: int, buffer: float, *, silent: bool = False
    ) -> None:
        callback, user_data = native.hook(ffi.offsetof("ma_device", "pUserData"))
        config = lib.ma_device_config_init(lib.ma_device_type_playback)
        config.sampleRate, config.periods = rate, PERIODS
        config.periodSizeInFrames = round(rate * buffer / PERIODS)
        config.playback.channels, config.playback.format = 2, lib.ma_format_f32
        config.dataCallback = ffi.cast(ffi.typeof(config.dataCallback), callback)
        config.pUserData = ffi.cast("void *", user_data)
        for name in ["null"] if silent else _backends():
            backend = getattr(lib, f"ma_backend_{name}")
            if opened := _open(backend, config):
                self.name: str = ffi.string(lib.ma_get_backend_name(backend)).decode()
                self.close = weakref.finalize(self, _close, *opened, native, os.getpid())
                return
        raise DeviceError("no sound device could be opened")


def _backends() -> list[str]:
    if sys.platform != "linux":
        return ["wasapi", "dsound", "coreaudio", "sndio", "oss"]
    # PipeWire answers as PulseAudio. ALSA prints pages of errors if it is asked and has nothing.
    has_alsa = any(map(os.path.exists, ("/dev/snd/timer", os.path.expanduser("~/.asoundrc"))))
    return ["pulseaudio", "alsa"] if has_alsa else ["pulseaudio"]


def _open(backend: int, config: Any) -> tuple[Any, Any] | None:
    context, device = ffi.new("ma_context *"), ffi.new("ma_device *")
    settings = lib.ma_context_config_init()
    if lib.ma_context_init([backend], 1, ffi.addressof(settings), context) != lib.MA_SUCCESS:
        return None
    if lib.ma_device_init(context, ffi.addressof(config), device) == lib.MA_SUCCESS:
        if lib.ma_device_start(device) == lib.MA_SUCCESS:
            return context, device
        lib.ma_device_uninit(device)
    lib.ma_context_uninit(context)
    return None


def _close(context: Any, device: Any, _native: NativeMixer, process: int) -> None:
    if process == os.getpid():  # a forked child has no thread to wait for
        lib.ma_device_uninit(device)
        lib.ma_context_uninit(context)

"""Sounds, streamed music, and the mixer that plays them."""

from glengine.audio.bus import Bus
from glengine.audio.mixer import Mixer
from glengine.audio.playlist import Playlist
from glengine.audio.sources import Music, Sound
from glengine.audio.voice import Voice

__all__ = ["Bus", "Mixer", "Music", "Playlist", "Sound", "Voice"]

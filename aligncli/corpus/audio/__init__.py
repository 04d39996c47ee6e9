"""Recordings, from any container to mono samples at any rate."""

from aligncli.corpus.audio.decoder import MAX_HOURS
from aligncli.corpus.audio.files import (
    AUDIO_SUFFIXES,
    LOSSLESS_SUFFIXES,
    VIDEO_SUFFIXES,
    read_header,
)
from aligncli.corpus.audio.stretch import Audio

__all__ = [
    "AUDIO_SUFFIXES",
    "LOSSLESS_SUFFIXES",
    "MAX_HOURS",
    "VIDEO_SUFFIXES",
    "Audio",
    "read_header",
]

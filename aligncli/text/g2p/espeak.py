"""eSpeak NG's phonemizer, through its C interface."""

import ctypes
import os
import re
import sys
import threading
from functools import cache

import espeakng_loader

from aligncli.errors import SetupError

# From speak_lib.h.
_SYNCHRONOUS, _DONT_EXIT, _UTF8, _IPA = 2, 0x8000, 1, 2
SEPARATOR = "_"
_LONGEST_PATH = 130  # of its data: it keeps paths in 160 bytes

# The library has one voice at a time, in global state, which a fork must not copy half-changed.
_lock = threading.Lock()
_voice = ""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
    )


class _Voice(ctypes.Structure):
    """The start of espeak_VOICE."""

    _fields_ = [("name", ctypes.c_char_p), ("codes", ctypes.c_char_p), ("file", ctypes.c_char_p)]


@cache
def _library() -> ctypes.CDLL:
    """Call it with the lock held."""
    library = ctypes.CDLL(espeakng_loader.get_library_path())
    data = espeakng_loader.get_data_path()
    path = os.fsencode(data)
    if len(path) > _LONGEST_PATH and sys.platform == "linux":
        path = b"/proc/self/fd/%d" % os.open(data, os.O_RDONLY)
    if library.espeak_Initialize(_SYNCHRONOUS, 0, path, _DONT_EXIT) <= 0:
        raise SetupError(f"eSpeak NG cannot read {data}: is that path over {_LONGEST_PATH} bytes?")
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    library.espeak_ListVoices.restype = ctypes.POINTER(ctypes.POINTER(_Voice))
    return library


@cache
def voices() -> dict[str, str]:
    """Each voice's code, such as "pt-BR", with its language's name."""
    found: dict[str, str] = {}
    with _lock:
        listed = _library().espeak_ListVoices(None)
        while voice := listed[len(found)]:
            found[re.split(r"[/\\]", voice[0].file.decode())[-1]] = voice[0].name.decode().strip()
    return found


def phonemes(text: str, voice: str) -> str:
    """eSpeak's own output: phonemes parted by "_" and words by spaces."""
    global _voice
    encoded = text.replace("\0", " ").encode(errors="replace")
    rest, clauses = ctypes.c_char_p(encoded), []
    with _lock:
        library = _library()
        if voice != _voice:
            if library.espeak_SetVoiceByName(voice.encode()):
                raise SetupError(f"eSpeak NG cannot load its voice {voice!r}")
            _voice = voice
        while rest.value:
            mode = _IPA | ord(SEPARATOR) << 8
            clauses.append(library.espeak_TextToPhonemes(ctypes.byref(rest), _UTF8, mode) or b"")
    return b" ".join(clauses).decode(errors="ignore")

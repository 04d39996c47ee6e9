"""A passage as the script that the page loads: its words, its text, its audio and its attention."""

import json
import zlib
from base64 import b64encode
from collections.abc import Callable
from io import BytesIO
from typing import Any

import numpy as np
import soundfile

from aligncli.corpus import Audio
from aligncli.outputs.aligned import AlignedUtterance
from aligncli.outputs.review.passages import (
    RATE,
    Passage,
    Punctuated,
    plain_text,
    transcript_hash,
)
from aligncli.outputs.scores import word_fields

_LEVELS = 1023  # either side of zero: FLAC then takes half the room, and the noise is 70 dB down

# From audio, its phones and its language to [frames, phones], as `Aligner.attention`.
Attention = Callable[[Audio, list[str], str | None], np.ndarray]


def script(passage: Passage, attention: Attention | None = None) -> bytes:
    """Its times are seconds into the file."""
    utterance, characters, aligned = passage.utterance, passage.characters, passage.aligned
    start = utterance.offset + passage.samples_start
    data = {
        "start": start,
        "end": start + len(passage.samples) / RATE,
        "language": utterance.language,
        "words": [_word(aligned, word) for word in passage.words] if aligned else [],
        "text": plain_text(utterance)[characters.start : characters.stop],
        "at": characters.start,
        "transcript": transcript_hash(utterance),
        "rate": RATE,
        "audio": _base64(_flac(passage.samples)),
    }
    phones = [phone.label for x in passage.words for phone in x.word.phones]
    if attention and phones:
        weights = attention(Audio.from_samples(passage.samples, RATE), phones, utterance.language)
        # A phone that occurs several times shares its weight among them, and would look faint.
        weights *= weights.sum(1, keepdims=True) / weights.max(1, keepdims=True).clip(1e-9)
        levels = np.round(255 * np.sqrt(weights.clip(0, 1))).astype(np.uint8)  # shows weak rivals
        data["attention"] = _base64(zlib.compress(levels.tobytes(), 3))
    return f"document.currentScript.passage = {json.dumps(data)};\n".encode()


def _word(aligned: AlignedUtterance, punctuated: Punctuated) -> dict[str, Any]:
    word, in_file = punctuated.word, aligned.in_file
    return word_fields(aligned, word) | {
        "before": punctuated.before,
        "after": punctuated.after,
        "doubtful": word.doubtful,
        "spoken": word.spoken,
        "guessed": word.guessed,
        "transcribed": word.index is not None,
        "phones": [
            (x.label, in_file(x.start), in_file(x.end), x.confidence and round(x.confidence, 3))
            for x in word.phones
        ],
    }


def _flac(samples: np.ndarray) -> bytes:
    gain = _LEVELS / max(float(np.abs(samples).max()), 1e-6)
    coarse = np.round(samples * gain).astype(np.int16) * (2**15 // (_LEVELS + 1))
    soundfile.write(file := BytesIO(), coarse, RATE, format="FLAC", compression_level=0.375)
    return file.getvalue()


def _base64(content: bytes) -> str:
    return b64encode(content).decode()

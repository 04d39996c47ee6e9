"""Recognises a corpus's layout."""

import os
import sys
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from aligncli.corpus.layouts import folder, kaldi, manifest
from aligncli.corpus.layouts.ids import guard_ids
from aligncli.corpus.layouts.reader import TRANSCRIPT_SUFFIXES, RecordingReader
from aligncli.corpus.layouts.rows import names_a_transcript
from aligncli.corpus.layouts.sidecars import read_single
from aligncli.corpus.records import Failure, Input, Recording, Utterance
from aligncli.errors import InputError, SetupError

__all__ = ["read_corpus"]


def read_corpus(
    corpus: str | Path,
    text: str | None = None,
    require_text: bool = True,
    *,
    transcript: Path | None = None,
    speaker_labels: bool = True,
    is_output: Callable[[Path], bool] = lambda path: False,
) -> Iterator[Input]:
    """Each recording, or why it cannot be aligned, as it is found and always in the same order.

    A corpus that is one audio file may be given its `text`, or its `transcript` file. Without
    `require_text`, audio that has no transcript is a recording with the text "". A file for which
    `is_output` is true is used as a transcript only if there is no other.
    """
    path, reader = Path(corpus), RecordingReader(speaker_labels, is_output)
    inputs: Iterator[Input]
    try:
        if str(corpus) != "-" and not path.exists():
            raise SetupError(f"{path} does not exist")
        if text is not None or transcript:
            inputs = iter([_read_given(path, text, transcript, reader)])
        elif str(corpus) == "-":
            inputs = manifest.read_stream(sys.stdin.buffer, reader)
        else:
            inputs = _read_path(path, reader)
            if (first := next(inputs, None)) is None:
                raise SetupError(f"found no recordings in {path}")
            inputs = chain([first], inputs)
    except InputError as error:
        raise SetupError(str(error)) from None
    except OSError as error:
        raise SetupError(f"cannot read {path}: {error.strerror}") from None
    return guard_ids(inputs if require_text else map(_accept_untranscribed, inputs))


def _is_manifest(path: Path) -> bool:
    return path.suffix.lower() in (*manifest.SUFFIXES, ".txt", ".scp")


def _read_given(
    audio: Path, text: str | None, transcript: Path | None, reader: RecordingReader
) -> Input:
    if text is not None and transcript:
        raise SetupError("give --text or --transcript, not both")
    if not audio.is_file() or _is_manifest(audio):
        option = "--transcript" if transcript else "--text"
        raise SetupError(f"{option} needs a corpus that is one audio file")
    if transcript:
        if not transcript.exists():
            raise SetupError(f"{transcript} does not exist")
        return reader.from_file(audio.stem, audio, transcript, None)
    assert text is not None
    if names_a_transcript(text) or ("." in text and os.path.isfile(text)):
        raise SetupError(f"--text takes the words themselves: for a file, use --transcript {text}")
    return reader.from_text(audio.stem, audio, text, None, None)


def _read_path(path: Path, reader: RecordingReader) -> Iterator[Input]:
    suffix = path.suffix.lower()
    if path.is_dir():
        is_kaldi = (path / "wav.scp").exists()
        return kaldi.read_kaldi(path) if is_kaldi else folder.read_folder(path, reader)
    if path.name == "wav.scp":
        return kaldi.read_kaldi(path.parent)
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SetupError(f"{path} is a workbook; save it as CSV")
    if _is_manifest(path) or not path.is_file():  # a pipe, such as the shell's <(...)
        return iter(manifest.read_manifest(path, reader))
    if suffix in TRANSCRIPT_SUFFIXES:
        raise SetupError(f"{path} is a transcript; give its audio file, or the folder of both")
    return iter([read_single(path, reader)])


def _accept_untranscribed(input: Input) -> Input:
    if isinstance(input, Failure) and (audio := input.untranscribed):
        return Recording(input.id, audio, (Utterance(input.id, audio, ""),))
    return input

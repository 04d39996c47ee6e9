"""Recognises a corpus's layout."""

import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from aligncli.corpus.layouts import folder, kaldi, manifest
from aligncli.corpus.layouts.ids import guard_ids
from aligncli.corpus.layouts.sidecars import TRANSCRIPT_SUFFIXES, read_single
from aligncli.corpus.records import Failure, Input, Recording, Utterance
from aligncli.errors import InputError, SetupError

__all__ = ["read_corpus"]


def read_corpus(
    corpus: str | Path, text: str | None = None, require_text: bool = True
) -> Iterator[Input]:
    """Each recording, or why it cannot be aligned, as it is found and always in the same order.

    `text` is the transcript of a corpus that is one audio file. Without `require_text`, audio
    that has no transcript is a recording with the text "".
    """
    path = Path(corpus)
    try:
        if text is not None and (str(corpus) == "-" or path.is_dir() or _is_manifest(path)):
            raise SetupError("--text needs a corpus that is one audio file")
        if str(corpus) == "-":
            inputs = manifest.read_stream(sys.stdin.buffer)
        else:
            inputs = _read_path(path, text)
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


def _read_path(path: Path, text: str | None) -> Iterator[Input]:
    suffix = path.suffix.lower()
    if not path.exists():
        raise SetupError(f"{path} does not exist")
    if path.is_dir():
        return kaldi.read_kaldi(path) if (path / "wav.scp").exists() else folder.read_folder(path)
    if path.name == "wav.scp":
        return kaldi.read_kaldi(path.parent)
    if suffix in (".xlsx", ".xls", ".ods", ".numbers"):
        raise SetupError(f"{path} is a workbook; save it as CSV")
    if suffix in TRANSCRIPT_SUFFIXES and suffix != ".txt":
        raise SetupError(f"{path} is a transcript; give its audio file, or the folder of both")
    if _is_manifest(path) or not path.is_file():  # a pipe, such as the shell's <(...)
        return iter(manifest.read_manifest(path))
    return iter([read_single(path, text)])


def _accept_untranscribed(input: Input) -> Input:
    if isinstance(input, Failure) and (audio := input.untranscribed):
        return Recording(input.id, audio, (Utterance(input.id, audio, ""),))
    return input

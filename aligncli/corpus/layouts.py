"""Recognises a corpus's layout."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from aligncli.corpus.records import Failure, Recording, Utterance
from aligncli.errors import SetupError
from aligncli.text.files import read_text

AUDIO_SUFFIXES = {".wav", ".flac", ".mp3", ".ogg", ".opus", ".sph"}


def read_corpus(corpus: str | Path, text: str | None = None) -> Iterator[Recording | Failure]:
    path = Path(corpus)
    if str(corpus) == "-":
        return _json_lines(sys.stdin, Path())
    if not path.exists():
        raise SetupError(f"{path} does not exist")
    if path.suffix in (".json", ".jsonl"):
        return _json_lines(read_text(path).splitlines(), path.parent)
    if path.is_file():
        return iter([_plain(path.stem, path, text, None)])
    if (path / "validated.tsv").exists():
        return _common_voice(path)
    return _folder(path)


def _plain(id: str, audio: Path, text: str | None, speaker: str | None) -> Recording | Failure:
    beside = next((p for s in (".lab", ".txt") if (p := audio.with_suffix(s)).exists()), None)
    if not (text := text or (beside and read_text(beside))):
        return Failure(id, "no transcript")
    if not audio.exists():
        return Failure(id, "no audio")
    return Recording(id, audio, (Utterance(id, audio, text, speaker),), beside)


def _json_lines(lines: Iterable[str], base: Path) -> Iterator[Recording | Failure]:
    for row in map(json.loads, filter(str.strip, lines)):
        audio = base / row["audio_filepath"]
        text = row.get("text") or tuple(row["tokens"])
        yield _plain(row.get("id", audio.stem), audio, text, row.get("speaker"))


def _common_voice(root: Path) -> Iterator[Recording | Failure]:
    header, *rows = (line.split("\t") for line in read_text(root / "validated.tsv").splitlines())
    for row in (dict(zip(header, cells, strict=False)) for cells in rows):
        audio = root / "clips" / row["path"]
        yield _plain(audio.stem, audio, row["sentence"], row["client_id"])


def _folder(root: Path) -> Iterator[Recording | Failure]:
    lists = (read_text(path).splitlines() for path in root.rglob("*.trans.txt"))
    texts = dict(line.split(" ", 1) for lines in lists for line in lines)
    for audio in sorted(p for p in root.rglob("*") if p.suffix.lower() in AUDIO_SUFFIXES):
        id = audio.relative_to(root).with_suffix("").as_posix()
        yield _plain(id, audio, texts.get(audio.stem), id.split("/")[0] if "/" in id else None)

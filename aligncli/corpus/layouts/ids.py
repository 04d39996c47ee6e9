"""Checks that each id is a safe and unique path under the output folder."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace

from aligncli.corpus.records import Failure, Input

STATE_FOLDER = ".aligncli"  # an output folder has one
MAX_NAME_BYTES, MAX_ID_BYTES = 220, 1000  # file systems allow 255 and more, extension included
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029\ud800-\udfff]")
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*]|[. ]/|(?:^|/)(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[1-9¹²³]) *(?:[./]|$)'
)


def guard_ids(inputs: Iterable[Input]) -> Iterator[Input]:
    """Fails a recording that has an unsafe id, or one that was used before."""
    used: dict[str, str] = {}  # each id, by the file name that it stands for
    for input in inputs:
        if not isinstance(input, Failure):
            ids = dict.fromkeys([input.id, *(utterance.id for utterance in input.utterances)])
            causes = (_danger(id) or _clash(id, used.get(_file_name(id))) for id in ids)
            if cause := next(filter(None, causes), None):
                input = Failure(input.id, f"{cause} ({input.audio_path})")
            else:
                used.update((_file_name(id), id) for id in ids)
        if isinstance(input, Failure):
            input = replace(input, id=_printable(input.id), cause=_printable(input.cause))
        yield input


def duplicate(id: str, which: object, count: int) -> Failure:
    """For each of the inputs that share an id. All fail, since none has the better claim to it."""
    return Failure(id, f"duplicate id: {which} is one of {count} inputs with the id {id}")


def _file_name(id: str) -> str:
    """The same for ids that this system's usual file system does not tell apart."""
    if sys.platform not in ("win32", "darwin"):
        return id
    return unicodedata.normalize("NFC", id).lower().replace("\\", "/")


def _clash(id: str, earlier: str | None) -> str | None:
    if earlier is None:
        return None
    alike = "" if earlier == id else ", and this system's file names ignore the difference"
    return f"duplicate id: an earlier input has the id {earlier}{alike}"


def _danger(id: str) -> str | None:
    if _CONTROL.search(id):
        return "the id has a control character, or is not valid Unicode"
    names = id.replace("\\", "/").lower().split("/")
    if not {"", ".", "..", STATE_FOLDER}.isdisjoint(names) or re.match(r"[a-z]:", names[0]):
        return "the id is not a plain relative path, so it could lead outside the output folder"
    if sys.platform == "win32" and (forbidden := _NOT_ON_WINDOWS.search("/".join(names))):
        return f"Windows forbids {forbidden[0].strip('/')!r} there in a file's name: change the id"
    if len(id.encode()) > MAX_ID_BYTES or max(len(n.encode()) for n in names) > MAX_NAME_BYTES:
        return f"the id is too long for a file's name: the limit is {MAX_NAME_BYTES} bytes"
    return None


def _printable(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text[: 2 * MAX_ID_BYTES])

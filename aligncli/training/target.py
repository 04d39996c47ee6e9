"""Guards the file that `train` or `adapt` is about to write."""

from pathlib import Path

from aligncli.acoustic.model_file import BUNDLED
from aligncli.errors import SetupError
from aligncli.files import digest_file, fingerprint
from aligncli.weights import read_weights


def claim(out: Path, command: str, base: Path | None, corpus: Path | None, overwrite: bool) -> str:
    """The new model's `origin`. Raises `SetupError` if writing `out` would lose something.

    A model may be replaced by a rerun: the same command, base model and corpus path. A corpus on
    standard input has no path, so nothing shows that it is the same.
    """
    start = base and ("bundled" if base == BUNDLED else digest_file(base))
    origin = fingerprint(command, start, corpus.resolve()) if corpus else ""
    if not (out.is_file() and out.stat().st_size):
        return origin
    if base and base.exists() and out.samefile(base):
        raise SetupError(f"{out} is the model to start from: give the new one another name")
    try:  # a slip of the arguments must not turn a transcript or a dictionary into a model
        made_by = read_weights(out)[0]["config"].get("origin")
    except (SetupError, KeyError, AttributeError):
        raise SetupError(f"{out} exists and is not a model, so it will not be replaced") from None
    is_copy = base and digest_file(out) == digest_file(base)  # as adapt leaves if it gains nothing
    if not (overwrite or is_copy or (origin and made_by == origin)):
        raise SetupError(
            f"{out} was made by another command, or from another model or corpus. To start from "
            "it, pass it as --model and name a new file. To replace it, pass --overwrite"
        )
    return origin

"""Text files, however they were saved."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from aligncli.errors import InputError

ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the strictest first
MAX_MEGABYTES = 1000


def decode(data: bytes) -> str:
    """The text, with every kind of line end as "\\n"."""
    # Phonetic symbols look like a mess to the detector, so it may only ask what decodes.
    matches = from_bytes(data, cp_isolation=ENCODINGS, threshold=math.inf, steps=1, chunk_size=32)
    match = min(matches, key=lambda match: ENCODINGS.index(match.encoding), default=None)
    if match is None or (text := str(match)).count("\0") > len(text) / 10:
        raise InputError("it is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", " ")


def read_text(path: str | Path, max_megabytes: int = MAX_MEGABYTES) -> str:
    try:
        if Path(path).stat().st_size > max_megabytes * 10**6:
            raise InputError(f"it is larger than the limit of {max_megabytes} MB")
        return decode(Path(path).read_bytes())
    except (OSError, InputError) as error:
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None

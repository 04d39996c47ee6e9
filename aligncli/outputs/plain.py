"""Keeps a user's text from breaking the file that it is written to."""

import json
import re
from typing import Any

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def one_line(text: str) -> str:
    """With a space for each run of tabs, line ends and other control characters."""
    return text if text.isprintable() else _BREAKS.sub(" ", text).strip()


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False, check_circular=False)
    if not line.isascii():  # JSON allows these raw, but `splitlines` and JavaScript end lines there
        line = re.sub("[\x85\u2028\u2029]", lambda end: json.dumps(end[0])[1:-1], line)
    return line + "\n"


def encode(text: str) -> bytes:
    """UTF-8, in which a file name's undecodable bytes become escapes that JSON reads back."""
    return text.encode("utf-8", "backslashreplace")

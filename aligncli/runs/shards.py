"""Splits a corpus among runs that know nothing of each other."""

import re
from dataclasses import dataclass
from hashlib import sha256

from aligncli.errors import SetupError


@dataclass(frozen=True, slots=True)
class Shard:
    number: int = 1
    count: int = 1

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"(\d{1,9})/(\d{1,9})", text)
        if not match or not 1 <= int(match[1]) <= int(match[2]):
            raise SetupError(f"--shard takes K/N with K from 1 to N, such as 1/4, not {text!r}")
        return cls(int(match[1]), int(match[2]))

    def __contains__(self, id: str) -> bool:
        if self.count == 1:
            return True
        # By the id alone, so that adding a file while shards start cannot drop or repeat another.
        digest = sha256(id.encode(errors="backslashreplace")).digest()
        return int.from_bytes(digest[:8]) % self.count == self.number - 1

"""Languages with regular spelling, by the rules of the Cross-linguistic Phonological Frequencies
(XPF) Corpus."""

import json
import unicodedata
from collections.abc import Sequence
from importlib.resources import files

from xpfcorpus import Transcriber, available_languages

from aligncli.text.front_end import Entries
from aligncli.text.g2p.base import G2P
from aligncli.text.g2p.espeak_ipa import to_phones
from aligncli.text.word import Pronunciation, key_of

_NO_RULE = "@"


class Xpf(G2P):
    def __init__(self, entries: Entries, code: str, script: str, rules: str = "") -> None:
        super().__init__(entries, code, script)
        scripts = available_languages()[rules or code]["scripts"]
        self._transcribers = [Transcriber(rules or code, x, verify=False) for x in scripts]

    def native(self, word: str) -> Sequence[Pronunciation]:
        letters = unicodedata.normalize("NFC", key_of(word))
        for transcriber in self._transcribers:
            if _NO_RULE not in (phonemes := transcriber.transcribe(letters)):
                return [to_phones(" ".join(phonemes), "")]
        return ()


def codes() -> list[str]:
    return list(available_languages())


def name(code: str) -> str:
    rules = files("xpfcorpus") / "data" / "languages" / f"{code}.json"
    return json.loads(rules.read_bytes())["metadata"]["name"]

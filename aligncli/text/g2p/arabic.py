"""Arabic: libtashkeel's network restores the vowels that are not written, and eSpeak NG reads."""

import os
import textwrap
from collections.abc import Sequence

import regex

from aligncli.errors import InputError
from aligncli.text.front_end import InContext, Usage
from aligncli.text.g2p.base import with_readings
from aligncli.text.g2p.espeak_languages import Espeak
from aligncli.text.word import Pronunciation, Reading, Span, key_of

# libtashkeel runs on ONNX Runtime, which otherwise stores a device id and reports to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
try:
    from dengjen_tashkeel_py import tashkeel
except ImportError:  # its ONNX Runtime comes late to each new Python
    raise InputError(
        "Arabic needs the package dengjen-tashkeel-py, and Python 3.11 to 3.14"
    ) from None

_WORD = regex.compile("[\u0621-\u063a\u0641-\u064a][\u0621-\u063a\u0640-\u0652]*")
_VOWEL_SIGN = regex.compile("[\u064b-\u0650\u0652]")
_DOUBLED = regex.compile("([\u064b-\u0650])\u0651")  # Unicode's order, which eSpeak misreads
_SILENT_ALIF = regex.compile("(?<=^[بل]\u0650)ا(?:(?=ل\u0652)|ل(?=.\u0651))")  # as in bi-l-
_CASE_ENDING = regex.compile("[\u064c-\u0650]$|(?<=ة)\u064b")
_CONTEXT = 300  # characters at one go: the network learnt from single sentences


class Arabic(Espeak):
    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        spans, usages = super().find(text)
        words = list(_WORD.finditer(text))
        vowelled = _with_vowels([word[0] for word in words])
        readings = {word.span(): x for word, x in zip(words, vowelled, strict=True)}
        return spans, with_readings(text, spans, usages, readings)

    def read(self, usage: InContext) -> list[Reading]:
        if usage.reading and key_of(usage.spelling) not in self.entries:
            return [Reading("", self._variants(usage.reading))]
        return super().read(usage)

    def native(self, word: str) -> Sequence[Pronunciation]:
        return self._variants(_with_vowels([word])[0] if _WORD.fullmatch(word) else word)

    def _variants(self, vowelled: str) -> list[Pronunciation]:
        """Speakers often leave the case ending out, and run the article into the word before."""
        vowelled = _DOUBLED.sub("\u0651\\1", vowelled)
        vowelled = _SILENT_ALIF.sub("", vowelled)
        pausal = _CASE_ENDING.sub("", vowelled)
        forms = [pausal, vowelled]
        if pausal.endswith("ة"):  # its [t] is silent, except before an ending or a following noun
            forms.insert(0, pausal[:-1])
        found = [phones for form in forms for phones in Espeak.native(self, form)]
        if vowelled.startswith("ال"):
            found += [x[x.index("a") + 1 :] for x in found if "a" in x[:2]]
        return list(dict.fromkeys(found))


def _with_vowels(words: list[str]) -> list[str]:
    """A word that has all its vowels already stays as it is."""
    bare = [regex.sub("[\u0640\u064b-\u0652]", "", word)[: _CONTEXT // 2] for word in words]
    lines = textwrap.wrap(" ".join(bare), _CONTEXT)
    restored = [word for line in lines for word in tashkeel(line).split()]
    return [
        word if len(_VOWEL_SIGN.findall(word)) >= len(letters) / 2 else guess
        for word, letters, guess in zip(words, bare, restored, strict=True)
    ]

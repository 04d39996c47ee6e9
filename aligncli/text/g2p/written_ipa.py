"""The front end for transcripts that are written in IPA."""

from collections.abc import Iterator, Mapping, Sequence

import regex

from aligncli.text.front_end import FrontEnd, Pronounced, Usage, spelling_of, within_limit
from aligncli.text.ipa.segments import is_ipa, split_phones
from aligncli.text.splitting import TAG
from aligncli.text.word import Reading, Span, key_of

_CHUNK = regex.compile(rf"(?=[\[{{<(*][ -~]*?[\]}}>)*])(?P<tag>{TAG.pattern})|\S+")
_WORD = regex.compile(r"[^\p{P}|‖<>](?:[^/\[\](),;|‖]*[^\p{P}|‖<>])?[:'’]?")


class WrittenIpa(FrontEnd):
    """Slashes and brackets around a transcription are dropped. Brackets in ASCII are a tag."""

    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        spans = within_limit(self._split(text))
        return spans, [text[start:end] for start, end in spans]

    def pronounce(self, usages: Sequence[Usage]) -> Mapping[Usage, Pronounced]:
        return {usage: _read(spelling_of(usage)) for usage in usages}

    def _split(self, text: str) -> Iterator[Span]:
        for chunk in _CHUNK.finditer(text):
            if (chunk["tag"] and chunk[0].isascii()) or key_of(chunk[0]) in self.entries:
                yield chunk.span()
            else:
                words = _WORD.finditer(text, *chunk.span())
                yield from (word.span() for word in words if any(map(str.isalnum, word[0])))


def _read(word: str) -> Pronounced:
    """It counts as guessed if it holds anything that is not IPA."""
    return Pronounced([Reading("", [split_phones(word.lower())])], guessed=not is_ipa(word))

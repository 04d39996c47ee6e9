"""What the G2P front ends share: word breaks, numbers, compounds and foreign words."""

import re
from abc import abstractmethod
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, islice, product

import regex
from icu4py.breakers import WordBreaker

from aligncli.text.front_end import (
    NUMERAL,
    Entries,
    FrontEnd,
    InContext,
    Pronounced,
    Usage,
    from_parts,
    spelling_of,
    within_limit,
)
from aligncli.text.g2p import numbers
from aligncli.text.g2p.abbreviations import ABBREVIATIONS
from aligncli.text.g2p.letter_values import read_letters
from aligncli.text.numerals import roman_value, split_superscript
from aligncli.text.splitting import UNSPACED_RUN, split_words
from aligncli.text.word import Pronunciation, Reading, Span, join, key_of, plain

PERIOD = "."  # the context of a number that may be an ordinal, as in German "3. Mai"
MAX_READINGS, MAX_VARIANTS = 12, 8  # of a word; of each reading

_NUMBER = re.compile(f"({numbers.NUMBER})")
_ONE_SCRIPT = regex.compile(r"[A-Za-z]{2,}|(?:(?![A-Za-z]{2})\X)+")
_HUM = re.compile("(?i:h+m+h*|m+h+m*|mm+)")
_ROMAN = re.compile(r"(?=[IVX]{2}|[VX]e$|Ier)(X{0,3}(?:IX|IV|V?I{0,3}))(e|er|ème)?")
_WHOLE_NUMBER = re.compile(r"\d{1,3}(?:[ \xa0\u202f\u2009٬]\d{3})+(?:[.,٫]\d+)?|\d+[,٫]\d+")


class G2P(FrontEnd):
    """A subclass pronounces one word of letters in its language's script."""

    PART = regex.compile(r"[\p{L}\p{M}'ʼ\u200c\u200d]+")  # what is pronounced at one go

    def __init__(self, entries: Entries, code: str, script: str) -> None:
        """`code` is the language's BCP 47 tag, and `script` a pattern for one of its letters."""
        super().__init__(entries)
        self.code, self._script = code, regex.compile(script)
        self.spells_numbers = code.partition("-")[0] in numbers.LANGUAGES
        self.abbreviations = ABBREVIATIONS.get(code.partition("-")[0], {})
        self._word = lru_cache(4096)(self._uncached_word)  # numbers repeat their words

    @abstractmethod
    def native(self, word: str) -> Sequence[Pronunciation]:
        """The variants of a word in the language's own script."""

    def foreign(self, word: str) -> Sequence[Pronunciation]:
        """The variants of a word in another script, or of one for which `native` has none."""
        return read_letters(word)

    def symbols(self, written: str) -> Sequence[Pronunciation]:
        """The library's own reading of a word with digits or signs, if it has one."""
        return ()

    def keeps_mark(self, key: str) -> bool:
        """Whether the apostrophe or period at a word's edge is part of the word."""
        return key in self.abbreviations

    def word_ends(self, text: str) -> Container[int]:
        """Where words end, by ICU's dictionaries for the scripts that have no spaces."""
        if not UNSPACED_RUN.search(text):
            return ()
        return set(accumulate(map(len, WordBreaker(encodable(text), "und"))))

    def find(self, text: str) -> tuple[list[Span], Sequence[Usage]]:
        return self.find_between(text, self.word_ends(text))

    def find_between(self, text: str, word_ends: Container[int]) -> tuple[list[Span], list[Usage]]:
        spans = split_words(text, self.entries, self.keeps_mark, word_ends)
        found = within_limit(_with_whole_numbers(spans, text))
        usages: list[Usage] = [text[start:end] for start, end in found]
        if len(found) > 1 and text.isupper():  # capitals then mark no acronym
            usages = [
                x if _ROMAN.fullmatch(x) else self._lower(x) for x in map(spelling_of, usages)
            ]
        for at, (start, end) in enumerate(found if re.search(r"\d", text) else ()):
            if end - start < 3 and text[end - 1].isdigit() and text.startswith(". ", end):
                usages[at] = InContext(text[start:end], after=PERIOD)
            elif key_of(text[start:end]) in numbers.UNITS and text[max(start - 2, 0)].isdigit():
                usages[at] = InContext(text[start:end], before=NUMERAL)
        return found, usages

    def _lower(self, spelling: str) -> str:
        dotless = self.code in ("tr", "az")
        return key_of(spelling.replace("I", "ı") if dotless else spelling)

    def pronounce(self, usages: Sequence[Usage]) -> Mapping[Usage, Pronounced]:
        return {
            usage: Pronounced(self.read(InContext(usage) if isinstance(usage, str) else usage))
            for usage in usages
        }

    def read(self, usage: InContext) -> list[Reading]:
        written = plain(usage.spelling)
        base, raised = split_superscript(usage.spelling)
        if raised and written.lstrip("0123456789.,").lower() not in numbers.UNITS:  # such as m²
            readings = self.read(usage._replace(spelling=base))
            return [Reading(spoken or base, variants) for spoken, variants in readings]
        phrases = list(islice(self._in_words(written, usage), MAX_READINGS))
        readings = [Reading(phrase, self.say(phrase)) for phrase in phrases]
        if any(map(str.isdigit, written)) or not self.PART.search(written):
            return [*readings, Reading("", self.symbols(written))]
        as_written = from_parts(key_of(written), self.entries) if self.entries else []
        readings.append(Reading("", as_written or self.say(written)))
        if _HUM.fullmatch(written) and not usage.before:  # and not millimetres
            readings.insert(0, Reading("", [("mː",)]))
        if self.spells_numbers and (roman := _ROMAN.fullmatch(written)):
            number = str(roman_value(roman[1]))
            counts = [] if roman[2] else numbers.cardinals(number, self.code)[:1]
            phrases = counts + numbers.ordinals(number, self.code)[:2]
            readings = [*(Reading(x, self.say(x)) for x in phrases), *readings]
        if written.isupper() and 1 < len(letters := written.replace(".", "")) <= 5:  # an acronym
            readings.append(Reading(" ".join(letters), self.say(" ".join(letters))[:1]))
        return readings

    def say(self, phrase: str) -> Sequence[Pronunciation]:
        """The variants of some words, or of the parts of a compound."""
        parts = [self.entries.get(key_of(x)) or self._word(x) for x in self.PART.findall(phrase)]
        return join(parts, MAX_VARIANTS)

    def _uncached_word(self, word: str) -> Sequence[Pronunciation]:
        runs = _ONE_SCRIPT.findall(word)
        if len(runs) > 1 and word.isalpha() and not self._script.match("a"):  # "TV의"
            return join([self._word(run) for run in runs], MAX_VARIANTS)
        variants = self.native(word) if self._script.search(word) else ()
        return [variant for variant in variants if variant] or self.foreign(word)

    def _in_words(self, written: str, usage: InContext) -> Iterator[str]:
        """The ways to write a number, a unit or an abbreviation out, the likeliest first."""
        yield from self.abbreviations.get(written.lower(), ())
        if not self.spells_numbers:
            return
        pieces = _NUMBER.split(written)  # letters or signs, a number, letters or signs...
        if len(pieces) == 1 or written.lower() in numbers.UNITS:
            if written.lower() in numbers.UNITS and (usage.before or not written.isalpha()):
                yield from (
                    x.format("").strip() for x in numbers.amounts(written.lower(), self.code)
                )
            return
        if (unit := "".join(pieces[2:])).lower() in numbers.UNITS:  # m² has a digit of its own
            pieces[2:] = [unit]
        if len(pieces) == 3:
            prefix, number, suffix = pieces
            counts = numbers.cardinals(number, self.code)
            if (unit := (prefix + suffix).lower()) in numbers.UNITS:
                for phrase in numbers.amounts(unit, self.code)[:2]:
                    yield from map(phrase.format, counts[:3])
                if not unit.isalpha():
                    return
            elif not prefix and (usage.after == PERIOD or suffix.strip("-'").isalpha()):
                yield from numbers.ordinals(number, self.code)
        options = [
            numbers.cardinals(piece, self.code) if at % 2 else [" ".join(self.PART.findall(piece))]
            for at, piece in enumerate(pieces)
        ]
        yield from (" ".join(filter(None, choice)) for choice in product(*options))


class LetterValues(G2P):
    def native(self, word: str) -> Sequence[Pronunciation]:
        return read_letters(word)


def with_readings(
    text: str, spans: Sequence[Span], usages: Sequence[Usage], readings: Mapping[Span, str]
) -> list[Usage]:
    return [
        InContext(text[slice(*span)], reading=readings[span]) if readings.get(span) else usage
        for span, usage in zip(spans, usages, strict=True)
    ]


def _with_whole_numbers(spans: Iterable[Span], text: str) -> Iterator[Span]:
    """Joins "3,5" and "10 000", which the splitter takes apart as English would."""
    within = {at for found in _WHOLE_NUMBER.finditer(text) for at in _places(found, text)}
    held: Span | None = None
    for start, end in spans:
        if held and held[1] in within and start == held[1] + 1:
            start = held[0]
        elif held:
            yield held
        held = start, end
    if held:
        yield held


def _places(number: re.Match[str], text: str) -> Iterable[int]:
    """None, if it is only part of a longer run of digits."""
    start, end = number.span()
    is_whole = not (text[max(start - 1, 0) : start] + text[end : end + 1]).strip(" ").isdigit()
    return range(start, end) if is_whole else ()


def encodable(text: str) -> str:
    """With "?" for each lone surrogate, which libraries refuse."""
    return text.encode(errors="replace").decode()

"""Turns a transcript into words with pronunciations."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice, zip_longest
from typing import Literal

from aligncli.errors import InputError, SetupError
from aligncli.text import english
from aligncli.text.letters import graphemes
from aligncli.text.phones import ARPABET, NOISES, PAUSES, PhoneSet
from aligncli.text.splitting import TAG, split_words
from aligncli.text.tokens import token_runs
from aligncli.text.word import MAX_PRONUNCIATIONS, Pronunciation, Word, join, key_of

Spelling = Literal["english", "dictionary", "letters"]
Readings = Sequence[Sequence[Pronunciation]]  # the variants of each way to read a word
Pronounced = tuple[tuple[Pronunciation, ...], bool, int]  # a Word's last three fields

# 24 hours of fast speech is about 350,000 words.
MAX_CHARACTERS, MAX_WORDS, MAX_DIFFERENT_WORDS = 5_000_000, 500_000, 100_000
MAX_WORD_LENGTH = 100  # a longer one is unpronounceable
NOISE: Pronounced = (), False, 1
UNPRONOUNCEABLE: Pronounced = (), True, 1


class Lexicon:
    """`entries` replace what `spelling` would give. Results stay within `phones`, if given."""

    def __init__(
        self,
        spelling: Spelling,
        entries: Mapping[str, tuple[Pronunciation, ...]] | None = None,
        phones: Collection[str] | None = None,
    ) -> None:
        self.spelling, self.phones, self._phone_set = spelling, phones, PhoneSet(phones)
        self.entries = {key_of(word): found for word, found in (entries or {}).items()}
        self._cache: dict[english.Usage, Pronounced] = {}
        self._check_entries()

    def words(self, text: str | Sequence[str]) -> list[Word]:
        """The words of a text, or of a TTS front end's tokens. Raises `InputError`."""
        if len(text) > MAX_CHARACTERS:
            raise _too_long(MAX_CHARACTERS, "characters" if isinstance(text, str) else "tokens")
        if not isinstance(text, str):
            return self._token_words(text)
        is_english = self.spelling == "english"
        spans = list(islice(split_words(text, self.entries, is_english), MAX_WORDS + 1))
        if len(spans) > MAX_WORDS:
            raise _too_long(MAX_WORDS, "words")
        spellings = [text[start:end] for start, end in spans]
        usages = english.usages(spellings, text) if is_english else spellings
        known = self._pronounce(set(usages))
        return [
            Word(spelling, span, *known[usage])
            for spelling, span, usage in zip(spellings, spans, usages, strict=True)
        ]

    def _pronounce(self, usages: set[english.Usage]) -> dict[english.Usage, Pronounced]:
        if len(usages) > MAX_DIFFERENT_WORDS:
            raise _too_long(MAX_DIFFERENT_WORDS, "different words")
        if len(self._cache) > 2 * MAX_DIFFERENT_WORDS:
            self._cache = {}  # a new one, since another thread may be reading the old
        cache, left = self._cache, []
        for usage in [usage for usage in usages if usage not in cache]:
            if pronounced := self._look_up(usage):
                cache[usage] = pronounced
            else:
                left.append(usage)
        if left:
            for usage, (readings, guessed) in english.pronounce(left, self.entries).items():
                cache[usage] = self._fit(readings, guessed)
        return cache

    def _look_up(self, usage: english.Usage) -> Pronounced | None:
        """None leaves the word to the rules of English."""
        spelling = usage if isinstance(usage, str) else usage.spelling
        key = key_of(spelling)
        if variants := self.entries.get(key):
            sounds = [variant for variant in variants if not _is_noise(variant)]
            return self._fit([sounds], False) if sounds else NOISE
        if not spelling.isalpha() and TAG.fullmatch(spelling):
            return NOISE
        if len(key) > MAX_WORD_LENGTH:
            return UNPRONOUNCEABLE
        if self.spelling == "english":
            found = english.look_up(key) if english.is_ordinary(usage) else ()
            return self._fit([found], False) if found else None
        if self.spelling == "letters":
            letters = graphemes(key)
            usable = tuple(letter for letter in letters if self._phone_set.fit([letter]))
            readings = [[usable]] if len(usable) > len(letters) / 2 else []
            return self._fit(readings, usable != letters)
        return self._fit([join(self._parts(key))], False)

    def _parts(self, key: str) -> list[Sequence[Pronunciation]]:
        """The entries for a compound's parts; a clitic such as l' or 's keeps its apostrophe."""
        parts: list[Sequence[Pronunciation]] = []
        for part in filter(None, key.replace("_", "-").split("-")):
            head, mark, tail = part.partition("'")
            splits = [part], [head + mark, tail], [head, mark + tail], [head, tail]
            known = next((split for split in splits if all(x in self.entries for x in split)), [""])
            parts += [self.entries.get(piece, ()) for piece in known]
        return parts

    def _fit(self, readings: Readings, guessed: bool) -> Pronounced:
        """Every reading's citation form, and then their variants in turn."""
        fit = self._phone_set.fit
        fitted = [list(filter(None, map(fit, variants))) for variants in readings]
        ranked = (variant for rank in zip_longest(*fitted) for variant in rank if variant)
        if not (pronunciations := tuple(dict.fromkeys(ranked))[:MAX_PRONUNCIATIONS]):
            return UNPRONOUNCEABLE
        return pronunciations, guessed, len({variants[0] for variants in fitted if variants})

    def _token_words(self, tokens: Sequence[str]) -> list[Word]:
        runs = list(token_runs(tokens, self._phone_set.phones or frozenset()))
        # Some front ends leave a word that they do not know in letters, among the ARPAbet.
        spelt = {run for _, run in runs if self.spelling == "english" and _is_spelt(run)}
        if spelt and not any(len(x) > 1 or not x.isascii() for _, run in runs for x in run):
            raise InputError(
                "the tokens are letters, and this model knows phones: give ARPAbet tokens or "
                "text, or make a model for them with `aligncli train --letters`"
            )
        if not "".join(token for _, run in runs for token in run).isascii():
            spelt = set()  # they are IPA
        known, words = self._pronounce({"".join(run) for run in spelt}), []
        for (start, end), run in runs:
            if run in spelt:
                words.append(Word("".join(run), (start, end), *known["".join(run)]))
                continue
            phones = [key_of(token) for token in run] if self.spelling == "letters" else run
            if (fitted := self._phone_set.fit(phones)) is None:
                raise InputError(f"the model has no phone for the token {self._misfit(phones)!r}")
            spelling = ("" if self.spelling == "letters" else " ").join(tokens[start:end])
            words.append(Word(spelling, (start, end), (fitted,) if fitted else ()))
        return words

    def _check_entries(self) -> None:
        """A small corpus leaves some of its dictionary's phones untrained, but never most."""
        used = {phone for variants in self.entries.values() for v in variants for phone in v}
        lacking = {x for x in used if not self._phone_set.fit([x]) and not _is_noise([x])}
        misfits = [
            (word, variant)
            for word, variants in (self.entries.items() if lacking else ())
            for variant in variants
            if not lacking.isdisjoint(variant)
        ]
        complete = set(ARPABET) <= set(self.phones or ())
        if misfits and (complete or len(lacking) > len(used) / 2):
            word, variant = misfits[0]
            raise SetupError(
                f"the dictionary gives {word!r} the phone {self._misfit(variant)!r}, which the "
                f"model lacks. Its phones are: {' '.join(sorted(self.phones or ())[:120])}"
            )

    def _misfit(self, phones: Iterable[str]) -> str:
        return next(phone for phone in phones if not self._phone_set.fit([phone]))[:40]


def _is_noise(phones: Iterable[str]) -> bool:
    return all(phone.lower() in NOISES or phone.lower() in PAUSES for phone in phones)


def _is_spelt(run: tuple[str, ...]) -> bool:
    return all(len(token) == 1 for token in run) and bool({*"aeiouAEIOU"} & {*run})


def _too_long(limit: int, what: str) -> InputError:
    return InputError(f"the transcript is longer than the limit of {limit:,} {what}")

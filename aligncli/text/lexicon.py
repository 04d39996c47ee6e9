"""Turns a transcript into words with pronunciations, by the front end of its language."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Literal, NamedTuple

import regex

from aligncli.errors import InputError, SetupError
from aligncli.text.english import English
from aligncli.text.front_end import (
    DictionaryOnly,
    FrontEnd,
    Pronounced,
    Usage,
    spelling_of,
    too_long,
)
from aligncli.text.ipa import ARPABET, ENGLISH_PHONES, PHONES, ipa_phones, notation_of
from aligncli.text.ipa.segments import is_mark
from aligncli.text.languages import ENGLISH, find_language
from aligncli.text.letters import Letters
from aligncli.text.phones import (
    NOISES,
    PAUSES,
    Arpabet,
    AsWritten,
    EnglishIpa,
    Labelling,
    PhoneSet,
)
from aligncli.text.splitting import TAG
from aligncli.text.tokens import token_words
from aligncli.text.word import MAX_PRONUNCIATIONS, Pronunciation, Reading, Word, key_of

# What a model's phones are: IPA for every language, English's ARPAbet, a dictionary's, or letters.
Spelling = Literal["ipa", "english", "dictionary", "letters"]
Labels = Literal["arpabet", "ipa"]  # of English phones in the output

MAX_CHARACTERS, MAX_DIFFERENT_WORDS = 5_000_000, 100_000
MAX_WORD_LENGTH = 100  # a longer one is unpronounceable
_PHRASE_END = regex.compile(r"[\n\u2028\u2029[\p{P}--[_*/\\#]]]", regex.VERSION1)


class _Sounds(NamedTuple):
    """The fields of a `Word` that every occurrence of a usage shares."""

    pronunciations: tuple[Pronunciation, ...] = ()
    guessed: bool = False
    readings: int = 1
    spoken: tuple[str, ...] = ()


_NOISE, _UNPRONOUNCEABLE = _Sounds(), _Sounds(guessed=True)


@dataclass(slots=True)
class _Reader:
    """What reads one language for one model."""

    front_end: FrontEnd
    labelling: Labelling
    cache: dict[Usage, _Sounds] = field(default_factory=dict)


class Lexicon:
    """The text side of one model, whose kind is `spelling` and whose inventory is `phones`.

    `entries` are a dictionary, which replaces the built-in pronunciations of its words.
    `language` is that of any text which names none. Raises `SetupError`.
    """

    def __init__(
        self,
        spelling: Spelling,
        entries: Mapping[str, tuple[Pronunciation, ...]] | None = None,
        phones: Collection[str] | None = None,
        language: str = ENGLISH,
        labels: Labels = "arpabet",
    ) -> None:
        if labels not in ("arpabet", "ipa"):
            raise SetupError(f"the phones must be arpabet or ipa, not {labels!r}")
        self.spelling, self.phones, self.language, self.labels = spelling, phones, language, labels
        self.entries = {key_of(word): found for word, found in (entries or {}).items()}
        used = {phone for variants in self.entries.values() for v in variants for phone in v}
        # A model that trained on a dictionary may have made phones of its tones.
        silent = {x for x in used if x.lower() in PAUSES or (spelling == "ipa" and is_mark(x))}
        if silent:
            self.entries = {
                key: tuple(tuple(x for x in variant if x not in silent) for variant in variants)
                for key, variants in self.entries.items()
            }
        self._symbols = {symbol for symbol in used - silent if not _is_noise([symbol])}
        self._pauses = {key for key, found in self.entries.items() if not any(found)}
        self._readers: dict[str, _Reader] = {}
        try:
            self._check_entries(self._reader(language).labelling)
        except InputError as error:
            raise SetupError(str(error)) from None

    def words(self, text: str | Sequence[str], language: str | None = None) -> list[Word]:
        """The words of a text, or of a TTS front end's tokens. Raises `InputError`."""
        if len(text) > MAX_CHARACTERS:
            raise too_long(MAX_CHARACTERS, "characters" if isinstance(text, str) else "tokens")
        reader = self._reader(language)
        if not isinstance(text, str):
            return self._token_words(text, reader)
        spans, usages = reader.front_end.find(text)
        if self._pauses:  # any gap between two words may be a pause, so it needs no word
            kept = [at for at, x in enumerate(usages) if key_of(spelling_of(x)) not in self._pauses]
            spans, usages = [spans[at] for at in kept], [usages[at] for at in kept]
        sounds = self._pronounce(set(usages), reader)
        gaps = [text[end:start] for (_, end), (start, _) in zip(spans, spans[1:], strict=False)]
        phrase_ends = [gap != " " and bool(_PHRASE_END.search(gap)) for gap in gaps] + [True]
        return [
            Word(text[span[0] : span[1]], span, *sounds[usage], ends_phrase)
            for span, usage, ends_phrase in zip(spans, usages, phrase_ends, strict=False)
        ]

    def model_phones(self, label: str, language: str | None = None) -> Pronunciation:
        """The model's phones for a label that `words` gave in that language: usually one.

        The language matters because English "p" is aspirated, and French "p" is not.
        """
        return self._reader(language).labelling.model_phones(label)

    def _reader(self, language: str | None) -> _Reader:
        language = language or self.language
        if language not in self._readers:
            self._readers[language] = self._new_reader(language)
        return self._readers[language]

    def _new_reader(self, code: str) -> _Reader:
        """A model of letters or of a dictionary's phones reads every language alike."""
        if self.spelling == "dictionary":
            return _Reader(DictionaryOnly(self.entries), PhoneSet(self.phones))
        if self.spelling == "letters":
            letters = PhoneSet(self.phones)
            return _Reader(Letters(self.entries, letters), letters)
        language = find_language(code)
        if language.code != code:
            return self._reader(language.code)
        phones = tuple(self.phones or (*ENGLISH_PHONES, *PHONES))
        dictionary = phones, self._symbols, notation_of(self._symbols)
        if code == ENGLISH:
            arpabet = Arpabet(*dictionary) if self.spelling == "ipa" else PhoneSet(self.phones)
            labelling = EnglishIpa(arpabet) if self.labels == "ipa" else arpabet
            # A model of English alone gives the results that it gave when it was trained.
            return _Reader(English(self.entries, weak_forms=self.spelling == "ipa"), labelling)
        if self.spelling == "english" or not ipa_phones(phones):
            raise InputError(
                f"this model knows only English: for {language.name}, use the bundled one"
            )
        front_end = language.front_end(self.entries)
        return _Reader(front_end, AsWritten(*dictionary, front_end.meanings))

    def _pronounce(self, usages: set[Usage], reader: _Reader) -> dict[Usage, _Sounds]:
        if len(usages) > MAX_DIFFERENT_WORDS:
            raise too_long(MAX_DIFFERENT_WORDS, "different words")
        if len(reader.cache) > 2 * MAX_DIFFERENT_WORDS:
            reader.cache = {}  # a new one, since another thread may be reading the old
        cache, left = reader.cache, []
        for usage in [usage for usage in usages if usage not in cache]:
            if sounds := self._look_up(spelling_of(usage), reader.labelling):
                cache[usage] = sounds
            else:
                left.append(usage)
        for usage, pronounced in reader.front_end.pronounce(left).items() if left else ():
            cache[usage] = _fit(spelling_of(usage), pronounced, reader.labelling)
        return cache

    def _look_up(self, spelling: str, labelling: Labelling) -> _Sounds | None:
        """None leaves the word to the front end."""
        key = key_of(spelling)
        if variants := self.entries.get(key):
            spoken = Reading("", [variant for variant in variants if not _is_noise(variant)])
            return _fit(spelling, Pronounced([spoken]), labelling) if spoken.variants else _NOISE
        if not spelling.isalpha() and TAG.fullmatch(spelling):
            return _NOISE
        return _UNPRONOUNCEABLE if len(key) > MAX_WORD_LENGTH else None

    def _token_words(self, tokens: Sequence[str], reader: _Reader) -> list[Word]:
        is_english = isinstance(reader.front_end, English)
        as_ipa = is_english or self.spelling == "ipa"
        runs = list(token_words(tokens, () if as_ipa else frozenset(self.phones or ()), as_ipa))
        spelt = _words_in_letters([phones for _, phones in runs]) if is_english else set()
        known, words = self._pronounce({"".join(run) for run in spelt}, reader), []
        for (span, run), following in zip_longest(runs, runs[1:]):
            gap = tokens[span[1] : following.span[0]] if following else "."
            ends_phrase = any(x in PAUSES or _PHRASE_END.fullmatch(x) for x in gap)
            if run in spelt:
                words.append(Word("".join(run), span, *known["".join(run)], ends_phrase))
                continue
            phones = [key_of(token) for token in run] if self.spelling == "letters" else run
            if is_english:  # eSpeak's unstressed [ɐ] is weak, unlike that of MFA's dictionaries
                phones = ["ə" if phone == "ɐ" else phone for phone in phones]
            if (fitted := reader.labelling.fit(phones)) is None:
                misfit = _misfit(phones, reader.labelling)
                raise InputError(f"the model has no phone for the token {misfit!r}")
            written = tokens[slice(*span)] if span[1] - span[0] == max(len(run), 1) else run
            spelling = ("" if self.spelling == "letters" else " ").join(written)
            sounds = _Sounds((fitted,), spoken=(spelling,)) if fitted else _NOISE
            words.append(Word(spelling, span, *sounds, ends_phrase))
        return words

    def _check_entries(self, labelling: Labelling) -> None:
        """A small corpus leaves some of its dictionary's phones untrained, but never most."""
        lacking = {symbol for symbol in self._symbols if not labelling.fit([symbol])}
        complete = self.spelling == "ipa" or set(ARPABET) <= set(self.phones or ())
        if not lacking or not (complete or len(lacking) > len(self._symbols) / 2):
            return
        word, variant = next(
            (word, variant)
            for word, variants in self.entries.items()
            for variant in variants
            if not lacking.isdisjoint(variant)
        )
        problem = f"the dictionary gives {word!r} the phone {_misfit(variant, labelling)!r}"
        if self.spelling == "ipa":
            raise SetupError(f"{problem}: write all of its phones in IPA, ARPAbet or X-SAMPA")
        phones = " ".join(sorted(self.phones or ())[:120])
        raise SetupError(f"{problem}, which the model lacks. Its phones are: {phones}")


def _fit(spelling: str, pronounced: Pronounced, labelling: Labelling) -> _Sounds:
    """Every reading's citation form, and then their variants in turn."""
    fitted = [
        [(labels, spoken or spelling) for labels in map(labelling.fit, variants) if labels]
        for spoken, variants in pronounced.readings
    ]
    ranked: dict[Pronunciation, str] = {}
    for rank in zip_longest(*fitted):
        for labels, spoken in filter(None, rank):
            ranked.setdefault(labels, spoken)
    if not ranked:
        return _UNPRONOUNCEABLE
    return _Sounds(
        tuple(ranked)[:MAX_PRONUNCIATIONS],
        pronounced.guessed,
        len({variants[0][0] for variants in fitted if variants}),
        tuple(ranked.values())[:MAX_PRONUNCIATIONS],
    )


def _misfit(phones: Iterable[str], labelling: Labelling) -> str:
    return next(x for x in phones if not labelling.fit([x]) and not _is_noise([x]))[:40]


def _is_noise(phones: Iterable[str]) -> bool:
    return all(phone.lower() in NOISES for phone in phones)


def _words_in_letters(runs: Sequence[Pronunciation]) -> set[Pronunciation]:
    """Some front ends leave an English word that they do not know in letters, among the ARPAbet."""
    tokens = {token for run in runs for token in run}
    if not all(map(str.isascii, tokens)):  # they are IPA
        return set()
    spelt = {run for run in runs if len("".join(run)) == len(run) and {*"aeiouAEIOU"} & {*run}}
    if spelt and all(len(token) == 1 for token in tokens):
        raise InputError(
            "the tokens are letters, and this model knows phones: give ARPAbet or IPA tokens, or "
            "text, or make a model for them with `aligncli train --letters`"
        )
    return spelt

"""A transcript as the search sees it: numbered phones in place of labels, and no tags."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from aligncli.acoustic.features import FRAME_RATE
from aligncli.acoustic.inventory import STATES, Group, Inventory
from aligncli.errors import InputError
from aligncli.text import Lexicon, Pronunciation, Word

PhoneNumbers = tuple[int, ...]


class WordModel(NamedTuple):
    """A word's part of the HMM."""

    variants: tuple[PhoneNumbers, ...]  # its pronunciations; with none, it matches any speech
    starts_phrase: bool = True
    ends_phrase: bool = True
    unusual: bool = False  # a name or a guess, whose pronunciation may well be wrong
    tag_before: bool = False
    tag_after: bool = False

    def min_frames(self, hurried: bool = False) -> int:
        return (STATES - hurried) * min(map(len, self.variants)) if self.variants else 1


def min_frames(words: Sequence[WordModel], hurried: bool = False) -> int:
    return sum([word.min_frames(hurried) for word in words])


def group_of(words: Iterable[WordModel], inventory: Inventory) -> Group:
    return inventory.group_of(word.variants[0][0] for word in words if word.variants)


def check_fit(words: Sequence[WordModel], seconds: float, hurried: bool = False) -> None:
    """Refuse words that nobody could say in the time."""
    needed = max(min_frames(words, hurried), STATES) / FRAME_RATE
    if needed > seconds:
        raise InputError(
            f"the text is too long for its audio: it needs {needed:.2f} s and has {seconds:.2f} s"
        )


class Spoken(NamedTuple):
    """Which of a word's pronunciations a path took."""

    number: int
    lengths: tuple[int, ...]  # how many of the model's phones each of its labels takes


class NumberedText(NamedTuple):
    words: Sequence[Word]
    models: list[WordModel]  # for the words that are not tags
    indices: list[int]  # of each model's word
    choices: list[dict[PhoneNumbers, Spoken]]  # for each model's variants


def is_tag(word: Word) -> bool:
    return not (word.pronunciations or word.guessed)


class WordNumbering:
    """Turns text into a `NumberedText` for one model."""

    def __init__(self, lexicon: Lexicon, inventory: Inventory, citation_only: bool = False) -> None:
        self.lexicon, self.inventory, self.citation_only = lexicon, inventory, citation_only
        self._choices = lru_cache(100_000)(self._number)

    def __call__(self, text: str | Sequence[str], language: str | None = None) -> NumberedText:
        words = self.lexicon.words(text, language)
        if not words:
            raise InputError("the transcript has no words")
        transcript = NumberedText(words, [], [], [])
        tags = [False, *map(is_tag, words), False]
        for index, word in enumerate(words):
            if tags[index + 1]:
                continue
            allowed = word.pronunciations[: word.readings if self.citation_only else None]
            choices = self._choices(allowed, language)
            tag_before, tag_after = tags[index], tags[index + 2]
            starts = not index or words[index - 1].ends_phrase or tag_before
            unusual = word.guessed or (word.spelling.istitle() and not starts)
            flags = starts, word.ends_phrase or tag_after, unusual, tag_before, tag_after
            transcript.models.append(WordModel(tuple(choices), *flags))
            transcript.indices.append(index)
            transcript.choices.append(choices)
        return transcript

    def _number(
        self, pronunciations: tuple[Pronunciation, ...], language: str | None
    ) -> dict[PhoneNumbers, Spoken]:
        """Of pronunciations that the model cannot tell apart, the first stands."""
        choices: dict[PhoneNumbers, Spoken] = {}
        for number, labels in enumerate(pronunciations):
            parts = [self.lexicon.model_phones(label, language) for label in labels]
            phones = tuple(self.inventory.numbers[phone] for part in parts for phone in part)
            choices.setdefault(phones, Spoken(number, tuple(map(len, parts))))
        return choices

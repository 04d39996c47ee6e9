"""A transcript's word, ready to align."""

from dataclasses import dataclass

Pronunciation = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Word:
    spelling: str  # the user's own, less surrounding punctuation
    span: tuple[int, int]  # its characters in the text, or its items in the tokens
    pronunciations: tuple[Pronunciation, ...]  # citation form first; none: it aligns as noise
    guessed: bool = False  # in no dictionary; with no pronunciations, it is unpronounceable

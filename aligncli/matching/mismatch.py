"""Recognises a transcript that belongs to another recording."""

from collections.abc import Sequence

from aligncli.alignment import AlignedWord, Alignment
from aligncli.errors import InputError
from aligncli.text import Word

# Trusted words must make up one or the other. Right transcripts in noise stay above these.
MIN_SHARE_OF_TEXT, MIN_SHARE_OF_SPEECH = 0.3, 0.6
MIN_DOUBTFUL_WORDS = 3  # fewer are simply wrong words


class MismatchError(InputError):
    pass


def check_match(alignment: Alignment, words: Sequence[Word]) -> None:
    """A transcript may leave out much of the speech, or the speech much of it, but not both."""
    written = [word for word in alignment.words if word.index is not None]
    pronounced = [found for found, word in zip(written, words, strict=True) if word.pronunciations]
    if not any(word.phones for word in pronounced or written):
        raise MismatchError("the transcript does not match the audio: none of its words was heard")
    trusted = [word for word in pronounced if not word.doubtful]
    if (
        len(pronounced) - len(trusted) >= MIN_DOUBTFUL_WORDS
        and _letters(trusted) < MIN_SHARE_OF_TEXT * _letters(pronounced)
        and _seconds(trusted)
        < MIN_SHARE_OF_SPEECH * _seconds([*pronounced, *alignment.untranscribed])
    ):
        raise MismatchError(
            "the transcript does not match the audio: "
            f"of its {len(pronounced)} words, only {len(trusted)} could be heard"
        )


def _letters(words: Sequence[AlignedWord]) -> int:
    return sum(len(word.word) for word in words)


def _seconds(words: Sequence[AlignedWord]) -> float:
    return sum(word.phones[-1].end - word.phones[0].start for word in words if word.phones)

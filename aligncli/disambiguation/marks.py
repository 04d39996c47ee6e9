"""Which labels, titles and brackets are spoken: `[one by one]` is, and `[door slams]` is not."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence

from aligncli.alignment import LOW_CONFIDENCE, AlignedWord
from aligncli.corpus.transcripts import Mark, Transcript
from aligncli.disambiguation.excerpts import (
    Anchors,
    Realigner,
    is_missing,
    is_speech,
    mean_confidence,
)

ABSENT = 0.2  # mean confidence. Well below LOW_CONFIDENCE, so that unclear words stay in the text
TRIED = 5  # marks of a group, of which most must be heard
TRIAL_CONTEXT = 1.5  # seconds on each side: enough right words that a wrong one is not a mismatch
# About twice as fast as ordinary speech. A word that nobody said is squeezed into 30 ms a phone.
SECONDS_A_LETTER, SECONDS_A_PHONE = 0.03, 0.04
# A label of one letter, such as `A:`, fits into the start of the next word, so it leaves no sound
# unexplained and needs more proof. Put before LibriSpeech sentences that lack them, "A" and "I"
# took up to 50 ms and were seldom this sure.
LETTER_SECONDS, LETTER_CONFIDENCE = 0.055, 0.85


def unheard(transcript: Transcript, words: list[AlignedWord]) -> set[Mark]:
    """The marks that were aligned as words, but are not in the audio."""
    if not (groups := _groups(transcript, spoken=True)):
        return set()
    found, words_in = set(), _finder(words)
    for group in groups:
        if own := [word for mark in group for word in words_in(mark)]:
            # A title can borrow a word or two from a first sentence that begins as it does.
            half_missing = 2 * sum(map(is_missing, own)) >= len(own)
            scored = all(word.confidence is not None for word in own)  # a TextGrid's are not
            if half_missing or (scored and (mean_confidence(own) < ABSENT or _is_squeezed(own))):
                found.update(group)
    return found


def heard(realigner: Realigner, transcript: Transcript, words: list[AlignedWord]) -> set[Mark]:
    """The marks that were not aligned as words, but are in the audio."""
    if not (groups := _groups(transcript, spoken=False)):
        return set()
    anchors = Anchors(words, len(transcript.text), realigner.audio.duration)

    def letters(mark: Mark) -> int:
        return sum(map(str.isalnum, transcript.text[mark.first : mark.last]))

    def is_letter(mark: Mark) -> bool:
        return mark.kind == "label" and letters(mark) == 1

    def has_room(mark: Mark) -> bool:
        """Whether enough sound there is unexplained, which saves trying nearly every mark."""
        before, after = (anchors.indices[at] for at in anchors.beside(mark))
        sound = sum(x.end - x.start for word in words[before + 1 : after] for x in word.phones)
        return is_letter(mark) or sound >= SECONDS_A_LETTER * max(letters(mark), 3)

    samples = ((group, group[:: -(-len(group) // TRIED)]) for group in groups)
    if not (trials := [(group, sample) for group, sample in samples if _most(sample, has_room)]):
        return set()
    tried = {mark for _, sample in trials for mark in sample}
    text = transcript.overturned(tried).speech
    words_in = _finder(realigner.around(tried, text, words, TRIAL_CONTEXT)[0])

    def is_heard(mark: Mark) -> bool:
        own = words_in(mark)
        if is_letter(mark):
            seconds = sum(phone.end - phone.start for word in own for phone in word.phones)
            if seconds < LETTER_SECONDS or mean_confidence(own) < LETTER_CONFIDENCE:
                return False
        return mean_confidence(own) > LOW_CONFIDENCE and not _is_squeezed(own)

    return {mark for group, sample in trials if _most(sample, is_heard) for mark in group}


def _groups(transcript: Transcript, spoken: bool) -> list[list[Mark]]:
    groups: dict[object, list[Mark]] = defaultdict(list)
    for mark in transcript.marks:
        if mark.spoken == spoken and mark.first < mark.last:
            groups[(mark.kind, mark.group) if mark.group else mark].append(mark)
    return list(groups.values())


def _is_squeezed(words: list[AlignedWord]) -> bool:
    phones = [phone for word in words if is_speech(word) for phone in word.phones]
    return sum(phone.end - phone.start for phone in phones) < SECONDS_A_PHONE * len(phones)


def _most(marks: list[Mark], test: Callable[[Mark], bool]) -> bool:
    return sum(map(test, marks)) > len(marks) / 2


def _finder(words: Sequence[AlignedWord]) -> Callable[[Mark], list[AlignedWord]]:
    """A function that gives the words within a mark."""
    written = [word for word in words if word.span]
    firsts = [word.span[0] for word in written if word.span]
    return lambda mark: written[bisect_left(firsts, mark.first) : bisect_left(firsts, mark.last)]

"""Which labels, titles and brackets are spoken: `[one by one]` is, and `[door slams]` is not."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence

from aligncli.alignment import LOW_CONFIDENCE, AlignedWord
from aligncli.corpus.transcripts import Mark, Transcript
from aligncli.listening.excerpts import Anchors, Realigner, is_missing, mean_confidence

ABSENT = 0.2  # mean confidence. Well below LOW_CONFIDENCE, so that unclear words stay in the text
TRIED = 5  # marks of a group, of which most must be heard
TRIAL_CONTEXT = 1.5  # seconds on each side: enough right words that a wrong one is not a mismatch
SECONDS_A_LETTER = 0.03  # about twice as fast as ordinary speech


def misjudged(realigner: Realigner, transcript: Transcript, words: list[AlignedWord]) -> set[Mark]:
    """The marks whose `spoken` the audio contradicts. `words` are those of `transcript.speech`."""
    groups: dict[object, list[Mark]] = defaultdict(list)
    for mark in transcript.marks:
        if mark.first < mark.last:
            groups[(mark.kind, mark.spoken, mark.group) if mark.group else mark].append(mark)
    if not groups:
        return set()
    wrong: set[Mark] = set()
    words_in = _finder(words)
    anchors = Anchors(words, len(transcript.text), realigner.audio.duration)

    def has_room(mark: Mark) -> bool:
        """Whether enough sound there is unexplained, which saves trying nearly every mark."""
        before, after = (anchors.indices[at] for at in anchors.beside(mark))
        sound = sum(x.end - x.start for word in words[before + 1 : after] for x in word.phones)
        letters = sum(map(str.isalnum, transcript.text[mark.first : mark.last]))
        return sound >= SECONDS_A_LETTER * max(letters, 3)

    trials = []
    for group in groups.values():
        if group[0].spoken:  # it was aligned as words, so the answer is already there
            own = [word for mark in group for word in words_in(mark)]
            # A title can borrow a word or two from a first sentence that begins as it does.
            absent = mean_confidence(own) < ABSENT or 2 * sum(map(is_missing, own)) >= len(own)
            if own and absent and not realigner.aligner.matcher.exact:
                wrong.update(group)
        elif _most(sample := group[:: -(-len(group) // TRIED)], has_room):
            trials.append((group, sample))
    if tried := {mark for _, sample in trials for mark in sample}:
        text = transcript.overturned(tried | wrong).speech
        words_in = _finder(realigner.around(tried, text, words, TRIAL_CONTEXT))
        for group, sample in trials:
            if _most(sample, lambda mark: mean_confidence(words_in(mark)) >= LOW_CONFIDENCE):
                wrong.update(group)
    return wrong


def _most(marks: list[Mark], test: Callable[[Mark], bool]) -> bool:
    return sum(map(test, marks)) > len(marks) / 2


def _finder(words: Sequence[AlignedWord]) -> Callable[[Mark], list[AlignedWord]]:
    written = [word for word in words if word.span]
    firsts = [word.span[0] for word in written if word.span]
    return lambda mark: written[bisect_left(firsts, mark.first) : bisect_left(firsts, mark.last)]

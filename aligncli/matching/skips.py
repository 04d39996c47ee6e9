"""Decides whether the words that a path skipped were unspoken, or spoken and not recognised."""

from collections.abc import Iterator, Sequence

import numpy as np

from aligncli.acoustic.inventory import PAUSE
from aligncli.matching.forcing import Forcer
from aligncli.matching.graph import FILLER, FILLER_KEY, SILENCE, SKIP
from aligncli.matching.paths import Path, runs
from aligncli.matching.words import WordModel, min_frames

MAX_WRONG_WORDS = 2  # ordinary words in a row; more are usually a passage that was not spoken
MAX_RESTORED_WORDS = 30  # which bounds the work: a longer passage would have matched in part
MIN_ISLAND_PHONES = 12  # that are believed in the midst of an unspoken passage
# How many times their least length skipped words may take, at 20 ms a phone.
WRONG_WORD_STRETCH, PASSAGE_STRETCH = (0.5, 15), (1.5, 10)
PASSAGE_DEVIATIONS = 4.5  # high, as one sentence in place of another often shares a word with it
MIN_FILLER_FRAMES = 12  # a skip takes a few even where nothing was said


def settle_skips(path: Path, words: Sequence[WordModel], forcer: Forcer) -> None:
    """Leave no SKIP in the path: a spoken word keeps its place, and an unspoken one has none."""
    indices = path.word_indices
    if indices.min() > FILLER:
        return
    _drop_islands(path, len(words))
    for gap, skipped in list(_gaps(indices, len(words))):
        text, speech = words[skipped.start : skipped.stop], int((indices[gap] != SILENCE).sum())
        if text and speech and _were_spoken(text, gap, speech, forcer):
            forcer.force(path, gap, words, skipped)
    _absorb_skips(path)
    between_words = (indices[1:] < 0) & (indices[1:] == indices[:-1])
    path.opens[1:] &= ~between_words


def _were_spoken(words: Sequence[WordModel], gap: range, speech: int, forcer: Forcer) -> bool:
    """Whether they account for the `speech` frames that the gap has."""
    least = min_frames(words, hurried=True)
    low, high = WRONG_WORD_STRETCH if len(words) <= MAX_WRONG_WORDS else PASSAGE_STRETCH
    if least > len(gap) or not low * least <= speech <= high * least + MIN_FILLER_FRAMES:
        return False
    if len(words) > MAX_RESTORED_WORDS:
        return False
    ordinary = sum(not word.unusual for word in words)
    if len(words) <= MAX_WRONG_WORDS or ordinary <= min(MAX_WRONG_WORDS, len(words) / 2):
        return True
    return forcer.beats_chance(gap, words, PASSAGE_DEVIATIONS)


def _gaps(indices: np.ndarray, words: int) -> Iterator[tuple[range, range]]:
    """The frames between each two spoken words, and the words that were skipped there."""
    for start, end in runs(indices < 0):
        first = indices[start - 1] + 1 if start else 0
        yield range(start, end), range(first, indices[end] if end < len(indices) else words)


def _drop_islands(path: Path, words: int) -> None:
    """Of a long unspoken passage, a word or two will always resemble some other speech."""
    indices = path.word_indices
    phones = np.bincount(indices[path.opens & (indices >= 0)], minlength=words)
    spoken = runs(phones > 0)
    ends_before, starts_after = [0, *(x[1] for x in spoken)], [*(x[0] for x in spoken[1:]), words]
    for (first, end), previous, following in zip(spoken, ends_before, starts_after, strict=False):
        before, after = first - previous, following - end
        surrounded = min(before, after) > 0 and before + after > MAX_WRONG_WORDS
        if surrounded and phones[first:end].sum() < MIN_ISLAND_PHONES:
            island = (indices >= first) & (indices < end)
            indices[island], path.phones[island], path.keys[island] = FILLER, PAUSE, FILLER_KEY


def _absorb_skips(path: Path) -> None:
    """A long skip is a filler. The few frames of a short one go to a neighbour."""
    indices = path.word_indices
    for start, end in runs(indices == SKIP):
        neighbours = [at for at in (start - 1, end) if 0 <= at < len(indices)]
        if end - start >= MIN_FILLER_FRAMES or not neighbours:
            indices[start:end], path.phones[start:end] = FILLER, PAUSE
            continue
        taker = min(neighbours, key=lambda at: indices[at])  # a filler, a pause, or a phone
        for column in path:
            column[start:end] = column[taker]
        path.opens[start : end + (taker == end)] = False
        path.opens[start] = taker == end

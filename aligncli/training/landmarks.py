"""Moves boundaries to acoustic landmarks, as a phonetician reading a spectrogram would.

A search puts a boundary wherever its states happened to settle, often 10 to 50 ms from the change.
Between two phones, the landmark is where the spectrum is halfway from one to the other. Beside a
pause, it is where the sound fades from sight. Both need only each phone's manner of articulation.
Single landmarks are noisy, but the networks that train on them learn their consensus.

Times here are in subframes of 5 ms. The settings were chosen on samples of TIMIT, VoxAngeles and
EmoDB, as a compromise among their labellers' habits.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.ndimage import grey_closing

from aligncli.acoustic.features import MEL_LEVEL, MEL_SCALE, SUBFRAMES
from aligncli.acoustic.inventory import PAUSE, Inventory
from aligncli.matching.refinement import shift_edges
from aligncli.text.ipa import is_voiced, manner


class Change(NamedTuple):
    """How to find the boundary between two phones."""

    reach: int = 10  # of each phone, at most, that describe its spectrum
    share: float = 0.45  # or this much of it
    compression: float = 0.2  # an exponent of power; a higher one cares less for what is faint
    lean: float = 0.1  # short of halfway on the quieter side, so the louder has the transition
    # Where the spectrum glides, labellers also divide the two phones' time in a usual ratio.
    ratio: float = 0.5
    ratio_weight: float = 0.0


class Fade(NamedTuple):
    """How to find where a phone meets a pause."""

    depth: float  # decibels below the recording's level, down to which it is the phone
    margin: float  # or above the pause's background, if that is higher
    first_band: int = 0
    shortest: int = 2
    longest: float = np.inf  # that the phone may be


# Aspiration is louder than the closure before it, but belongs to the stop.
RELEASE = Change(reach=6, compression=0.4, lean=0)
CLOSURE = Change(reach=6, compression=0.15, lean=0.05)
# The first stop's release, if it has one, may be far from the search's edge.
CLUSTER = Change(reach=16, share=0.7)
# After a closure, English "th" in "the" is little more than its release.
TO_DENTAL = Change(ratio=0.78, ratio_weight=0.7)
GEMINATE = Change(ratio=0.55, ratio_weight=1)  # there is no change to find
FROM_GLIDE = Change(lean=0, ratio=0.38, ratio_weight=0.5)
FROM_LIQUID = Change(lean=0, ratio=0.35, ratio_weight=0.3)
TO_APPROXIMANT = Change(lean=0, ratio=0.6, ratio_weight=0.15)
HIATUS = Change(lean=0.05, ratio_weight=0.25)
# English labellers share out the time between these manners more than others do.
ENGLISH_CHANGES: dict[tuple[str | None, str | None], Change] = {
    ("nasal", "glide"): Change(ratio=0.6, ratio_weight=0.5),
    ("nasal", "stop"): Change(ratio=0.38, ratio_weight=0.3),  # a murmur goes on into the closure
    ("glide", "vowel"): Change(lean=0, ratio=0.43, ratio_weight=0.3),
}
LONGEST_APPROXIMANT = 16  # that a ratio gives it, however long the vowel is

SONORANT = Fade(depth=28, margin=9)
# English is labelled by its formants, which die before the voice does.
ENGLISH_SONORANT_END = Fade(depth=24, margin=9)
# English hardly voices these after a pause, so what comes any sooner is a breath.
ENGLISH_VOICED_ONSET = Fade(depth=35, margin=5, first_band=2, longest=12)
OBSTRUENT_ONSET = Fade(depth=35, margin=5, first_band=2)
OBSTRUENT_END = Fade(depth=36, margin=7, first_band=2)
# Its burst is faint and high. With none, labellers still give it the length of a closure.
STOP_END = Fade(depth=40, margin=7, first_band=8, shortest=14)
FADE_REACH = 60  # on each side of the search's edge
WINDOW_SMEAR = 0.8  # by which the spectrogram shows an abrupt onset early
# After a pause, a plain voiceless stop would be only its burst, so it gets some silent closure.
INITIAL_CLOSURE = 5

_VOCOIDS, _STOPS = ("vowel", "glide", "liquid"), ("stop", "affricate")


class Landmarks:
    def __init__(self, inventory: Inventory) -> None:
        labels = inventory.labels
        self.manners = [None, *map(manner, labels[1:])]
        self.voiced = [False, *map(is_voiced, labels[1:])]
        english = {phone for group in inventory.groups if group.english for phone in group.phones}
        self.english = [phone in english for phone in range(len(labels))]
        self.aspirated = ["ʰ" in label or label.isupper() for label in labels]  # as in ARPAbet
        self.labels, self.bases = labels, inventory.bases

    def __call__(self, mels: np.ndarray, edges: np.ndarray, phones: np.ndarray) -> np.ndarray:
        """Edges [segments + 1], in frames, for log mels [subframes, bands].

        The audio is taken to lie between two pauses, so a phone at either end can draw back.
        """
        silence = np.quantile(mels[::4], 0.05, axis=0, keepdims=True).repeat(FADE_REACH, 0)
        mels, padded = np.concatenate([silence, mels, silence]), [PAUSE, *phones.tolist(), PAUSE]
        times = np.r_[0, FADE_REACH + edges * SUBFRAMES, len(mels)]
        lengths, shifts = np.diff(times), np.zeros(len(edges))
        by_change: dict[Change, list[int]] = {}
        for at, (before, after) in enumerate(pairwise(padded)):
            edge, left, right = times[at + 1], lengths[at], lengths[at + 1]
            if PAUSE not in (before, after):
                by_change.setdefault(self._change(before, after), []).append(at)
            elif before != PAUSE:
                shifts[at] = _fade(mels, edge, left, right, self._end(before))
            elif after != PAUSE:
                shifts[at] = self._onset(after, mels, edge, left, right)
        moved = shift_edges(times / SUBFRAMES, shifts / SUBFRAMES)
        for _ in range(2):  # the first estimate of each phone's spectrum has some of its neighbour
            times = moved * SUBFRAMES
            lengths, shifts = np.diff(times), np.zeros(len(edges))
            for change, places in by_change.items():
                own = np.array(places)
                shifts[own] = _halfway(mels, times[own + 1], lengths[own], lengths[own + 1], change)
            moved = shift_edges(moved, shifts / SUBFRAMES)
        return (moved[1:-1] - FADE_REACH / SUBFRAMES).clip(edges[0], edges[-1])

    def _change(self, before: int, after: int) -> Change:
        left, right = self.manners[before], self.manners[after]
        if self.labels[after] == "DH" and left in ("stop", "nasal"):
            return TO_DENTAL
        if self.bases[before] == self.bases[after] and left in ("fricative", "nasal"):
            return GEMINATE
        if self.english[before] and (change := ENGLISH_CHANGES.get((left, right))):
            return change
        if left == "stop" and (right in _STOPS or (right == "fricative" and self.voiced[after])):
            return CLUSTER
        if left in _STOPS and right in _VOCOIDS:
            return RELEASE
        if left in _VOCOIDS and right in _STOPS:
            return CLOSURE
        if right == "vowel" and left in _VOCOIDS:
            return {"glide": FROM_GLIDE, "liquid": FROM_LIQUID, "vowel": HIATUS}[left]
        return TO_APPROXIMANT if left == "vowel" and right in _VOCOIDS else Change()

    def _end(self, phone: int) -> Fade:
        kind = self.manners[phone]
        if kind == "stop":
            return STOP_END
        if kind in ("fricative", "affricate"):
            return OBSTRUENT_END
        return ENGLISH_SONORANT_END if self.english[phone] else SONORANT

    def _onset(self, phone: int, mels: np.ndarray, edge: float, pause: float, own: float) -> float:
        """A fade, in reverse."""
        kind = self.manners[phone]
        fade = OBSTRUENT_ONSET if kind in (*_STOPS, "fricative") else SONORANT
        if fade is OBSTRUENT_ONSET and self.english[phone] and self.voiced[phone]:
            fade = ENGLISH_VOICED_ONSET
        shift = WINDOW_SMEAR - _fade(mels[::-1], len(mels) - edge, own, pause, fade)
        is_plain = kind == "stop" and not (self.voiced[phone] or self.aspirated[phone])
        return max(shift - INITIAL_CLOSURE * is_plain, 1 - pause)


def _fade(mels: np.ndarray, edge: float, phone: float, pause: float, fade: Fade) -> float:
    """The shift of the edge between a phone and the pause after it, which have those lengths."""
    if (excess := phone - fade.longest) > 0:  # start again from the furthest edge that it may have
        return _fade(mels, edge - excess, fade.longest, pause + excess, fade) - excess
    first, middle = round(edge - min(phone, FADE_REACH)), round(edge)
    last = max(middle + 1, round(edge + min(pause, FADE_REACH)))
    power = np.exp(MEL_SCALE * (mels[first:last, fade.first_band :] - MEL_LEVEL)).sum(1)
    # The dips between a creaky voice's pulses are filled, which moves no edge as smoothing would.
    loudness = 10 * np.log10(grey_closing(power, 3))
    peak, background = (
        loudness[: middle - first + 1].max(),
        np.quantile(loudness[middle - first :], 0.3),
    )
    # A phone that is faint throughout keeps its loudest part.
    threshold = max(
        min(-fade.depth, peak - 8), min(background + fade.margin, (background + peak) / 2)
    )
    # The split that best parts loud from quiet. A gap counts for less, as a burst may follow it.
    end = first + 1 + np.cumsum((loudness - threshold).clip(-3, 6)).argmax()
    return max(min(end - edge, -excess), min(fade.shortest - phone, pause / 2))


def _halfway(
    mels: np.ndarray, edges: np.ndarray, left: np.ndarray, right: np.ndarray, change: Change
) -> np.ndarray:
    """The shifts of edges that have segments of those lengths on their left and right."""
    rows = np.rint(edges[:, None]).astype(int) + np.arange(-change.reach, change.reach)
    offsets = rows + 0.5 - edges[:, None]
    spectra = np.exp(MEL_SCALE * change.compression * mels[rows.clip(0, len(mels) - 1)])

    def side(lengths: np.ndarray, distances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Its mean spectrum, and the rows that are not beyond it."""
        far = (lengths[:, None] * change.share).clip(max=change.reach)
        weights = (np.minimum(distances + 0.5, far) - (distances - 0.5).clip(0)).clip(0) / far
        return weights[:, None].astype(np.float32) @ spectra, distances < far

    (before, not_early), (after, not_late) = side(left, -offsets), side(right, offsets)
    direction = (after - before).swapaxes(1, 2)
    progress = ((spectra - before) @ direction)[..., 0] / (np.square(direction).sum(1) + 1e-12)
    rising = direction.sum(1) / (np.abs(direction).sum(1) + 1e-12)
    short = 0.5 - change.lean * rising - progress

    # The last row before the change is the one that best parts those short of halfway from others.
    inside = not_early & not_late
    parted = np.where(inside, short.clip(-0.5, 0.5), 0).cumsum(1)
    last, each = np.where(inside, parted, -np.inf)[:, :-1].argmax(1), np.arange(len(rows))
    fall = (short[each, last] - short[each, last + 1]).clip(1e-6)
    found = np.where(inside.any(1), offsets[each, last] + (short[each, last] / fall).clip(0, 1), 0)

    usual = change.ratio * (left + right)
    usual = usual.clip(max=LONGEST_APPROXIMANT) if change.ratio < 0.5 else usual
    return found + change.ratio_weight * ((usual - left).clip(-change.reach, change.reach) - found)

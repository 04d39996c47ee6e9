"""Finds the short silences between English words, which a search gives to the phones beside them.

A glottal stop often parts a vowel from the word before, and a sibilant dies away before a sonorant
has begun. Phoneticians leave such a gap out of both phones, whose durations it would spoil.

Times here are in subframes of 5 ms. The settings were chosen on a sample of TIMIT.
"""

from itertools import pairwise

import numpy as np
from scipy.ndimage import uniform_filter1d

from aligncli.acoustic.features import MEL_SCALE, SUBFRAMES
from aligncli.acoustic.inventory import PAUSE, STATES, Inventory
from aligncli.matching.graph import SILENCE
from aligncli.matching.paths import Segments
from aligncli.text.ipa import manner

SHORT_PAUSE_FRAMES = 15  # at most; a longer one is beyond doubt, and its edges are fades
# Decibels below both phones, at which a dip is a gap. A sibilant's own edges are that much fainter.
GLOTTAL_DEPTH, SIBILANT_DEPTH = 6, 14
EDGE = 0.6  # of the way up from the bottom of the dip, where the gap ends
REACH = 14  # into each phone, at most, in which to look for the dip
COMPRESSION = 0.3  # an exponent of power, so that loudness counts every formant and not the first


class Gaps:
    def __init__(self, inventory: Inventory) -> None:
        self.depths = {
            pair: GLOTTAL_DEPTH if manner(inventory.labels[pair[0]]) == "vowel" else SIBILANT_DEPTH
            for group in inventory.groups
            for pair in group.junctions
        }

    def __call__(self, mels: np.ndarray, segments: Segments) -> Segments:
        """With a pause in each gap, and none at such a junction that has no gap."""
        if not self.depths:
            return segments
        spectra = np.exp(MEL_SCALE * COMPRESSION * mels[:, 2:])
        loudness = uniform_filter1d(10 / COMPRESSION * np.log10(spectra.mean(1)), 5)
        words, phones = segments.word_indices.tolist(), segments.phones.tolist()
        times = (segments.edges * SUBFRAMES).tolist()
        spoken = [at for at, word in enumerate(words) if word != SILENCE]
        for at, next_ in reversed(list(pairwise(spoken))):  # so that an edit moves no place to come
            start, end = times[at + 1], times[next_]
            depth = words[at] != words[next_] and self.depths.get((phones[at], phones[next_]))
            if not depth or end - start > SHORT_PAUSE_FRAMES * SUBFRAMES:
                continue
            gap = _dip(loudness, times[at], start, end, times[next_ + 1], depth)
            times[at + 1 : next_ + 1] = gap or [(start + end) / 2]
            words[at + 1 : next_] = [SILENCE] * bool(gap)
            phones[at + 1 : next_] = [PAUSE] * bool(gap)
        return Segments(np.array(words), np.array(phones), np.array(times) / SUBFRAMES)


def _dip(
    loudness: np.ndarray, first: float, start: float, end: float, last: float, depth: float
) -> list[float]:
    """Its two edges, or none. One phone lasts from `first` to `start`, and one from `end`."""
    low, high = max((first + start) / 2, start - REACH), min((end + last) / 2, end + REACH)
    first, last = int(first), min(int(np.ceil(last)), len(loudness))
    bottom = int(low) + int(loudness[int(low) : int(high) + 1].argmin())
    before, after = loudness[first : bottom + 1][::-1], loudness[bottom:last]
    rise = min(before.max(), after.max()) - loudness[bottom]
    if rise < depth:
        return []
    level = loudness[bottom] + EDGE * rise
    edges = [bottom + 1 - (before > level).argmax(), bottom + (after > level).argmax()]
    edges = np.clip(edges, first + STATES, last - STATES).tolist()
    return edges if edges[1] - edges[0] >= 2 * SUBFRAMES else []

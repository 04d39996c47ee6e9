"""The mel decoder's text input: one speaker's phones and their durations."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from aligncli.alignment import NOISE
from aligncli.errors import InputError
from aligncli.text.ipa import ARPABET, Notation, nearest_arpabet, notation_of, to_ipa
from aligncli.text.phones import NOISES, PAUSES

PHONES = ("", NOISE, *sorted({phone.rstrip("012") for phone in ARPABET}))
STRESSES = ("", "0", "1", "2")  # the decoder was also trained on vowels of unknown stress
PAUSE_CODE, NOISE_CODE = 0, 1  # a phone's code is its index in PHONES
_RARE_ARPABET = {"Q": "T", "WH": "W"}

Interval = tuple[float, float, str]  # start and end in seconds, and a phone


@dataclass(frozen=True)
class Track:
    """Phones and pauses, which cover every frame. All fields are [phones]."""

    phones: Tensor  # indices into PHONES
    stresses: Tensor  # indices into STRESSES
    ends: Tensor  # in frames

    @classmethod
    def of(cls, intervals: Iterable[Interval], frames: int, frame_rate: float) -> "Track":
        """From intervals in time order, with or without their pauses.

        The decoder knows only English, so any other phone becomes the nearest English ones.
        """
        spoken = [x for x in intervals if x[2].strip().lower() not in ("", *PAUSES)]
        notation = notation_of({label for *_, label in spoken if label.lower() not in NOISES})
        rows: list[tuple[int, int, int]] = []
        done = 0
        for start, end, label in spoken:
            codes = _codes(label.strip(), notation)
            if not (codes or _is_letter_or_mark(label.strip())):
                raise InputError(
                    f"cannot speak the phone {label!r} at {start:.2f} s: "
                    "it is not ARPAbet, IPA, X-SAMPA or a letter"
                )
            if (first := min(round(start * frame_rate), frames)) > done or not (rows or codes):
                rows.append((PAUSE_CODE, 0, done := max(first, done)))
            if not codes:  # with no sound of its own, as ь or a tone mark, it prolongs the last
                done = min(max(round(end * frame_rate), done), frames)
                rows[-1] = (*rows[-1][:2], done)
            for part, code in enumerate(codes, 1):  # such as the halves of a diphthong
                part_end = end - (end - start) * (1 - part / len(codes))
                done = min(max(round(part_end * frame_rate), done), frames)
                rows.append((*code, done))
        if done < frames:
            rows.append((PAUSE_CODE, 0, frames))
        return cls(*torch.tensor(rows).T.contiguous())

    def phone_indices(self, start: int, stop: int) -> Tensor:
        """The index of the phone that each of these frames is in."""
        return torch.searchsorted(self.ends, torch.arange(start, stop), right=True)

    def frame_phones(self, start: int, stop: int) -> Tensor:
        """The code of each of these frames' phones."""
        return self.phones[self.phone_indices(start, stop)]

    def part(self, first: int, stop: int) -> tuple["Track", int]:
        """These phones as a track of their own, and the frame at which it starts."""
        start, kept = int(self.ends[first - 1]) if first else 0, slice(first, stop)
        return Track(self.phones[kept], self.stresses[kept], self.ends[kept] - start), start


def _is_letter_or_mark(label: str) -> bool:
    """Unicode's letters, combining marks and modifiers, and the apostrophe."""
    return all(x == "'" or unicodedata.category(x).startswith(("L", "M", "Sk")) for x in label)


@lru_cache(4096)
def _codes(label: str, notation: Notation) -> tuple[tuple[int, int], ...]:
    """The phone and the stress of each English phone that stands for a label."""
    if label.lower() in NOISES:
        return ((NOISE_CODE, 0),)
    if notation == "arpabet" and label.isascii():
        english = nearest_arpabet(_RARE_ARPABET.get(label.upper(), label.upper()))
    elif ipa := to_ipa(label, notation) or to_ipa(label, "ipa"):
        english = nearest_arpabet(ipa)
    else:
        english = nearest_arpabet(to_ipa(label, "letters")) if label[0].isalpha() else ()
    # nearest_arpabet takes a vowel with no mark to be stressed, but here its stress is unknown.
    stressed = "ˈ" in label or (notation == "arpabet" and label.endswith("1"))
    phones = (phone if stressed else phone.removesuffix("1") for phone in english)
    return tuple(
        (PHONES.index(base := phone.rstrip("012")), STRESSES.index(phone.removeprefix(base)))
        for phone in phones
    )

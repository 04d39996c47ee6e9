"""The mel decoder's text input: one speaker's phones and their durations."""

from collections.abc import Iterable
from dataclasses import dataclass

import torch
from torch import Tensor

from aligncli.alignment import NOISE
from aligncli.errors import InputError
from aligncli.text import ARPABET

PAUSE_CODE, NOISE_CODE = 0, 1  # a phone's code is its index in PHONES
PHONES = ("", NOISE.upper(), *sorted({phone.rstrip("012") for phone in ARPABET}))
STRESSES = ("", "0", "1", "2")
_CODES = {
    phone + digit: (number, stress)
    for number, phone in enumerate(PHONES)
    for stress, digit in enumerate(STRESSES)
    if number > NOISE_CODE or not digit
}
# Other aligners' pauses, and the allophones of full ARPAbet as the phones they stand for.
_ALIASES = "SIL: SP: AX:AH0 IX:IH0 AXR:ER0 UX:UW DX:D NX:N EL:L EM:M EN:N HV:HH WH:W Q:T"
_CODES |= {alias: _CODES[phone] for alias, phone in (a.split(":") for a in _ALIASES.split())}

Interval = tuple[float, float, str]  # start and end in seconds, and a phone


@dataclass(frozen=True)
class Track:
    """Phones and pauses, which cover every frame. All fields are [phones]."""

    phones: Tensor
    stresses: Tensor
    ends: Tensor  # in frames

    @classmethod
    def of(cls, intervals: Iterable[Interval], frames: int, frame_rate: float) -> "Track":
        """From ARPAbet intervals in time order, with or without stress digits and pauses."""
        rows, done = [], 0
        for start, end, label in intervals:
            if (code := _CODES.get(label.strip().upper())) is None:
                raise InputError(
                    f"cannot speak the phone {label!r} at {start:.2f} s: "
                    "--from alignment knows only ARPAbet"
                )
            if code[0] != PAUSE_CODE:
                if (first := min(round(start * frame_rate), frames)) > done:
                    rows.append((PAUSE_CODE, 0, first))
                done = min(max(round(end * frame_rate), done), frames)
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

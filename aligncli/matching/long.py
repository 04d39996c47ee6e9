"""Matches a recording of any length in bounded memory: hear it once, cut it, match the pieces."""

from collections.abc import Iterable, Sequence
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np
import torch

from aligncli.acoustic.encoder import STRIDE
from aligncli.acoustic.hearing import Block, blocks
from aligncli.matching.anchors import find_anchors
from aligncli.matching.cutting import Piece, cut
from aligncli.matching.graph import Variants
from aligncli.matching.matcher import Match, Matcher
from aligncli.threads import ordered_map

IN_MEMORY = 128 * 2**20  # bytes of what was heard, a little over an hour; more go to a file


def match_long(
    matcher: Matcher, chunks: Iterable[np.ndarray], words: Sequence[Variants], threads: int
) -> tuple[list[tuple[Piece, Match]], np.ndarray]:
    """The matched pieces, and each frame's loudness."""
    model = matcher.model

    def hear(block: Block) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        mels, loudness = block.mels(model.filters)
        heard, (span,) = model.hear([mels])
        heard = heard[slice(*span)][block.own]
        sounds = matcher.sounds(matcher.scores(heard, model.encoder.units())).argmax(1)
        return heard.half().cpu().numpy(), sounds.short().cpu().numpy(), loudness

    def match(item: tuple[Piece, torch.Tensor]) -> tuple[Piece, Match]:
        piece, heard = item
        text = [words[index] for index in piece.words]
        return piece, matcher.match(heard.float(), [(0, len(heard))], [text])[0]

    with SpooledTemporaryFile(IN_MEMORY) as file:
        tape, sounds, loudness = _Tape(file, model.device), [], []
        margin = model.reach + -model.reach % STRIDE
        for heard, sound, loud in ordered_map(hear, blocks(chunks, margin), threads):
            tape.append(heard)
            sounds.append(sound)
            loudness.append(loud)

        written = [[model.inventory.sounds[p] for p in word[0]] if word else [] for word in words]
        pieces = cut(
            sum(map(len, sounds)),
            words,
            find_anchors(np.concatenate(sounds), written),
            model.encoder.units,
            lambda frames, units: matcher.scores(tape.read(frames).float(), units),
        )
        loaded = ((piece, tape.read(piece.frames)) for piece in pieces)
        return list(ordered_map(match, loaded, threads)), np.concatenate(loudness)


class _Tape:
    """Rows of half-precision numbers in a file."""

    def __init__(self, file: IO[bytes], device: torch.device) -> None:
        self.file, self.device, self.row_bytes = file, device, 0

    def append(self, rows: np.ndarray) -> None:
        self.row_bytes = rows[0].nbytes
        self.file.write(rows.data)

    def read(self, frames: range) -> torch.Tensor:
        self.file.seek(frames.start * self.row_bytes)
        data = bytearray(self.file.read(len(frames) * self.row_bytes))
        return torch.frombuffer(data, dtype=torch.half).view(len(frames), -1).to(self.device)

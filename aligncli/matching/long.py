"""Matches a recording of any length in bounded memory: hear it once, cut it, match the pieces."""

from array import array
from collections.abc import Iterable, Sequence
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import IO

import numpy as np
import torch

from aligncli.acoustic.encoder import STRIDE
from aligncli.acoustic.hearing import Block, blocks
from aligncli.acoustic.inventory import Units
from aligncli.matching.anchors import find_anchors, transcribe
from aligncli.matching.cutting import Cutter, Piece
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
        mels, loudness = block.mels(model.device)
        heard = model.hear_one(mels)[block.own]
        sounds = transcribe(matcher.scores(heard, model.encoder.units()), model.inventory)
        return heard.half().cpu().numpy(), sounds, loudness

    def scores(frames: range, units: Units) -> torch.Tensor:
        return matcher.scores(tape.read(frames), units)

    def match(piece: Piece) -> tuple[Piece, Match]:
        heard, text = tape.read(piece.frames), [words[index] for index in piece.words]
        return piece, matcher.match(heard, [(0, len(heard))], [text])[0]

    with SpooledTemporaryFile(IN_MEMORY) as file:
        # Not lists: a small array kept from each block would pin the heap around it.
        tape, sounds, loudness = _Tape(file, model.device), array("h"), array("f")
        margin = model.reach + -model.reach % STRIDE
        for heard, sound, loud in ordered_map(hear, blocks(chunks, margin), threads):
            tape.append(heard)
            sounds.frombytes(sound.tobytes())
            loudness.frombytes(loud.tobytes())

        written = [[model.inventory.sounds[p] for p in word[0]] if word else [] for word in words]
        anchors = find_anchors(np.asarray(sounds), written)
        cutter = Cutter(len(sounds), words, model.encoder.units, scores)
        pieces = cutter.pieces(cutter.cuts(anchors, threads))
        return list(ordered_map(match, pieces, threads)), np.asarray(loudness)


class _Tape:
    """Rows of half-precision numbers in a file."""

    def __init__(self, file: IO[bytes], device: torch.device) -> None:
        self.file, self.device, self.row_bytes, self.lock = file, device, 0, Lock()

    def append(self, rows: np.ndarray) -> None:
        self.row_bytes = rows[0].nbytes
        self.file.write(rows.data)

    def read(self, frames: range) -> torch.Tensor:
        with self.lock:
            self.file.seek(frames.start * self.row_bytes)
            data = bytearray(self.file.read(len(frames) * self.row_bytes))
        return (
            torch.frombuffer(data, dtype=torch.half).view(len(frames), -1).to(self.device).float()
        )

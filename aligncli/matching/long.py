"""Matches a recording of any length in bounded memory: encode it once, cut it, match the pieces."""

from array import array
from collections.abc import Iterable, Sequence
from functools import partial
from tempfile import SpooledTemporaryFile
from threading import Lock
from typing import IO

import numpy as np
import torch

from aligncli.acoustic.encoder import STRIDE
from aligncli.acoustic.features import Features
from aligncli.acoustic.inventory import Units
from aligncli.files import naming_full_tmpdir
from aligncli.matching.anchors import find_anchors, recognise
from aligncli.matching.cutting import Cutter, Piece
from aligncli.matching.matcher import Match, Matcher
from aligncli.matching.words import WordModel, group_of
from aligncli.threads import ordered_map

IN_MEMORY = 128 * 2**20  # bytes of encoded frames, a little over an hour; more go to a file


def match_long(
    matcher: Matcher, chunks: Iterable[np.ndarray], words: Sequence[WordModel], threads: int
) -> tuple[list[tuple[Piece, Match]], np.ndarray]:
    """The matched pieces, and each frame's loudness."""
    model = matcher.model
    group = group_of(words, model.inventory)
    units = partial(model.encoder.units, group)

    def encode(block: Features) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        encoded = model.encode_one(block.mels)[block.own]
        bases = recognise(matcher.scores(encoded, units()), group)
        return encoded.half().cpu().numpy(), bases, block.loudness

    def scores(frames: range, units: Units) -> torch.Tensor:
        return matcher.scores(store.read(frames), units)

    def match(piece: Piece) -> tuple[Piece, Match]:
        return piece, matcher.match_one(store.read(piece.frames), [words[i] for i in piece.words])

    with naming_full_tmpdir(), SpooledTemporaryFile(IN_MEMORY) as file:
        # Not lists: a small array kept from each block would pin the heap around it.
        store, recognised, loudness = _FrameStore(file, model.device), array("h"), array("f")
        context = model.receptive_field + -model.receptive_field % STRIDE
        blocks = model.features.blocks(chunks, context, threads)
        for encoded, bases, decibels in ordered_map(encode, blocks, threads):
            store.append(encoded)
            recognised.frombytes(bases.tobytes())
            loudness.frombytes(decibels.tobytes())

        base_of = model.inventory.bases
        written = [[base_of[p] for variant in w.variants[:1] for p in variant] for w in words]
        anchors = find_anchors(np.asarray(recognised), written)
        cutter = Cutter(len(recognised), words, model.config.costs, units, scores, matcher.exact)
        pieces = cutter.pieces(cutter.cuts(anchors, threads), anchors=anchors)
        return list(ordered_map(match, pieces, threads)), np.asarray(loudness)


class _FrameStore:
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

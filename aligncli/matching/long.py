"""Matches a recording of any length in bounded memory: encode it once, cut it, match the pieces."""

from array import array
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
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
from aligncli.threads import grouped, ordered_map

BATCH_FRAMES = 6000  # three blocks or pieces: enough to outweigh each step's overhead
IN_MEMORY = 128 * 2**20  # bytes of encoded frames, a little over an hour; more go to a file


def match_long(
    matcher: Matcher, chunks: Iterable[np.ndarray], words: Sequence[WordModel], threads: int
) -> tuple[list[tuple[Piece, Match]], np.ndarray]:
    """The matched pieces, and each frame's loudness."""
    model = matcher.model
    group = group_of(words, model.inventory)
    units = partial(model.encoder.units, group)

    def encode(blocks: list[Features]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        encoded, spans = model.encode([block.mels for block in blocks])
        parts = [encoded[slice(*span)][x.own] for span, x in zip(spans, blocks, strict=True)]
        bases = [recognise(matcher.scores(part, units()), group) for part in parts]
        rows = torch.cat([part.half() for part in parts]).cpu().numpy()
        return rows, np.concatenate(bases), np.concatenate([block.loudness for block in blocks])

    def scores(frames: range, units: Units) -> torch.Tensor:
        return matcher.scores(store.read(frames), units)

    def match(pieces: list[Piece]) -> Iterable[tuple[Piece, Match]]:
        first = pieces[0].frames.start
        encoded = store.read(range(first, pieces[-1].frames.stop))
        spans = [(piece.frames.start - first, piece.frames.stop - first) for piece in pieces]
        texts = [[words[index] for index in piece.words] for piece in pieces]
        return zip(pieces, matcher.match(encoded, spans, texts, units()), strict=True)

    with naming_full_tmpdir(), SpooledTemporaryFile(IN_MEMORY) as file:
        # Not lists: a small array kept from each block would pin the heap around it.
        store, recognised, loudness = _FrameStore(file, model.device), array("h"), array("f")
        context = model.receptive_field + -model.receptive_field % STRIDE
        blocks = model.features.blocks(chunks, context, threads)
        batches = grouped(blocks, lambda block: len(block.loudness), BATCH_FRAMES)
        for encoded, bases, decibels in ordered_map(encode, batches, threads):
            store.append(encoded)
            recognised.frombytes(bases.tobytes())
            loudness.frombytes(decibels.tobytes())

        base_of = model.inventory.bases
        written = [[base_of[p] for variant in w.variants[:1] for p in variant] for w in words]
        anchors = find_anchors(np.asarray(recognised), written)
        cutter = Cutter(len(recognised), words, model.config.costs, units, scores, matcher.exact)
        pieces = cutter.pieces(cutter.cuts(anchors, threads), anchors=anchors)
        in_rows = grouped(pieces, lambda piece: len(piece.frames), BATCH_FRAMES)
        matches = list(chain.from_iterable(ordered_map(match, in_rows, threads)))
        return matches, np.asarray(loudness)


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

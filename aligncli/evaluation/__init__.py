"""Boundary error against reference TextGrids."""

from aligncli.corpus.aligned_tiers import find_textgrids, read_speaker_tiers
from aligncli.evaluation.boundaries import Boundary, phone_boundaries
from aligncli.evaluation.figures import Evaluation, Figures, evaluate
from aligncli.evaluation.labels import read_mapping

__all__ = [
    "Boundary",
    "Evaluation",
    "Figures",
    "evaluate",
    "find_textgrids",
    "phone_boundaries",
    "read_mapping",
    "read_speaker_tiers",
]

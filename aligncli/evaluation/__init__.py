"""Boundary error against reference TextGrids."""

from aligncli.evaluation.boundaries import Boundary, phone_boundaries, word_boundaries
from aligncli.evaluation.figures import Evaluation, Figures, evaluate
from aligncli.evaluation.labels import read_mapping
from aligncli.evaluation.tiers import SpeakerTiers, find_textgrids, read_speaker_tiers

__all__ = [
    "Boundary",
    "Evaluation",
    "Figures",
    "SpeakerTiers",
    "evaluate",
    "find_textgrids",
    "phone_boundaries",
    "read_mapping",
    "read_speaker_tiers",
    "word_boundaries",
]

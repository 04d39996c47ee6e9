"""Boundary error against reference TextGrids."""

from aligncli.evaluation.boundaries import Boundary, phone_boundaries
from aligncli.evaluation.figures import Evaluation, Figures, evaluate
from aligncli.evaluation.labels import read_mapping

__all__ = [
    "Boundary",
    "Evaluation",
    "Figures",
    "evaluate",
    "phone_boundaries",
    "read_mapping",
]

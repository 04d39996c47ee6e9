"""Finds a corpus's utterances, and reads their audio and transcripts."""

from aligncli.corpus.audio import Audio
from aligncli.corpus.layouts import read_corpus
from aligncli.corpus.records import Failure, Input, Recording, Utterance
from aligncli.corpus.tiers import read_textgrid

__all__ = [
    "Audio",
    "Failure",
    "Input",
    "Recording",
    "Utterance",
    "read_corpus",
    "read_textgrid",
]

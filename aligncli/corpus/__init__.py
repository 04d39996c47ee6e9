"""Finds a corpus's utterances, and reads their audio and transcripts."""

from aligncli.corpus.audio import Audio
from aligncli.corpus.records import Failure, Recording, Turn, Utterance

__all__ = ["Audio", "Failure", "Recording", "Turn", "Utterance"]

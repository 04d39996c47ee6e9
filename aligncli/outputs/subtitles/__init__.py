"""Subtitles and karaoke: the transcript's own cues with new times, or new cues from plain text."""

from aligncli.outputs.subtitles.writers import ass, lrc, srt, vtt

__all__ = ["ass", "lrc", "srt", "vtt"]

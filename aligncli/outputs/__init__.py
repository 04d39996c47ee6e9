"""Turns alignments into the text or bytes of each format. Nothing here writes to disk."""

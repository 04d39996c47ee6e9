"""Matching a transcript to what was heard: its lattice, anchors, segments and confidence."""

"""Turns alignments into the text or bytes of each format. `runs/` decides where they go."""

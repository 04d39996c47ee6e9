"""Cuts aligned recordings into the clips of a TTS training set."""

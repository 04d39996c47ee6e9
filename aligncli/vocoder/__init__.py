"""Speaks an alignment, or a recording's mel, back: what `resynth` is made of."""

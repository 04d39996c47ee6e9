"""Listening: mels, the encoder, the prior, the boundary refiner and the model file."""

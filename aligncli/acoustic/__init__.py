"""The acoustic model: features, encoder, prior, boundary refiner, confidence model and its file."""

"""Speech synthesis for `resynth`: phones and durations -> mel decoder -> vocoder -> samples."""

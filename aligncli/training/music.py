"""Synthetic music, so that any training run hears some without the user having to supply it."""

import numpy as np

from aligncli.training.sampling import Rng

SCALE = np.array([0, 2, 4, 5, 7, 9, 11])  # semitones
TABLE = 512  # samples in one period of an instrument's waveform


def synthesise_music(seconds: float, rate: int, rng: Rng) -> np.ndarray:
    """A few random instruments that play random notes to one beat, perhaps with drums."""
    samples, beat = np.zeros(round(seconds * rate), np.float32), rng.uniform(0.12, 0.35)
    key = rng.uniform(0, 12)
    for part in range(rng.integers(1, 6)):
        is_drum = part > 0 and rng.random() < 0.3
        beats, octave = 2 ** rng.integers(0, 4), int(rng.integers(0, 5))
        attack, decay = 10 ** rng.uniform(-2.7, -0.8), 10 ** rng.uniform(-1.2, 0.5)
        time = np.arange(round(beats * beat * rate * rng.uniform(0.6, 2))) / rate
        envelope = np.minimum(np.minimum(time, time[::-1] * 4) / attack, 1) * np.exp(-time / decay)
        envelope *= rng.uniform(0.2, 1)
        wave, vibrato = _waveform(octave, rng), rng.choice([0, 3e-4]) * np.sin(2 * np.pi * 5 * time)
        for start in range(0, len(samples), round(beats * beat * rate)):
            if rng.random() < 0.15:
                continue
            if is_drum:
                hiss = np.convolve(rng.normal(size=len(time)), np.ones(3**octave), "same")
                note = hiss / hiss.std() * np.exp(-time * 25)
            else:
                hertz = 55 * 2 ** (octave + (key + rng.choice(SCALE)) / 12)
                note = wave[((time + vibrato) * hertz * TABLE).astype(int) % TABLE] * envelope
            samples[start : start + len(note)] += note[: len(samples) - start]
    return samples


def _waveform(octave: int, rng: Rng) -> np.ndarray:
    """One period, with as many harmonics as stay below about 7 kHz."""
    harmonics = np.arange(1, 48 >> octave)
    amplitudes = harmonics ** -rng.uniform(0.5, 2.5) * rng.lognormal(0, 0.7, len(harmonics))
    phases = np.exp(2j * np.pi * rng.random(len(harmonics)))
    wave = np.fft.irfft(np.r_[0, amplitudes * phases], TABLE)
    return wave / wave.std()

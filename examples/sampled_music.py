"""Random pieces and sound effects on sampled instruments, for training to hear under speech.

    python examples/sampled_music.py FluidR3_GM.sf2 FluidR3_GS.sf2 OUT

It needs `fluidsynth` on the PATH, and `mido`.
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from mido import Message, MidiFile, MidiTrack

PIECES, BEATS, TICKS = 240, 16, 120  # a beat is a quarter of a bar, and has 4 steps of TICKS
DRUMS = 9  # General MIDI's channel
SCALE = [0, 2, 4, 5, 7, 9, 11]
# General MIDI's programs, less its choirs and solo voices: a sung vowel is speech to us.
INSTRUMENTS = [program for program in range(120) if program not in (52, 53, 54, 85, 91)]
# Roland GS's (bank, program): laughter, applause, footsteps, doors, a telephone, thunder, a punch.
EFFECTS = [(1, 126), (1, 126), (0, 126), (5, 126), (2, 124), (3, 124), (1, 124), (2, 122), (3, 126)]


def part(
    channel: int, program: int, bank: int, notes: list[tuple[int, int, int, int]]
) -> MidiTrack:
    """Notes are (start, length, pitch, velocity), in ticks."""
    events = [(start, pitch, velocity) for start, _, pitch, velocity in notes]
    events += [(start + length, pitch, 0) for start, length, pitch, _ in notes]
    track, now = MidiTrack([Message("control_change", channel=channel, value=bank)]), 0
    track.append(Message("program_change", channel=channel, program=program))
    for time, pitch, velocity in sorted(events, key=lambda event: (event[0], event[2])):
        track.append(
            Message("note_on", channel=channel, note=pitch, velocity=velocity, time=time - now)
        )
        now = time
    return track


def piece(rng: np.random.Generator) -> list[MidiTrack]:
    key, tracks = rng.integers(12), []
    for channel in [*range(rng.integers(1, 5)), *[DRUMS] * rng.integers(2)]:
        step, octave = (
            TICKS * 2 ** int(rng.integers(2 if channel == DRUMS else 4)),
            rng.integers(2, 7),
        )
        pitches = range(35, 60) if channel == DRUMS else [12 * octave + key + x for x in SCALE]
        chord = rng.choice([1, 1, 3])
        notes = [
            (start, int(step * rng.uniform(0.5, 1)), int(pitch), int(rng.integers(60, 120)))
            for start in range(0, 4 * TICKS * BEATS, step)
            for pitch in rng.choice(pitches, chord, replace=False)
            if rng.random() < 0.85
        ]
        tracks.append(part(channel, int(rng.choice(INSTRUMENTS)) * (channel != DRUMS), 0, notes))
    return tracks


def render(tracks: list[MidiTrack], ticks_per_beat: int, fonts: list[str], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    MidiFile(ticks_per_beat=ticks_per_beat, tracks=tracks).save(midi := path.with_suffix(".mid"))
    options = "-niq", "-r", "16000", "-o", "synth.dynamic-sample-loading=1", "-F", path
    subprocess.run(["fluidsynth", *options, *fonts, midi], check=True, capture_output=True)
    midi.unlink()


if __name__ == "__main__":
    *fonts, out = sys.argv[1:]
    rng = np.random.default_rng(0)
    for number in range(PIECES):
        tempo = int(rng.integers(300, 650))
        render(piece(rng), tempo, fonts, Path(out, "music", f"{number}.flac"))
    for number, (bank, program) in enumerate(EFFECTS * 3):
        notes = [(at * 960, 900, int(rng.integers(52, 68)), 110) for at in range(4)]
        render([part(0, program, bank, notes)], 480, fonts, Path(out, "effects", f"{number}.flac"))

"""Train the mel decoder of `resynth --from alignment` on English corpora, aligned here.

    python examples/train_mel_decoder.py vocoder_decoder.safetensors LibriSpeech/train-clean-5 ...

The model card in aligncli/pretrained names the data and the steps behind the shipped weights.
"""

import argparse
import random
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from fitting import fit
from torch import Tensor

from aligncli.aligner import Aligner
from aligncli.alignment import Alignment
from aligncli.corpus import Audio, Recording, Utterance, read_corpus
from aligncli.vocoder.decoder import Decoder, DecoderConfig
from aligncli.vocoder.pitch import PitchTracker
from aligncli.vocoder.track import NOISE_CODE, PAUSE_CODE, Track
from aligncli.vocoder.voice import Voice, measure_voices

EXCERPTS, PHONES = 16, 36  # per batch, and per excerpt
NARROWBAND = 0.04  # the share of examples cut to 4 kHz, for telephone speech
STRESSLESS = 0.1  # the share without stress digits, for other aligners' labels


class Example(NamedTuple):
    track: Track
    voice: Voice
    mel: Tensor  # [frames, bands], in float16 to save memory
    pitch: Tensor  # [frames, 2]


def utterances(corpus: Path) -> list[Utterance]:
    return [u for r in read_corpus(corpus) if isinstance(r, Recording) for u in r.utterances]


def examples(chosen: Iterable[Utterance], aligner: Aligner) -> Iterator[Example]:
    tracker, left = PitchTracker(Decoder.transform), iter(chosen)
    while batch := list(islice(left, 16)):
        rate = tracker.transform.rate
        pairs = [(Audio.from_samples(u.open_audio().read(rate), rate), u.text) for u in batch]
        for (audio, _), alignment in zip(pairs, aligner.align_batch(pairs), strict=True):
            if isinstance(alignment, Alignment) and alignment.phones:
                yield example(audio, alignment, tracker)


def example(audio: Audio, alignment: Alignment, tracker: PitchTracker) -> Example:
    if random.random() < NARROWBAND:
        audio = Audio.from_samples(audio.read(8000), 8000)
    mel = torch.cat(
        list(tracker.transform.stream(audio.blocks(tracker.transform.rate), chunk=10_000))
    )
    intervals = [(phone.start, phone.end, phone.label) for phone in alignment.phones]
    track = Track.of(intervals, len(mel), tracker.transform.frame_rate)
    return Example(track, *measure_voices([mel], [track], tracker), mel.half(), tracker(mel))


def joined(chosen: list[Example]) -> tuple[Example, Tensor]:
    """An excerpt of each, end to end, and how much each frame counts in the loss."""
    tracks, voices, frames, at = [], [], [], 0
    for track, voice, mel, pitch in chosen:
        first = max(0, random.randrange(-PHONES // 2, max(1, len(track.phones) - PHONES // 2)))
        part, start = track.part(first, first + PHONES)
        length = int(part.ends[-1])
        weights = torch.where(part.phones == PAUSE_CODE, 0.3, (part.phones != NOISE_CODE).float())
        weights[[0, -1]] *= part.phones[[0, -1]] == PAUSE_CODE  # they lack their real context
        tracks.append((part.phones, part.stresses * (random.random() > STRESSLESS), part.ends + at))
        voices.append([field.expand(len(part.phones), -1) for field in voice])
        span = slice(start, start + length)
        frames.append((mel[span].float(), pitch[span], weights[part.phone_indices(0, length)]))
        at += length
    track, voice, (mel, pitch, weights) = (
        map(torch.cat, zip(*parts, strict=True)) for parts in (tracks, voices, frames)
    )
    return Example(Track(*track), Voice(*voice), mel, pitch), weights


def train(data: list[Example], steps: int, out: Path) -> None:
    decoder = Decoder(DecoderConfig())
    lengths = [len(example.track.phones) for example in data]

    def loss() -> Tensor:
        (track, voice, mel, pitch), weights = joined(random.choices(data, lengths, k=EXCERPTS))
        prediction, (step, voicing) = decoder(track, voice, 0, len(mel)), pitch.T
        made = prediction.mel(decoder.tracker.combs[step.long()])
        spectral = F.smooth_l1_loss(made, mel, reduction="none", beta=0.5).mean(1)
        melodic = voicing * (prediction.pitch - step).abs() / 200
        return (spectral + melodic) @ weights / weights.sum()

    fit(decoder, loss, steps, 3e-3, out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--steps", type=int, default=3000)
    args = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    aligner = Aligner.load()
    data = [e for corpus in args.corpora for e in examples(utterances(corpus), aligner)]
    train(data, args.steps, args.out)

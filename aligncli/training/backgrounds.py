"""Sounds that are not the transcript's speech: noise, music, babble, room tone and bangs.

Babble and room tone are made from the corpus, and music is synthesised, so a run needs no other
audio. A recipe may add recordings.
"""

from collections.abc import Sequence
from functools import reduce
from pathlib import Path

import numpy as np
import torch

from aligncli.acoustic.features import SUBFRAME_RATE, FeatureExtractor, to_power
from aligncli.corpus import Audio
from aligncli.threads import ordered_map
from aligncli.training.effects import Effects, decibels
from aligncli.training.music import synthesise_music
from aligncli.training.sampling import Rng
from aligncli.training.training_set import TrainingSet

CLIP_SECONDS = 6
BABBLE_WEIGHT = 4  # times that of another kind, since it is the hardest to tell from speech
ROOM_PIECE = SUBFRAME_RATE // 4  # longer than a stop's closure
ROOM_BELOW_SPEECH = 25  # decibels: a piece with anything louder may hold a soft phone


class Backgrounds:
    def __init__(
        self,
        features: FeatureExtractor,
        effects: Effects,
        data: TrainingSet,
        numbers: Sequence[int],
    ) -> None:
        self.effects, rate = effects, features.config.sample_rate
        settings, rng = data.settings, np.random.default_rng(data.settings.seed)
        clips = int(np.clip(40 * data.hours, 24, 600))  # a longer run needs more variety

        def music() -> torch.Tensor:
            return features(synthesise_music(CLIP_SECONDS, rate, rng)).mels.half()

        def recorded(path: Path) -> torch.Tensor:
            """Without the digital silence that pads a short sound."""
            blocks = features.blocks(Audio.open(path).blocks(rate), context=0)
            mels = torch.cat([block.mels for block in blocks])
            return mels[: int((mels.amax(1) > 0).nonzero().max()) + 1].half()

        def speech() -> torch.Tensor:
            return to_power(data.cache.mels(data.cache[rng.choice(numbers)]))

        def babble() -> torch.Tensor:
            """Of so many voices that no word stands out."""
            length = CLIP_SECONDS * SUBFRAME_RATE
            voices = [_looped(speech(), length, rng) for _ in range(rng.integers(4, 10))]
            return reduce(
                lambda mixed, x: effects.mix(mixed, x / x.mean(), rng), voices, voices[0] * 0
            )

        rooms = [tone for _ in range(3 * clips) if len(tone := _room_tone(speech(), rng))]
        # Each kind is a list of log mels.
        kinds = [
            [music() for _ in range(min(clips, 200))],
            *[[features.log_mels(babble()).half() for _ in range(2 * clips)]] * BABBLE_WEIGHT,
            [features.log_mels(tone).half() for tone in rooms],
            *(list(ordered_map(recorded, paths, settings.threads)) for paths in settings.sounds),
        ]
        self.kinds = [kind for kind in kinds if kind]

    def draw(self, length: int, rng: Rng) -> torch.Tensor:
        """Mel power [length, bands], with a mean of 1."""
        if rng.random() < 0.25:
            power = self.effects.noise(length, rng)
        else:
            kind = self.kinds[rng.integers(len(self.kinds))]
            # Another tempo, pitch and timbre make each clip go further.
            source = max(2, round(length * np.exp(rng.normal(0, 0.15))))
            mels = _looped(kind[rng.integers(len(kind))], source, rng).float()
            mels = mels[np.linspace(0, source - 1, length).round().astype(int)]
            mels = self.effects.warp(mels, np.exp(rng.normal(0, 0.15)))
            power = to_power(mels + self.effects.curve(5, rng) * rng.uniform(0, 0.4))
        return power / power.mean()

    def bang(self, length: int, rng: Rng) -> torch.Tensor:
        """A knock, a thud or a burst of noise somewhere in silence, with a peak of about 1."""
        seconds = (np.arange(length) - rng.integers(length)) / SUBFRAME_RATE
        held, decay = rng.choice([0, rng.uniform(0, 0.6)]), 10 ** rng.uniform(-2.3, -0.8)
        envelope = (seconds >= 0) * np.exp(-(seconds - held).clip(0) / decay)
        noise = self.effects.noise(length, rng)
        return noise / noise.mean() * torch.from_numpy(envelope).float()[:, None]


def _looped(rows: torch.Tensor, length: int, rng: Rng) -> torch.Tensor:
    return rows[(rng.integers(len(rows)) + np.arange(length)) % len(rows)]


def _room_tone(power: torch.Tensor, rng: Rng) -> torch.Tensor:
    """An utterance's quiet stretches, breaths included, end to end. There may be none."""
    pieces = power[: len(power) // ROOM_PIECE * ROOM_PIECE].unflatten(0, (-1, ROOM_PIECE))
    quiet = pieces[pieces.sum(2).amax(1) < decibels(-ROOM_BELOW_SPEECH)]
    return quiet[rng.permutation(len(quiet))].flatten(0, 1)

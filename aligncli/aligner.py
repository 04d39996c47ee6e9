"""The pipeline: words and audio in, an alignment out."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import torch

from aligncli.acoustic.encoder import DISTANCES, Distance
from aligncli.acoustic.hearing import LONGEST_BLOCK, Block
from aligncli.acoustic.inventory import PAUSE, STATES
from aligncli.acoustic.mels import FRAME_RATE, SAMPLE_RATE
from aligncli.acoustic.model import Model, choose_device
from aligncli.acoustic.model_file import BUNDLED, load_model, model_bytes
from aligncli.acoustic.prior import beta_binomial_prior
from aligncli.alignment import Alignment
from aligncli.corpus import Audio
from aligncli.errors import InputError, SetupError
from aligncli.matching.assembly import assemble
from aligncli.matching.cutting import Piece
from aligncli.matching.graph import FIRST_KEY, Variants, check_fit
from aligncli.matching.matcher import Matcher
from aligncli.text import Lexicon, Pronunciation, Word, read_dictionary
from aligncli.threads import one_torch_thread

Text = str | Sequence[str]
# Frames in one pass through the network: few enough for a core's cache, or enough to fill a GPU.
BATCH_FRAMES = {"cpu": 2_500, "cuda": 200_000}


class _Job(NamedTuple):
    place: int  # in the caller's batch
    words: list[Word]
    text: list[Variants]
    duration: float
    mels: torch.Tensor
    loudness: np.ndarray


class Aligner:
    """Load it once with `Aligner.load`, then align any number of recordings."""

    def __init__(
        self,
        model: Model,
        entries: dict[str, tuple[Pronunciation, ...]] | None = None,
        distance: Distance | None = None,
        variants: Literal["dictionary", "first"] = "dictionary",
        prior_weight: float = 0.0,
        threads: int | None = None,
    ) -> None:
        if distance not in (None, *DISTANCES):
            raise SetupError(f"the distance must be l2 or cosine, not {distance!r}")
        if variants not in ("dictionary", "first"):
            raise SetupError(f"the variants must be dictionary or first, not {variants!r}")
        if not 0 <= prior_weight < math.inf:
            raise SetupError(f"the prior's weight must be 0 or more, not {prior_weight}")
        config = model.config
        self.model, self.variants, self.entries = model, variants, entries or {}
        self.lexicon = Lexicon(
            config.spelling, {**config.dictionary, **self.entries}, config.phones
        )
        self.matcher = Matcher(model, distance or config.distance, prior_weight)
        self.threads = threads or torch.get_num_threads()  # within one long recording

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        *,
        dictionary: str | Path | None = None,
        distance: Distance | None = None,
        device: Literal["auto", "cpu", "cuda"] = "auto",
        variants: Literal["dictionary", "first"] = "dictionary",
        prior_weight: float = 0.0,
        threads: int | None = None,
    ) -> "Aligner":
        """The options are those of `aligncli align`. Raises `SetupError` if one is wrong."""
        entries = None if dictionary is None else read_dictionary(dictionary)
        loaded = load_model(BUNDLED if model is None else Path(model)).to(choose_device(device))
        return cls(loaded, entries, distance, variants, prior_weight, threads)

    @property
    def device(self) -> torch.device:
        return self.model.device

    @cached_property
    def fingerprint(self) -> str:
        """Differs between two aligners if their results can."""
        options = self.entries, self.variants, self.matcher.distance, self.matcher.prior_weight
        return hashlib.sha256(model_bytes(self.model) + ascii(options).encode()).hexdigest()

    def align(
        self, audio: str | Path | Audio | np.ndarray, text: Text, sample_rate: int | None = None
    ) -> Alignment:
        """Align a file, or samples at `sample_rate`, with a transcript or a front end's tokens.

        Raises `InputError`, with the cause, if either cannot be used or they do not match.
        """
        if isinstance(audio, str | Path):
            audio = Audio.open(audio)
        elif not isinstance(audio, Audio):
            if sample_rate is None:
                raise InputError("samples need a sample_rate")
            audio = Audio.from_samples(audio, sample_rate)
        (result,) = self.align_batch([(audio, text)])
        if isinstance(result, InputError):
            raise result
        return result

    def align_batch(self, pairs: Iterable[tuple[Audio, Text]]) -> list[Alignment | InputError]:
        """What `align` gives or raises for each pair, in order, but faster."""
        results: dict[int, Alignment | InputError] = {}
        waiting: list[_Job] = []
        for place, (audio, text) in enumerate(pairs):
            try:
                words = self.lexicon.words(text)
                if any(word.guessed for word in words) and not any(w.pronunciations for w in words):
                    raise InputError(
                        "the model cannot pronounce any of its words: list them in a --dictionary, "
                        "or make a model for this language with `aligncli train --letters`"
                    )
                numbered = self.numbered(words)
                check_fit(numbered, audio.duration)
                if audio.duration * FRAME_RATE > LONGEST_BLOCK:
                    results[place] = self._align_long(audio, words, numbered)
                else:
                    waiting.append(_Job(place, words, numbered, audio.duration, *self._mels(audio)))
            except InputError as error:
                results[place] = error
            if sum(len(job.loudness) for job in waiting) >= BATCH_FRAMES[self.device.type]:
                results |= self._align_short(waiting)
                waiting = []
        results |= self._align_short(waiting) if waiting else {}
        return [results[place] for place in range(len(results))]

    def numbered(self, words: Sequence[Word]) -> list[Variants]:
        """The pronunciations that the audio may pick among, as the model's phone numbers."""
        number, first = self.model.inventory.number, self.variants == "first"
        return [number(word.pronunciations[: word.readings if first else None]) for word in words]

    def attention(self, audio: Audio, phones: Sequence[str]) -> np.ndarray:
        """[10 ms frames, phones]: the soft attention, prior included. Other labels are pauses."""
        heard = self.model.hear_one(self._mels(audio)[0])
        scores = self.matcher.scores(heard, self.model.encoder.units())
        by_phone = scores[:, FIRST_KEY:].reshape(len(scores), -1, STATES).logsumexp(2).cpu()
        numbers = [self.model.inventory.numbers.get(phone, PAUSE) for phone in phones]
        return (
            (by_phone[:, numbers] + beta_binomial_prior(len(scores), len(phones)))
            .softmax(1)
            .numpy()
        )

    def _mels(self, audio: Audio) -> tuple[torch.Tensor, np.ndarray]:
        return Block(audio.read(SAMPLE_RATE), slice(None)).mels(self.device)

    def _align_short(self, jobs: Sequence[_Job]) -> dict[int, Alignment | InputError]:
        heard, spans = self.model.hear([job.mels for job in jobs])
        matches = self.matcher.match(heard, spans, [job.text for job in jobs])
        results: dict[int, Alignment | InputError] = {}
        for job, match in zip(jobs, matches, strict=True):
            whole = [(Piece(range(len(job.loudness)), range(len(job.words))), match)]
            labels = self.model.inventory.labels
            try:
                results[job.place] = assemble(job.words, labels, whole, job.loudness, job.duration)
            except InputError as error:
                results[job.place] = error
        return results

    def _align_long(self, audio: Audio, words: list[Word], text: list[Variants]) -> Alignment:
        from aligncli.matching.long import match_long

        with one_torch_thread():
            matches, loudness = match_long(
                self.matcher, audio.blocks(SAMPLE_RATE), text, self.threads
            )
        return assemble(words, self.model.inventory.labels, matches, loudness, audio.duration)

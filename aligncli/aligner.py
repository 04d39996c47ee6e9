"""The pipeline: words and audio in, an alignment out."""

import hashlib
import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import torch

from aligncli.acoustic.device import choose_device
from aligncli.acoustic.encoder import DISTANCES, Distance
from aligncli.acoustic.features import FRAME_RATE, LONGEST_BLOCK
from aligncli.acoustic.inventory import PAUSE, Group
from aligncli.acoustic.model import Model
from aligncli.acoustic.model_file import BUNDLED, load_model, model_bytes
from aligncli.alignment import Alignment
from aligncli.corpus import Audio
from aligncli.errors import InputError, SetupError
from aligncli.matching.assembly import assemble
from aligncli.matching.attention import soft_attention
from aligncli.matching.cutting import MAX_WORDS, Piece
from aligncli.matching.matcher import Match, Matcher
from aligncli.matching.mismatch import MismatchError, check_match
from aligncli.matching.viterbi import NoPathError
from aligncli.matching.words import NumberedText, WordNumbering, check_fit, group_of
from aligncli.text import Labels, Lexicon, Pronunciation, looks_foreign, read_dictionary
from aligncli.text.languages import ENGLISH
from aligncli.threads import one_torch_thread

Text = str | Sequence[str]
# Frames aligned together: enough to outweigh each step's overhead, or to fill a GPU.
BATCH_FRAMES = {"cpu": 6_000, "cuda": 50_000}


class _Job(NamedTuple):
    place: int  # in the caller's batch
    transcript: NumberedText
    duration: float
    samples: np.ndarray
    as_english: Text  # its text, if that is read as English because no language was named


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
        language: str | None = None,
        phones: Labels = "arpabet",
        exact: bool = False,
    ) -> None:
        if distance not in (None, *DISTANCES):
            raise SetupError(f"the distance must be l2 or cosine, not {distance!r}")
        if variants not in ("dictionary", "first"):
            raise SetupError(f"the variants must be dictionary or first, not {variants!r}")
        if not 0 <= prior_weight < math.inf:
            raise SetupError(f"the prior's weight must be 0 or more, not {prior_weight}")
        config = model.config
        self.model, self.language = model, language or config.language
        self._options = {  # in the order of the parameters
            "entries": entries,
            "distance": distance or config.distance,
            "variants": variants,
            "prior_weight": prior_weight,
            "threads": threads,
            "language": self.language,
            "phones": phones,
            "exact": exact,
        }
        dictionary = {**config.dictionary, **(entries or {})}
        self.lexicon = Lexicon(config.spelling, dictionary, config.phones, self.language, phones)
        self._read = WordNumbering(self.lexicon, model.inventory, variants == "first")
        self.matcher = Matcher(model, distance or config.distance, prior_weight, exact=exact)
        self.threads = threads or torch.get_num_threads()  # within one long recording

    @classmethod
    def load(
        cls,
        model: str | Path | None = None,
        *,
        language: str | None = None,
        dictionary: str | Path | None = None,
        phones: Labels = "arpabet",
        exact: bool = False,
        distance: Distance | None = None,
        device: Literal["auto", "cpu", "cuda"] = "auto",
        variants: Literal["dictionary", "first"] = "dictionary",
        prior_weight: float = 0.0,
        threads: int | None = None,
    ) -> "Aligner":
        """The options are those of `aligncli align`. Raises `SetupError` if one is wrong.

        Here `auto` is the CPU: a GPU takes seconds to start, and no one knows what is to come.
        """
        entries = None if dictionary is None else read_dictionary(dictionary)
        loaded = load_model(BUNDLED if model is None else Path(model))
        loaded.to(choose_device("cpu" if device == "auto" else device))
        return cls(
            loaded, entries, distance, variants, prior_weight, threads, language, phones, exact
        )

    def __reduce__(self) -> tuple:
        """Pickles the model and the options. Caches and text libraries start afresh."""
        return type(self), (self.model, *self._options.values())

    @property
    def device(self) -> torch.device:
        return self.model.device

    @cached_property
    def fingerprint(self) -> str:
        """Differs between two aligners if their results can."""
        options = self._options | {"threads": None}
        return hashlib.sha256(model_bytes(self.model) + ascii(options).encode()).hexdigest()

    def align(
        self,
        audio: str | Path | Audio | np.ndarray,
        text: Text,
        sample_rate: int | None = None,
        language: str | None = None,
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
        (result,) = self.align_batch([(audio, text, language)])
        if isinstance(result, InputError):
            raise result
        return result

    def align_batch(
        self, pairs: Iterable[tuple[Audio, Text] | tuple[Audio, Text, str | None]]
    ) -> list[Alignment | InputError]:
        """What `align` gives or raises for each audio, text and optional language, but faster."""
        results: dict[int, Alignment | InputError] = {}
        waiting: dict[Group, list[_Job]] = {group: [] for group in self.model.inventory.groups}
        as_english: list[Text] = []  # each text, if it is read as English because none was named
        for place, (audio, text, *language) in enumerate(pairs):
            as_english.append("" if any(language) or self.language != ENGLISH else text)
            try:
                transcript = self._transcript(text, language[0] if language else None, audio)
                is_long = audio.duration * FRAME_RATE > LONGEST_BLOCK
                if is_long or len(transcript.models) > MAX_WORDS:
                    results[place] = self._align_long(audio, transcript)
                else:
                    jobs = waiting[group_of(transcript.models, self.model.inventory)]
                    samples = self._samples(audio)
                    jobs.append(_Job(place, transcript, audio.duration, samples, as_english[-1]))
            except InputError as error:
                results[place] = error
            for jobs in waiting.values():
                if sum(x.duration for x in jobs) * FRAME_RATE >= BATCH_FRAMES[self.device.type]:
                    results |= self._align_short(jobs)
                    jobs.clear()
        for jobs in filter(None, waiting.values()):
            results |= self._align_short(jobs)
        return [_with_hint(results[place], text) for place, text in enumerate(as_english)]

    def attention(
        self, audio: Audio, phones: Sequence[str], language: str | None = None
    ) -> np.ndarray:
        """[10 ms frames, phones]. A label that the model has no phone for counts as a pause."""
        labels = [self._numbers(label, language) for label in phones]
        return soft_attention(self.matcher, self.model.features(self._samples(audio)).mels, labels)

    def _numbers(self, label: str, language: str | None) -> list[int]:
        with suppress(InputError, KeyError):
            known = self.model.inventory.numbers
            return [known[phone] for phone in self.lexicon.model_phones(label, language)] or [PAUSE]
        return [PAUSE]

    def _transcript(self, text: Text, language: str | None, audio: Audio) -> NumberedText:
        transcript = self._read(text, language)
        if transcript.models and not any(word.variants for word in transcript.models):
            raise InputError(
                "none of its words can be pronounced: name its language with --language, list them "
                "in a --dictionary, or make a model for them with `aligncli train --letters`"
            )
        # Unless they are taken on trust, words for which there is no time are simply unspoken.
        check_fit(transcript.models if self.matcher.exact else (), audio.duration, hurried=True)
        return transcript

    def _samples(self, audio: Audio) -> np.ndarray:
        return audio.read(self.model.config.features.sample_rate)

    @torch.inference_mode()
    def _align_short(self, jobs: Sequence[_Job]) -> dict[int, Alignment | InputError]:
        features = self.model.features.batch([job.samples for job in jobs])
        encoded, spans = self.model.encode([own.mels for own in features])
        try:
            matches = self.matcher.match(encoded, spans, [job.transcript.models for job in jobs])
        except NoPathError as error:
            if len(jobs) == 1:
                return {jobs[0].place: error}
            return {place: x for job in jobs for place, x in self._align_short([job]).items()}
        results: dict[int, Alignment | InputError] = {}
        for job, match, span, (*_, loudness) in zip(jobs, matches, spans, features, strict=True):
            try:
                results[job.place] = self._checked(job.transcript, _whole(job, match, loudness))
            except MismatchError as error:
                own, words = encoded[slice(*span)], job.transcript.models
                # Another language's text beats chance too, but it needs the hint and not times.
                is_foreign = _is_foreign(job.as_english)
                forced = None if is_foreign else self.matcher.poor_reading(own, words)
                results[job.place] = _whole(job, forced, loudness) if forced else error
        return results

    def _align_long(self, audio: Audio, transcript: NumberedText) -> Alignment:
        from aligncli.matching.long import match_long

        chunks = audio.blocks(self.model.config.features.sample_rate)
        with one_torch_thread():
            matches, loudness = match_long(self.matcher, chunks, transcript.models, self.threads)
        return self._checked(transcript, assemble(transcript, matches, loudness, audio.duration))

    def _checked(self, transcript: NumberedText, alignment: Alignment) -> Alignment:
        if not self.matcher.exact:
            check_match(alignment, transcript.words)
        return alignment


def _whole(job: _Job, match: Match, loudness: np.ndarray) -> Alignment:
    piece = Piece(range(len(loudness)), range(len(job.transcript.models)))
    return assemble(job.transcript, [(piece, match)], loudness, job.duration)


def _is_foreign(text: Text) -> bool:
    return isinstance(text, str) and looks_foreign(text)


def _with_hint(result: Alignment | InputError, text: Text) -> Alignment | InputError:
    if isinstance(result, MismatchError) and _is_foreign(text):
        return MismatchError(f"{result}. It does not look like English: name its --language")
    return result

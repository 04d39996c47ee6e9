"""Reads a corpus into the feature cache. What cannot be used is skipped, and listed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import torch

from aligncli.acoustic.device import choose_device
from aligncli.acoustic.features import FRAME_RATE, SUBFRAMES
from aligncli.acoustic.inventory import Units
from aligncli.acoustic.model import Model
from aligncli.corpus import Failure, Input, Recording, Utterance
from aligncli.errors import InputError, SetupError
from aligncli.files import fingerprint
from aligncli.matching.words import WordNumbering, check_fit
from aligncli.text import Lexicon
from aligncli.threads import one_torch_thread, ordered_map
from aligncli.training.cache import MAX_EXAMPLE, Example, FeatureCache, cache_folder
from aligncli.training.pieces import pieces
from aligncli.training.settings import Settings

CONTEXT = 2  # frames around a block of a long recording, enough for the window of the mels


class TrainingSet:
    cache: FeatureCache  # once it has been read

    def __init__(self, folder: Path, inputs: Sequence[Input], settings: Settings) -> None:
        self.folder, self.settings, self.utterances = folder, settings, _utterances(inputs)
        self.failures = [item for item in inputs if isinstance(item, Failure)]
        self.short: list[int] = []  # the numbers of the examples that fit in a batch
        self.long: list[int] = []
        self.hours, self.device = 0.0, choose_device(settings.device)

    def phones(self, lexicon: Lexicon) -> set[str]:
        """Those that its transcripts use."""
        used: set[tuple[str, str | None]] = set()
        for utterance in self.utterances:
            try:
                words = lexicon.words(utterance.text, utterance.language)
            except InputError:  # `read` will list it
                continue
            labels = (label for word in words for x in word.pronunciations for label in x)
            used.update((label, utterance.language) for label in labels)
        return {
            phone for label, language in used for phone in lexicon.model_phones(label, language)
        }

    def read(self, model: Model) -> None:
        """Store each utterance as the example of its number, in the model's features and phones."""
        config = model.config
        lexicon = Lexicon(config.spelling, config.dictionary, config.phones, config.language)
        read_text = WordNumbering(lexicon, model.inventory)
        cache = self.cache = FeatureCache(self.folder, config.features.bands)

        def store(number: int) -> int | Failure:
            if number in cache:
                return cache[number].frames
            utterance = self.utterances[number]
            try:
                words = read_text(utterance.text, utterance.language).models
                audio = utterance.open_audio()
                check_fit(words, audio.duration)
                if not any(word.variants for word in words):
                    raise InputError("none of its words has a pronunciation")
                blocks = model.features.blocks(audio.blocks(config.features.sample_rate), CONTEXT)
                mels = (block.mels.unflatten(0, (-1, SUBFRAMES))[block.own] for block in blocks)
                frames = cache.write_mels(number, mels)
            except InputError as error:
                return Failure(utterance.id, str(error))
            cache[number] = Example(utterance.id, number, 0, frames, words)
            return frames

        numbers = range(len(self.utterances))
        for number, frames in enumerate(ordered_map(store, numbers, self.settings.threads)):
            self.settings.report("Reading", number + 1, len(numbers))
            if isinstance(frames, Failure):
                self.failures.append(frames)
            else:
                (self.short if frames <= MAX_EXAMPLE else self.long).append(number)
                self.hours += frames / FRAME_RATE / 3600
        self.require(self.short + self.long)

    def require(self, numbers: Sequence[int]) -> None:
        if not numbers:
            causes = "".join(f"\n{failure.id}: {failure.cause}" for failure in self.failures[:5])
            raise SetupError(f"the corpus has nothing to learn from{causes}")

    def cut(self, model: Model, scores: Callable[[torch.Tensor, Units], torch.Tensor]) -> list[int]:
        """The short examples, and the long ones' pieces, which replace any earlier pieces."""

        def cut_one(number: int) -> list[Example]:
            return list(pieces(self.cache[number], self.cache, model, scores))

        numbers: list[int] = []
        for done, found in enumerate(ordered_map(cut_one, self.long, self.settings.threads), 1):
            self.settings.report("Cutting long recordings", done, len(self.long))
            for piece in found:
                numbers.append(len(self.utterances) + len(numbers))
                self.cache[numbers[-1]] = piece
        self.require(self.short + numbers)
        return self.short + numbers


@contextmanager
def open_training_set(
    out: Path, corpus: Iterable[Input], settings: Settings, job: object
) -> Iterator[TrainingSet]:
    """Cached beside `out`, and resumed only for the same audio, text, settings and `job`."""
    if out.is_dir():
        raise SetupError(f"{out} is a folder: give the path of the model file to write")
    inputs = list(corpus)
    versions = fingerprint(*(fingerprint(u, _version(u.audio_path)) for u in _utterances(inputs)))
    name = fingerprint(versions, job, settings.seed, settings.effort, settings.sounds)
    with cache_folder(out, name) as folder, one_torch_thread(), torch.random.fork_rng([]):
        torch.manual_seed(settings.seed)
        yield TrainingSet(folder, inputs, settings)


def _utterances(inputs: Iterable[Input]) -> list[Utterance]:
    return [u for item in inputs if isinstance(item, Recording) for u in item.utterances]


def _version(path: Path) -> tuple[int, int] | None:
    return (path.stat().st_size, path.stat().st_mtime_ns) if path.exists() else None

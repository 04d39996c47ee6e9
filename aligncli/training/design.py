"""From what the user asks of `train`, and the corpus, to the new model's config."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from aligncli.acoustic.encoder import PRESETS, Distance, EncoderConfig
from aligncli.acoustic.model import Model, ModelConfig
from aligncli.errors import InputError
from aligncli.text import ARPABET, Lexicon, Pronunciation, Spelling
from aligncli.text.ipa import ENGLISH_PHONES, SHORT_PAUSE
from aligncli.text.languages import ENGLISH, find_language
from aligncli.text.phones import NOISES, PAUSES
from aligncli.training.training_set import TrainingSet


@dataclass(frozen=True)
class Design:
    """The model to make."""

    letters: bool = False
    entries: Mapping[str, tuple[Pronunciation, ...]] = field(default_factory=dict)
    language: str | None = None
    distance: Distance = "l2"
    encoder: EncoderConfig = PRESETS["residual"]  # where there is no base model to give it
    origin: str = ""


def model_config(design: Design, data: TrainingSet, base: Model | None) -> ModelConfig:
    named = {utterance.language or design.language for utterance in data.utterances}
    spelling, entries = _spelling(design, data), dict(design.entries)
    language = design.language or (next(iter(named)) if len(named) == 1 else None) or ENGLISH
    if base and base.config.spelling != "ipa" and not design.letters:  # the user's own model
        spelling, entries = base.config.spelling, {**base.config.dictionary, **entries}
    phones = set(base.config.phones if base and base.config.spelling == spelling else ())
    if not (phones and spelling == "ipa"):  # which has a nearest phone for any other
        phones |= data.phones(Lexicon(spelling, entries, None, language))
        phones |= set(ARPABET if spelling == "english" else ())
    codes = _codes(named) if spelling == "ipa" else set()
    if ENGLISH in codes:
        phones |= {*ENGLISH_PHONES, SHORT_PAUSE}
    return ModelConfig(
        design.encoder,
        sorted(phones),
        spelling,
        design.distance,
        entries,
        language=language,
        languages=sorted(codes),
        origin=design.origin,
    )


def _spelling(design: Design, data: TrainingSet) -> Spelling:
    """A dictionary amends the `--language`, or English if it is in stressed ARPAbet."""
    if design.letters:
        return "letters"
    if design.language:
        return "ipa"
    used = {phone for variants in design.entries.values() for x in variants for phone in x}
    if used and not (used - NOISES - PAUSES <= {*ARPABET} and any(x[-1].isdigit() for x in used)):
        return "dictionary"
    # Only an inventory of labels as they are written can take in a front end's own tokens.
    has_tokens = any(not (isinstance(x.text, str) or x.language) for x in data.utterances)
    return "english" if has_tokens else "ipa"


def _codes(languages: Iterable[str | None]) -> set[str]:
    codes = set()
    for language in languages:
        with suppress(InputError):  # reading lists its utterances as failures
            codes.add(find_language(language or ENGLISH).code)
    return codes

"""Starts a model for other phones from one that has been trained."""

from collections.abc import Sequence
from dataclasses import replace

import torch

from aligncli.acoustic.inventory import PAUSE, base_phone
from aligncli.acoustic.model import Model, ModelConfig
from aligncli.text.ipa import Notation, notation_of, usual_phones
from aligncli.text.ipa.arpabet import SHORT_PAUSE, TO_IPA


def transfer(base: Model, config: ModelConfig) -> tuple[Model, float]:
    """The base's networks with the text side of `config`, and the share of phones recognised.

    Each phone starts as the mean of the base's phones that it usually stands for or, if those are
    unknown, of all of them.
    """
    text_side = {name: getattr(config, name) for name in _TEXT_SIDE}
    model = Model(replace(base.config, **text_side), base.features.filterbank)
    old, new = base.inventory, model.inventory
    notations: dict[str, Notation] = {
        "letters": "letters",
        "dictionary": notation_of(config.phones),
    }
    notation = notations.get(config.spelling)  # a front end's tokens may be in any, among ARPAbet

    def sources(label: str) -> Sequence[str]:
        if label == SHORT_PAUSE and label not in old.numbers:
            return [""]
        alike = config.spelling == base.config.spelling
        if alike or (label in TO_IPA and notation in (None, "arpabet")):
            if label in old.numbers:
                return [label]
            if found := [x for x in old.labels if base_phone(x) == base_phone(label)]:
                return [base_phone(label)] if base_phone(label) in found else found
        is_ipa = base.config.spelling == "ipa"
        return usual_phones(label, base.config.phones, notation) if is_ipa else ()

    # [new phones, old phones]; the last of each is the encoder's unknown neighbour.
    mixture = torch.zeros(len(new) + 1, len(old) + 1)
    mixture[PAUSE, PAUSE] = mixture[-1, -1] = 1
    for row, label in zip(mixture[1:], new.labels[1:], strict=False):
        row[[old.numbers[source] for source in sources(label)]] = 1
    unknown = ~mixture.any(1)
    mixture[unknown, 1:-1] = 1
    mixture /= mixture.sum(1, keepdim=True)
    members = torch.nn.functional.one_hot(model.encoder.bases).T.float()
    by_base = (members / members.sum(1, keepdim=True)) @ mixture

    encoder, refiner = base.encoder, base.refiner
    embeddings = encoder.base_embedding[encoder.bases] + encoder.phone_embedding
    own = {
        "encoder.base_embedding": by_base @ embeddings,
        "encoder.phone_embedding": (mixture - by_base[model.encoder.bases]) @ embeddings,
        "durations.by_phone": mixture[:-1, :-1] @ base.durations.by_phone,
        "refiner.before": by_base[:-1, :-1] @ refiner.before[encoder.bases[:-1]],
        "refiner.after": by_base[:-1, :-1] @ refiner.after[encoder.bases[:-1]],
    }
    model.load_state_dict(base.state_dict() | own)
    return model, 1 - float(unknown.sum()) / max(1, len(config.phones))


_TEXT_SIDE = (
    "phones",
    "base_phones",
    "spelling",
    "distance",
    "dictionary",
    "language",
    "languages",
    "origin",
)

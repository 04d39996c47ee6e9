"""Starts a model for other phones from one that has been trained."""

from dataclasses import replace

import torch

from aligncli.acoustic.inventory import PAUSE
from aligncli.acoustic.model import Model, ModelConfig
from aligncli.text.ipa import Notation, notation_of, usual_phones


def transfer(base: Model, config: ModelConfig) -> tuple[Model, float]:
    """The base's networks with the text side of `config`, and the share of phones recognised.

    Each phone starts as the mean of the base's phones that it usually stands for or, if those are
    unknown, of all of them.
    """
    text_side = {name: getattr(config, name) for name in _TEXT_SIDE}
    model = Model(replace(base.config, **text_side), base.features.filterbank)
    old, labels = base.inventory, model.inventory.base_labels
    notations: dict[str, Notation] = {
        "letters": "letters",
        "dictionary": notation_of(config.phones),
    }
    notation = notations.get(config.spelling)  # a front end's tokens may be in any, among ARPAbet
    # [new base phones, old phones]; the last of each is the encoder's unknown neighbour.
    mixture = torch.zeros(len(labels) + 1, len(old) + 1)
    mixture[PAUSE, PAUSE] = mixture[-1, -1] = 1
    for row, label in zip(mixture[1:], labels[1:], strict=False):
        if config.spelling == base.config.spelling:
            row[[n for n, own in enumerate(old.bases) if old.base_labels[own] == label]] = 1
        elif base.config.spelling == "ipa":
            row[[old.numbers[x] for x in usual_phones(label, base.config.phones, notation)]] = 1
    unknown = ~mixture.any(1)
    mixture[unknown, 1:-1] = 1
    mixture /= mixture.sum(1, keepdim=True)

    encoder, refiner = base.encoder, base.refiner
    embeddings = encoder.base_embedding[encoder.bases] + encoder.phone_embedding
    own = {
        "encoder.base_embedding": mixture @ embeddings,
        "encoder.phone_embedding": model.encoder.phone_embedding,
        "refiner.before": mixture[:-1, :-1] @ refiner.before[encoder.bases[:-1]],
        "refiner.after": mixture[:-1, :-1] @ refiner.after[encoder.bases[:-1]],
    }
    model.load_state_dict(base.state_dict() | own)
    return model, 1 - float(unknown.sum()) / max(1, len(labels) - 1)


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

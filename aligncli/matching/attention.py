"""The encoder's soft attention over a sequence of phones, for drawing."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch

from aligncli.acoustic.inventory import PAUSE, STATES
from aligncli.acoustic.prior import beta_binomial_prior
from aligncli.matching.graph import FIRST_KEY
from aligncli.matching.matcher import Matcher


def soft_attention(matcher: Matcher, mels: torch.Tensor, labels: Sequence[list[int]]) -> np.ndarray:
    """[frames, labels], from the scores and the prior that the matcher's search sees.

    Each label is one or more phone numbers. The pause competes too, so a row's sum is less than 1
    where nobody speaks.
    """
    model = matcher.model
    units = model.encoder.units(model.inventory.group_of(chain(*labels)))
    scores, places = matcher.mel_scores(mels, units), units.group.places
    by_phone = scores[:, FIRST_KEY:].reshape(len(scores), -1, STATES).logsumexp(2).cpu()
    columns = ([places[phone] for phone in phones] for phones in [*labels, [PAUSE]])
    logits = torch.stack([by_phone[:, own].amax(1) for own in columns], 1)
    if matcher.prior_weight and labels:
        prior = beta_binomial_prior(torch.ones(len(logits)), len(labels))
        logits[:, :-1] += matcher.prior_weight * prior
    return logits.softmax(1)[:, :-1].numpy()

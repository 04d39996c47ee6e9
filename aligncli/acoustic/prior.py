"""The attention prior: speech runs through its transcript at a roughly even rate."""

import torch


def beta_binomial_prior(frames: int, tokens: int, width: float = 1.0) -> torch.Tensor:
    """log BetaBinomial(k; tokens - 1, width * t, width * (frames + 1 - t)), as [frames, tokens]."""
    n = tokens - 1
    k = torch.arange(tokens, dtype=torch.float64)
    a = width * torch.arange(1, frames + 1, dtype=torch.float64)[:, None]
    # The terms that do not depend on k are left to the normalisation.
    logits = (
        (k + a).lgamma() + (n - k + a.flip(0)).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()
    )
    return logits.log_softmax(1).float()

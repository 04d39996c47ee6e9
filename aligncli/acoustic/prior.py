"""The attention prior: speech runs through its transcript at a roughly even rate."""

import torch


def beta_binomial_prior(clock: torch.Tensor, tokens: int, width: float = 1.0) -> torch.Tensor:
    """[frames, tokens]: log BetaBinomial(k; tokens - 1, width * t, width * (T + 1 - t)).

    `clock` [frames] is how much time each frame counts for. With ones, t is the frame's number
    from 1 and T the number of frames, as published. Zeros stop the clock, as for a pause.
    """
    n = tokens - 1
    k = torch.arange(tokens, dtype=torch.float64)
    ticks = clock.cpu().double()[:, None]
    elapsed = ticks.cumsum(0)
    a, b = width * (1 + elapsed - ticks), width * (1 + elapsed[-1] - elapsed)
    # The terms that do not depend on k are left to the normalisation.
    logits = (k + a).lgamma() + (n - k + b).lgamma() - (k + 1).lgamma() - (n - k + 1).lgamma()
    return logits.log_softmax(1).float().to(clock.device)

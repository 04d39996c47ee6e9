from itertools import product

import numpy as np
import pytest
import torch

from aligncli.acoustic.durations import (
    FINAL,
    INITIAL,
    MEDIAL,
    PENULTIMATE,
    PHRASE_PAUSE,
    DurationModel,
    frame_states,
    phrase_places,
)
from aligncli.acoustic.inventory import PAUSE, STATES
from aligncli.matching.graph import FIRST_KEY
from aligncli.matching.paths import Path
from aligncli.matching.resegmentation import HELD, REACH, SURE, max_marginals, resegment


@pytest.mark.parametrize("seed", range(40))
def test_max_marginals_are_those_of_brute_force(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 5)
    edges = np.r_[0, rng.integers(1, 14, count).cumsum()]
    reach = np.r_[0, rng.choice([0, 2, 5, REACH if count < 4 else 3], count - 1), 0]
    scores = rng.normal(size=(edges[-1] + 5, 9)).astype(np.float32)
    rows, columns = rng.permutation(len(scores))[: edges[-1]], rng.integers(9, size=(count, STATES))
    means, weights = rng.uniform(1, 3, count), rng.choice([0.0, 3.0], count)

    wanted = np.full((count + 1, 2 * REACH + 1), -np.inf)
    for shifts in map(np.array, product(*(range(-own, own + 1) for own in reach))):
        lengths = np.diff(edges + shifts)
        if (lengths >= np.diff(edges).clip(max=STATES)).all():
            total = scores[rows, columns[frame_states(edges + shifts, len(rows))]].sum()
            total -= (weights * (np.log(lengths) - means).clip(max=HELD) ** 2).sum()
            np.maximum.at(wanted, (range(count + 1), shifts + REACH), total)
    found = max_marginals(scores, rows, columns, edges, reach, means, weights)
    found += wanted.max() - found.max(1, keepdims=True)
    np.testing.assert_allclose(found, wanted, atol=1e-3)


def three_phones(model, lengths, evidence):
    """Resegments a path in which they have those lengths. Each really lasts 12 frames."""
    phones = np.array([model.inventory.numbers[label] for label in ("M", "AA", "N")])
    scores = evidence * torch.eye(3).repeat_interleave(12, 0).repeat_interleave(STATES, 1)
    scores = torch.nn.functional.pad(scores, (FIRST_KEY, 0))
    owners = np.arange(3).repeat(lengths)
    opens = np.diff(owners, prepend=-1) > 0
    path = Path(0 * owners, phones[owners], FIRST_KEY + STATES * owners, opens)
    path, margins = resegment(model, scores, np.arange(36), path, np.array([0, 3]))
    return np.diff(path.segments().edges), margins[1:-1]


def test_phones_that_are_heard_go_where_they_are_heard_and_are_sure_of_it(aligner):
    lengths, margins = three_phones(aligner.model, [3, 30, 3], evidence=30)
    assert lengths.tolist() == [12, 12, 12] and (margins == SURE).all()


def test_phones_that_noise_hides_share_the_time_and_are_unsure_of_it(aligner):
    lengths, margins = three_phones(aligner.model, [3, 30, 3], evidence=0)
    assert lengths.min() > 6 and (margins < SURE / 2).all()


def test_places_in_phrases_stop_at_pauses_and_at_the_ends_of_utterances():
    phones = np.array([PAUSE, 1, 1, PAUSE, 1, 1, 1, PAUSE, 1, 1, PAUSE, 1, PAUSE])
    frames = np.where(np.arange(13) == 7, PHRASE_PAUSE + 1, 3)
    places = phrase_places(phones, frames, np.array([0, 10, 13]))
    first = [INITIAL, MEDIAL, MEDIAL, PENULTIMATE, FINAL, INITIAL, MEDIAL]
    assert places[phones != PAUSE].tolist() == [*first, FINAL]


def test_durations_are_learned_and_an_unheard_phone_keeps_its_own():
    rng, model = np.random.default_rng(0), DurationModel(4)
    phones, places = rng.integers(3, size=20_000), rng.integers(4, size=20_000)
    means = np.log([5, 8, 13])[phones] + np.array([0, -0.2, 0.3, 0.5])[places]
    unheard = float(model.by_phone[3])
    model.fit(phones, places, np.exp(rng.normal(means, 0.2)))
    np.testing.assert_allclose(model.means(phones, places), means, atol=0.03)
    assert model.by_phone[3] == unheard

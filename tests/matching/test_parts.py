from itertools import combinations

import numpy as np
import pytest
import torch

from aligncli.acoustic.costs import SearchCosts
from aligncli.acoustic.inventory import PAUSE, STATES, Inventory, Units
from aligncli.alignment import UNTRANSCRIBED, AlignedWord, Phone
from aligncli.matching.anchors import _longest_rising, find_anchors
from aligncli.matching.graph import FILLER_KEY, FIRST_KEY, SILENCE, build_graph
from aligncli.matching.other_sounds import add_other_sounds
from aligncli.matching.refinement import MIN_SEGMENT, shift_edges
from aligncli.matching.viterbi import NoPathError, viterbi
from aligncli.matching.words import WordModel
from aligncli.text.ipa import ENGLISH_PHONES, SHORT_PAUSE


@pytest.mark.parametrize("radius", [0, 1])
def test_a_planted_reading_is_found_with_its_variants_pauses_and_skips(radius):
    rng, inventory = np.random.default_rng(radius), Inventory([f"p{n}x" for n in range(400)])
    for _ in range(40):
        phones = iter(rng.permutation(400) + 1)
        words = [
            tuple(
                tuple(int(next(phones)) for _ in range(rng.integers(1, 4)))
                for _ in range(rng.integers(1, 4))
            )
            for _ in range(rng.integers(1, 40))
        ]
        units = Units(inventory.groups[0], radius)
        graph = build_graph(list(map(WordModel, words)), units, SearchCosts(), exact=False)
        first, last = np.sort(rng.integers(len(words) + 1, size=2))
        planted = []  # each frame's word and unit; the pauses leave time for a skip
        for index in [*range(first), None, *range(last, len(words))]:
            if index is None or rng.random() < 0.3:
                planted += [(SILENCE, PAUSE, 20)]
            if index is not None:
                planted += [
                    (index, unit, 2)
                    for unit in units.of(words[index][rng.integers(len(words[index]))])
                ]
        indices, keys = np.array(
            [
                (word, FIRST_KEY + unit * STATES + state)
                for word, unit, n in planted
                for state in range(STATES)
                for _ in range(n)
            ]
        ).T
        scores = torch.full((len(keys), FIRST_KEY + len(units.numbers) * STATES), -50.0)
        scores[range(len(keys)), keys] = 0
        scores[indices == SILENCE, FILLER_KEY] = -10

        (path,) = viterbi(scores, [(0, len(keys))], [graph])

        assert np.maximum(path.word_indices, SILENCE).tolist() == indices.tolist()
        assert path.keys[indices >= 0].tolist() == keys[indices >= 0].tolist()


def test_a_short_pause_is_found_only_where_its_junction_allows_it():
    inventory = Inventory([SHORT_PAUSE, *sorted(ENGLISH_PHONES), "a"], multilingual=True)
    english, others = inventory.groups
    assert english.english and others.phones == [PAUSE, inventory.numbers["a"]]
    units = Units(english, 0)
    for labels, pauses in (("AA", "IY"), 6), (("S", "W"), 6), (("T", "IY"), 0), (("AA", "W"), 0):
        first, second = (inventory.numbers[label] for label in labels)
        graph = build_graph(
            [WordModel(((x,),)) for x in (first, second)], units, SearchCosts(), True
        )
        planted = np.array(units.of([first, english.short_pause, second]))[:, None] * STATES
        keys = (FIRST_KEY + planted + range(STATES)).repeat(2)
        scores = torch.full((len(keys), FIRST_KEY + len(english.base_means)), -9.0)
        scores[range(len(keys)), keys] = 0
        (path,) = viterbi(scores, [(0, len(keys))], [graph])
        assert (path.word_indices == SILENCE).sum() == (path.phones == PAUSE).sum() == pauses


def test_no_path_is_an_error_and_never_an_index():
    units = Units(Inventory(["a"]).groups[0], 0)
    graph = build_graph([WordModel(((1, 1, 1),))], units, SearchCosts(), exact=True)
    with pytest.raises(NoPathError):
        viterbi(torch.zeros(5, FIRST_KEY + 2 * STATES), [(0, 5)], [graph])


def test_an_excerpt_is_found_in_a_book():
    rng = np.random.default_rng(0)
    words = rng.integers(1, 12, (50_000, 4))
    excerpt = words[31_000:31_040].flatten()
    recognised = np.where(rng.random(160) < 0.1, rng.integers(1, 12, 160), excerpt)
    anchors = find_anchors(recognised.repeat(5), words.tolist())
    assert np.mean(anchors.frames // 20 + 31_000 == anchors.words) > 0.9


def test_the_longest_rising_chain_equals_brute_force():
    for values in np.random.default_rng(0).integers(6, size=(100, 8)):
        chain = _longest_rising(values)
        assert (np.diff(chain) > 0).all() and (np.diff(values[chain]) > 0).all()
        assert not any((np.diff(c) > 0).all() for c in combinations(values, len(chain) + 1))


def test_anchors_survive_recognition_errors_a_preamble_and_repetition():
    rng = np.random.default_rng(0)
    sentences = rng.integers(1, 40, (20, 10, 4))
    words = sentences[rng.integers(20, size=1000)].reshape(-1, 4)
    heard = np.where(rng.random(words.size) < 0.3, rng.integers(1, 40, words.size), words.flatten())
    anchors = find_anchors(np.r_[rng.integers(1, 40, 500), heard].repeat(5), words.tolist())
    assert len(anchors.frames) > len(words) / 2
    assert np.mean((anchors.frames // 5 - 500) // 4 == anchors.words) > 0.99


def test_moved_edges_keep_their_order_and_their_ends():
    rng = np.random.default_rng(0)
    for _ in range(200):
        edges = np.append(0, rng.integers(1, 5, rng.integers(1, 9)).cumsum())
        found = shift_edges(edges, rng.uniform(-6, 6, len(edges) - 2))
        assert (found[0], found[-1]) == (0, edges[-1]) and np.diff(
            found
        ).min() >= MIN_SEGMENT - 1e-9
    assert shift_edges(np.array([0, 10, 20, 30]), np.array([1.25, -2])).tolist() == [
        0,
        11.25,
        18,
        30,
    ]


@pytest.mark.parametrize(
    "start, likeness, is_speech", [(200, 1.2, False), (200, 1.5, True), (60, 1.2, True)]
)
def test_a_sound_far_from_any_word_must_be_clearly_speech(start, likeness, is_speech):
    word, frames = AlignedWord("a", 0, (0, 1), (Phone("AH0", 0, 0.5),), 1, 1), np.arange(400)
    sound = likeness * (frames >= start) * (frames < start + 40)
    words = add_other_sounds([word], (), sound, frames < 50, np.zeros(400), 4.0)
    assert (UNTRANSCRIBED in [x.word for x in words]) == is_speech

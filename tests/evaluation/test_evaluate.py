import json
import random
import runpy

import numpy as np
import pytest
from praatio.textgrid import IntervalTier, Textgrid, openTextgrid
from praatio.utilities.constants import Interval
from typer.testing import CliRunner

from aligncli.cli import app
from aligncli.evaluation import figures, pairing, phone_boundaries

PHONES = [(0.1, 0.2, "HH"), (0.2, 0.4, "AY1"), (0.6, 0.7, "Y"), (0.7, 0.9, "UW1")]
WORDS = [(0.1, 0.4, "hi"), (0.6, 0.9, "you")]


def save(path, tiers, late=0.0):
    grid = Textgrid()
    for name, entries in tiers.items():
        grid.addTier(IntervalTier(name, [(a + late, b + late, x) for a, b, x in entries], 0, 60))
    path.parent.mkdir(parents=True, exist_ok=True)
    grid.save(str(path), "long_textgrid", True)


def evaluate(*arguments):
    return CliRunner().invoke(app, ["evaluate", *map(str, arguments)])


@pytest.fixture
def folders(tmp_path):
    save(tmp_path / "ref/a.TextGrid", {"words": WORDS, "phones": PHONES})
    save(tmp_path / "out/a.TextGrid", {"words": WORDS, "phones": PHONES}, late=0.015)
    return tmp_path / "ref", tmp_path / "out"


def test_a_planted_shift_is_measured(folders):
    result = json.loads(evaluate(*folders, "--json", "--tolerance", 14, "--tolerance", 15).stdout)
    phones = result["tiers"]["phones"]
    assert phones["boundaries"] == 6
    assert [phones["mean_ms"], phones["bias_ms"]] == pytest.approx([15, 15])
    assert phones["within_ms"] == {"14": 0, "15": 100}
    assert result["covered"] == {"words": 100, "phones": 100}
    assert result["classes"]["vowel>pause"]["boundaries"] == 2
    assert evaluate(*folders).stdout.splitlines()[1].split()[:3] == ["words", "4", "15.0"]


def test_a_missing_file_lowers_coverage_and_fails_the_run(folders):
    save(folders[0] / "b.TextGrid", {"words": WORDS, "phones": PHONES})
    result = evaluate(*folders, "--json")
    assert result.exit_code == 1 and "b.TextGrid is missing" in result.stderr
    assert json.loads(result.stdout)["covered"] == {"words": 50, "phones": 50}


def test_nothing_to_compare_cannot_start(tmp_path):
    result = evaluate(tmp_path, tmp_path)
    assert result.exit_code == 2 and "has no TextGrids" in result.stderr


def test_speakers_pair_by_name_in_any_order(tmp_path):
    ann = {"Ann - words": WORDS, "Ann - phones": PHONES}
    bob = {"Bob - words": [(2, 3, "oh")], "Bob - phones": [(2, 3, "OW1")]}
    save(tmp_path / "ref.TextGrid", ann | bob)
    save(tmp_path / "out.TextGrid", {"words": [(0, 5, "hi you")]} | bob | ann, late=0.01)
    result = evaluate(tmp_path / "ref.TextGrid", tmp_path / "out.TextGrid", "--json")
    words = json.loads(result.stdout)["tiers"]["words"]
    assert (words["boundaries"], words["mean_ms"]) == (6, pytest.approx(10))


def test_a_speaker_under_another_name_is_named(tmp_path):
    save(tmp_path / "ref.TextGrid", {"Ann - words": WORDS, "Bob - words": WORDS})
    save(tmp_path / "out.TextGrid", {"Ann - words": WORDS, "B - words": WORDS})
    result = evaluate(tmp_path / "ref.TextGrid", tmp_path / "out.TextGrid")
    assert (
        result.exit_code == 1 and "no speaker 'Bob': its speakers are 'Ann', 'B'" in result.stderr
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_mapping_makes_labels_comparable(folders, tmp_path, encoding):
    odd = [(0, 0.1, "h#"), *((a, b, {"AY1": "long#i"}.get(x, x)) for a, b, x in PHONES)]
    save(folders[0] / "a.TextGrid", {"words": WORDS, "phones": odd})
    (tmp_path / "map").write_text("h#\r\n\r\nLONG#I\tay\r\n", encoding)
    assert json.loads(evaluate(*folders, "--json").stdout)["covered"]["phones"] < 70
    mapped = evaluate(*folders, "--json", "--mapping", tmp_path / "map")
    assert json.loads(mapped.stdout)["covered"]["phones"] == 100


def tier(labels):
    return [Interval(at, at + 1, label) for at, label in enumerate(labels.split())]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "kept", "times"),
    [
        ("ʔ ˈeː ə t͡s ɡ", "e ts g", [1, 3, 4], [2, 4, 5]),
        ("ʃ t ʁ a", "SH R AA1", [0, 2, 3], [0, 1, 3, 4]),
        ("m a˥˩ a", "m a˧˥ a˥", [0, 1, 2], [0, 1, 2, 3]),
    ],
)
def test_ipa_pairs_by_sound_whatever_the_notation(reference, hypothesis, kept, times):
    """Times are indices here. A phone that only the reference has leaves a gap in the other."""
    spaced = [Interval(at, at + 1, x) for at, x in zip(kept, hypothesis.split(), strict=True)]
    found = phone_boundaries(tier(reference), spaced)
    assert [(x.reference, x.hypothesis) for x in found] == [(time, time) for time in times]


@pytest.mark.parametrize(
    ("phones", "classes"),
    [
        ("t y", "stop>vowel"),
        ("Y UW1", "glide>vowel"),
        ("y uw", "glide>vowel"),
        ("ʈ͡ʂʰ ɻ", "affricate>liquid"),
        ("ʕ ɛ̃ː", "fricative>vowel"),
        ("ɓ ɲ", "stop>nasal"),
    ],
)
def test_classes_in_ipa_and_arpabet(tmp_path, phones, classes):
    save(tmp_path / "a.TextGrid", {"phones": tier(phones)})
    assert classes in json.loads(evaluate(tmp_path, tmp_path, "--json").stdout)["classes"]


def test_workers_give_the_same_figures(folders, monkeypatch):
    monkeypatch.setattr(figures, "_BATCH", 1)
    for number in range(6):
        save(folders[0] / f"{number}.TextGrid", {"words": WORDS, "phones": PHONES})
        save(folders[1] / f"{number + 1}.TextGrid", {"phones": PHONES}, late=number / 100)
    one, two = (evaluate(*folders, "--json", "--jobs", jobs).stdout for jobs in (1, 2))
    assert one == two and json.loads(one)["tiers"]["phones"]["boundaries"] == 36


def test_a_bad_time_cannot_hide_a_pair():
    reference = [Interval(*x) for x in PHONES]
    late = [Interval(a + 30, b + 30, x) for a, b, x in PHONES]
    assert [x.error for x in phone_boundaries(reference, late)] == pytest.approx([30] * 6)


def test_the_banded_search_finds_the_exact_pairs(monkeypatch):
    rng = random.Random(0)
    reference = [str(rng.randrange(40)) for _ in range(3000)]
    kept = [at for at in range(3000) if rng.random() > 0.05]
    hypothesis, nearest = [reference[at] for at in kept], np.searchsorted(kept, range(3000))
    exact = pairing.pair_labels(reference, hypothesis, nearest)
    monkeypatch.setattr(pairing, "_CELLS", 0)
    assert (exact >= 0).sum() == len(kept)
    assert pairing.pair_labels(reference, hypothesis, nearest).tolist() == exact.tolist()


def test_agrees_with_the_reference_scorer(shared, tmp_path):
    reference, rng = shared / "data/timit_sample/reference", random.Random(1)

    def damaged(tier, labels):
        edges = sorted({t for x in tier.entries for t in x[:2]})
        moved = dict(zip(edges, sorted(abs(t + rng.gauss(0, 0.02)) for t in edges), strict=True))
        kept = (x for x in tier.entries if rng.random() > 0.05)
        return [(moved[a], moved[b], rng.choice([x] * 20 + labels)) for a, b, x in kept]

    for path in sorted(reference.rglob("*.TextGrid"))[1:]:
        grid = openTextgrid(str(path), False)
        words = damaged(grid.getTier("words"), ["the"])
        phones = damaged(grid.getTier("phones"), ["AH0", "T", "spn"])
        save(tmp_path / path.relative_to(reference), {"words": words, "phones": phones})
    ours = json.loads(evaluate(reference, tmp_path, "--json").stdout)
    theirs = runpy.run_path(str(shared / "tools/boundary_error.py"))["measure"](reference, tmp_path)
    for tier, wanted in theirs.items():
        found = ours["tiers"][tier] | {"covered": ours["covered"][tier]}
        found |= {f"<={limit}ms": share for limit, share in found["within_ms"].items()}
        assert {name: found[name] for name in wanted} == pytest.approx(wanted)

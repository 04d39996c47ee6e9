import re

import numpy as np
import pytest
import soundfile
from praatio.textgrid import IntervalTier, Textgrid

from aligncli import Aligner
from aligncli.acoustic.model_file import BUNDLED, load_model
from aligncli.corpus import Audio
from aligncli.evaluation import Boundary
from aligncli.training.references import reference_errors

LATE = 0.02


@pytest.fixture(scope="module")
def interview(example, tmp_path_factory):
    """A long recording, its transcript, and its phones as the bundled model places them."""
    files = sorted(example.glob("*.flac")) * 10
    audio = tmp_path_factory.mktemp("corpus") / "long.flac"
    soundfile.write(audio, np.concatenate([Audio.open(f).read(16000) for f in files]), 16000)
    text = " ".join(file.with_suffix(".txt").read_text() for file in files)
    audio.with_suffix(".txt").write_text(text)
    return audio, text, Aligner.load(device="cpu").align(audio, text).phones


def correct(path, phones, shift):
    grid = Textgrid()
    spans = [
        (p.start + shift(p.start), p.end + shift(p.end), p.label.rstrip("012")) for p in phones
    ]
    grid.addTier(IntervalTier("phones", spans, 0, phones[-1].end + 1))
    grid.save(str(path), "long_textgrid", True)


@pytest.mark.parametrize("rest, options", [(-LATE, ["--end", 75]), (0, [])])
def test_it_learns_the_convention_of_the_corrected_stretch(cli, interview, tmp_path, rest, options):
    """The stretch needs naming only if the rest is not as the model left it."""
    audio, text, phones = interview
    correct(tmp_path / "long.TextGrid", phones, lambda time: LATE if time < 75 else rest)
    result = cli("adapt", audio, tmp_path / "model", "--reference", tmp_path, *options)
    assert result.exit_code == 0 and "held-out" in result.stderr and "Wrote" in result.stderr
    adapted = Aligner.load(tmp_path / "model").align(audio, text)
    ends = np.array([phone.end for phone in phones])
    shifts = [
        word.end - ends[np.abs(ends + LATE / 2 - word.end).argmin()] for word in adapted.words
    ]
    assert np.median(shifts) == pytest.approx(LATE, abs=0.005) and adapted.status == "ok"


def test_a_boundary_that_was_left_alone_is_right_within_10_ms():
    def placed(*times):
        return [Boundary(at, time, 0, "end", "a", "b") for at, time in enumerate(times)]

    errors = reference_errors(placed(0.008, 1.025, 2.008), original=placed(0, 1.001, 2.03))
    assert errors == pytest.approx([0, 0.015, 0.008])


def test_with_nothing_to_gain_it_writes_the_base_model(cli, interview, tmp_path):
    audio, _, phones = interview
    correct(tmp_path / "long.TextGrid", phones, lambda time: 0)
    result = cli("adapt", audio, tmp_path / "model", "--reference", tmp_path, "--effort", 0.05)
    assert result.exit_code == 0 and "No gain" in result.stderr
    assert (tmp_path / "model").read_bytes() == BUNDLED.read_bytes()


def test_a_corrected_recording_that_cannot_be_used_is_named(cli, interview, tmp_path):
    audio, text, phones = interview
    (corpus := tmp_path / "corpus").mkdir()
    (corpus / "long.txt").write_text(text)
    for name in "long", "mute", "uncorrected":
        (corpus / f"{name}.flac").symlink_to(audio)
    for name in "long", "mute":
        correct(tmp_path / f"{name}.TextGrid", phones, lambda time: 0)
    result = cli("adapt", corpus, tmp_path / "model", "--reference", tmp_path, "--effort", 0.01)
    assert result.exit_code == 1 and (tmp_path / "model").exists()
    assert "mute: no transcript" in result.stderr and "uncorrected" not in result.stderr


def test_without_references_it_comes_to_know_the_voice(cli, interview, tmp_path):
    audio, text, phones = interview
    assert "Wrote" in cli("adapt", audio, tmp_path / "model", "--effort", 0.1).stderr
    adapted = Aligner.load(tmp_path / "model").align(audio, text).phones
    assert np.mean([p.confidence for p in adapted]) > np.mean([p.confidence for p in phones])
    before, after = (load_model(x).confidence.state_dict() for x in (BUNDLED, tmp_path / "model"))
    assert not any(before[name].equal(after[name]) for name in before)  # calibrated again


def test_with_too_little_corrected_it_says_how_much_more(cli, interview, tmp_path):
    audio, _, phones = interview
    correct(tmp_path / "long.TextGrid", phones, lambda time: LATE if time < 50 else 0)
    result = cli("adapt", audio, tmp_path / "model", "--reference", tmp_path, "--effort", 0.01)
    corrected, more = re.search(r"Only (\d+) s .* about (\d+) s more", result.stderr).groups()
    assert 50 <= int(corrected) < 80 and int(corrected) + int(more) == 120


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--reference", "."], "no reference TextGrid"),
        (["--reference", "missing"], "does not exist"),
        (["--start", 3], "--reference"),
        (["--reference", ".", "--start", 3, "--end", 2], "before it ends"),
        ([], "too little speech"),
    ],
)
def test_it_refuses_what_it_cannot_learn_from(cli, example, tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    result = cli("adapt", example / "wind.flac", "model", *options)
    assert result.exit_code == 2 and cause in result.stderr and not any(tmp_path.iterdir())

"""The commands from end to end, with the bundled model."""

import csv
import json
import shutil

import numpy as np
import pytest
import soundfile
from praatio.textgrid import IntervalTier, Textgrid, openTextgrid

from aligncli.cli import running
from aligncli.cli.options import AlignerOptions


@pytest.fixture(autouse=True)
def loaded_once(monkeypatch, aligner):
    load = running.load_aligner
    defaults = (AlignerOptions(),)
    monkeypatch.setattr(running, "load_aligner", lambda *x: aligner if x == defaults else load(*x))
    monkeypatch.setattr(aligner, "threads", aligner.threads)  # put back afterwards


@pytest.fixture
def wind(example):
    return example / "wind.flac", (example / "wind.txt").read_text("utf-8").strip()


def tiers(path):
    return {tier.name: tier.entries for tier in openTextgrid(str(path), False).tiers}


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_every_output_tells_the_same_times(cli, example, tmp_path):
    formats = [f"--format={name}" for name in ("textgrid", "json", "ctm", "npy")]
    assert cli("align", example, tmp_path, *formats, "--jobs", 1).exit_code == 0
    saved = lines((tmp_path / "durations.jsonl").read_text("utf-8"))
    scored = lines(cli("score", example, "--json").stdout)
    assert len(saved) == len(list(example.glob("*.flac")))
    for line, printed in zip(saved, lines(cli("align", example, "-").stdout), strict=True):
        id, audio = line["id"], soundfile.info(line["audio_filepath"])
        assert line.items() < printed.items() and line["status"] == "ok"
        assert sum(line["durations"]) == np.ceil(audio.duration * 22050 - 1e-6) // 256 + 1
        assert np.load(tmp_path / f"{id}.npy").tolist() == line["durations"]
        words = [
            (x.label, pytest.approx(x.start)) for x in tiers(tmp_path / f"{id}.TextGrid")["words"]
        ]
        assert words == [(x["word"], x["start"]) for x in printed["words"]]
        assert words == [(x["word"], x["start"]) for x in scored if x["id"] == id]
        marks = map(str.split, (tmp_path / f"{id}.ctm").read_text("utf-8").splitlines())
        assert words == [(mark[4], float(mark[2])) for mark in marks]
        grid = json.loads((tmp_path / f"{id}.json").read_text("utf-8"))
        assert words == [(label, start) for start, _, label in grid["tiers"]["words"]["entries"]]


def test_a_front_ends_tokens_get_the_durations_of_the_same_phones(cli, wind):
    audio, text = wind
    [by_text] = lines(cli("align", audio, "-", "--text", text).stdout)
    tokens = [x for _, a, b in by_text["word_spans"] for x in (" ", *by_text["phones"][a:b])] + [
        "."
    ]
    row = json.dumps({"audio_filepath": str(audio), "tokens": tokens})
    [by_tokens] = lines(cli("align", "-", "-", "--jobs", 1, input=row).stdout)
    assert len(by_tokens["durations"]) == len(tokens)
    assert [frames for frames in by_tokens["durations"] if frames] == by_text["durations"]


def test_a_transcript_with_a_tier_named_words_keeps_it(cli, wind, tmp_path):
    (audio, text), corpus = wind, tmp_path / "corpus"
    samples, rate = soundfile.read(audio)
    corpus.mkdir()
    soundfile.write(corpus / "talk.wav", np.r_[samples, np.zeros(rate), samples], rate)
    length, grid = len(samples) / rate, Textgrid()
    for name, start in [("words", 0), ("Zoë", length + 1)]:
        grid.addTier(IntervalTier(name, [(start, start + length, text)], 0, 2 * length + 1))
    grid.save(str(corpus / "talk.TextGrid"), "long_textgrid", True)
    assert cli("align", corpus, tmp_path / "out").exit_code == 0
    found = tiers(tmp_path / "out/talk.TextGrid")
    ours = [f"{name} - {kind}" for name in ("words", "Zoë") for kind in ("words", "phones")]
    assert list(found) == [*ours, "words", "spacer 1", "Zoë"]
    assert found["words"] == grid.getTier("words").entries
    later = [x.end + length + 1 for x in found["words - words"]]
    assert [x.end for x in found["Zoë - words"]] == pytest.approx(later, abs=0.002)
    segments = lines((tmp_path / "out/durations.jsonl").read_text("utf-8"))
    assert [(x["speaker"], x["offset"]) for x in segments] == [("words", 0), ("Zoë", length + 1)]


def test_a_guess_can_be_corrected_and_passed_back(cli, wind, tmp_path):
    audio, text = wind
    command = ["align", audio, tmp_path, "--text", text.replace("wind", "wynnd", 1)]
    cli(*command)
    assert (tmp_path / "guessed.dict").read_text().startswith("wynnd\tW ")
    (tmp_path / "guessed.dict").write_text("wynnd\tW IH2 N D\n")
    cli(*command, "--dictionary", tmp_path / "guessed.dict")
    assert "IH2" in [phone.label for phone in tiers(tmp_path / "wind.TextGrid")["phones"]]


def test_each_bad_input_is_named_with_its_cause(cli, example, wind, tmp_path):
    corpus = shutil.copytree(example, tmp_path / "corpus")
    (corpus / "harbour.flac").write_bytes(b"")
    (corpus / "maps.txt").write_text("")
    (corpus / "record.txt").write_text(wind[1] * 200)
    (corpus / "alone.txt").write_text("no audio")
    result = cli("align", corpus, tmp_path / "out", "--jobs", 1)
    with (tmp_path / "out/report.csv").open(encoding="utf-8") as file:
        causes = {row["id"]: row["cause"] for row in csv.DictReader(file)}
    assert result.exit_code == 1 and causes.pop("wind") == ""
    assert list(causes) == ["alone", "harbour", "maps", "record"]
    assert all(f"{id}: {cause}\n" in result.stderr for id, cause in causes.items())
    assert "internal error" not in result.stderr
    assert [path.name for path in tmp_path.glob("out/*.TextGrid")] == ["wind.TextGrid"]


def test_what_cannot_start_writes_nothing(cli, example, wind, tmp_path):
    for arguments in [
        [tmp_path / "nowhere", tmp_path / "out"],
        [example, tmp_path / "out", "--model", wind[0]],
        [example, tmp_path / "out", "--dictionary", tmp_path / "none.dict"],
        [example, wind[0] / "out"],
        [example, "-", "--format", "srt"],
    ]:
        result = cli("align", *arguments)
        assert (result.exit_code, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)
    assert not list(tmp_path.iterdir())


def test_a_files_name_is_not_taken_for_the_output_folder(cli, wind, tmp_path):
    result = cli("align", wind[0], tmp_path / "fixed.srt", "-f", "srt")
    assert result.exit_code == 2 and "OUT is a folder" in result.stderr
    assert not any(tmp_path.iterdir())

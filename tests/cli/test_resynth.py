import io
import json
import re
import shutil

import numpy as np
import pytest
import soundfile
from praatio.textgrid import IntervalTier, Textgrid


@pytest.fixture
def corpus(example, tmp_path):
    """One recording, as speaker/x.flac and speaker/x.txt."""
    audio, folder = min(example.rglob("*.flac")), tmp_path / "corpus" / "speaker"
    folder.mkdir(parents=True)
    for suffix in (".flac", ".txt"):
        shutil.copy(audio.with_suffix(suffix), folder / f"x{suffix}")
    return folder.parent


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def grid(folder, id, tiers):
    textgrid, path = Textgrid(), folder / f"{id}.TextGrid"
    end = max(intervals[-1][1] for intervals in tiers.values())
    for name, intervals in tiers.items():
        textgrid.addTier(IntervalTier(name, intervals, 0, end))
    path.parent.mkdir(parents=True, exist_ok=True)
    textgrid.save(str(path), "long_textgrid", True)
    return folder


def loudness(samples, start, end):
    return samples[round(start * 16000) : round(end * 16000)].std()


def envelope(samples):
    return np.sqrt(samples[: len(samples) // 800 * 800].reshape(-1, 800).std(1))


def test_stereo_has_the_recording_on_the_left_and_the_alignment_in_step(cli, corpus, out):
    assert cli("resynth", corpus, out, "--stereo").exit_code == 0
    samples, rate = soundfile.read(out / "speaker/x.wav")
    original, original_rate = soundfile.read(corpus / "speaker/x.flac")
    assert rate == original_rate == 16000
    np.testing.assert_array_equal(samples[:, 0], original)
    assert np.corrcoef(*map(envelope, samples.T))[0, 1] > 0.8
    assert 0.5 < samples[:, 1].std() / original.std() < 2


def test_the_textgrids_of_align_sound_like_aligning_again(cli, corpus, out, tmp_path):
    cli("align", corpus, tmp_path / "grids")
    cli("resynth", corpus, tmp_path / "again")
    (corpus / "speaker/x.txt").unlink()
    assert cli("resynth", corpus, out, "--alignments", tmp_path / "grids").exit_code == 0
    assert (out / "speaker/x.wav").read_bytes() == (tmp_path / "again/speaker/x.wav").read_bytes()


def test_every_speaker_of_a_textgrid_is_heard_and_nothing_else(cli, corpus, out, tmp_path):
    tiers = {"A - phones": [(0.3, 0.6, "AA1")], "B - phones": [(1.4, 1.7, "IY")]}
    grids = grid(tmp_path / "grids", "speaker/x", tiers)
    summary = cli("resynth", corpus, out, "--alignments", grids).stderr
    samples, rate = soundfile.read(out / "speaker/x.wav")
    assert re.match(rf"1 \w+ \(0:00:{round(len(samples) / rate):02} of audio", summary)
    spoken = min(loudness(samples, 0.35, 0.55), loudness(samples, 1.45, 1.65))
    assert spoken > 3 * loudness(samples, 0.9, 1.2)


def test_a_segment_is_spoken_at_its_time_in_the_file(cli, corpus, out):
    samples, rate = soundfile.read(corpus / "speaker/x.flac")
    soundfile.write(corpus / "late.wav", np.pad(samples, (2 * rate, 0)), rate)
    text = (corpus / "speaker/x.txt").read_text()
    line = json.dumps({"audio_filepath": str(corpus / "late.wav"), "text": text, "offset": 2})
    made, _ = soundfile.read(io.BytesIO(cli("resynth", "-", "-", input=line).stdout_bytes))
    assert len(made) == len(samples) + 2 * rate
    assert np.corrcoef(envelope(made[2 * rate :]), envelope(samples))[0, 1] > 0.8


@pytest.mark.parametrize("vocoder", ["bundled", "griffin-lim"])
def test_the_round_trip_needs_no_transcript_and_can_be_piped(cli, corpus, out, vocoder):
    (corpus / "speaker/x.txt").unlink()
    options = ("--from", "mel", "--vocoder", vocoder)
    assert cli("resynth", corpus, out, *options).exit_code == 0
    piped = cli("resynth", corpus / "speaker/x.flac", "-", *options).stdout_bytes
    assert piped == (out / "speaker/x.wav").read_bytes()
    made, original = (soundfile.read(x)[0] for x in (io.BytesIO(piped), corpus / "speaker/x.flac"))
    assert np.corrcoef(envelope(made), envelope(original))[0, 1] > 0.98


def test_it_replaces_its_own_files_and_nobody_elses(cli, corpus, out):
    assert [cli("resynth", corpus, out, "--from", "mel").exit_code for _ in range(2)] == [0, 0]
    soundfile.write(out / "speaker/x.wav", np.zeros(99), 8000)
    result = cli("resynth", corpus, out, "--from", "mel")
    assert result.exit_code == 1 and "not written by resynth" in result.stderr
    assert soundfile.info(out / "speaker/x.wav").frames == 99


def test_synthetic_speech_never_joins_the_corpus(cli, corpus):
    result = cli("resynth", corpus, corpus, "--from", "mel")
    assert result.exit_code == 1 and "would take the recording's place" in result.stderr
    for _ in range(2):
        assert cli("resynth", corpus, corpus / "heard", "--from", "mel").exit_code == 0
    assert list(corpus.rglob("*.wav")) == [corpus / "heard/speaker/x.wav"]


def test_a_bad_textgrid_costs_only_its_own_recording(cli, corpus, out, tmp_path):
    cases = {
        "label": ({"phones": [(0, 1, "##")]}, "cannot speak the phone"),
        "long": ({"phones": [(0, 99, "AA1")]}, "but the audio ends at"),
        "words": ({"words": [(0, 1, "ah")]}, "no phones"),
        "missing": (None, "there is no"),
    }
    grids = grid(tmp_path / "grids", "speaker/x", {"phones": [(0, 1, "AA1")]})
    for id, (tiers, _) in cases.items():
        shutil.copy(corpus / "speaker/x.flac", corpus / f"{id}.flac")
        if tiers:
            grid(grids, id, tiers)
    result = cli("resynth", corpus, out, "--alignments", grids, "--quiet")
    causes = dict(line.split(": ", 1) for line in result.stderr.splitlines())
    assert result.exit_code == 1
    assert all(cause in causes[id] for id, (_, cause) in cases.items())
    assert [path for path in out.rglob("*") if path.is_file()] == [out / "speaker/x.wav"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-"], "takes one recording"),
        (["out", "--alignments", "nowhere"], "nowhere is not one"),
        (["out", "--alignments", ".", "--from", "mel"], "does not use --alignments"),
        (["out", "--vocoder", "corpus"], "has no config.json"),
        (["corpus/y.flac", "--from", "mel"], "cannot make the folder"),
    ],
)
def test_what_cannot_start_writes_nothing(cli, corpus, out, monkeypatch, arguments, message):
    monkeypatch.chdir(out.parent)
    shutil.copy(corpus / "speaker/x.flac", corpus / "y.flac")
    result = cli("resynth", corpus, *arguments)
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr
    assert not out.exists()

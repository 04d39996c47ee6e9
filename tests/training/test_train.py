import json
import os
import shutil
from functools import partial

import numpy as np
import pytest
import soundfile
import torch

from aligncli import Aligner
from aligncli.acoustic.features import FeatureConfig, FeatureExtractor
from aligncli.acoustic.inventory import PAUSE, Inventory
from aligncli.acoustic.model_file import load_model
from aligncli.corpus import read_corpus
from aligncli.evaluation import evaluate
from aligncli.matching.graph import SILENCE
from aligncli.matching.paths import Segments
from aligncli.runs import workers
from aligncli.text.ipa import ENGLISH_PHONES, SHORT_PAUSE
from aligncli.training.cache import Labels, cache_folder
from aligncli.training.gaps import Gaps
from aligncli.training.landmarks import Landmarks
from aligncli.training.parallel import WORTH_FORKING, parallel_map
from aligncli.training.settings import Settings
from aligncli.training.tempo import hesitate, retime, slur
from aligncli.training.train import train

BRIEFLY = "--effort", 0.05


def test_landmarks_find_an_abrupt_change_to_within_6_ms():
    time = torch.arange(16000) / 16000
    hum = torch.sin(2 * torch.pi * 500 * time)
    hiss = 0.2 * torch.randn(16000, generator=torch.Generator().manual_seed(0)).diff(
        prepend=hum[:1]
    )
    samples = torch.where(time < 0.213, 1e-3 * hiss, torch.where(time < 0.567, hum, hiss))
    mels = FeatureExtractor(FeatureConfig())(samples.numpy()).mels.numpy()
    landmarks = Landmarks(Inventory(["m", "s"]))
    for error in -3, 0, 3:
        found = landmarks(mels, np.array([0, 21 + error, 57 - error, 100]), np.array([0, 1, 2]))
        assert found.tolist() == pytest.approx([0, 21.3, 56.7, 100], abs=0.6)


def test_a_word_keeps_its_fading_end():
    time = torch.arange(16000) / 16000
    decibels = -(200 * (time - 0.5)).clamp(0, 60)  # 30 dB down at 0.65 s
    samples = torch.sin(2 * torch.pi * 500 * time) * 10 ** (decibels / 20)
    mels = FeatureExtractor(FeatureConfig())(samples.numpy()).mels.numpy()
    found = Landmarks(Inventory(["a"]))(mels, np.array([0, 50, 100]), np.array([1, 0]))
    assert found[1] == pytest.approx(65, abs=2)


@pytest.mark.parametrize("found", [[0, 30, 60], [0, 36, 60], [0, 29, 31, 60]])
def test_a_glottal_stop_between_english_words_is_a_pause(found):
    inventory = Inventory([*sorted(ENGLISH_PHONES), SHORT_PAUSE], multilingual=True)
    vowel, nasal, time = inventory.numbers["AA"], inventory.numbers["N"], torch.arange(9600) / 16000
    hum = torch.sin(2 * torch.pi * 500 * time)

    def edges(samples, phones, words=(0, 1)):
        mels = FeatureExtractor(FeatureConfig())(samples.numpy()).mels.numpy()
        pause = len(found) - 3
        columns = np.insert(words, [1] * pause, SILENCE), np.insert(phones, [1] * pause, PAUSE)
        segments = Gaps(inventory)(mels, Segments(*columns, np.array(found, float)))
        assert (segments.word_indices == SILENCE).tolist() == (segments.phones == PAUSE).tolist()
        return segments.edges.tolist()

    stopped = hum * torch.where((time > 0.27) & (time < 0.34), 0.1, 1)
    assert edges(stopped, [vowel, vowel]) == pytest.approx([0, 27, 34, 60], abs=1)
    assert len(edges(hum, [vowel, vowel])) == 3
    assert edges(stopped, [vowel, nasal]) == edges(stopped, [vowel, vowel], (0, 0)) == found


@pytest.mark.parametrize(
    "change, kept", [(retime, 60), (slur, 51), (partial(hesitate, can_hold=np.ones(2, bool)), 60)]
)
def test_retiming_moves_the_edges_with_the_sounds(change, kept):
    edges = np.append(0, np.random.default_rng(0).integers(3, 25, 60).cumsum())
    labels = Labels(
        np.arange(60) // 5, np.ones(60, int), edges, np.ones(60, bool), np.ones(59, bool)
    )
    mels = torch.eye(60).repeat_interleave(torch.from_numpy(2 * np.diff(edges)), 0) * 3
    for seed in range(10):
        changed, moved = change(mels, labels, rng=np.random.default_rng(seed))
        assert len(changed) == 2 * round(moved.edges[-1]) != len(mels)
        heard = np.flatnonzero(np.diff(moved.edges) > 1.5)
        middles = (moved.edges[:-1] + moved.edges[1:]).astype(int)[heard]
        assert len(heard) >= kept and changed[middles].argmax(1).tolist() == heard.tolist()


def test_an_interrupted_run_resumes_to_the_same_model_on_any_number_of_cores(
    example, tmp_path, monkeypatch
):
    def run(name, jobs, stop_at=None, seed=0):
        steps = []

        def report(stage, done, total):
            steps.extend([done] * (stage == "Training"))
            if (stage, done) == stop_at:
                raise KeyboardInterrupt

        settings = Settings(seed, effort=0.4, device="cpu", jobs=jobs, report=report)
        train(read_corpus(example), tmp_path / name, settings=settings)
        return (tmp_path / name).read_bytes(), steps

    unbroken, all_steps = run("unbroken", jobs=1)
    for stop_at in ("Reading", 2), ("Labelling", 2), ("Training", 14):
        with pytest.raises(KeyboardInterrupt):
            run("broken", 2, stop_at)
    monkeypatch.setattr("aligncli.training.parallel.WORTH_FORKING", 0)
    resumed, last_steps = run("broken", jobs=4)
    monkeypatch.undo()
    assert resumed == unbroken and 0 < len(last_steps) < len(all_steps)
    assert run("other", jobs=2, seed=1)[0] != unbroken
    assert sorted(path.name for path in tmp_path.iterdir()) == ["broken", "other", "unbroken"]


@pytest.mark.skipif(not workers.CAN_FORK, reason="needs fork")
def test_a_crashed_worker_leaves_the_run_ready_to_resume(tmp_path):
    crash = pytest.raises(OSError, match="a worker crashed")
    with crash, cache_folder(tmp_path / "model", "job") as folder:
        list(parallel_map(os._exit, [1] * WORTH_FORKING, 2))
    assert folder.exists()


def test_bad_utterances_are_skipped_and_listed(cli, example, tmp_path):
    corpus = shutil.copytree(example, tmp_path / "corpus")
    (corpus / "maps.flac").write_bytes(b"not audio")
    (corpus / "wind.txt").write_text("far too many words " * 99)
    result = cli("train", corpus, tmp_path / "model", *BRIEFLY)
    assert result.exit_code == 1 and load_model(tmp_path / "model").config.language == "en"
    assert "maps: " in result.stderr and "wind: the text is too long" in result.stderr


def test_nothing_is_written_without_speech_or_over_another_kind_of_file(cli, example, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert cli("train", example, tmp_path / "notes").exit_code == 2
    result = cli("train", example / "wind.flac", tmp_path / "model", "--text", "[noise]")
    assert result.exit_code == 2 and "nothing to learn from" in result.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_only_a_rerun_replaces_a_model(cli, example, tmp_path):
    model, other = tmp_path / "mine.model", shutil.copytree(example, tmp_path / "other")
    assert [cli("train", example, model, *BRIEFLY).exit_code for _ in range(2)] == [0, 0]
    mine, base = model.read_bytes(), shutil.copy(model, tmp_path / "base.model")
    for command, corpus, *options in (
        ("adapt", example),
        ("train", other),
        ("train", example, "--from-scratch"),
    ):
        result = cli(command, corpus, model, *options, *BRIEFLY)
        assert result.exit_code == 2 and model.read_bytes() == mine
        assert "--model" in result.stderr and "--overwrite" in result.stderr
    assert cli("train", other, model, "--overwrite", *BRIEFLY).exit_code == 0
    assert cli("train", other, model, "--model", base, *BRIEFLY).exit_code == 2
    assert model.read_bytes() != mine


def test_a_second_run_leaves_a_running_ones_cache_alone(cli, example, tmp_path):
    others = []

    def report(stage, done, total):
        if (stage, done) == ("Labelling", 1):
            others.append(cli("train", example, tmp_path / "model", "--seed", 1))

    train(read_corpus(example), tmp_path / "model", settings=Settings(effort=0.05, report=report))
    assert others[0].exit_code == 2 and "another run" in others[0].stderr
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_too_little_speech_is_refused_for_a_start_from_nothing(cli, example, tmp_path):
    result = cli("train", example, tmp_path / "model", "--encoder", "nemo")
    assert result.exit_code == 2 and "too little speech" in result.stderr
    assert not any(tmp_path.iterdir())


def test_a_model_keeps_its_dictionary_and_needs_no_other(cli, example, tmp_path):
    (tmp_path / "ipa.dict").write_text("gust ɡ ʌ s t\nwind w ɪ n d\nunused x\n", "utf-8")
    cli("train", example, tmp_path / "model", "--dictionary", tmp_path / "ipa.dict", *BRIEFLY)
    gust, other = Aligner.load(tmp_path / "model").lexicon.words("Gust papers")
    assert gust.pronunciations == (("ɡ", "ʌ", "s", "t"),) and not other.pronunciations


def test_letters_in_any_script_and_a_front_ends_tokens_become_phones(cli, example, tmp_path):
    cli(
        "train",
        example / "wind.flac",
        tmp_path / "greek",
        "--text",
        "Καλή μέρα",
        "--letters",
        *BRIEFLY,
    )
    assert {"κ", "λ", "μ"} <= set(load_model(tmp_path / "greek").config.phones)
    row = {"audio_filepath": str(example / "wind.flac"), "tokens": ["ə", " ", "s", "ʌ", "dn", "."]}
    cli("train", "-", tmp_path / "tokens", *BRIEFLY, input=json.dumps(row))
    assert {"ə", "s", "ʌ", "dn"} <= set(load_model(tmp_path / "tokens").config.phones)


@pytest.mark.parametrize(
    "encoder, distance, in_one_file",
    [("residual", "l2", False), ("nemo", "l2", True), ("delightful", "cosine", False)],
)
def test_four_minutes_teach_every_preset_to_align(
    cli, shared, tmp_path, encoder, distance, in_one_file
):
    timit = shared / "data" / "timit_sample"
    corpus = timit / "corpus"
    if in_one_file:
        files, corpus = sorted(corpus.rglob("*.flac")), tmp_path / "all.flac"
        soundfile.write(corpus, np.concatenate([soundfile.read(f)[0] for f in files]), 16000)
        corpus.with_suffix(".txt").write_text(
            " ".join(f.with_suffix(".txt").read_text() for f in files)
        )
    options = "--encoder", encoder, "--distance", distance, "--effort", 0.2, "--from-scratch"
    assert cli("train", corpus, tmp_path / "model", *options).exit_code == 0
    cli("align", timit / "corpus", tmp_path / "out", "--model", tmp_path / "model")
    found = evaluate(timit / "reference", tmp_path / "out")
    assert found.tiers["phones"].mean_ms < 30 and found.covered["words"] > 95

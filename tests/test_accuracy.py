"""The bundled model against boundaries that TIMIT's phoneticians placed."""

import json
import subprocess
import sys

import pytest

from aligncli.corpus import read_corpus


def tool(shared, name, *arguments):
    command = [sys.executable, shared / "tools" / name, *arguments]
    return subprocess.run(command, check=True, capture_output=True).stdout


@pytest.fixture(scope="module")
def cases(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    tool(shared, "harder_cases.py", shared / "data" / "timit_sample", folder)
    (folder / "clean").symlink_to(shared / "data" / "timit_sample")
    return folder


@pytest.mark.parametrize(
    "case, distance, phones, words",
    [
        ("clean", "l2", 8.8, 12.5),
        ("clean", "cosine", 8.8, 12.5),
        ("noisy", "l2", 10.1, 14.2),
        ("telephone", "l2", 9.1, 12.8),
    ],
)
def test_mean_error(cli, shared, cases, tmp_path, case, distance, phones, words):
    assert cli("align", cases / case / "corpus", tmp_path, "--distance", distance).exit_code == 0
    found = json.loads(
        tool(shared, "boundary_error.py", cases / case / "reference", tmp_path, "--json")
    )
    assert found["phones"]["mean_ms"] <= phones and found["phones"]["covered"] >= 92
    assert found["words"]["mean_ms"] <= words and found["words"]["covered"] >= 99


def test_a_loose_transcript_keeps_its_spoken_words_and_loses_the_others(aligner, cases):
    corpus = cases / "loose" / "corpus"
    for name, never in json.loads((cases / "loose" / "unspoken.json").read_text()).items():
        result = aligner.align(corpus / f"{name}.flac", (corpus / f"{name}.txt").read_text())
        unspoken = {word.index for word in result.unspoken}
        assert len(unspoken & set(never)) >= 0.9 * len(never)
        assert len(unspoken - set(never)) <= 0.02 * len(result.words)


def test_a_chapter_is_found_in_its_book(aligner, shared):
    (recording,) = read_corpus(shared / "data" / "cases" / "chapter_of_book")
    result = aligner.align(recording.audio_path, recording.utterances[0].text)
    spoken = [word for word in result.words if word.phones and word.index is not None]
    assert len(spoken) == 40
    assert (spoken[0].start, spoken[-1].end) == pytest.approx((0.41, 16.10), abs=0.1)


@pytest.mark.parametrize(
    "name, word, number, start, end",
    [
        ("acoustic_corpus.flac", "and", 1, 18.38, 19.41),
        ("cold_corpus_24bit.wav", "uh", 0, 1.26, 1.69),
        ("cold_corpus_24bit.wav", "uh", 2, 7.33, 7.87),
    ],
)
def test_a_long_creaky_hesitation_is_not_a_pause(aligner, shared, name, word, number, start, end):
    """The edges are model-labelled, from a spectrogram."""
    path = shared / "data" / "field_files" / "spontaneous" / name
    words = aligner.align(path, path.with_suffix(".lab").read_text()).words
    found = [x for x in words if x.word == word][number]
    assert (found.start, found.end) == pytest.approx((start, end), abs=0.15)

"""The bundled model against boundaries that TIMIT's phoneticians placed."""

import json
import subprocess
import sys
from statistics import mean

import pytest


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
        ("clean", "l2", 11, 15.5),
        ("clean", "cosine", 11, 15.5),
        ("noisy", "l2", 15, 21),
        ("telephone", "l2", 13, 18.5),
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
    corpus, reported, lost = cases / "loose" / "corpus", [], []
    for name, never in json.loads((cases / "loose" / "unspoken.json").read_text()).items():
        result = aligner.align(corpus / f"{name}.flac", (corpus / f"{name}.txt").read_text())
        for word in (word for word in result.words if word.index is not None):
            (reported if word.index in never else lost).append(not word.phones)
    assert mean(reported) >= 0.9 and mean(lost) <= 0.02

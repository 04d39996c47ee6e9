import json

import pytest
from planted import write_corpus


@pytest.fixture
def corpus(tmp_path, even):
    return write_corpus(tmp_path / "corpus", {"a": "Hi, never wrong.", "b": "ok"}, seconds=3.5)


def table(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def test_a_row_for_each_word(cli, corpus):
    assert table(cli("score", corpus))[:4] == [
        ["id", "index", "word", "start", "end", "distance", "confidence", "phones"],
        ["a", "0", "Hi", "0.5", "1.25", "1.5", "0.9", "H I"],
        ["a", "1", "never", "", "", "", "0.0", ""],
        ["a", "2", "wrong", "2.5", "3.25", "1.5", "0.2", "W R O N G"],
    ]


def test_below_keeps_the_doubtful_rows(cli, corpus):
    assert [row[2] for row in table(cli("score", corpus, "--below", 0.9))[1:]] == ["never", "wrong"]


def test_rows_for_utterances_and_phones(cli, corpus):
    assert table(cli("score", corpus, "--per", "utterance"))[1:] == [
        ["a", "doubtful", "3", "0.0", "3.5", "1.5", "0.0", "2", "never"],
        ["b", "ok", "1", "0.0", "3.5", "1.5", "0.9", "0", "ok"],
    ]
    second = ["a", "0", "Hi", "0.875", "1.25", "1.5", "0.9", "I"]
    assert table(cli("score", corpus, "--per", "phone"))[2] == second


@pytest.mark.parametrize("per", ["word", "utterance", "phone"])
def test_json_has_the_same_rows_and_columns(cli, corpus, per):
    header, *rows = table(cli("score", corpus, "--per", per))
    lines = cli("score", corpus, "--per", per, "--json").stdout.splitlines()
    assert [list(json.loads(line)) for line in lines] == [header] * len(rows)


def test_a_failure_goes_to_standard_error(cli, corpus):
    result = cli("score", write_corpus(corpus, {"a": "foreign"}), "--quiet")
    assert (result.exit_code, result.stderr) == (1, "a: the transcript does not match the audio\n")
    assert [row[0] for row in table(result)] == ["id", "b"]

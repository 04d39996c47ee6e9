"""How work is spread over processes and threads."""

import json
import os

import pytest
from planted import contents, write_corpus

from aligncli.runs import loop, workers
from aligncli.runs.batches import Batch, with_threads

needs_fork = pytest.mark.skipif(not workers.CAN_FORK, reason="needs fork")
IDS = [f"n{n:02}" for n in range(30)]


@pytest.fixture
def corpus(tmp_path, even, monkeypatch):
    monkeypatch.setattr(loop, "BATCH_SECONDS", 5)
    return write_corpus(tmp_path / "corpus", {id: f"number {id}" for id in IDS})


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("fork", [pytest.param(True, marks=needs_fork), False])
def test_any_number_of_jobs_gives_the_same(cli, corpus, tmp_path, even, monkeypatch, fork):
    monkeypatch.setattr(workers, "CAN_FORK", fork)
    assert [line["id"] for line in lines(cli("align", corpus, "-", "--jobs", 3))] == IDS
    assert (str(os.getpid()) not in {pid for _, pid, _ in even.calls()}) == fork
    for jobs in (1, 3):
        cli("align", corpus, tmp_path / f"out{jobs}", "--jobs", jobs)
    assert contents(tmp_path / "out1") == contents(tmp_path / "out3")


@pytest.mark.parametrize(("words", "threads"), [(2, "1"), (100, "4")])
def test_one_file_starts_no_pool_and_if_long_gets_every_core(cli, corpus, even, words, threads):
    cli("score", corpus / "n00.wav", "--text", "a word " * words, "--jobs", 4)
    assert [call[1:] for call in even.calls()] == [[str(os.getpid()), threads]]


def test_long_batches_share_the_cores():
    def threads(*seconds):
        batches = (Batch(["a recording"], x) for x in seconds)
        return [batch.threads for batch in with_threads(batches, 4, window=16, long=240)]

    assert threads(*[3600] * 6) == [1, 1, 1, 2, 2, 4]
    assert threads(120, 36000, 120, 120) == [1, 4, 1, 1]


@needs_fork
def test_a_crashed_worker_costs_only_its_input(cli, corpus):
    write_corpus(corpus, {"n04": "crash", "n20": "crash"})
    result = cli("align", corpus, "-", "--jobs", 2)
    assert result.exit_code == 1 and "n04: the process" in result.stderr
    assert [(x["id"], x["status"]) for x in lines(result)] == [
        (id, "failed" if id in ("n04", "n20") else "ok") for id in IDS
    ]

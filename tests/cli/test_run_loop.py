"""How work is spread over processes and threads."""

import json
import multiprocessing
import os
import pickle
import random
import signal
import time
from functools import partial
from types import SimpleNamespace

import pytest
from planted import contents, write_corpus

from aligncli.runs import gpu, loop, workers
from aligncli.runs.batches import Batch, with_threads
from aligncli.runs.sources import FromModelIfNeeded

needs_fork = pytest.mark.skipif(not workers.CAN_FORK, reason="needs fork")
IDS = [f"n{n:02}" for n in range(30)]


@pytest.fixture
def corpus(tmp_path, even, monkeypatch):
    monkeypatch.setattr(loop, "BATCH_SECONDS", 5)
    return write_corpus(tmp_path / "corpus", {id: f"number {id}" for id in IDS})


def lines(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize("how", [pytest.param("fork", marks=needs_fork), "spawn", "threads"])
def test_any_number_of_jobs_gives_the_same(cli, corpus, tmp_path, even, monkeypatch, how):
    monkeypatch.setattr(workers, "CAN_FORK", how == "fork")
    monkeypatch.setattr(loop, "_SPAWN_SECONDS", 20 if how == "spawn" else 3600)
    assert [line["id"] for line in lines(cli("align", corpus, "-", "--jobs", 2))] == IDS
    assert (str(os.getpid()) in {pid for _, pid, _ in even.calls()}) == (how == "threads")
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


def started(cli, *arguments):
    def run():
        os._exit(cli(*arguments).exit_code)

    process = multiprocessing.get_context("fork").Process(target=run)
    process.start()
    return process


@needs_fork
@pytest.mark.parametrize("seed", range(4))
def test_a_run_killed_at_random_points_ends_like_an_unbroken_one(cli, corpus, even, tmp_path, seed):
    rng, out = random.Random(seed), tmp_path / "out"
    command = ["align", corpus, "-f", "textgrid", "-f", "npy", "--jobs", 1 + seed % 2]
    endings = []
    for attempt in range(6):
        if attempt == 3:  # so that files of two ages lie side by side
            write_corpus(corpus, {id: f"zzz {id}" for id in IDS})
        even.calls()
        process, lines_to_wait_for = started(cli, *command, out), rng.randrange(1, 12)
        while process.is_alive() and (
            not even.log.exists() or even.log.read_text().count("\n") < lines_to_wait_for
        ):
            time.sleep(0.001)
        time.sleep(rng.random() / 300)
        if process.is_alive():
            os.kill(process.pid, rng.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        process.join()
        endings.append(process.exitcode)
        assert all(path.read_text().endswith('"" \n') for path in out.glob("*.TextGrid"))
    assert -signal.SIGKILL in endings
    result = cli(*command, out)
    assert result.exit_code == 0 and "edited" not in result.stderr
    cli(*command, tmp_path / "unbroken")
    assert contents(out) == contents(tmp_path / "unbroken")


@needs_fork
@pytest.mark.parametrize("shards", [["1/3", "2/3", "3/3"], ["1/1", "1/1"]])
def test_simultaneous_runs_share_a_folder(cli, corpus, even, tmp_path, shards):
    runs = [started(cli, "align", corpus, tmp_path / "out", "--shard", shard) for shard in shards]
    for process in runs:
        process.join()
        assert process.exitcode == 0
    assert len(even.calls()) == len(IDS)
    cli("align", corpus, tmp_path / "whole")
    assert contents(tmp_path / "out") == contents(tmp_path / "whole")


def test_each_utterance_is_aligned_in_its_own_language(cli, corpus, even):
    rows = ({"audio_filepath": str(corpus / f"n0{n}.wav"), "text": "a"} for n in range(2))
    manifest = "\n".join(map(json.dumps, [next(rows) | {"language": "fr"}, next(rows)]))
    cli("align", "-", "-", "--jobs", 1, input=manifest)
    assert even.languages == ["fr", None]


@pytest.mark.parametrize("command", ["align", "segment", "score", "review", "resynth"])
def test_every_commands_work_can_be_sent_to_a_spawned_worker(
    cli, corpus, tmp_path, monkeypatch, command
):
    def start(function, *how):
        pools.append(workers.Here(pickle.loads(pickle.dumps(function))))
        return pools[-1]

    pools = []
    monkeypatch.setattr(workers, "start", start)
    out = [tmp_path / "out"] * (command != "score")
    assert cli(command, corpus / "n00.wav", *out, "--text", "b d").exit_code == 0 and pools


@pytest.fixture
def started_gpu(monkeypatch, tmp_path, even):
    """A pretended GPU with room for two workers. Gives the processes that used it."""
    log = tmp_path / "gpu.log"
    log.touch()

    def choose_device(name):
        with log.open("a") as file:
            print(os.getpid(), file=file)
        return SimpleNamespace(type="cuda")

    monkeypatch.setattr("aligncli.acoustic.device.choose_device", choose_device)
    monkeypatch.setattr("torch.cuda.mem_get_info", lambda: (4e9, 4e9))
    monkeypatch.setattr(gpu, "has_cuda_build", lambda: True)
    monkeypatch.setattr(loop, "_GPU_BATCH_SECONDS", 5)
    even.model = SimpleNamespace(to=lambda device: None)
    return lambda: log.read_text().split()


@needs_fork
def test_each_worker_starts_the_gpu_once_and_the_main_process_never(cli, corpus, even, started_gpu):
    assert len(lines(cli("align", corpus, "-", "--device", "cuda", "--jobs", 3))) == len(IDS)
    trial, *others = started_gpu()
    assert sorted(others) == sorted({pid for _, pid, _ in even.calls()}) and len(others) <= 2
    assert str(os.getpid()) not in (trial, *others)


@needs_fork
@pytest.mark.parametrize(
    ("worthwhile", "jobs", "text", "taken"),
    [(10, 2, "b", True), (30, 2, "b", False), (10, 3, "b", False), (10, 2, "long " * 200, False)],
    ids=["much to do", "too little for each core", "too little memory", "long recordings"],
)
def test_auto_takes_a_gpu_only_where_it_pays(
    cli, corpus, started_gpu, monkeypatch, worthwhile, jobs, text, taken
):
    monkeypatch.setattr(gpu, "WORTHWHILE_SECONDS", worthwhile)
    write_corpus(corpus, {"n01": text})
    assert [line["id"] for line in lines(cli("align", corpus, "-", "--jobs", jobs))] == IDS
    assert (len(started_gpu()) > 1) == taken


def test_a_spawned_worker_moves_the_model_that_its_work_uses(aligner, monkeypatch):
    monkeypatch.setattr("aligncli.acoustic.device.choose_device", lambda name: "meta")
    source = FromModelIfNeeded("known", lambda: aligner)
    sent = pickle.loads(pickle.dumps(partial(gpu.on_gpu, aligner, "cuda", source.align)))
    assert sent([], 1) == []
    assert (sent.args[2].__self__.aligner.device.type, aligner.device.type) == ("meta", "cpu")


def test_a_gpu_that_does_not_work_stops_the_run_before_it_writes(
    cli, corpus, tmp_path, monkeypatch
):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr(gpu, "has_cuda_build", lambda: True)
    result = cli("align", corpus, tmp_path / "out", "--device", "cuda")
    assert result.exit_code == 2 and "no CUDA device" in result.stderr
    assert not (tmp_path / "out").exists()

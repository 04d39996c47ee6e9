"""Resuming, sharding and what is never overwritten."""

import csv
import errno
import json
import os
import random
import shutil
from pathlib import Path
from tempfile import gettempdir
from threading import Thread
from unittest.mock import Mock

import pytest
from filelock import FileLock
from planted import contents, write_corpus
from praatio.textgrid import IntervalTier, Textgrid

from aligncli.cli import running
from aligncli.errors import InputError
from aligncli.files import naming_full_tmpdir
from aligncli.runs import fingerprints, journal, verdicts

TEXTS = {"b/2": "the wrong one", "a": "hello there", "b/1": "zzork is never here"}


@pytest.fixture
def corpus(tmp_path, even):
    return write_corpus(tmp_path / "corpus", TEXTS)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def report(out):
    with (out / "report.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def statuses(out):
    return {row["id"]: row["status"] for row in report(out)}


def durations(out):
    return [json.loads(line) for line in (out / "durations.jsonl").read_text().splitlines()]


def correct(path):
    path.write_text(path.read_text().replace('"H"', '"HH"'))
    return path.read_text()


def test_a_run_writes_textgrids_and_summaries_in_id_order(cli, corpus, out):
    result = cli("align", corpus, out)
    assert (result.exit_code, result.stdout) == (0, "")
    assert result.stderr.startswith("1 ok, 2 doubtful (0:00:06 of audio")
    assert result.stderr.endswith("report.csv\n")
    summaries = {"report.csv", "durations.jsonl", "guessed.dict"}
    assert contents(out).keys() == {f"{id}.TextGrid" for id in TEXTS} | summaries
    assert [list(row.values()) for row in report(out)] == [
        ["a", "ok", "0.9", "", "", "", "", ""],
        ["b/1", "doubtful", "0.0", "zzork", "never", "1 unspoken word", "1.00-1.00", ""],
        ["b/2", "doubtful", "0.2", "", "", "low confidence in wrong", "0.86-1.29", ""],
    ]
    assert [(x["id"], sum(x["durations"])) for x in durations(out)] == [
        (id, 2 * 22050 // 256 + 1) for id in sorted(TEXTS)
    ]
    assert (out / "guessed.dict").read_text() == "zzork\tZ Z O R K\n"


def test_bad_inputs_fail_alone(cli, corpus, out):
    write_corpus(corpus, {"c": "a foreign text", "d": "a bug", "e": "no audio", "f": "no text"})
    (corpus / "e.wav").write_bytes(b"RIFF")
    (corpus / "f.txt").unlink()
    result = cli("align", corpus, out, "--quiet")
    assert result.exit_code == 1
    assert sorted(line[0] for line in result.stderr.splitlines()) == list("cdef")
    assert [row["id"] for row in report(out) if row["status"] == "failed"] == list("cdef")
    assert [line["id"] for line in durations(out)] == sorted(TEXTS)


def test_a_second_run_redoes_only_what_is_missing_or_changed(cli, corpus, out, even, tmp_path):
    cli("align", write_corpus(corpus, {"c": "louder", "d": "touched", "e": "emptied"}), out)
    even.calls()
    (corpus / "a.txt").write_text("goodbye then")
    (out / "b/2.TextGrid").unlink()
    (out / "e.TextGrid").write_text("")
    (corpus / "d.wav").touch()
    audio, stat = corpus / "c.wav", (corpus / "c.wav").stat()
    audio.write_bytes(audio.read_bytes()[:-2] + b"\1\1")
    os.utime(audio, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert "2 already done" in cli("align", corpus, out).stderr
    redone = {"'goodbye then'", "'the wrong one'", "'louder'", "'emptied'"}
    assert {text for text, *_ in even.calls()} == redone
    cli("align", corpus, tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh")


@pytest.mark.parametrize("option", [["--hop-length", 100], ["--silence-label", "sp"], ["--strict"]])
def test_changed_options_leave_nothing_stale(cli, corpus, out, tmp_path, option):
    cli("align", corpus, out)
    before = contents(out)
    cli("align", corpus, out, *option)
    cli("align", corpus, tmp_path / "fresh", *option)
    assert before != contents(out) == contents(tmp_path / "fresh")


def test_another_model_redoes_everything(cli, corpus, out, even, tmp_path):
    for even.fingerprint in ("one", "another"):
        (tmp_path / "model").write_text(even.fingerprint)
        cli("align", corpus, out, "--model", tmp_path / "model")
    assert len(even.calls()) == 2 * len(TEXTS)


def test_the_model_is_loaded_only_if_there_is_work(cli, corpus, out, even, monkeypatch):
    loads = []
    monkeypatch.setattr(running, "load_aligner", lambda *options: loads.append(1) or even)
    for _ in range(2):
        assert cli("align", corpus, out).exit_code == 0
    assert len(loads) == 1
    (corpus / "a.txt").write_text("changed")
    assert cli("align", corpus, out).stderr.startswith("1 ok") and len(loads) == 2


def test_strict_fails_the_doubtful(cli, corpus, out):
    result = cli("align", corpus, out, "--strict")
    assert result.exit_code == 1 and "b/2: doubtful: low confidence in wrong" in result.stderr
    assert contents(out).keys() == {"a.TextGrid", "report.csv", "durations.jsonl", "kept.jsonl"}


def test_a_corrected_textgrid_is_kept_until_overwrite(cli, corpus, out):
    cli("align", corpus, out)
    corrected = correct(out / "a.TextGrid")
    for text, code in [("hello there", 0), ("hi", 0), ("foreign", 1), ("hi again", 0)]:
        (corpus / "a.txt").write_text(text)
        result = cli("align", corpus, out)
        assert (result.exit_code, (out / "a.TextGrid").read_text()) == (code, corrected)
    assert "a.TextGrid has been edited" in result.stderr
    cli("align", corpus, out, "--overwrite")
    assert '"again"' in (out / "a.TextGrid").read_text()


def test_files_from_elsewhere_are_kept_until_overwrite(cli, corpus, out):
    out.mkdir()
    (out / "report.csv").write_text("my notes")
    (out / "a.TextGrid").write_text("my grid")
    assert cli("align", corpus, out).exit_code == 2
    assert contents(out) == {"report.csv": b"my notes", "a.TextGrid": b"my grid"}
    (out / "report.csv").unlink()
    for _ in range(2):
        assert cli("align", corpus, out).exit_code == 1
        assert (out / "a.TextGrid").read_text() == "my grid"
    assert cli("align", corpus, out, "--overwrite").exit_code == 0


def test_missing_audio_or_text_removes_no_textgrid(cli, corpus, out):
    cli("align", corpus, out)
    (corpus / "a.wav").unlink()
    (corpus / "b/1.txt").unlink()
    assert cli("align", corpus, out, "--exact").exit_code == 1
    assert len(list(out.rglob("*.TextGrid"))) == 3
    assert [line["id"] for line in durations(out)] == ["b/2"]


@pytest.mark.parametrize("inside", [".", "out"])
def test_out_may_be_in_the_corpus(cli, corpus, inside):
    cli("align", corpus, corpus / inside)
    result = cli("align", corpus, corpus / inside)
    assert (result.exit_code, result.stderr[:14]) == (0, "3 already done")


def test_a_textgrid_that_is_the_transcript_is_never_replaced(cli, corpus):
    cli("align", corpus, corpus)
    (corpus / "a.txt").unlink()
    transcript = (corpus / "a.TextGrid").read_bytes()
    result = cli("align", corpus, corpus, "--overwrite")
    assert result.exit_code == 1 and "a.TextGrid is an input" in result.stderr
    assert (corpus / "a.TextGrid").read_bytes() == transcript


def test_a_repeated_id_is_reported_until_it_is_mended(cli, corpus, out):
    line = json.dumps({"id": "a", "audio_filepath": str(corpus / "a.wav"), "text": "hi"}) + "\n"
    assert cli("align", "-", out, input=line + line.replace("hi", "ho")).exit_code == 1
    assert [(x["id"], x["status"]) for x in report(out)] == [("a", "failed"), ("a", "ok")]
    cli("align", "-", out, input=line)
    assert [(x["id"], x["status"]) for x in report(out)] == [("a", "ok")]


def test_a_lost_journal_costs_only_time(cli, corpus, out):
    cli("align", corpus, out)
    before = contents(out)
    shutil.rmtree(out / ".aligncli")
    assert cli("align", corpus, out).exit_code == 0
    assert contents(out) == before


def test_a_corrected_or_passed_back_dictionary_is_kept(cli, corpus, out):
    cli("align", corpus, out)
    guessed = out / "guessed.dict"
    write_corpus(corpus, {"c": "zzz"})
    cli("align", corpus, out, "--dictionary", guessed, "--overwrite")
    assert guessed.read_text() == "zzork\tZ Z O R K\n"
    guessed.write_text("zzork\tZ AO1 R K\n")
    cli("align", corpus, out)
    assert guessed.read_text() == "zzork\tZ AO1 R K\n"


def test_a_manifest_in_out_is_never_replaced(cli, corpus):
    line = json.dumps({"id": "list", "audio_filepath": "a.wav", "text": "hello"})
    for name, code in [("durations.jsonl", 2), ("list.json", 1)]:
        (corpus / name).write_text(line)
        result = cli("align", corpus / name, corpus, "--format", "json", "--overwrite")
        assert result.exit_code == code and "is an input" in result.stderr
        assert (corpus / name).read_text() == line


def test_no_id_writes_outside_out(cli, corpus, out, tmp_path):
    ids = ["../escaped", f"{tmp_path}/escaped", "x/../../escaped", ".aligncli/x", "x" * 300, "fine"]
    rows = ({"id": id, "audio_filepath": str(corpus / "a.wav"), "text": "hi"} for id in ids)
    cli("align", "-", out, "-f", "textgrid", "-f", "npy", input="\n".join(map(json.dumps, rows)))
    assert len(report(out)) == len(ids) and statuses(out)["fine"] == "ok"
    assert not [*tmp_path.glob("escaped*"), *out.glob(".aligncli/x*")]


def test_the_summaries_forget_what_left_the_corpus_but_not_other_corpora(
    cli, corpus, out, tmp_path
):
    cli("align", write_corpus(corpus, {"c": "foreign"}), out)
    cli("align", write_corpus(tmp_path / "other", {"z": "more"}), out)
    for path in [*corpus.glob("a.*"), *corpus.glob("c.*")]:
        path.unlink()
    assert cli("align", corpus, out).exit_code == 0
    assert list(statuses(out)) == [x["id"] for x in durations(out)] == ["b/1", "b/2", "z"]
    assert (out / "a.TextGrid").exists()


def test_shards_of_any_count_share_a_folder(cli, corpus, out, even, tmp_path):
    write_corpus(corpus, {f"n{n}": f"number {n}" for n in range(20)} | {"bad": "foreign"})
    sizes = []
    for number in (2, 3, 1):
        cli("align", corpus, out, "--shard", f"{number}/3")
        sizes.append(len(even.calls()))
    assert sum(sizes) == 24 and min(sizes) > 2
    (corpus / "bad.txt").write_text("mended")
    for number in (1, 2):
        cli("align", corpus, out, "--shard", f"{number}/2")
    assert len(even.calls()) == 1
    cli("align", corpus, tmp_path / "whole")
    assert contents(out) == contents(tmp_path / "whole")


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "a/b", "1/0"])
def test_a_bad_shard_cannot_start(cli, corpus, out, shard):
    assert cli("align", corpus, out, "--shard", shard).exit_code == 2


@pytest.mark.parametrize("room", range(6))
def test_a_full_disk_is_finished_by_the_same_command(cli, corpus, out, tmp_path, monkeypatch, room):
    command = ["align", corpus, "-f", "textgrid", "-f", "ctm"]
    cli(*command, out)
    write_corpus(corpus, {id: text + " anew" for id, text in TEXTS.items()})
    rename, left = Path.replace, iter(range(room))

    def fill_up(partial, path):
        if next(left, None) is None:
            with next(out.glob(".aligncli/*.journal")).open("ab") as journal:
                journal.write(b'\n[["a", "ok"], []]\t{"id": "a", "phones": ["H"]}')
            raise OSError(errno.ENOSPC, "No space left on device")
        rename(partial, path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fill_up)
        result = cli(*command, out)
    assert result.exit_code == 1 and "No space left" in result.stderr
    assert cli(*command, out).exit_code == 0
    cli(*command, tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh")


def test_the_journal_does_not_grow_with_each_run(cli, corpus, out):
    sizes = []
    for hop in range(100, 108):
        cli("align", corpus, out, "--hop-length", hop)
        sizes.append(next(out.glob(".aligncli/*.journal")).stat().st_size)
    assert max(sizes) < 2.5 * sizes[0]
    assert {line["hop_length"] for line in durations(out)} == {107}


@pytest.mark.parametrize("bobs", ["other words", "a foreign text", None])
def test_another_corpus_cannot_take_an_id(cli, even, out, tmp_path, bobs):
    ann = write_corpus(tmp_path / "ann", {"001": "hello"})
    bob = write_corpus(tmp_path / "bob", {"001": bobs or "", "002": "more"}, seconds=3)
    cli("align", ann, out)
    before = contents(out)
    for _ in range(2):
        result = cli("align", bob, out)
        assert (
            result.exit_code == 1 and (out / "001.TextGrid").read_bytes() == before["001.TextGrid"]
        )
        assert not bobs or all(str(x / "001.wav") in result.stderr for x in (ann, bob))
        assert [x["status"] for x in report(out)] == ["failed", "ok", "ok"]
        assert durations(out)[0]["audio_filepath"] == str(ann / "001.wav")
    assert "1 already done" in cli("align", ann, out).stderr
    for path in bob.glob("001.*"):
        path.rename(path.with_stem("003"))
    cli("align", bob, out)
    assert [x["id"] for x in report(out)] == ["001", "002", "003"]


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_moved_corpus_resumes(cli, corpus, out, tmp_path, move):
    cli("align", corpus, out, "--strict", "--min-confidence", 0)
    moved = move(corpus, tmp_path / "moved")
    assert cli("align", moved, out, "--strict", "--min-confidence", 0).stderr.startswith(
        "3 already"
    )
    cli("align", moved, tmp_path / "fresh", "--strict", "--min-confidence", 0)
    assert contents(out) == contents(tmp_path / "fresh")


def unreadable(pairs):
    try:
        raise OSError(errno.EIO, "Input/output error")
    except OSError:
        try:
            raise InputError("cannot read it") from None
        except InputError as error:
            return [error] * len(pairs)


@pytest.mark.parametrize(
    "trouble", [Mock(side_effect=MemoryError), unreadable, Mock(side_effect=KeyError)]
)
def test_a_failure_of_the_machine_deletes_nothing(cli, corpus, out, even, trouble):
    cli("align", corpus, out)
    (corpus / "a.txt").write_text("changed")
    even.align_batch = trouble
    assert cli("align", corpus, out, "--strict").stderr.startswith("a: ")
    assert len(list(out.rglob("*.TextGrid"))) == 3


def test_nor_does_it_leave_part_of_a_recording_in_place_of_the_whole(cli, corpus, out, even):
    (corpus / "a.txt").unlink()
    grid = Textgrid()
    grid.addTier(IntervalTier("Ann", [(0, 1, "hello"), (1, 2, "there")]))
    grid.save(str(corpus / "a.TextGrid"), "long_textgrid", True)
    cli("align", corpus / "a.wav", out)
    whole, align_batch = (out / "a.TextGrid").read_text(), even.align_batch
    even.align_batch = lambda pairs: align_batch(pairs[:1]) + unreadable(pairs[1:])
    assert cli("align", corpus / "a.wav", out, "--hop-length", 100).exit_code == 1
    assert (out / "a.TextGrid").read_text() == whole


def test_a_full_temporary_folder_is_named():
    with pytest.raises(OSError, match=f"{gettempdir()} is full: set TMPDIR"), naming_full_tmpdir():
        raise OSError(errno.ENOSPC, "No space left on device")


def test_a_bad_option_deletes_nothing_but_a_bad_transcript_does(cli, corpus, out, even):
    cli("align", corpus, out)
    assert cli("align", corpus, out, "--hop-length", 10**5).exit_code == 1
    even.fingerprint, even.align_batch = "another", lambda x: [InputError("no match")] * len(x)
    assert cli("align", corpus, out, "--exact").exit_code == 1
    assert len(list(out.rglob("*.TextGrid"))) == 3
    (corpus / "a.txt").write_text("changed")
    cli("align", corpus, out)
    assert sorted(path.stem for path in out.rglob("*.TextGrid")) == ["1", "2"]


@pytest.mark.parametrize("seed", range(8))
def test_a_damaged_journal_costs_only_time(cli, corpus, out, seed):
    cli("align", corpus, out)
    before, path, rng = contents(out), next(out.glob(".aligncli/*.journal")), random.Random(seed)
    content = path.read_bytes()
    start = rng.randrange(len(content))
    path.write_bytes(content[:start] + rng.choice([b"\0", b"7", b"\t"]) + content[start + 9 :])
    assert cli("align", corpus, out).exit_code == 0
    assert contents(out) == before


def test_appending_to_the_journal_waits_for_its_lock(tmp_path):
    path = tmp_path / "1.journal"
    thread = Thread(target=journal.append, args=(path, journal.Entry("a", 1)))
    with FileLock(path.with_suffix(".append")):
        thread.start()
        thread.join(0.05)
        assert not path.exists()
    thread.join()
    assert list(journal.read(tmp_path)) == ["a"]


def test_audio_replaced_during_a_run_is_aligned_again(cli, corpus, out, even, tmp_path):
    def replace_afterwards(pairs):
        del even.align_batch
        alignments = even.align_batch(pairs)
        write_corpus(corpus, {"a": TEXTS["a"]}, seconds=3)
        return alignments

    even.align_batch = replace_afterwards
    assert "a.wav changed during the run" in cli("align", corpus, out).stderr
    cli("align", corpus, out)
    cli("align", corpus, tmp_path / "fresh")
    assert contents(out) == contents(tmp_path / "fresh")


def test_new_code_redoes_everything(cli, corpus, out, even, tmp_path, monkeypatch):
    package = tmp_path / "package"
    monkeypatch.setattr(fingerprints, "__file__", str(package / "runs" / "fingerprints.py"))
    monkeypatch.setattr(fingerprints, "of_code", fingerprints.of_code.__wrapped__)
    package.mkdir()
    for source in ("old", "old", "new"):
        (package / "search.py").write_text(source)
        cli("align", corpus, out)
    assert len(even.calls()) == 2 * len(TEXTS)


def test_strict_lists_what_it_kept_as_a_manifest(cli, corpus, out, tmp_path):
    cli("align", corpus, out, "--strict", "--min-confidence", 0.1)
    kept = [json.loads(line) for line in (out / "kept.jsonl").read_text().splitlines()]
    assert [(x["text"], x["duration"]) for x in kept] == [(TEXTS["a"], 2), (TEXTS["b/2"], 2)]
    cli("align", out / "kept.jsonl", tmp_path / "again")
    for again, first in zip(durations(tmp_path / "again"), durations(out), strict=True):
        assert first.items() <= again.items()
    cli("align", corpus, out)
    assert not (out / "kept.jsonl").exists()
    assert cli("align", corpus, out, "--min-confidence", 0.9).exit_code == 2


def test_summaries_that_were_changed_or_lost_are_rebuilt(cli, corpus, out):
    cli("align", corpus, out)
    before = contents(out)
    for name in ("report.csv", "durations.jsonl", "guessed.dict"):
        (out / name).write_text("")
        cli("align", corpus, out)
        assert contents(out) == before


def test_verdicts_mark_and_retype(cli, corpus, out, tmp_path):
    marks = [
        {"id": "a", "start": 0, "end": 2, "verdict": "bad", "text": ""},
        {"id": "b/2", "start": 0, "end": 2, "verdict": "good", "text": "wrong"},
    ]
    edits = [{"id": "b/1", "transcript": "", "at": 9, "was": "never", "text": "now"}]
    path = tmp_path / "verdicts.json"
    path.write_text(json.dumps({"format": verdicts.FORMAT, "marks": marks, "edits": edits}))
    cli("align", corpus, out)
    cli("align", corpus, out, "--verdicts", path)
    assert [row["cause"] for row in report(out)] == ["marked bad in review", "", ""]
    assert '"now"' in (out / "b/1.TextGrid").read_text()
    other = write_corpus(tmp_path / "other", {"z": "more"})
    assert "No utterance of this corpus" in cli("align", other, "-", "--verdicts", path).stderr

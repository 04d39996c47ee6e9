"""TextGrids as an input: edited in the output folder, or given with --alignments."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from planted import contents, word, write_corpus
from praatio.textgrid import IntervalTier, Textgrid

from aligncli.alignment import Alignment
from aligncli.corpus.aligned_tiers import read_alignment

FRAMES = ["--sample-rate", 100, "--hop-length", 1, "--no-center"]
# The planted aligner puts `ab` from 0.5 to 1.25 s, and `cd` from 1.5 to 2.25 s.
ALIGNED = [50, 37, 38, 25, 37, 38, 25]


@pytest.fixture
def corpus(tmp_path, even):
    return write_corpus(tmp_path / "corpus", {"a": "Ab, cd."}, seconds=2.5)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def align(cli, corpus, out):
    return lambda *options: cli("align", corpus, out, *FRAMES, "-j", 1, *options)


def line(out):
    return json.loads((out / "durations.jsonl").read_text("utf-8").splitlines()[0])


def report(out):
    with (out / "report.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def edit(path, old, new, tiers=("words", "phones")):
    words, marker, phones = path.read_text("utf-8").partition("item [2]")
    assert old in words + phones
    words = words.replace(old, new) if "words" in tiers else words
    phones = phones.replace(old, new) if "phones" in tiers else phones
    path.write_text(words + marker + phones, "utf-8")
    return path.read_bytes()


def grid(path, **tiers):
    textgrid, end = Textgrid(), max(x[-1][1] for x in tiers.values())
    for name, intervals in tiers.items():
        textgrid.addTier(IntervalTier(name.replace("_", " - "), intervals, 0, end))
    path.parent.mkdir(exist_ok=True)
    textgrid.save(str(path), "long_textgrid", True)
    return path


@pytest.mark.parametrize("tiers", [("words", "phones"), ("words",), ("phones",)])
def test_a_boundary_moved_on_either_tier_reaches_every_other_output(align, out, tiers):
    options = ["-f", "textgrid", "-f", "ctm"]
    align(*options)
    assert line(out)["durations"] == ALIGNED
    edited = edit(out / "a.TextGrid", "= 1.25 ", "= 1.0 ", tiers)
    result = align(*options)
    assert result.exit_code == 0 and "a.TextGrid has been edited, so the other" in result.stderr
    assert line(out)["durations"] == [50, 37, 13, 50, 37, 38, 25]
    assert (out / "a.ctm").read_text().split()[2:5] == ["0.5000", "0.5000", "Ab"]
    assert "edited" in report(out)[0]["notes"]
    assert align(*options).stderr.startswith("1 already done")
    assert (out / "a.TextGrid").read_bytes() == edited


@pytest.fixture
def touching(corpus, even, monkeypatch):
    """Plants two words with no pause between them. Returns a function that changes the model.

    The next run notices that if an option has changed too.
    """

    def plant(shift=0.0):
        first = word("Ab", (0, 2), "A", 0.5 + shift, "B", 1.1 + shift, 1.2 + shift)
        second = word("cd", (4, 6), "C", 1.2 + shift, "D", 1.4 + shift, 2.0, confidence=0.2)
        monkeypatch.setattr(even, "align_batch", lambda items: [Alignment((first, second), 2.5)])
        even.fingerprint = str(shift)

    plant()
    return plant


@pytest.mark.parametrize("tier", ["words", "phones"])
@pytest.mark.parametrize(("time", "upgraded"), [(1.37, False), (1.370001, False), (1.370001, True)])
def test_a_boundary_moved_most_of_the_way_through_a_phone_leaves_it_in_its_word(
    align, out, touching, tier, time, upgraded
):
    align()
    edit(out / "a.TextGrid", "= 1.2 ", f"= {time} ", [tier])
    touching(0.03 * upgraded)
    assert "built from it" in align(*["--exact"] * upgraded).stderr
    assert line(out)["durations"] == [50, 60, 27, 3, 60, 50]
    assert line(out)["word_spans"] == [["Ab", 1, 3], ["cd", 3, 5]]


def test_a_boundary_dragged_on_each_tier_in_turn_is_where_the_phones_have_it(align, out, touching):
    align()
    edit(out / "a.TextGrid", "= 1.2 ", "= 1.280001 ", ["words"])
    edit(out / "a.TextGrid", "= 1.2 ", "= 1.300001 ", ["phones"])
    align()
    assert line(out)["durations"] == [50, 60, 20, 10, 60, 50]


def test_a_new_model_does_not_make_an_untouched_word_trusted(align, out, touching):
    align()
    touching(0.03)
    for old, new, cause in [("0.5", "0.450001", "low confidence in cd"), ("1.4", "1.450001", "")]:
        edit(out / "a.TextGrid", f"= {old} ", f"= {new} ")
        align("--exact")
        assert report(out)[0]["cause"] == cause


def test_an_edited_manifest_is_kept_and_named_once_it_is_out_of_date(align, corpus, out):
    align("--strict", "--language", "fr")
    assert json.loads((out / "kept.jsonl").read_text("utf-8"))["language"] == "fr"
    (out / "kept.jsonl").write_text("mine")
    assert "kept.jsonl" not in align("--strict", "--language", "fr").stderr
    assert "kept.jsonl has been edited, so it is kept" in align("--strict").stderr
    assert (out / "kept.jsonl").read_text() == "mine"


def test_an_edit_outlasts_new_options_until_it_is_overwritten_or_deleted(align, out):
    for give_up in (lambda: align("--overwrite"), (out / "a.TextGrid").unlink):
        align()
        edited = edit(out / "a.TextGrid", "= 0.875 ", "= 0.7 ")
        for options in [[], ["-f", "npy"], ["--strict"], ["--silence-label", "sp"], []]:
            align(*options)
            assert line(out)["durations"][:3] == [50, 20, 55]
            assert (out / "a.TextGrid").read_bytes() == edited
        give_up()
        align()
        assert line(out)["durations"] == ALIGNED


def test_retyped_labels_are_used_and_a_corrected_file_passes_strict(align, corpus, out):
    (corpus / "a.txt").write_text("ab wrong")
    align("--silence-label", "_")
    edit(out / "a.TextGrid", '"wrong"', '"Rng"')
    edit(out / "a.TextGrid", '"O"', '"AO1"')
    assert align("--silence-label", "_", "--strict").exit_code == 0
    assert line(out)["word_spans"] == [["ab", 1, 3], ["Rng", 4, 9]]
    assert line(out)["phones"][3:7] == ["sil", "W", "R", "AO1"]


def test_a_doubtful_word_stays_doubtful_until_it_is_the_one_that_is_edited(align, corpus, out):
    (corpus / "a.txt").write_text("zz wrong")
    align()
    for (old, new), cause in [
        (("= 0.875 ", "= 0.8 "), "low confidence in wrong"),
        (("= 2.25 ", "= 2.3 "), ""),
    ]:
        edit(out / "a.TextGrid", old, new)
        align()
        assert (report(out)[0]["cause"], report(out)[0]["guessed"]) == (cause, "zz")


def test_an_edit_of_a_token_list_gives_each_token_a_duration(cli, corpus, out, even, monkeypatch):
    words = word("AB", (0, 2), "A", 0, "B", 1.25, 2), word("C", (3, 4))
    monkeypatch.setattr(even, "align_batch", lambda pairs: [Alignment(words, 2.5)])
    row = json.dumps({"id": "a", "audio_filepath": str(corpus / "a.wav"), "tokens": list("AB,C")})
    cli("align", "-", out, *FRAMES, "-j", 1, input=row)
    edit(out / "a.TextGrid", "= 1.25 ", "= 0.7 ", ["phones"])
    cli("align", "-", out, *FRAMES, "-j", 1, input=row)
    assert line(out)["durations"] == [70, 130, 50, 0]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda corpus, path: edit(path, "xmax = 1.25", ""), "damaged"),
        (lambda corpus, path: edit(path, '"phones"', '"x"'), "no phones"),
        (lambda corpus, path: edit(path, "= 1.25 ", "= 0.6 ", ["words"]), "move both"),
        (lambda corpus, path: write_corpus(corpus, {"a": "Ab, cd."}, 2.6), "audio has changed"),
        (lambda corpus, path: (corpus / "a.txt").write_text("ab ef"), "differ at 'cd'"),
    ],
)
def test_an_edit_that_cannot_be_used_is_kept_and_named_every_time(
    align, corpus, out, change, cause
):
    align()
    path = out / "a.TextGrid"
    edit(path, '"A"', '"AA"')
    change(corpus, path)
    edited = path.read_bytes()
    for _ in range(2):
        stderr = align("--quiet").stderr
        assert "a.TextGrid has been edited and is kept, but cannot be used" in stderr
        assert cause in stderr and cause in report(out)[0]["notes"]
        assert "AA" not in line(out)["phones"] and path.read_bytes() == edited


def test_a_folder_from_the_first_release_opens_whole(cli, example, out, tmp_path, even):
    """0.1.0 wrote folder_0.1.0, from two of the example's sentences in /tmp/corpus."""
    shutil.copytree(Path(__file__).parent / "folder_0.1.0", out)
    before = contents(out)
    edited = edit(out / "wind.TextGrid", '"W"', '"HW"')
    (corpus := tmp_path / "corpus").mkdir()
    for path in example.glob("wind.*"):
        shutil.copy(path, corpus)
    result = cli("align", corpus, out)
    assert result.exit_code == 0 and "wind.TextGrid has been edited, so" in result.stderr
    maps, wind = (out / "durations.jsonl").read_bytes().splitlines()
    old_maps, old_wind = before["durations.jsonl"].splitlines()
    assert maps == old_maps and [row["status"] for row in report(out)] == ["ok", "ok"]
    assert json.loads(wind)["durations"] == json.loads(old_wind)["durations"]
    assert "HW" in json.loads(wind)["phones"] and (out / "wind.TextGrid").read_bytes() == edited
    for path in example.glob("maps.*"):
        shutil.copy(path, corpus)
    assert cli("align", corpus, out).exit_code == 0  # the unedited file is known to be ours
    assert (out / "maps.TextGrid").read_bytes() != before["maps.TextGrid"]


def test_our_own_textgrids_give_the_same_outputs_without_the_model(cli, corpus, even, tmp_path):
    write_corpus(corpus, {"b": "“It's never worn-out,” Dr. Ng said.\nAnd 11 more!"}, 9.0)
    options = ["-f", "textgrid", "-f", "srt", "-f", "json", "--hop-length", 2500]
    cli("align", corpus, tmp_path / "model", *options)
    even.calls()
    cli("align", corpus, tmp_path / "read", *options, "--alignments", tmp_path / "model")
    model, read = contents(tmp_path / "model"), contents(tmp_path / "read")
    assert b"a,ok,0.9," in model.pop("report.csv") and b"a,ok,," in read.pop("report.csv")
    assert model == read and not even.calls()


def test_mfas_textgrids_are_matched_with_the_transcript(align, corpus, out, tmp_path):
    (corpus / "a.txt").write_text("<i>Worn-out</i> Zoë.")
    words = [(0, 0.5, "<eps>"), (0.5, 1, "worn"), (1, 1.5, "out"), (2, 2.5, "zoë")]
    phones = [(0, 0.5, "sil"), (0.5, 1, "w"), (1, 1.2, "aw"), (1.2, 1.5, "t"), (2, 2.5, "spn")]
    path = grid(tmp_path / "mfa/a.TextGrid", words=words, phones=phones)
    assert align("--alignments", path.parent).stderr.startswith("1 ok")
    assert line(out)["word_spans"] == [["worn", 1, 2], ["out", 2, 4], ["zoë", 5, 6]]
    assert [word.word for word in read_alignment(path).words] == ["worn", "out", "zoë"]
    edit(path, "= 1.2 ", "= 1.4 ")
    align("--alignments", path.parent)
    assert line(out)["durations"] == [50, 50, 40, 10, 50, 50]
    (corpus / "a.txt").write_text("Another file's words")
    assert "3 are not in the transcript" in align("--alignments", path.parent).stderr


@pytest.mark.parametrize("tier", ["words", "phones"])
def test_a_boundary_dragged_on_one_tier_of_a_given_textgrid_counts(align, out, tmp_path, tier):
    words = [(0.5, 1.2, "go"), (1.2, 2, "see")]
    phones = [(0.5, 1.1, "G"), (1.1, 1.2, "OW1"), (1.2, 1.4, "S"), (1.4, 2, "IY1")]
    path = grid(tmp_path / "mfa/a.TextGrid", words=words, phones=phones)
    edit(path, "= 1.2 ", "= 1.370001 ", [tier])
    align("--alignments", path.parent)
    assert line(out)["durations"] == [50, 60, 27, 3, 60, 50]
    assert [x for x in line(out)["word_spans"] if x[1] < x[2]] == [["go", 1, 3], ["see", 3, 5]]
    edit(path, "= 1.370001 ", "= 1.25 ")
    align("--alignments", path.parent)
    assert "phones tier was used" in report(out)[0]["notes"]


def test_the_folder_that_holds_two_corpora_lists_each_recording_once(cli, even, out, tmp_path):
    both = write_corpus(tmp_path / "both", {"ann/1": "ab"}, 2.0)
    write_corpus(both, {"bob/1": "cd"}, 2.1)
    assert [cli("align", both / name, out).exit_code for name in ("ann", "bob")] == [0, 1]
    edited = edit(out / "1.TextGrid", '"A"', '"AA"')
    assert "1.TextGrid has been edited: to use it, move it" in cli("align", both, out).stderr
    assert [(row["id"], row["status"]) for row in report(out)] == [("ann/1", "ok"), ("bob/1", "ok")]
    (out / "1.TextGrid").replace(out / "ann/1.TextGrid")
    cli("align", both, out)
    assert "AA" in line(out)["phones"] and (out / "ann/1.TextGrid").read_bytes() == edited


def test_an_interviews_title_is_not_missed_in_a_given_textgrid(align, corpus, out, tmp_path):
    (corpus / "a.txt").write_text("Budget meeting\nhello\nINT: yes")
    said = [(0, 1, "hello"), (1, 2, "yes")]
    path = grid(tmp_path / "mfa/a.TextGrid", words=said, phones=said)
    assert align("--alignments", path.parent).stderr.startswith("1 ok")


def test_without_a_transcript_each_speaker_is_an_utterance(align, corpus, out, tmp_path):
    (corpus / "a.txt").unlink()
    ann, bob = [(0, 1.5, "a")], [(1, 2, "b")]
    tiers = {"Ann_words": ann, "Ann_phones": ann, "Bob_words": bob, "Bob_phones": bob}
    path = grid(tmp_path / "mfa/a.TextGrid", **tiers)
    assert align("--alignments", path.parent).stderr.startswith("2 ok")
    assert read_alignment(out / "a.TextGrid", "Bob").phones == read_alignment(path, "Bob").phones

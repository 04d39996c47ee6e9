from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from saving import lay_out, saved_any_way, short_textgrid

from aligncli.corpus import Failure, read_corpus
from aligncli.errors import SetupError
from aligncli.vocoder import wav


def outcomes(corpus, **options):
    return [
        (each.id, each.cause if isinstance(each, Failure) else each.utterances[0].text)
        for each in read_corpus(corpus, **options)
    ]


def test_mfa_layout(tmp_path):
    files = {
        **{"ann/a.WAV": 1, "ann/a.LAB": "lab", "ann/a.txt": "txt", "ann/a.TextGrid": "broken"},
        **{"deep/bob/b.1.wav": 1, "deep/bob/b.1.txt": "two\n", "c.wav": 1, "C.wav.txt": "three"},
        **{"ann/._a.wav": "", ".git/d.wav": 1, "README.txt": "about", "metadata.csv": "name,age"},
        **{"out/.aligncli/journal": "", "out/ann/a.TextGrid": "an earlier run's"},
    }
    inputs = list(read_corpus(lay_out(tmp_path, files)))
    assert [(u.id, u.text, u.speaker) for each in inputs for u in each.utterances] == [
        ("c", "three", None),
        ("ann/a", "lab", "ann"),
        ("deep/bob/b.1", "two", "bob"),
    ]


def test_each_bad_input_is_named_and_loses_nothing_else(tmp_path):
    files = {"alone.wav": 1, "empty.wav": 1, "empty.txt": " \n", "good.wav": 1, "good.txt": "yes"}
    files |= {"binary.wav": 1, "binary.txt": b"\0\1\x81", "orphan.lab": "no audio"}
    files |= {"twin.wav": 1, "twin.flac": 1, "twin.txt": "which", "a\nb.wav": 1, "a\nb.txt": "x"}
    soundfile.write(lay_out(tmp_path, files) / "twin.flac", np.zeros(80_000), 8000)
    found = outcomes(tmp_path)
    expected = [
        ("a\\nb", "control character"),
        ("alone", "no transcript"),
        ("binary", "save it as UTF-8"),
        ("empty", "is empty"),
        ("good", "yes"),
        ("twin", "twin.flac is one of 2"),
        ("twin", "twin.wav is one of 2"),
        ("orphan", "no audio"),
    ]
    assert [id for id, _ in found] == [id for id, _ in expected]
    assert all(part in text for (_, text), (_, part) in zip(found, expected, strict=True))


def test_links_are_followed_but_not_in_circles(tmp_path):
    lay_out(tmp_path, {"elsewhere/a.wav": 1, "elsewhere/a.txt": "a", "corpus/README.txt": ""})
    (tmp_path / "corpus/ann").symlink_to("../elsewhere")
    (tmp_path / "elsewhere/back").symlink_to("../corpus")
    (tmp_path / "corpus/self").symlink_to("self")
    assert outcomes(tmp_path / "corpus") == [("ann/a", "a")]


@saved_any_way
@pytest.mark.parametrize("text", ["café", "£5", "“It’s déjà vu”—naïve", "é"])
def test_a_transcript_saved_any_way(tmp_path, save, text):
    assert outcomes(lay_out(tmp_path, {"a.wav": 1, "a.txt": save(text + "\n")})) == [("a", text)]


@saved_any_way
def test_librispeech(tmp_path, save):
    files = {"19/8/19-8-0.flac": 1, "19/8/19-8-1.flac": 1, "CHAPTERS.TXT": "about"}
    files["19/8/19-8.trans.txt"] = save("Transcripts\n19-8-0 A CAFÉ\n19-8-2 LOST\n")
    good, untranscribed, lost = read_corpus(lay_out(tmp_path, files))
    (utterance,) = good.utterances
    assert (utterance.id, utterance.text, utterance.speaker) == ("19/8/19-8-0", "A CAFÉ", "19")
    assert (untranscribed.id, untranscribed.cause[:13]) == ("19/8/19-8-1", "no transcript")
    assert (lost.id, lost.cause[:8]) == ("19/8/19-8-2", "no audio")
    assert outcomes(tmp_path / "19/8/19-8-0.flac") == [("19-8-0", "A CAFÉ")]


def test_libritts(tmp_path):
    files = {"19/8/19_8_0.wav": 1, "19/8/19_8_0.normalized.txt": "two", "19/8/19_8.trans.tsv": ""}
    (recording,) = read_corpus(lay_out(tmp_path, files | {"19/8/19_8_0.original.txt": "2"}))
    assert (recording.utterances[0].text, recording.utterances[0].speaker) == ("two", "19")


def test_one_audio_file(tmp_path):
    lay_out(tmp_path, {"a.wav": 1, "a.txt": "beside", "b.wav": 1})
    assert outcomes(tmp_path / "a.wav") == [("a", "beside")]
    assert outcomes(tmp_path / "a.wav", text="given") == [("a", "given")]
    assert outcomes(tmp_path / "b.wav")[0][1].startswith("no transcript")
    assert outcomes(tmp_path, require_text=False) == [("a", "beside"), ("b", "")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("missing", None, "does not exist"),
        ("empty", None, "found no recordings"),
        ("empty", "hello", "--text needs"),
        ("a.wav", "notes.txt", "use --transcript notes.txt"),
        ("a.xlsx", None, "save it as CSV"),
        ("a.lab", None, "give its audio file"),
        ("a.csv", None, "columns path and text"),
    ],
)
def test_what_is_no_corpus_stops_the_run_at_once(tmp_path, name, text, cause):
    lay_out(
        tmp_path, {"empty/.keep": "", "a.xlsx": "", "a.wav": 1, "a.lab": "", "a.csv": "x,y\n1,2"}
    )
    with pytest.raises(SetupError, match=cause):
        read_corpus(tmp_path / name, text)


def test_folders_that_all_link_to_each_other_are_each_read_once(tmp_path):
    names = "abcdefghijkl"
    lay_out(tmp_path, {f"{x}/1.{end}": y for x in names for end, y in [("wav", 1), ("txt", "hi")]})
    for name in names:
        for other in names:
            (tmp_path / name / other).symlink_to(f"../{other}")
    assert outcomes(tmp_path) == [(f"{name}/1", "hi") for name in names]


def test_of_two_copies_the_lossless_one_is_taken(tmp_path):
    lay_out(
        tmp_path, {"a.mp3": 1, "a.flac": 1, "a.txt": "a", "b.flac": 1, "b.wav": 1, "b.txt": "b"}
    )
    assert [x.audio_path.name for x in read_corpus(tmp_path)] == ["a.flac", "b.wav"]


def test_an_output_folder_loses_our_files_and_never_the_users(tmp_path):
    synthetic = b"".join(wav.encode([np.zeros((8000, 1))], 8000, 8000, 1))
    files = {"ann/.aligncli/x": "", "ann/a.wav": 1, "ann/a.txt": "hi", "ann/new/b.wav": 1}
    files |= {"ann/gone.TextGrid": "", "ann/said/a.wav": synthetic, "ann/said/metadata.csv": "a|x"}
    (_, first), (id, cause) = outcomes(lay_out(tmp_path, files))
    assert (first, id, cause[:13]) == ("hi", "ann/new/b", "no transcript")


def test_a_corpus_that_was_its_own_output_is_read_as_before(cli, example, tmp_path):
    text = (example / "maps.txt").read_text()
    files = {"c/ann/a.flac": (example / "maps.flac").read_bytes()}
    corpus = lay_out(
        tmp_path, files | {"c/ann/a.vtt": f"WEBVTT\n\n00:01.000 --> 00:03.000\n{text}"}
    )
    options = "-f", "textgrid", "-f", "srt", "-j", "1"
    assert cli("align", corpus / "c/ann", corpus / "c/ann", *options).exit_code == 0
    (corpus / "c/ann/a.vtt").write_text(f"WEBVTT\n\n00:01.000 --> 00:03.000\n<i>{text.strip()}</i>")
    assert cli("align", corpus / "c", corpus / "out", *options).exit_code == 0
    assert "<i>She paid" in (corpus / "out/ann/a.srt").read_text()


@pytest.mark.parametrize(
    ("system", "failing"),
    [("linux", []), ("darwin", ["x"]), ("win32", ["x", "ab:c", "aux", "b./c", "why?"])],
)
def test_ids_that_a_system_cannot_tell_apart_or_store_fail_there(
    tmp_path, monkeypatch, system, failing
):
    ids = ["X", "x", "ab:c", "aux", "auxiliary", "b./c", "why?", "dot."]
    lay_out(tmp_path, {"a.wav": 1, "m.csv": "id,path,text\n" + "".join(f"{x},a,hi\n" for x in ids)})
    monkeypatch.setattr("aligncli.corpus.layouts.ids.sys", SimpleNamespace(platform=system))
    assert [id for id, text in outcomes(tmp_path / "m.csv") if text != "hi"] == failing


def test_a_transcript_by_any_name(tmp_path):
    grid = short_textgrid([("ann", [(0, 1, "tiers")])])
    lay_out(tmp_path, {"a.wav": 1, "a.txt": "beside", "x.lrc": "[00:01]sung", "y.TextGrid": grid})
    for name, text in ("x.lrc", "sung"), ("y.TextGrid", "tiers"):
        assert outcomes(tmp_path / "a.wav", transcript=tmp_path / name) == [("a", text)]


def test_subtitles_in_several_languages_are_named(tmp_path):
    ((_, cause),) = outcomes(lay_out(tmp_path, {"a.wav": 1, "a.en.srt": "", "a.fr.srt": ""}))
    assert "choose among a.en.srt, a.fr.srt with --transcript" in cause

import pytest
from saving import lay_out, saved_any_way

from aligncli.corpus import Failure, read_corpus
from aligncli.errors import SetupError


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
    found = outcomes(lay_out(tmp_path, files))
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
        ("a.xlsx", None, "save it as CSV"),
        ("a.lab", None, "give its audio file"),
        ("a.csv", None, "columns path and text"),
    ],
)
def test_what_is_no_corpus_stops_the_run_at_once(tmp_path, name, text, cause):
    lay_out(tmp_path, {"empty/.keep": "", "a.xlsx": "", "a.lab": "", "a.csv": "x,y\n1,2"})
    with pytest.raises(SetupError, match=cause):
        read_corpus(tmp_path / name, text)


@pytest.mark.parametrize(
    ("text", "turns"),
    [
        ("INT: Why?\nANN: Look:\nit works.", [("INT", "Why?"), ("ANN", "Look:\nit works.")]),
        ("Talk, 3 May\n\nA: one\nB:\ttwo\na: three", [("A", "one"), ("B", "two"), ("A", "three")]),
        ("[0:01] Dr. Lee: Hi\n[0:02] Speaker 2: Bye", [("Dr. Lee", "Hi"), ("Speaker 2", "Bye")]),
        ("INT: Alone at 2:30", [("INT", "Alone at 2:30")]),
        ("Warning: this is spoken.", []),
        ("And he said: go.\nAnd he said: stay.", []),
        ("Chapter 1: Rain\nIt fell.\nChapter 2: Sun\nIt shone.", []),
    ],
)
def test_interview_labels_are_speakers_and_other_colons_are_not(tmp_path, text, turns):
    (recording,) = read_corpus(lay_out(tmp_path, {"a.wav": 1, "a.txt": text}))
    spoken = recording.utterances[0].text
    assert [(turn.speaker, spoken[turn.start : turn.end]) for turn in recording.turns] == turns
    assert spoken == ("\n".join(speech for _, speech in turns) or text)
    assert recording.speakers == tuple(dict.fromkeys(speaker for speaker, _ in turns))

import csv
import io
import json
import random
from types import SimpleNamespace

import pytest
from saving import lay_out, saved_any_way

from aligncli.corpus import Failure, read_corpus

TEXTS = ['"Café, then; she said', 'it’s "fine"']
AUDIO = {"wavs/a.wav": 1, "wavs/b.wav": 1}


def utterances(corpus):
    return [utterance for each in read_corpus(corpus) for utterance in each.utterances]


def json_lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def spreadsheet(rows, separator):
    csv.writer(file := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return file.getvalue()


ROWS = [("a.wav", TEXTS[0], "ann"), ("b.wav", TEXTS[1], "bob")]
MANIFESTS = {
    "LJSpeech": ("metadata.csv", f"Title||\na|Café, 10; she said|{TEXTS[0]}|x\nb|{TEXTS[1]}|ann\n"),
    "LJSpeech from a spreadsheet": (
        "metadata.csv",
        spreadsheet([("a", TEXTS[0], TEXTS[0]), ("b", TEXTS[1])], ";"),
    ),
    "LJSpeech, from pandas": ("metadata.csv", spreadsheet(zip("ab", TEXTS, strict=True), "|")),
    "LJSpeech, titled": ("metadata.csv", f"Mine\nid|text\na|{TEXTS[0]}\nb|{TEXTS[1]}\n"),
    "Common Voice": (
        "validated.tsv",
        "path\tsentence\tclient_id\n" + "".join("\t".join(row) + "\n" for row in ROWS),
    ),
    "commas": ("list.csv", spreadsheet([("path", "text", "speaker"), *ROWS], ",")),
    "semicolons": (
        "LIST.CSV",
        spreadsheet([("Takes", "", ""), ("File Name", " TEXT", "Speaker"), *ROWS, [""] * 3], ";"),
    ),
    "quoted tabs": ("list.tsv", spreadsheet([("audio", "transcript", "notes"), *ROWS], "\t")),
    "NeMo": (
        "train.json",
        json_lines(
            {"audio_filepath": "a.wav", "text": "raw", "normalized_text": TEXTS[0]},
            {"audio_filepath": "b.wav", "text": TEXTS[1], "speaker": 0},
        ),
    ),
    "one JSON list": (
        "all.json",
        json.dumps([{"path": path, "text": text} for path, text, _ in ROWS], indent=2),
    ),
}


@saved_any_way
@pytest.mark.parametrize("layout", MANIFESTS)
def test_every_manifest_saved_any_way_as_a_file_or_a_folder(tmp_path, layout, save):
    name, text = MANIFESTS[layout]
    lay_out(tmp_path, AUDIO | {name: save(text)})
    for corpus in tmp_path, tmp_path / name:
        assert [(u.id, u.audio_path, u.text) for u in utterances(corpus)] == [
            ("a", tmp_path / "wavs/a.wav", TEXTS[0]),
            ("b", tmp_path / "wavs/b.wav", TEXTS[1]),
        ]


@pytest.mark.parametrize("separator", ",;\t")
def test_any_text_survives_a_spreadsheet(tmp_path, separator):
    choose = random.Random(0).choices
    texts = ["".join(["x", *choose('ab ,;\t|"\n=é', k=8), "x"]) for _ in range(200)]
    rows = [("id", "text", "path"), *((n, text, "wavs/a.wav") for n, text in enumerate(texts))]
    lay_out(tmp_path, AUDIO | {"x.csv": spreadsheet(rows, separator)})
    assert [utterance.text for utterance in utterances(tmp_path / "x.csv")] == texts


def test_a_folder_names_the_audio_that_its_manifest_leaves_out(tmp_path):
    files = {f"clips/{name}.mp3": 1 for name in ("good", "rejected", "unlisted")}
    files["validated.tsv"] = "client_id\tpath\tsentence\nann\tgood.mp3\tyes\nann\tlost.mp3\tno\n"
    files["invalidated.tsv"] = "client_id\tpath\tsentence\nann\trejected.mp3\tno\n"
    good, lost, unlisted = read_corpus(lay_out(tmp_path, files))
    assert (good.id, good.utterances[0].speaker) == ("good", "ann")
    assert (lost.id, lost.cause[:8]) == ("lost", "no audio")
    assert (unlisted.id, unlisted.cause[:13]) == ("clips/unlisted", "no transcript")


def test_segments_tokens_and_rounded_durations(tmp_path):
    rows = [
        {"audio_filepath": "wavs/a.wav", "text": "whole", "duration": 1.97},
        {"audio_filepath": "wavs/a.wav", "text": "part", "offset": 0.5, "duration": 1},
        {"audio_filepath": "wavs/b.wav", "text": "start", "offset": 0, "duration": 1.5},
        {"audio_filepath": "wavs/b.wav", "id": 7, "text": "hi", "tokens": ["HH", "AY1", " "]},
    ]
    found = utterances(lay_out(tmp_path, AUDIO | {"m.jsonl": json_lines(*rows)}))
    assert [(u.id, u.text, u.offset, u.open_audio().duration) for u in found] == [
        ("wavs/a", "whole", 0, 2),
        ("wavs/a_00000500", "part", 0.5, 1),
        ("wavs/b", "start", 0, 1.5),
        ("7", ("HH", "AY1", " "), 0, 2),
    ]


def test_times_in_a_spreadsheet(tmp_path):
    lay_out(tmp_path, AUDIO | {"m.csv": "file;start;end;text\nwavs\\a.wav;0,5;1:01.5;hi\n"})
    (utterance,) = utterances(tmp_path / "m.csv")
    assert (utterance.offset, utterance.duration) == (0.5, 61)


def test_files_elsewhere_with_one_name_get_different_ids(tmp_path, monkeypatch):
    rows = json_lines(*({"path": f"{tmp_path}/{who}/1.wav", "text": "x"} for who in "ab"))
    lay_out(tmp_path, {"a/1.wav": 1, "b/1.wav": 1, "lists/m.json": rows})
    assert [utterance.id for utterance in utterances(tmp_path / "lists/m.json")] == ["a/1", "b/1"]
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(rows.encode())))
    assert [utterance.id for utterance in utterances("-")] == ["1", f"{tmp_path}/b/1"[1:]]


BAD_IDS = ["../x", "/tmp/x", "a/../../x", "..\\x", "C:x", "a//b", ".", ".aligncli/x"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"audio_filepath": "wavs/b', "not valid JSON"),
        ("[" * 5000, "not valid JSON"),
        ("[1]", "not a JSON object"),
        ('{"text": "x"}', "names no audio file"),
        ({"audio_filepath": "lost.wav"}, "cannot find lost.wav"),
        ({"audio_filepath": "x" * 5000}, "cannot find"),
        ({"audio_filepath": ["x"]}, "must be a string"),
        ({"text": ""}, "is empty"),
        ({"text": "\ud800"}, "not valid Unicode"),
        ({"text": None, "tokens": [1, 2]}, "list of strings"),
        ({"offset": -1}, "not a time"),
        ({"duration": float("nan")}, "not a time"),
        ({"id": "a\tb"}, "control character"),
        ({"id": "é" * 200}, "too long"),
        *(({"id": id}, "outside the output folder") for id in BAD_IDS),
    ],
    ids=lambda value: ascii(value)[:30],
)
@pytest.mark.parametrize("piped", [False, True])
def test_a_bad_row_fails_alone(tmp_path, monkeypatch, bad, cause, piped):
    good = {"audio_filepath": "wavs/a.wav", "text": "x"}
    line = bad if isinstance(bad, str) else json.dumps(good | {"id": "bad"} | bad)
    text = f"{json.dumps(good)}\n{line}\n{json.dumps(good | {'id': 'last'})}"
    monkeypatch.chdir(lay_out(tmp_path, AUDIO | {"m.json": text}))
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=io.BytesIO(text.encode())))
    first, failure, last = read_corpus("-" if piped else "m.json")
    assert (first.utterances[0].id, last.utterances[0].id) == ("wavs/a", "last")
    assert cause in failure.cause


def test_rows_with_one_id_are_each_named(tmp_path):
    lay_out(tmp_path, AUDIO | {"m.csv": "id,path,text\nx,a.wav,one\ny,a.wav,two\nx,b.wav,three\n"})
    first, good, second = read_corpus(tmp_path / "m.csv")
    assert not isinstance(good, Failure)
    assert first.cause.startswith("duplicate id: line 2")
    assert second.cause.startswith("duplicate id: line 4")


def test_standard_input_is_read_a_line_at_a_time(tmp_path, monkeypatch):
    line = json_lines({"audio_filepath": "wavs/a.wav", "text": "café"}).encode()
    monkeypatch.chdir(lay_out(tmp_path, AUDIO))
    monkeypatch.setattr("sys.stdin", SimpleNamespace(buffer=(stream := io.BytesIO(line * 2))))
    inputs = read_corpus("-")
    assert next(inputs).utterances[0].text == "café"
    assert stream.tell() == len(line)
    assert next(inputs).cause.startswith("duplicate id")


@saved_any_way
def test_kaldi(tmp_path, save):
    scp = f"a wavs/a.wav\nb\t{tmp_path}/wavs/b.wav\npiped touch {tmp_path}/ran |\nmute wavs/a.wav\n"
    tables = {"wav.scp": scp, "text": "a a café\nb two\npiped x\nlost x\n", "utt2spk": "a ann\n"}
    lay_out(tmp_path, AUDIO | {f"data/train/{name}": save(text) for name, text in tables.items()})
    a, b, *failures = read_corpus(tmp_path / "data/train")
    assert [(u.id, u.text, u.speaker) for u in (*a.utterances, *b.utterances)] == [
        ("a", "a café", "ann"),
        ("b", "two", None),
    ]
    causes = {"piped": "shell command", "mute": "no transcript", "lost": "no audio"}
    assert [failure.id for failure in failures if causes[failure.id] in failure.cause] == [*causes]
    assert not (tmp_path / "ran").exists()


def test_kaldi_segments_share_a_textgrid_unless_one_speaker_overlaps(tmp_path):
    tables = {
        "wav.scp": "rec wavs/a.wav",
        "segments": "u1 rec 1 -1\nu2 rec 0 1\nu3 rec 0.5 1.5\nu4 rec 0.75 1.25\nu5 rec 2 1",
        "utt2spk": "u1 ann\nu2 ann\nu3 bob\nu4 bob",
        "text": "u1 a\nu2 b\nu3 c\nu4 d\nu5 e",
    }
    backwards, shared, apart = read_corpus(lay_out(tmp_path, AUDIO | tables))
    assert (backwards.id, shared.id, apart.id) == ("u5", "rec", "u4")
    assert "a later end" in backwards.cause
    assert shared.speakers == ("ann", "bob")
    times = [(u.id, u.offset, u.duration) for u in shared.utterances]
    assert times == [("u2", 0, 1), ("u3", 0.5, 1), ("u1", 1, None)]


def test_a_row_may_name_its_language(tmp_path):
    rows = [
        {"audio_filepath": "a.wav", "text": "oui", "language": "fr"},
        {"audio_filepath": "b.wav", "locale": "pt-BR"},
        {"audio_filepath": "a.wav", "id": "c", "text": "yes", "language": ""},
    ]
    lay_out(tmp_path, AUDIO | {"wavs/b.txt": "sim", "m.jsonl": json_lines(*rows)})
    assert [u.language for u in utterances(tmp_path / "m.jsonl")] == ["fr", "pt-BR", None]


@pytest.mark.parametrize(
    ("headings", "times"),
    [
        ("Start (s),End (s)", "0.5,1.5"),
        ("start_ms,Duration [ms]", "500,1000"),
        ("Begin Time - ss.msec,Stop time (hh:mm:ss)", "0.5,00:00:01.5"),
        ("onset,offset", "0.5,1.5"),
    ],
)
def test_times_under_headings_with_units(tmp_path, headings, times):
    lay_out(tmp_path, AUDIO | {"m.csv": f"file,{headings},text\na.wav,{times},hi\n"})
    assert [(u.offset, u.duration) for u in utterances(tmp_path / "m.csv")] == [(0.5, 1)]


def test_times_in_another_unit_are_named(tmp_path):
    lay_out(tmp_path, AUDIO | {"m.csv": "file,Start (samples),text\na.wav,8000,hi\n"})
    assert "give seconds" in next(read_corpus(tmp_path / "m.csv")).cause


@pytest.mark.parametrize(
    ("rows", "wanted"),
    [
        (
            "a.wav|ann|Ann went home.\nb.wav|Bob Ray|So did I, at last.",
            ("ann", "Ann went home.", None),
        ),
        ("a.wav|p225|yes\nb.wav|p225|no", ("p225", "yes", None)),
        ("a.wav|ann|It was late.", ("ann", "It was late.", None)),
        ("a.wav|ann|fr|Il est tard.", ("ann", "Il est tard.", "fr")),
        ("a.wav|yes|Ann Lee\nb.wav|no|Ann Lee", (None, "yes", None)),
        ("a|21|twenty one\nb|300|three hundred", (None, "twenty one", None)),
    ],
)
def test_a_speaker_before_the_text_in_a_list_without_a_header(tmp_path, rows, wanted):
    first = utterances(lay_out(tmp_path, AUDIO | {"list.txt": rows}) / "list.txt")[0]
    assert (first.speaker, first.text, first.language) == wanted


def test_a_row_may_name_a_transcript_file_of_any_kind(tmp_path):
    files = {"x.srt": "00:00:01,000 --> 00:00:02,000\none", "y.txt": "two"}
    files["m.csv"] = "path,transcript,text_filepath,start\na,x.srt\nb,,y.txt,1\nb,lost.txt\n"
    first, second, lost = read_corpus(lay_out(tmp_path, AUDIO | files) / "m.csv")
    assert [(u.text, u.offset) for u in first.utterances + second.utterances] == [
        ("one", 0),
        ("two", 1),
    ]
    assert "cannot find lost.txt" in lost.cause


def test_hugging_face_splits_each_have_a_manifest(tmp_path):
    files = {"data/train/a.wav": 1, "data/train/metadata.csv": "file_name,transcription\na.wav,one"}
    files |= {
        "data/test/a.wav": 1,
        "data/test/metadata.jsonl": '{"file_name": "a.wav", "text": "two"}',
    }
    found = utterances(lay_out(tmp_path, files | {"README.md": "About"}))
    assert [(u.id, u.text) for u in found] == [("data/test/a", "two"), ("data/train/a", "one")]

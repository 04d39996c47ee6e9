import json

import pytest
from planted import evenly, recording, utterance, write_corpus

from aligncli.corpus import read_corpus
from aligncli.errors import SetupError
from aligncli.files import fingerprint
from aligncli.outputs.review.passages import transcript_hash
from aligncli.runs.verdicts import FORMAT, Edit, Verdict, Verdicts, read_verdicts

TEXT = "so so so. The wrong end"


def retyped(text, *edits):
    result = Verdicts(edits=edits).retype(recording(utterance(text, [], 1)).recording)
    return getattr(result, "cause", None) or result.utterances[0].text


def edit(at, was, text, seen=TEXT):
    return Edit("a", fingerprint(seen), at, was, text)


def confidences(text, *marks, **fields):
    aligned = utterance(text, evenly(text, 4.5), 4.5, **fields)
    return [word.confidence for word in Verdicts(marks).mark(aligned).alignment.words]


def test_edits_go_where_they_were_made_even_in_repeated_text():
    edits = edit(3, "so", "so so"), edit(10, "The wrong", "A right"), edit(9, "", "Well,")
    assert retyped(TEXT, *edits).split() == ["so"] * 3 + ["so.", "Well,", "A", "right", "end"]


def test_line_breaks_between_the_other_words_stay():
    lines = "one two\nthree four\nfive"
    typed = edit(0, lines, "zero one too three four more five", seen=lines)
    assert retyped(lines, typed) == "zero one too\nthree four more\nfive"


def test_an_edit_fits_when_aligning_found_that_a_label_was_spoken(tmp_path):
    write_corpus(tmp_path, {"a": "INT: one two\nANN: three four\nINT: five"})
    [read] = read_corpus(tmp_path)
    [before] = read.utterances
    labels = {mark for mark in before.transcript.marks if mark.group == "ANN"}
    heard = before.with_transcript(before.transcript.overturned(labels))
    typed = Edit("a", transcript_hash(heard), 0, heard.text, "one two ANN: three for five")
    [after] = Verdicts(edits=[typed]).retype(read).utterances
    assert after.text.split() == ["one", "two", "three", "for", "five"]
    assert after.speaker_at(after.text.index("for")) == "ANN"


def test_a_second_round_edits_what_the_first_one_left():
    first = edit(0, "so so so.", "no no no.")
    second = edit(3, "no", "go", seen=retyped(TEXT, first))
    assert retyped(TEXT, first, second) == "no go no. The wrong end"


def test_an_edit_outlives_other_changes_to_its_transcript():
    assert retyped(f"Oh {TEXT}", edit(14, "wrong", "right")) == "Oh so so so. The right end"
    assert retyped(f"{TEXT} now", edit(20, "end", "end now")) == f"{TEXT} now"
    assert "has changed since 'so' was retyped" in retyped(f"Oh {TEXT}", edit(3, "so", "no"))


def test_marks_set_the_confidence_of_their_own_words():
    good, bad = Verdict("a", 10, 12.4, "good", "one wrong"), Verdict("a", 13.3, 14.5, "bad", "gone")
    assert confidences("one wrong wrong word", good, bad, offset=10) == [1, 1, 0.2, 0]
    assert confidences("two wrong wrong word", good, offset=10) == [0.9, 0.2, 0.2, 0.9]
    assert confidences("a never b c", Verdict("a", 0, 1.5, "good", "a")) == [1, 0, 0.9, 0.9]
    assert confidences("a never b c", Verdict("a", 0, 1.5, "good", "a never")) == [1, 1, 0.9, 0.9]
    assert Verdicts([good, bad]).is_bad("a", 13, 14) and not Verdicts([good]).is_bad("a", 10, 14)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ([], '"format"'),
        ({"format": FORMAT, "edits": 3}, "not a list"),
        ({"format": FORMAT, "marks": [{"id": "a", "start": "0"}]}, 'entry 1 .* "start"'),
        ({"format": FORMAT, "marks": [{"id": "a", "start": float("nan")}]}, '"start"'),
        (
            {"format": FORMAT, "marks": [Verdict("a", 0, 1, "ok", "")._asdict()]},
            "not good or bad",
        ),
    ],
)
def test_another_file_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "verdicts.json").write_text(json.dumps(content))
    with pytest.raises(SetupError, match=cause):
        read_verdicts(tmp_path / "verdicts.json")

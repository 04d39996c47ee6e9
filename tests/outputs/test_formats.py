import io
import json

import numpy as np
import pympi
import pytest
from planted import at_random, evenly, recording, utterance, word

from aligncli.corpus.tiers import read_tiers
from aligncli.corpus.transcripts.prose import parse_prose
from aligncli.errors import SetupError
from aligncli.outputs import scores
from aligncli.outputs.ctm import ctm
from aligncli.outputs.detail import detail
from aligncli.outputs.elan import eaf
from aligncli.outputs.formats import Formats
from aligncli.outputs.frames import Framing
from aligncli.outputs.names import Format
from aligncli.outputs.plain import one_line
from aligncli.outputs.report import ReportRow, guesses


def spoken(text, seconds=10, **fields):
    return utterance(text, evenly(text, seconds), seconds, **fields)


def test_ctm_lines():
    words = [word("[door slams]", (0, 12), "spn", 0.1, 0.4), word("not", (13, 16))]
    aligned = recording(utterance("", words, 1, offset=2.0, channel=1), seconds=3)
    assert ctm(aligned) == "a 2 2.1000 0.3000 [door_slams] 0.9000\n"
    assert ctm(aligned, phones=True) == "a 2 2.1000 0.3000 spn 0.9000\n"


@pytest.mark.parametrize("seed", range(50))
def test_no_text_breaks_a_line_based_format(seed):
    aligned = at_random(seed)
    whole, words = recording(aligned), aligned.alignment.words
    assert [len(x.split()) for x in ctm(whole).splitlines()] == [6] * sum(
        bool(x.phones) for x in words
    )
    table = "".join(map(scores.tsv_line, scores.rows(aligned, "word")))
    assert [line.count("\t") for line in table.splitlines()] == [7] * len(words)


def test_only_pronounced_guesses_reach_the_dictionary():
    words = [
        word("Zork", (0, 4), "Z", 0, "AO1", 0.1, 0.2, guessed=True),
        word("語", (5, 6), "spn", 0.2, 0.3, guessed=True),
        word("a", (7, 8), "AH0", 0.3, 0.4),
    ]
    aligned = utterance("", words, 1)
    assert guesses(aligned.alignment) == ["zork\tZ AO1\n"]
    assert ReportRow.of(aligned).guessed == "Zork 語"


def test_each_format_has_its_own_file_and_each_utterance_its_own_array():
    parts = (spoken("a", 1.5, id=f"part{at}", offset=1.5 * at) for at in range(2))
    names = tuple(name for name in Format if name != "textgrid")
    files = Formats(names, Framing(100, 1, False)).files(recording(*parts, seconds=3))
    whole = "a.TextGrid a.eaf a.json a.detail.json a.ctm a.phones.ctm a.srt a.vtt a.ass a.lrc"
    assert list(files) == [*whole.split(), "part0.npy", "part1.npy"]
    assert np.load(io.BytesIO(files["part1.npy"])).tolist() == [50, 75, 25]
    with pytest.raises(SetupError, match="choose one"):
        Formats(("textgrid", "short-textgrid"))


def test_detail_has_every_line_sentence_and_word_with_its_place_in_the_text():
    transcript = parse_prose("A: “Hi,” she said. I\nwent never.\nB: So")
    text = transcript.speech
    second = spoken("No.", 1.5, offset=10.0, id="b")
    found = json.loads(detail(recording(spoken(text, 7.5, transcript=transcript), second)))
    assert [(x["text"], x["start"], x["end"], x["speaker"]) for x in found["sentences"]] == [
        ("“Hi,” she said.", 0.5, 3.25, "A"),
        ("I", 3.5, 4.25, "A"),
        ("went never.", 4.5, 5.25, "A"),
        ("So", 6.5, 7.25, "B"),
        ("No.", 10.5, 11.25, None),
    ]
    assert [x["words"] for x in found["lines"]] == [[0, 4], [4, 6], [6, 7], [7, 8]]
    for item in found["lines"] + found["sentences"] + found["words"]:
        assert found["text"][slice(*item["span"])] == item.get("text", item.get("word"))
    first, never = found["words"][0], found["words"][5]
    assert (first["before"], first["after"], first["confidence"]) == ("“", ",”", 0.9)
    assert first["phones"][1] == {"phone": "I", "start": 0.875, "end": 1.25, "confidence": 0.9}
    assert (never["start"], never["phones"], never["confidence"]) == (None, [], 0)


@pytest.mark.parametrize("seed", range(20))
def test_pympi_and_our_own_reader_read_any_eaf(tmp_path, seed):
    aligned = at_random(seed)
    (path := tmp_path / "a.eaf").write_text(eaf(recording(aligned)), "utf-8")
    words = [word for word in aligned.alignment.words if word.phones]
    theirs = pympi.Eaf(str(path)).get_annotation_data_for_tier("words")
    assert [label for *_, label in theirs] == [one_line(word.word) for word in words]
    assert [start / 1000 for start, *_ in theirs] == pytest.approx(
        [x.start for x in words], abs=6e-4
    )
    assert read_tiers(path)[2][0].entries == [(a / 1000, b / 1000, x) for a, b, x in theirs]

import io

import av
import numpy as np
import pytest
from planted import at_random, evenly, recording, utterance, word

from aligncli.errors import SetupError
from aligncli.outputs import scores
from aligncli.outputs.ctm import ctm
from aligncli.outputs.formats import Formats
from aligncli.outputs.frames import Framing
from aligncli.outputs.report import ReportRow, guesses
from aligncli.outputs.subtitles import srt, vtt


def spoken(text, seconds=10, **fields):
    return utterance(text, evenly(text, seconds), seconds, **fields)


def cues(text, seconds=10):
    blocks = srt(recording(spoken(text, seconds))).split("\n\n")[:-1]
    return [block.split("\n")[2] for block in blocks]


def test_ctm_lines():
    words = [word("[door slams]", (0, 12), "spn", 0.1, 0.4), word("not", (13, 16))]
    aligned = recording(utterance("", words, 1, offset=2.0, channel=1), seconds=3)
    assert ctm(aligned) == "a 2 2.1000 0.3000 [door_slams] 0.9000\n"
    assert ctm(aligned, phones=True) == "a 2 2.1000 0.3000 spn 0.9000\n"


def test_subtitle_syntax():
    hello = spoken("R&D <3", 2.5, offset=3600.0, speaker="Ann")
    aligned = recording(hello, seconds=4000, speakers=("Ann",))
    assert srt(aligned) == "1\n01:00:00,357 --> 01:00:02,321\nR&D <\u20603\n\n"
    assert vtt(aligned) == "WEBVTT\n\n01:00:00.357 --> 01:00:02.321\n<v Ann>R&amp;D &lt;3\n\n"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "“Dr. J. Doe?” he said. (So did I.) No",
            ["“Dr. J. Doe?”", "he said.", "(So did I.)", "No"],
        ),
        ("One. Two,\r\n\r\n- “three” …\nnever\nfour\n", ["One. Two,", "- “three” …", "four"]),
        ("很好。再见", ["很好。", "再见"]),
    ],
)
def test_a_cue_is_a_line_or_a_sentence_as_it_was_written(text, wanted):
    assert cues(text) == wanted


def test_unpunctuated_text_is_cut_into_readable_cues():
    found = cues("so " * 1000, seconds=300)
    assert sum(len(cue.split()) for cue in found) == 1000
    assert max(len(cue.split()) for cue in found) <= 101


@pytest.mark.parametrize("seed", range(50))
def test_no_text_breaks_a_line_based_format(seed):
    aligned = at_random(seed)
    whole, words = recording(aligned), aligned.alignment.words
    assert [len(x.split()) for x in ctm(whole).splitlines()] == [6] * sum(
        bool(x.phones) for x in words
    )
    table = "".join(map(scores.tsv_line, scores.rows(aligned, "word")))
    assert [line.count("\t") for line in table.splitlines()] == [7] * len(words)
    for text, form in [(srt(whole), "srt"), (vtt(whole), "webvtt")]:
        with av.open(io.BytesIO(text.encode()), format=form) as file:
            packets = [packet for packet in file.demux() if packet.size]
        assert len(packets) == text.count("-->") > 0
        assert not any(b"\n" in bytes(packet) or b"<b>" in bytes(packet) for packet in packets)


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
    names = ("short-textgrid", "json", "ctm", "phone-ctm", "srt", "vtt", "npy")
    files = Formats(names, Framing(100, 1, False)).files(recording(*parts, seconds=3))
    whole = "a.TextGrid a.json a.ctm a.phones.ctm a.srt a.vtt"
    assert list(files) == [*whole.split(), "part0.npy", "part1.npy"]
    assert np.load(io.BytesIO(files["part1.npy"])).tolist() == [50, 75, 25]
    with pytest.raises(SetupError, match="choose one"):
        Formats(("textgrid", "short-textgrid"))

import json
import shutil
import subprocess
from itertools import pairwise

import pytest
from planted import at_random, evenly, recording, utterance, word
from praatio.textgrid import IntervalTier, PointTier, Textgrid, openTextgrid

from aligncli.corpus.textgrid import Tier, format_textgrid
from aligncli.corpus.transcripts.prose import parse_prose
from aligncli.outputs.durations import durations_line
from aligncli.outputs.frames import Framing
from aligncli.outputs.plain import one_line
from aligncli.outputs.tiers import mfa_json, textgrid

WORDS = [
    word("Hi", (0, 2), "HH", 0.1, "AY1", 0.2, 0.4),
    word("to", (3, 5)),
    word("you", (6, 9)),
    word("<unk>", None, "spn", 0.6, 1.0),
]
GREETING = recording(utterance("Hi to you", WORDS, 1))


@pytest.fixture
def reopened(tmp_path):
    def reopen(text, pauses=True):
        (tmp_path / "out.TextGrid").write_text(text, "utf-8")
        grid = openTextgrid(str(tmp_path / "out.TextGrid"), pauses, "error")
        return {tier.name: list(map(tuple, tier.entries)) for tier in grid.tiers}

    return reopen


@pytest.mark.parametrize("short", [False, True])
def test_words_then_phones_then_what_was_not_spoken(reopened, short):
    assert list(reopened(textgrid(GREETING, short, silence="sp")).items()) == [
        ("words", [(0, 0.1, "sp"), (0.1, 0.4, "Hi"), (0.4, 0.6, "sp"), (0.6, 1, "<unk>")]),
        (
            "phones",
            [
                (0, 0.1, "sp"),
                (0.1, 0.2, "HH"),
                (0.2, 0.4, "AY1"),
                (0.4, 0.6, "sp"),
                (0.6, 1, "spn"),
            ],
        ),
        ("unspoken", [(0.4, "to you")]),
    ]


def test_mfa_json_leaves_out_pauses():
    grid = json.loads(mfa_json(GREETING))
    assert (grid["start"], grid["end"], list(grid["tiers"])) == (0, 1, ["words", "phones"])
    entries = [[0.1, 0.4, "Hi"], [0.6, 1, "<unk>"]]
    assert grid["tiers"]["words"] == {"type": "interval", "entries": entries}


def test_the_users_tiers_are_kept_with_points_last_and_speakers_may_overlap(reopened, tmp_path):
    own = Textgrid()
    own.addTier(IntervalTier("words", [(1, 2.5, "yes")], 0, 5))
    own.addTier(PointTier("Ann - words", [(1.5, "a mark")], 0, 5))
    own.addTier(IntervalTier("Ann", [(0, 1.5, "no"), (1.5, 3, "so")], 0, 5))
    own.save(str(tmp_path / "in.TextGrid"), "short_textgrid", True)
    said = [("Ann", 0, "no"), ("words", 1, "yes"), ("Ann", 1.5, "so")]
    aligned = recording(
        *(utterance(x, evenly(x, 1.5), 1.5, speaker=who, offset=at) for who, at, x in said),
        seconds=5,
        transcript_path=tmp_path / "in.TextGrid",
        speakers=("words", "Ann"),
    )
    tiers = reopened(textgrid(aligned), pauses=False)
    ours = ["words - words", "words - phones", "aligned Ann - words", "Ann - phones"]
    assert list(tiers) == [*ours, "words", "spacer 1", "Ann", "spacer 2", "Ann - words"]
    assert list(reopened(textgrid(aligned, own_tiers=False)))[::2] == [
        "words - words",
        "Ann - words",
    ]
    assert tiers["words"] == [(1, 2.5, "yes")] and tiers["Ann - words"] == [(1.5, "a mark")]
    assert tiers["words - words"] == [(1.5, 2.25, "yes")]
    assert tiers["aligned Ann - words"] == [(0.5, 1.25, "no"), (2, 2.75, "so")]


def test_unspoken_words_add_no_second_point_tier_which_new_fave_cannot_read(reopened, tmp_path):
    own = Textgrid()
    own.addTier(PointTier("tones", [(0.2, "H*")], 0, 1))
    own.save(str(path := tmp_path / "in.TextGrid"), "short_textgrid", True)
    aligned = recording(utterance("Hi to you", WORDS, 1), transcript_path=path)
    assert list(reopened(textgrid(aligned), pauses=False).items())[2:] == [
        ("unspoken", [(0.4, 0.401, "to you")]),
        ("spacer 1", []),
        ("tones", [(0.2, "H*")]),
    ]


def test_a_lone_speakers_tiers_have_plain_names_as_in_mfa(reopened):
    aligned = recording(utterance("no", evenly("no", 1), 1, speaker="Ann"), speakers=("Ann",))
    assert list(reopened(textgrid(aligned))) == ["words", "phones"]


def test_an_interviews_turns_go_to_their_speakers(reopened):
    transcript = parse_prose("INT: well never yes\nP: no\nINT: so")
    text = transcript.speech
    aligned = recording(utterance(text, evenly(text, 4), 4, transcript=transcript))
    tiers = reopened(textgrid(aligned), pauses=False)
    assert list(tiers) == [
        "INT - words",
        "INT - phones",
        "P - words",
        "P - phones",
        "unspoken",
    ]
    assert [label for _, label in tiers["unspoken"]] == ["INT - never"]
    assert [label for *_, label in tiers["INT - words"]] == ["well", "yes", "so"]
    assert [label for *_, label in tiers["P - phones"]] == ["N", "O"]


@pytest.mark.parametrize("seed", range(100))
def test_tiers_are_gapless_and_agree_with_the_durations(reopened, seed):
    aligned = at_random(seed)
    tiers = reopened(textgrid(recording(aligned), seed % 2, silence="sil"))
    for entries in (tiers["words"], tiers["phones"]):
        assert (entries[0][0], entries[-1][1]) == (0, aligned.audio.duration)
        assert all(start < end for start, end, _ in entries)
        assert all(left[1] == right[0] for left, right in pairwise(entries))
    assert {x[0] for x in tiers["words"]} <= {x[0] for x in tiers["phones"]}
    spoken = [one_line(word.word) for word in aligned.alignment.words if word.phones]
    assert [label for *_, label in tiers["words"] if label != "sil"] == spoken
    assert [x[2] for x in tiers["phones"]] == durations_line(aligned, Framing(16000, 1))["phones"]


@pytest.mark.skipif(not shutil.which("praat"), reason="needs Praat")
def test_praat_reads_every_label(tmp_path):
    script, wanted = [], []
    for seed in range(40):
        aligned = at_random(seed)
        text = textgrid(recording(aligned), seed % 2)
        (tmp_path / f"{seed}.TextGrid").write_text(text, "utf-8")
        wanted += [one_line(word.word) for word in aligned.alignment.words if word.phones]
        script.append(f'Read from file: "{seed}.TextGrid"\n@words')
    script.append("""
        procedure words
            count = Get number of intervals: 1
            for at to count
                label$ = Get label of interval: 1, at
                appendInfoLine: label$
            endfor
        endproc
    """)
    (tmp_path / "read.praat").write_text("\n".join(script))
    command = ["praat", "--no-pref-files", "--utf8", "--run", tmp_path / "read.praat"]
    printed = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    assert [line for line in printed.split("\n") if line] == wanted


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_a_textgrid_is_written_just_as_praatio_writes_it(tmp_path, form):
    intervals, points = [(-1, 0.25, 'say "é"'), (0.25, 2.0, ""), (2.0, 3.5, "a\nb")], [(1.0, "H*")]
    grid = Textgrid()
    grid.addTier(IntervalTier('my "words"', intervals, -1, 3.5))
    grid.addTier(PointTier("tones", points, -1, 3.5))
    grid.save(str(tmp_path / "theirs"), form, includeBlankSpaces=False)
    tiers = [Tier('my "words"', intervals), Tier("tones", points, points=True)]
    ours = format_textgrid(-1, 3.5, tiers, short=form == "short_textgrid")
    assert ours == (tmp_path / "theirs").read_text("utf-8")

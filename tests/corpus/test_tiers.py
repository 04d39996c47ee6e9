import random
import shutil
import subprocess

import pytest
from praatio.textgrid import IntervalTier, Textgrid
from saving import lay_out, saved_any_way, short_textgrid

from aligncli.corpus import Audio, Failure, read_corpus, read_textgrid
from aligncli.corpus.tiers import read_tiers
from aligncli.errors import InputError

ANN, BOB = ("ann", [(0, 1, "café"), (1, 1.5, " ")]), ("bob", [(0.5, 2, 'say "hi"')])
ELAN = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT><HEADER TIME_UNITS="milliseconds">
<MEDIA_DESCRIPTOR MEDIA_URL="a.mp4" MIME_TYPE="video/mp4" TIME_ORIGIN="9000"/>
<MEDIA_DESCRIPTOR MEDIA_URL="a.wav" MIME_TYPE="audio/x-wav" TIME_ORIGIN="250"/></HEADER>
<TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="0"/><TIME_SLOT TIME_SLOT_ID="t2"/>
<TIME_SLOT TIME_SLOT_ID="t3" TIME_VALUE="1500"/></TIME_ORDER>
<TIER TIER_ID="ann"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a1" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t3">
<ANNOTATION_VALUE>café &amp; tea</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
<TIER TIER_ID="parts" PARENT_REF="ann"><ANNOTATION>
<ALIGNABLE_ANNOTATION ANNOTATION_ID="a2" TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t2">
<ANNOTATION_VALUE>café</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION></TIER>
</ANNOTATION_DOCUMENT>"""


def elan_with(label, **under):
    """The ELAN file with another label for Ann, and more tiers that refer to it."""
    tiers = "".join(
        f'<TIER TIER_ID="{name}" PARENT_REF="ann">'
        + "".join(
            '<ANNOTATION><REF_ANNOTATION ANNOTATION_REF="a1"'
            + ' PREVIOUS_ANNOTATION="x"' * bool(at)
            + f"><ANNOTATION_VALUE>{part}</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION>"
            for at, part in enumerate(text.split("|"))
        )
        + "</TIER>"
        for name, text in under.items()
    )
    return ELAN.replace("café &amp; tea", label).replace("</ANNOTATION_D", tiers + "</ANNOTATION_D")


def spoken(recording):
    return [(u.speaker, u.offset, u.duration, u.channel, u.text) for u in recording.utterances]


@saved_any_way
@pytest.mark.parametrize(("channels", "first", "second"), [(1, None, None), (2, 0, 1)])
def test_overlapping_speakers_on_their_channels(tmp_path, save, channels, first, second):
    grid = short_textgrid([ANN, BOB, ("Notes", [(0, 1, "door")]), ("bell", [(1, "ding")])])
    (recording,) = read_corpus(lay_out(tmp_path, {"a.wav": channels, "a.textgrid": save(grid)}))
    assert recording.speakers == ("ann", "bob")
    assert spoken(recording) == [
        ("ann", 0, 1, first, "café"),
        ("bob", 0.5, 1.5, second, 'say "hi"'),
    ]
    assert read_textgrid(recording.tiers_path).tierNames == ("ann", "bob", "Notes", "bell")


@pytest.mark.parametrize(
    ("tiers", "speakers"),
    [
        ([("words", [(0, 1, "alone")])], ("words",)),
        ([("words", [(0, 0.5, "café")]), ANN, ("phones", [(0, 0.1, "K")])], ("ann",)),
        ([("words", [(1, 2, "someone else")]), ANN], ("words", "ann")),
        ([ANN, ANN], ("ann", "ann_2")),
    ],
)
def test_a_words_tier_is_speech_unless_it_repeats_another(tmp_path, tiers, speakers):
    (recording,) = read_corpus(lay_out(tmp_path, {"a.wav": 1, "a.TextGrid": short_textgrid(tiers)}))
    assert recording.speakers == speakers


@saved_any_way
def test_elan(tmp_path, save):
    (recording,) = read_corpus(lay_out(tmp_path, {"a.wav": 2, "a.mp4": "", "a.eaf": save(ELAN)}))
    assert spoken(recording) == [("ann", 0.25, 1.5, None, "café & tea")]


@pytest.mark.parametrize(
    ("text", "speaker"),
    [
        (elan_with("story.001", ft="ja", tx="oh yes"), "tx"),
        (elan_with("", note="loud", orth="oh yes"), "orth"),
        (elan_with("1", A_word_txt="o|h", A_phrase_txt="oh yes"), "A_phrase_txt"),
        (elan_with("1", A_word_txt="oh|yes", A_phrase_txt=""), "A_word_txt"),
        (elan_with("oh yes", text="ja"), "ann"),
    ],
    ids=["toolbox", "unnumbered", "flex", "flex words", "translated"],
)
def test_an_elan_tier_of_reference_numbers_takes_its_text_from_below(tmp_path, text, speaker):
    (recording,) = read_corpus(lay_out(tmp_path, {"a.wav": 1, "a.eaf": text}))
    assert spoken(recording) == [(speaker, 0.25, 1.5, None, "oh yes")]


def test_an_elan_tier_with_a_controlled_vocabulary_is_kept_but_is_not_speech(tmp_path):
    kind = '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="g" CONTROLLED_VOCABULARY_REF="v"/>'
    text = ELAN.replace('PARENT_REF="ann"', 'LINGUISTIC_TYPE_REF="g"').replace('2="t2"', '2="t3"')
    files = {"a.wav": 1, "a.eaf": text.replace("<TIME_ORDER>", kind + "<TIME_ORDER>")}
    (recording,) = read_corpus(lay_out(tmp_path, files))
    assert recording.speakers == ("ann",)
    assert read_textgrid(recording.tiers_path).tierNames == ("ann", "parts")


@pytest.mark.parametrize("form", ["long_textgrid", "short_textgrid"])
def test_any_label_and_time_is_read_back(tmp_path, form):
    choose = random.Random(0).choices
    pieces = ['"', "!", " 3 ", "\n", "item [1]:", '"IntervalTier"', "xmin = 2", "<exists>", "ə"]
    labels = ["".join(["x", *choose(pieces, k=4), "x"]) for _ in range(100)]
    entries = [(at - 1 + 1e-5, at + 1e-5, label) for at, label in enumerate(labels)]
    grid = Textgrid()
    grid.addTier(IntervalTier('a "b"', entries))
    grid.save(str(tmp_path / "a.TextGrid"), form, includeBlankSpaces=False)
    read = read_textgrid(tmp_path / "a.TextGrid").getTier('a "b"').entries
    assert [entry.label for entry in read] == labels
    assert [entry.start for entry in read] == pytest.approx([entry[0] for entry in entries])


def test_an_interval_that_slightly_overlaps_the_next_ends_where_that_begins(tmp_path):
    grid = short_textgrid([("a", [(0, 1.01, "x"), (1, 2, "y")])])
    (recording,) = read_corpus(lay_out(tmp_path, {"a.wav": 1, "a.TextGrid": grid}))
    assert spoken(recording) == [("a", 0, 1, None, "x"), ("a", 1, 1, None, "y")]


def test_a_textgrid_cut_short_anywhere_is_refused(tmp_path):
    text = short_textgrid([ANN, ("bob", [(0.5, 2, "hi")])]).strip()
    for length in range(len(text)):
        with pytest.raises(InputError, match="a.TextGrid"):
            read_textgrid(lay_out(tmp_path, {"a.TextGrid": text[:length]}) / "a.TextGrid")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.TextGrid", short_textgrid([("a", [(0, 1, "x"), (0.5, 2, "y")])]), "overlaps the next"),
        ("a.TextGrid", short_textgrid([("a", [(0, 1, "")])]), "no tier with speech"),
        ("a.eaf", ELAN[:300], "damaged"),
        ("a.eaf", ELAN.replace(' PARENT_REF="ann"', ""), "has no times"),
        ("a.eaf", elan_with("s1", one="yes", two="ja"), "has the transcription (one, two)"),
    ],
    ids=["overlap", "empty", "cut", "untimed", "ambiguous"],
)
def test_bad_tiers_fail_with_the_cause(tmp_path, name, text, cause):
    (failure,) = read_corpus(lay_out(tmp_path, {"a.wav": 1, name: text}))
    assert cause in failure.cause


def test_the_field_textgrids(shared):
    tiers = {
        path.stem[:9]: [len(tier.entries) for tier in read_textgrid(path).tiers]
        for path in (shared / "data/field_files/textgrids").iterdir()
    }
    assert tiers == {
        "all_tiers": [1, 1, 1],
        "bobby_wor": [4, 1, 4],
        "mary_long": [14, 4, 4],
        "mary_with": [14, 4, 4],
        "michaelan": [3, 4],
    }


def test_the_field_recordings(shared):
    root = shared / "data/field_files"
    found = [each for each in read_corpus(root) if not isinstance(each, Failure)]
    seconds = [round(len(Audio.open(each.audio_path).read(8000)) / 8000, 1) for each in found]
    assert seconds == [1.2, 1.2, 9.0, 9.0, 9.0, 9.0, 53.3, 26.7, 25.7, 52.4]
    channels = {(u.speaker, u.channel) for u in found[-1].utterances}
    assert channels == {("michael", 0), ("sickmichael", 1)}


@pytest.mark.parametrize(
    ("tiers", "channels"),
    [([("mute", []), BOB], [1]), ([ANN, ("mute", [])], [0]), ([ANN, BOB, ("mute", [])], [0, 1])],
)
def test_an_empty_tier_keeps_its_channel(tmp_path, tiers, channels):
    (recording,) = read_corpus(lay_out(tmp_path, {"a.wav": 2, "a.TextGrid": short_textgrid(tiers)}))
    assert [utterance.channel for utterance in recording.utterances] == channels


def test_an_aligned_textgrid_is_phrases_between_its_pauses(tmp_path):
    words = [(0, 0.2, "sil"), (0.2, 0.23, "a"), (0.23, 0.3, "sp"), (0.3, 0.5, "cat")]
    words += [(0.5, 1.15, "{SP}"), (1.15, 1.5, "sat")]
    grid = short_textgrid([("ann - words", words), ("ann - phones", [(0.2, 0.23, "AH0")])])
    (recording,) = read_corpus(lay_out(tmp_path, {"a.wav": 1, "a.TextGrid": grid}))
    assert [(u.speaker, u.text) for u in recording.utterances] == [("ann", "a cat"), ("ann", "sat")]
    assert [(u.offset, u.duration) for u in recording.utterances] == [
        pytest.approx((0.05, 0.6)),
        pytest.approx((1, 0.65)),
    ]


@pytest.mark.skipif(not shutil.which("praat"), reason="needs Praat")
def test_praats_binary_textgrid_is_its_text_one(tmp_path):
    tiers = [("é", [(0, 1, "plain"), (1, 2, "ə😀 x")]), ("bell", [(1, "ding")])]
    script = 'Read from file: "text.TextGrid"\nSave as binary file: "a.TextGrid"'
    lay_out(tmp_path, {"text.TextGrid": short_textgrid(tiers), "save.praat": script})
    subprocess.run(["praat", "--no-pref-files", "--run", tmp_path / "save.praat"], check=True)
    assert [(x.name, x.entries) for x in read_tiers(tmp_path / "a.TextGrid")[2]] == tiers
    content = (tmp_path / "a.TextGrid").read_bytes()
    for length in range(len(content)):
        with pytest.raises(InputError, match="a.TextGrid"):
            read_tiers(lay_out(tmp_path, {"a.TextGrid": content[:length]}) / "a.TextGrid")

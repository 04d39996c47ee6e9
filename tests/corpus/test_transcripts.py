"""What the readers make of a transcript, before the audio has had its say."""

import json
import random
import re
import time
from itertools import groupby

import docx
import pytest
from docx.oxml import OxmlElement
from saving import lay_out, saved_any_way

from aligncli.corpus import Failure, read_corpus
from aligncli.corpus.transcripts.prose import parse_prose

SAID = ["Why café", "It works", "Oh good", "Yes it is"]
STAMPS = [1, 9, 65, 70]


def read(tmp_path, content, name="a.txt", **options):
    (recording,) = read_corpus(lay_out(tmp_path, {"a.wav": 1, name: content}), **options)
    return recording


def turns(recording):
    """Each speaker's words, a turn at a time."""
    words = [
        (u.speaker_at(word.start()) or u.speaker, word[0])
        for u in recording.utterances
        for word in re.finditer(r"\w+", u.text)
    ]
    return [(who, " ".join(x for _, x in own)) for who, own in groupby(words, lambda x: x[0])]


def dialogue(form, names):
    return "".join(
        form.format(n=names[at % 2], t=f"{SAID[at]}.", m=s // 60, s=s % 60, i=at + 1, ms=s * 1000)
        for at, s in enumerate(STAMPS)
    )


LABELLED = {
    "interview": ("{n}: {t}\n", "INT", "Dr. Ann Lee"),
    "WhisperX": ("[{n}]: {t}\n", "SPEAKER_00", "SPEAKER_01"),
    "brackets": ("[{n}] {t}\n", "Ann", "Bob"),
    "Markdown": ("**{n}:** {t}\n\n", "HOST", "Guest"),
    "Markdown heading": ("### {n}\n{t}\n\n", "Ann", "Bob"),
    "Markdown list": ("- _{n}_: {t}\n", "Ann", "Bob"),
    "captioner": (">> {n}: {t}\n", "ANN", "BOB"),
    "screenplay": ("{n}\n{t}\n\n", "ANN", "Mr. van Dijk"),
    "other scripts": ("{n}\xa0: {t}\n", "सीता", "Zoë"),
    "tabs": ("{n}\t{t}\n", "Ann", "Bob"),
    "dashes": ("{n} - {t}\n", "Ann", "Bob"),
    "court": ("{i}  {n} {t}\n", "Q.", "A."),
    "numbered": ("0{i} {n}: {t}\n", "ann", "bob"),
}
STAMPED = {
    "Otter": ("{n}  {m}:{s:02}  \n{t}\n\n", "Unknown Speaker", "ann lee"),
    "Rev": ("{n} ({m:02}:{s:02}):\n{t}\n\n", "Speaker 1", "Ann Lee"),
    "Rev, older": ("{n}: ({m:02}:{s:02})\n{t}\n\n", "Ann", "Bob"),
    "Rev, in a line": ("{n}:    00:{m:02}:{s:02}    {t}\n", "Ann", "Bob"),
    "Word": ("00:{m:02}:{s:02} {n}\n{t}\n", "Speaker 1", "Ann Lee"),
    "Zoom": ("[{n}] 00:{m:02}:{s:02}\n{t}\n\n", "Ann Lee (she/her)", "Bob"),
    "Teams": ("{n}   {m}:{s:02}\n{t}\n", "Lee, Ann", "Bob Ray (Guest)"),
    "Teams, older": ("0:{m}:{s}.0 --> 0:{m}:{s}.900\n{n}\n{t}\n", "Ann Lee", "Bob Ray"),
    "Descript": ("[00:{m:02}:{s:02}] **{n}:** {t}\n\n", "Ann", "Bob"),
    "Premiere": ("00:{m:02}:{s:02}:00 - 00:{m:02}:{s:02}:20\n{n}\n{t}\n\n", "Ann", "Unknown"),
    "Sonix": ("{n}: [00:{m:02}:{s:02}] {t}\n", "Speaker1", "Speaker2"),
    "Whisper": ("[{m:02}:{s:02}.000 --> {m:02}:{s:02}.900]  {n}: {t}\n", "Ann", "Bob"),
    "Zoom, by phone": ("[{n}] 00:{m:02}:{s:02}\n{t}\n\n", "+1 555-123-4567", "bob’s iPhone"),
    "linked": ("**{n}** [{m}:{s:02}](talk.html#{s}): ![](me.png){t}\n", "Ann | Acme", "bob@x.org"),
    "table": ("{n}\t00:{m:02}:{s:02}\t{t}\n", "Ann", "Bob"),
}
VTT = "00:{m:02}:{s:02}.000 --> 00:{m:02}:{s:02}.900"
FORMATS = {
    "Zoom's WebVTT": ("a.transcript.vtt", "WEBVTT\n\n", f"{{i}}\n{VTT}\n{{n}}: {{t}}\n\n"),
    "Teams's WebVTT": (
        "a.vtt",
        "WEBVTT\n\n",
        f"NOTE x\n\n9f/{{i}}-0\n{VTT}\n<v {{n}}>{{t}}</v>\n\n",
    ),
    "SRT": ("a.srt", "", f"{{i}}\n{VTT.replace('.', ',')}\n[{{n}}]: <i>{{t}}</i>\n\n"),
    "SRT as text": ("a.txt", "", f"{{i}}\n{VTT.replace('.', ',')}\n{{n}}: {{t}}\n\n"),
    "SBV": ("a.sbv", "", f"{VTT.replace(' --> ', ',')}\n{{n}}: {{t}}\n\n"),
    "ASS": (
        "a.ass",
        "[Script Info]\n[V4+ Styles]\n[Events]\nComment: 0,0:00:00.00,0:00:01.00,,,0,0,0,,no\n",
        "Dialogue: 0,0:{m:02}:{s:02}.00,0:{m:02}:{s:02}.90,Default,{n},0,0,0,,{{\\an8}}{t}\n",
    ),
    "TTML": (
        "a.ttml",
        '<tt xmlns="http://www.w3.org/ns/ttml" xmlns:p="p" p:tickRate="1000"><body><div>',
        '<p begin="{ms}t" dur="00:00:00:20">{n}:<br/><span>{t}</span></p>\n',
    ),
    "LRC": ("a.lrc", "[ti:Song]\n", "[{m:02}:{s:02}.00]{n}: <{m:02}:{s:02}.10>{t}\n"),
    "CHAT": ("a.cha", "@UTF8\n@Begin\n", "*{n}:\t<{t}> [>] . \x15{ms}_99000\x15\n%com:\tno\n"),
    "HTML": (
        "a.html",
        "<title>No</title><nav>no</nav><script>no</script>",
        "<p><b>{n}:</b> <time>{m}:{s:02}</time></p><p>{t}<sup>{i}</sup></p>\n",
    ),
}


@pytest.mark.parametrize("form", [*LABELLED, *STAMPED])
def test_labels_and_stamps_however_they_are_written(tmp_path, form):
    layout, *names = (LABELLED | STAMPED)[form]
    recording = read(tmp_path, dialogue(layout, names))
    assert turns(recording) == list(zip(names * 2, SAID, strict=True))
    (utterance,) = recording.utterances
    assert [int(x.start) for x in utterance.transcript.hints] == STAMPS * (form in STAMPED)
    assert all(f'"{name}"' in utterance.left_out for name in names)


@saved_any_way
@pytest.mark.parametrize("form", FORMATS)
def test_every_format_saved_any_way(tmp_path, form, save):
    name, head, layout = FORMATS[form]
    text = head + dialogue(layout, ["ANN", "BOB"]) + "</div></body></tt>" * (form == "TTML")
    recording = read(tmp_path, save(text.replace(".> [>]", "> [>]")), name)
    assert turns(recording) == list(zip(["ANN", "BOB"] * 2, SAID, strict=True))
    assert [hint.start for hint in recording.utterances[0].transcript.hints] == STAMPS


@pytest.mark.parametrize(
    "document",
    [
        {"text": "x", "segments": [{"start": 1, "end": 2.5, "text": " a <b", "speaker": "S0"}]},
        [{"start": 1, "end": 2.5, "text": "a <b", "speaker": "S0"}],
        [{"start": 1, "duration": 1.5, "text": "a <b", "speaker": "S0"}],
        {"chunks": [{"timestamp": [1, 2.5], "text": "a <b", "speaker": "S0"}]},
        {
            "transcription": [
                {"offsets": {"from": 1000, "to": 2500}, "text": "a <b", "speaker": "S0"}
            ]
        },
    ],
)
def test_whisper_and_its_ports(tmp_path, document):
    (utterance,) = read(tmp_path, json.dumps(document), "a.json").utterances
    assert (utterance.text, utterance.speaker_at(0)) == ("a <b", "S0")
    assert utterance.transcript.hints == [(0, 4, 1, 2.5)]


def test_word_with_a_table_a_footnote_and_tracked_changes(tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Ann: Why ")
    for tag, text in ("w:ins", "café"), ("w:moveFrom", "no"):
        paragraph._p.append(change := OxmlElement(tag))
        change.append(paragraph.add_run(text)._r)
    paragraph.add_run("12").font.superscript = True
    for row, said in zip(document.add_table(2, 2).rows, ["Bob:|It works", "Ann:|Oh"], strict=True):
        row.cells[0].text, row.cells[1].text = said.split("|")
    cell = row.cells[1]._tc
    cell.addnext(field := OxmlElement("w:sdt"))
    field.append(content := OxmlElement("w:sdtContent"))
    content.append(cell)
    document.save(tmp_path / "saved")
    recording = read(tmp_path, (tmp_path / "saved").read_bytes(), "a.docx")
    assert turns(recording) == [("Ann", "Why café"), ("Bob", "It works"), ("Ann", "Oh")]


@saved_any_way
@pytest.mark.parametrize(
    "row",
    ["S{i}\t{n}\t{s}.0\t{s}.5\t{t}\n", "{n}\t\t{s}\t{s},5\t0,5\t{t}\n", '{n},{s},{s}.5,"{t}"\n'],
)
def test_fave_and_elan_columns_keep_their_times(tmp_path, row, save):
    recording = read(tmp_path, save("My talk\n" + dialogue(row, ["Ann", "Bob"])))
    assert [(u.speaker, u.offset, u.duration) for u in recording.utterances] == [
        ("Ann", 1, 0.5),
        ("Ann", 5, 0.5),
        ("Bob", 9, 0.5),
        ("Bob", 10, 0.5),
    ]
    assert turns(recording) == [("Ann", "Why café Oh good"), ("Bob", "It works Yes it is")]
    assert recording.utterances[0].left_out == '"My talk"'


@pytest.mark.parametrize(
    ("text", "speech"),
    [
        (
            "&quot;R&amp;D&quot;&nbsp;cut&not[1] here.² [it](https://x.org)",
            '"R&D" cut&not here. it',
        ),
        (
            "the har-\nbour is worn-\nout, sun- \n\nrise: go-\ngoing",
            "the harbour is worn-out, sunrise: go- going",
        ),
        ("der Ha-\nfen\nDER HA-\nFEN", "der Hafen DER HAFEN"),
        ("[old maps](a/b.html) <!-- cut --> ![a map](data:image/png;base64,AAAA)", "old maps"),
        ("田中：（笑）はい\n田中：【音楽】そう", "はい そう"),
        ("0:000 secondsso we\n1:001 minutesaw\n1:211 minute, 21 seconds2 maps", "so we saw 2 maps"),
        ("0 53100 She had 2 suits", "She had 2 suits"),
        ("0.0\t1.5\tone\n1.5\t2.0\ttwo", "one two"),
        (
            "A: qui:et (.) >so fast< °no::° ↑y(h)es= .hh\nB: =[oh] (0.5) ((nods)) <sl:ow>",
            "quiet so fast no yes oh slow",
        ),
        ("0:00\nYeah\n0:02\nOkay\n0:05\nso we #00:00:07-3#", "Yeah Okay so we"),
    ],
)
def test_what_is_not_speech_is_taken_out(text, speech):
    assert " ".join(parse_prose(text).speech.split()) == speech


@pytest.mark.parametrize(
    "text",
    [
        "Take this every day.\nB12: one tablet.",
        "Warning: this is spoken.",
        "Chapter 1: Rain\nIt fell.\nChapter 2: Sun\nIt shone.",
        "THE HARBOUR WOKE BEFORE\nSUNRISE: AND THE OLD\nMAPS: OF THE COAST",
        "John 3:16\nMeet me at 2:30\n3:1 was the score (4.6), in 5 m² at 20° for £5",
        "Yes\nNo\nYes\nNo\nYes\nNo",
        "[Chorus]\nla la\n[Verse]\nda da\n[Chorus]\nla la\n[Verse]\nda [door slams] da",
        "Use std::vector",
        "the pre-\nand post-war years, der Aus-\nund Umbau",
        "ma⁵⁵ ta:la zhang³⁵",
        "1 2 3\n2 3 4\n3 4 5",
    ],
)
def test_other_text_is_aligned_whole(text):
    transcript = parse_prose(text)
    assert (transcript.speech, transcript.speaker_at(len(text))) == (text, None)


@pytest.mark.parametrize(
    "text",
    ["It cost $1,234,567,890 in all.", "Ready, 1, 2, go!\nAgain, 3, 4, stop.", "So; 1.5; 2.5; on"],
)
def test_numbers_in_prose_are_not_columns(tmp_path, text):
    assert [(x.text, x.duration) for x in read(tmp_path, text).utterances] == [(text, None)]


def test_a_page_that_closes_no_tags_is_read_to_its_end(tmp_path):
    assert turns(read(tmp_path, "<font>a " * 1000, "a.html")) == [(None, " ".join("a" * 1000))]


def test_a_cue_with_no_voice_is_not_the_last_speakers(tmp_path):
    segments = [{"start": 0, "end": 0, "text": "a", "speaker": x} for x in ("S0", None, "S1")]
    recording = read(tmp_path, json.dumps(segments), "a.json")
    assert turns(recording) == [("S0", "a"), ("unknown", "a"), ("S1", "a")]


def test_descriptions_and_breaks_in_cues_are_not_words(tmp_path):
    text = "0:00:01.000,0:00:02.000\none[br]two\n\n0:00:02.000,0:00:03.000\n(DOOR\nSLAMS)"
    assert turns(read(tmp_path, text, "a.sbv")) == [(None, "one two")]


def test_a_title_stays_until_the_audio_lacks_it_and_labels_can_be_turned_off(tmp_path):
    text = "Date: 3 May\n\nA: one\nB: two\na: three"
    transcript = read(tmp_path, text).utterances[0].transcript
    assert "3 May" in transcript.speech
    heard = transcript.overturned([x for x in transcript.marks if x.kind == "title"])
    assert heard.speech.split() == ["one", "two", "three"]
    assert [heard.speaker_at(at) for at in (0, 16, 23, 30)] == ["unknown", "A", "B", "A"]
    assert '"Date: 3 May"' in heard.left_out
    assert read(tmp_path, text, speaker_labels=False).utterances[0].text == text


def test_a_name_that_captions_give_now_and_then_is_no_speaker(tmp_path):
    lines = ["ANN: one", "two", "(DOOR SLAMS)", "three", "ANN: four", "five"]
    text = "".join(f"00:00:0{at},000 --> 00:00:0{at},900\n{x}\n\n" for at, x in enumerate(lines))
    assert turns(read(tmp_path, text, "a.srt")) == [(None, "one two three four five")]


def test_lines_that_roll_up_or_are_layered_are_said_once(tmp_path):
    lines = [" \none", "one\n ", "one\ntwo", "two\n ", "two\xa0\nthree"]
    cues = "".join(f"00:0{at}.000 --> 00:0{at + 1}.000\n{x}\n\n" for at, x in enumerate(lines))
    assert turns(read(tmp_path / "vtt", f"WEBVTT\n\n{cues}", "a.vtt")) == [(None, "one two three")]
    lines = ["a", "a\nb", "a\nb\nc", "b\nc\nd", "c\nd\ne"]
    cues = "".join(f"00:0{at}.000 --> 00:0{at + 1}.000\n{x}\n\n" for at, x in enumerate(lines))
    assert turns(read(tmp_path / "three rows", cues, "a.srt")) == [(None, "a b c d e")]
    events = [(5, "two"), (1, "one"), (1, "{\\blur3}one")]
    text = "".join(f"Dialogue: 0,0:00:0{s}.00,0:00:09.00,,,0,0,0,,{x}\n" for s, x in events)
    assert turns(read(tmp_path / "ass", text, "a.ass")) == [(None, "one two")]


def test_retyping_keeps_speakers_and_cues_in_place(tmp_path):
    name, head, layout = FORMATS["Zoom's WebVTT"]
    recording = read(tmp_path, head + dialogue(layout, ["ANN", "BOB"]), name)
    (utterance,) = recording.utterances
    at = utterance.text.index("works")
    changed = utterance.retyped(at, at + 5, "really does")
    said = [changed.text[cue.first : cue.last].strip() for cue in changed.transcript.cues]
    assert said == ["Why café.", "It really does.", "Oh good.", "Yes it is."]
    assert [changed.speaker_at(changed.text.index(x)) for x in ("does", "Oh")] == ["BOB", "ANN"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.srt", "just words", "no cues"),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\nhi\n\n2\n00:00:03,000 --> x\nho", "line 6"),
        ("a.srt", "1\n00:00:01,000 --> x\nhi\n\n2\n00:00:03,000 --> 00:00:04,000\nho", "line 2"),
        ("a.lrc", "", "is empty"),
        pytest.param("a.lrc", "[0:01]" * 5000 + "la " * 5000, "20 MB", id="a line sung for ever"),
        pytest.param("a.html", "<b>a" * 5000, "too deeply", id="a page nested for ever"),
        ("a.ttml", '<tt><body><p begin="soon">a</p></body></tt>', "'soon' is not a time"),
        ("a.json", '[{"start": 1e300, "end": 1, "text": "x"}]', "not Whisper's JSON"),
        ("a.txt", "A\t?\t1\tx\nA\t1\t2\ty\nA\t2\t3\tz", "line 1"),
        ("a.ass", "Dialogue: 0,x,y,,,0,0,0,,hi", "damaged"),
        ("a.json", '{"rate": 16000}', "not Whisper's JSON"),
        ("a.json", '[{"start": NaN, "end": 1, "text": "x"}]', "not Whisper's JSON"),
        ("a.json", '{"segments": [', "not valid JSON"),
        ("a.docx", "not a zip", "not a .docx"),
        ("a.html", "<p>\x0c&#21;&#x1b;</p>\x15", "is empty"),
        ("a.txt", "A\t0\t1\tx\nA\t1\t2\ty\nA\t2\t?\tz", "line 3"),
        ("a.pdf", "%PDF", "a.pdf cannot be used"),
    ],
)
def test_a_bad_transcript_fails_with_its_name_and_the_cause(tmp_path, name, content, cause):
    failure = read(tmp_path, content, name)
    assert isinstance(failure, Failure) and cause in failure.cause
    assert name in failure.cause or cause == "is empty"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.RTF", r"{\rtf1\ansi words}", "save it as"), ("a.xml", "<Trans>words</Trans>", "not <tt>")],
)
def test_markup_that_is_named_as_a_transcript_is_not_aligned(tmp_path, name, content, cause):
    lay_out(tmp_path, {"a.wav": 1, name: content})
    (failure,) = read_corpus(tmp_path / "a.wav", transcript=tmp_path / name)
    assert cause in failure.cause


def test_any_text_keeps_its_offsets_and_reports_what_it_loses():
    parts = [*"[]()<>:\t -*#1", "\n", "\n", "Ann", "BOB: ", "0:05", "(.)", " so ", "é", "&amp;"]
    choose = random.Random(0).choices
    for _ in range(1500):
        transcript = parse_prose("".join(choose(parts, k=25)))
        pairs = zip(transcript.text, transcript.speech, strict=True)
        lost = [written for written, aligned in pairs if written != aligned and written.isalnum()]
        assert bool(transcript.left_out) >= bool(lost)


@pytest.mark.parametrize(
    "unit", ["[", "a", "0:00 ", " ", "A: ", "A\n", "\n", "(a", "a-\n", "1", "°a"]
)
def test_no_text_takes_more_than_linear_time(unit):
    started = time.process_time()
    parse_prose(f"x: {unit * 20_000}:x")
    assert time.process_time() - started < 2


@pytest.mark.parametrize("name", ["a.vtt", "a.cha"])
@pytest.mark.parametrize("unit", [" ", "<v ", "(", "![", "<!--", "A "])
def test_no_cue_takes_more_than_linear_time(tmp_path, name, unit):
    head = "WEBVTT\n\n00:01.000 --> 00:02.000\n" if name == "a.vtt" else "*CHI:\t"
    started = time.process_time()
    read(tmp_path, f"{head}a <v{unit * 50_000}b .", name)
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    "text", ["out one¹ by one", "it is¹² so", "ce café² noir", "это слово³ тут", "a\n * * *\nb"]
)
def test_footnote_marks_and_scene_breaks_are_left_out(text):
    assert parse_prose(text).speech.split() == re.sub("[¹²³*]", "", text).split()


@pytest.mark.parametrize(
    "row", ["{n}\t{t}\n", "{n}\t0:{m:02}:{s:02}\t{t}\n", "{n}\t{t}\t0:{m:02}:{s:02}\n"]
)
def test_a_tables_header_is_a_title_and_no_speaker(row):
    transcript = parse_prose("Speaker\tText\n" + dialogue(row, ["Ann", "Bob"]))
    heard = transcript.overturned([x for x in transcript.marks if x.kind == "title"])
    assert re.findall(r"\w+", heard.speech) == " ".join(SAID).split()
    assert {x.group for x in heard.marks if x.kind == "label"} == {"Ann", "Bob"}


def test_a_heading_from_word_in_another_language_may_be_a_title(tmp_path):
    document = docx.Document()
    document.styles["Heading 1"].style_id = "Titre1"
    document.add_heading("Chapitre premier")
    document.add_paragraph("Il pleut.")
    document.save(tmp_path / "saved")
    (utterance,) = read(tmp_path, (tmp_path / "saved").read_bytes(), "a.docx").utterances
    assert "title" in {mark.kind for mark in utterance.transcript.marks}

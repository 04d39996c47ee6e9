import io
import random
import re
from dataclasses import replace
from itertools import pairwise
from textwrap import fill

import av
import pysubs2
import pytest
from planted import at_random, evenly, recording, utterance, word

from aligncli.corpus.transcripts import read_transcript
from aligncli.corpus.transcripts.prose import parse_prose
from aligncli.outputs.subtitles import ass, lrc, srt, vtt

PROSE = (
    "It was the best of times, it was the worst of times, and nobody in the village had thought "
    "to ask the old ferryman what he knew about the river. He knew a great deal. Every spring the "
    "water rose over the lower fields and took a fence or two with it, which the farmers "
    "rebuilt in the same place because their fathers had. Dr. Lee called that madness."
)


def spoken(text, seconds=10, **fields):
    return utterance(text, evenly(text, seconds), seconds, **fields)


def events(text):
    return [(x.start / 1000, x.end / 1000, x.plaintext) for x in pysubs2.SSAFile.from_string(text)]


def shown(text, seconds=10, **options):
    return [text for *_, text in events(srt(recording(spoken(text, seconds)), **options))]


def test_subtitle_syntax():
    hello = spoken("R&D <3", 2.5, offset=3600.0, speaker="Ann")
    aligned = recording(hello, seconds=4000, speakers=("Ann",))
    assert srt(aligned) == "1\n01:00:00,357 --> 01:00:02,321\nR&D <\u20603\n\n"
    assert vtt(aligned) == "WEBVTT\n\n01:00:00.357 --> 01:00:02.321\n<v Ann>R&amp;D &lt;3\n\n"


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("“Dr. J. Doe?” he said. (So did I.) No", ["“Dr. J. Doe?” he said.", "(So did I.)", "No"]),
        ("One. Two,\r\n\r\n- “three” …\nnever\nfour\n", ["One. Two,", "- “three” …", "four"]),
        ("很好。「再见」", ["很好。", "「再见」"]),
        ("Il dit oui. « Non ! » Bon.", ["Il dit oui.", "« Non ! »", "Bon."]),
        (
            "Row your boat\nGently down\nThe stream\nSo",
            ["Row your boat", "Gently down", "The stream", "So"],
        ),
    ],
)
def test_a_short_line_or_sentence_is_a_cue_as_it_was_written(text, wanted):
    assert shown(text) == wanted


def test_a_mark_that_is_left_out_leaves_no_gap():
    transcript = parse_prose("One[1], two ((nods)). Trois !")
    aligned = recording(spoken(transcript.speech, 4, transcript=transcript))
    assert " ".join(text for *_, text in events(srt(aligned))) == "One, two. Trois !"


@pytest.mark.parametrize("line_length", [32, 42])
def test_prose_is_broken_at_phrases_however_it_was_wrapped(line_length):
    cues = shown(PROSE, 24, line_length=line_length)
    lines = [line for cue in cues for line in cue.split("\n")]
    assert " ".join(lines) == PROSE
    assert max(map(len, lines)) <= line_length and max(x.count("\n") for x in cues) == 1
    assert not any(re.search(r"\b(the|a|of|and|to|their|Dr\.)$", line) for line in lines)
    assert all(shown(fill(PROSE, n), 24, line_length=line_length) == cues for n in (40, 60, 72))


@pytest.mark.parametrize(
    ("text", "parted"),
    [
        (
            "Ce groupe comprenait traditionnellement les Spongiaires, les Cnidaires, les "
            "Cténophores et les Bryophytes de la mer du Nord et des côtes de la Manche.",
            r"\b(les|la|de|du|des|et)$",
        ),
        (
            "Gestern fuhren wir mit dem Zug von der Küste in die Berge und sahen auf der Fahrt "
            "eine Menge von den Dörfern in der Ebene an dem großen Fluss.",
            r"\b(mit|dem|von|der|in|die|und|eine|den)$",
        ),
    ],
)
def test_other_languages_keep_articles_and_prepositions_with_their_nouns(text, parted):
    for line_length in (28, 32, 42):
        assert not re.search(parted, "\n".join(shown(text, 12, line_length=line_length)), re.M)


def unspaced(text, words):
    """The lines that are shown of a text whose `words` take 0.2 s each."""
    spans = [x.span() for x in re.finditer("|".join(words.split()), text)]
    timed = [word(text[a:b], (a, b), "x", n / 5, n / 5 + 0.2) for n, (a, b) in enumerate(spans)]
    cues = events(srt(recording(utterance(text, timed, len(timed))), line_length=20))
    return [line for *_, cue in cues for line in cue.split("\n")]


def test_japanese_keeps_its_particles_and_is_not_cut_or_spaced_at_printed_lines():
    words = "自動車 産業 全般 機械 電機 など の に を は 広がった"
    text = "自動車などの産業は機械の全般に電機などを広がった" * 4
    lines = unspaced(text, words)
    assert "".join(lines) == text and not any(line[0] in "なのにをは" for line in lines)
    assert unspaced(re.sub("(.{24})(?=.)", "\\1\n", text), words) == lines


def test_arabic_is_not_cut_at_printed_lines():
    text = "ذهب الولد إلى المدرسة في الصباح الباكر ثم عاد إلى البيت " * 5
    assert shown(fill(text, 50), 25) == shown(text.strip(), 25)


@pytest.mark.parametrize("seed", range(20))
def test_cues_fit_last_long_enough_and_never_overlap(seed):
    rng = random.Random(seed)
    parts = []
    for speaker in "AB"[: 1 + seed % 2]:
        words = rng.choices(["so", "yes.", "no,", "extraordinary", "the", "well\n"], k=120)
        parts.append(spoken(" ".join(words), 50, speaker=speaker, offset=rng.random()))
    cues = events(srt(recording(*parts, seconds=60, speakers=("A", "B"))))
    assert sum(len(re.findall(r"\w+", text)) for *_, text in cues) == 120 * len(parts)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(cues))
    assert all(0.7 <= end - start <= 7.5 for start, end, _ in cues)
    assert all(len(x) <= 42 and text.count("\n") < 2 for *_, text in cues for x in text.split("\n"))


def test_a_quick_reply_shares_a_cue():
    parts = spoken("Tea?", 0.5, speaker="A"), spoken("Yes.", 1, speaker="B", offset=0.5)
    written = vtt(recording(*parts, seconds=3, speakers=("A", "B")))
    assert written.endswith("\n<v A>- Tea?</v>\n<v B>- Yes.\n\n") and written.count("-->") == 1


@pytest.mark.parametrize("text", ["one [cough]\ntwo", "one\n[cough] two", "one\n[cough]\ntwo"])
def test_a_tags_place_moves_no_cue(text):
    def times(at):
        one, tag, two = (match.span() for match in re.finditer(r"\S+", text))
        words = [word("one", one, "W", 1, 1.5), word("[cough]", tag, "spn", at, at + 0.01)]
        cues = events(srt(recording(utterance(text, [*words, word("two", two, "T", 9, 10)], 12))))
        assert sum("[cough]" in text for *_, text in cues) == 1
        return [cue[:2] for cue in cues if cue[2] != "[cough]"]

    assert times(1.5) == times(5) == times(8.99) == [(1, 2), (9, 10)]


def retimed(tmp_path, name, content):
    """Its words are heard one a second, from 0.5 s on, except for `never`."""
    (tmp_path / name).write_text(content, "utf-8")
    transcript = read_transcript(tmp_path / name)
    text = transcript.speech
    words = evenly(text, len(re.findall(r"\w+", text)) + 0.5)
    return recording(utterance(text, words, 60, transcript=transcript))


def test_srt_comes_back_with_only_its_times_changed(tmp_path):
    cues = [
        "7\n{} X1:10\n{{\\an8}}<i>One &\ntwo</i>\n",
        '8\n{}\n<font color="red">never</font>\n',
        "9\n{}\n♪\n",
        "10\n{}\n1984\n",
    ]
    old = [(100.5, 102), (102.4, 102.7), (102.9, 103.1), (103.5, 105)]
    new = [(0.5, 2.25), (2.4, 2.7), (2.9, 3.1), (3.5, 4.5)]

    def file(times):
        clocks = [
            [f"00:{t // 60:02.0f}:{t % 60:06.3f}".replace(".", ",") for t in x] for x in times
        ]
        return "\n".join(x.format(" --> ".join(y)) for x, y in zip(cues, clocks, strict=True))

    aligned = retimed(tmp_path, "a.srt", file(old))
    assert srt(aligned) == file(new)
    assert events(vtt(aligned))[1:] == [(*new[1], "never"), (*new[2], "♪"), (*new[3], "1984")]
    assert "<i>One &amp;\ntwo</i>" in vtt(aligned) and "font" not in vtt(aligned)
    assert r",,{\i1}{\k75}One &\N{\k25}{\k75}two{\i0}" in ass(aligned)


def test_webvtt_keeps_its_header_settings_and_voices_and_renews_its_word_times(tmp_path):
    file = "WEBVTT - x\n\nSTYLE\n::cue {{}}\n\nid\n{} line:0\n<v Ann><c.red>a</c> <{}>b\n\nNOTE c\n"
    aligned = retimed(tmp_path, "a.vtt", file.format("01:09.000 --> 01:10.000", "01:09.500"))
    assert vtt(aligned) == file.format("00:00:00.500 --> 00:00:02.250", "00:00:01.500")


def touching(cues, first=100):
    clocks = [f"{(first + n) // 60:02}:{(first + n) % 60:02}.000" for n in range(len(cues) + 1)]
    blocks = (f"{a} --> {b}\n{x}\n\n" for (a, b), x in zip(pairwise(clocks), cues, strict=True))
    return "WEBVTT\n\n" + "".join(blocks)


def test_rolling_captions_neither_flicker_nor_overlap(tmp_path):
    cues = [" \na b", "a b\n ", "a b\nc", "c\n ", "c\nd e"]
    found = events(srt(retimed(tmp_path, "a.vtt", touching(cues))))
    assert [start for start, *_ in found[::2]] == [0.5, 2.5, 3.5]
    assert all(x[0] < x[1] == y[0] for x, y in pairwise(found))


def test_a_highlight_that_moves_from_cue_to_cue_follows_its_word(tmp_path):
    cues = ["<u>a</u> b c", "a <u>b</u> c", "a b c", "a b <u>c</u>", "<u>a</u> b c", "<u>d</u>"]
    aligned = retimed(tmp_path, "a.vtt", touching(cues))
    assert aligned.utterances[0].utterance.text == "a b c\na b c\nd"
    found = events(srt(aligned))
    assert [found[at][0] for at in (0, 1, 3, 4, 5)] == [0.5, 1.5, 2.5, 3.5, 6.5]
    assert all(x[0] < x[1] == y[0] for x, y in pairwise(found[:4]))


def test_a_drawing_moves_with_the_line_that_it_belongs_to(tmp_path):
    source = pysubs2.SSAFile()
    source.extend(pysubs2.SSAEvent(60_000, 61_000, x) for x in ("a", r"{\p1}m 0 0 l 1 1{\p0}"))
    written = ass(retimed(tmp_path, "a.ass", source.to_string("ass")))
    assert [times[:2] for times in events(written)] == [(0.5, 1.5)] * 2


def test_ass_keeps_its_styles_comments_and_order(tmp_path):
    source = pysubs2.SSAFile()
    source.styles["Sign"] = pysubs2.SSAStyle(fontname="Serif")
    lines = [(9000, r"{\k9}c", "Sign"), (5000, r"{\pos(1,2)}a\Nb", "Default"), (0, "x", "Sign")]
    source.extend(pysubs2.SSAEvent(at, at + 500, text, style=style) for at, text, style in lines)
    source[-1].is_comment = True
    aligned = retimed(tmp_path, "a.ass", source.to_string("ass"))
    written = pysubs2.SSAFile.from_string(ass(aligned))
    assert written.styles == source.styles
    assert [(x.start, x.end, x.text, x.style) for x in written] == [
        (2500, 3250, r"{\k75}c", "Sign"),
        (500, 2250, r"{\pos(1,2)}a\Nb", "Default"),
        (0, 500, "x", "Sign"),
    ]


def test_lrc_keeps_its_headers_and_sings_a_repeated_line_twice(tmp_path):
    aligned = retimed(tmp_path, "a.lrc", "[ti:S]\n[offset:500]\n[01:00][01:09.5]La, “la”\n[01:05]b")
    assert lrc(aligned).split("\n") == [
        "[ti:S]",
        "[00:00.50]<00:00.50>La, <00:01.50>“la”<00:02.25>",
        "[00:02.50]<00:02.50>b<00:03.25>",
        "[00:03.50]<00:03.50>La, <00:04.50>“la”<00:05.25>",
        "",
    ]


def test_karaoke_lengths_add_up_to_each_words_start():
    aligned = spoken(PROSE, 23.456)
    starts = []
    for event in pysubs2.SSAFile.from_string(ass(recording(aligned))):
        now = event.start / 1000
        for length, text in re.findall(r"\{\\k(\d+)\}([^{]*)", event.text):
            starts += [now] * bool(text)
            now += int(length) / 100
    assert starts == pytest.approx([word.start for word in aligned.alignment.words], abs=0.0051)


@pytest.mark.parametrize("seed", range(30))
def test_no_text_breaks_a_subtitle_file(seed):
    aligned = at_random(seed)
    text = aligned.utterance.text + " {\\b1} [00:01.00]"
    whole = recording(replace(aligned, utterance=replace(aligned.utterance, text=text)))
    files = {"srt": srt(whole), "webvtt": vtt(whole, word_times=True), "ass": ass(whole)}
    for form, content in (files | {"lrc": lrc(whole)}).items():
        with av.open(io.BytesIO(content.encode()), format=form) as file:
            packets = [bytes(packet) for packet in file.demux() if packet.size]
        assert len(packets) == files["srt"].count("-->") > 0
        assert all(x.count(b"\n") < 2 for x in packets)
        markup = {"srt": [b"<b>", b"{\\b"], "webvtt": [b"<b>"], "ass": [b"{\\b"], "lrc": [b"[00:"]}
        assert not any(tag in packet for packet in packets for tag in markup[form])

"""Where the audio must decide, on the example's synthetic speech."""

import csv
import json
from dataclasses import replace

import numpy as np
import pysubs2
import pytest
import soundfile
from planted import evenly
from saving import short_textgrid

from aligncli.corpus import Audio, Utterance, read_corpus
from aligncli.corpus.transcripts.prose import parse_prose
from aligncli.disambiguation import find_channels, revise, settled, without_unheard

RATE = 16000


@pytest.fixture(scope="module")
def clips(example, aligner):
    """Each sentence's samples, cut to its speech, and its text."""
    found = {}
    for path in example.glob("*.flac"):
        text = path.with_suffix(".txt").read_text().strip()
        words = aligner.align(path, text).words
        audio = Audio.open(path).excerpt(words[0].start - 0.1, words[-1].end + 0.1)
        found[path.stem] = audio.read(RATE), text
    return found


def record(path, clips, starts, channels=1):
    """`starts` are (seconds, clip) or (seconds, clip, the gain on each channel)."""
    samples = np.random.default_rng(0).normal(0, 1e-4, (RATE * (starts[-1][0] + 6), channels))
    for start, name, *gains in starts:
        samples[start * RATE :][: len(clips[name][0])] += np.outer(clips[name][0], gains or 1)
    soundfile.write(path, samples, RATE)


def listen(aligner, tmp_path, text, name="a.txt"):
    (tmp_path / name).write_text(text)
    ((utterance,),) = (x.utterances for x in read_corpus(tmp_path / "a.wav"))
    audio = utterance.open_audio()
    return revise(aligner, utterance, audio, aligner.align_batch([(audio, utterance.text)])[0])


@pytest.mark.parametrize(
    ("text", "left_out", "speakers"),
    [
        ("{0} [the fishing boats] {1} [door slams]\n{wind}", "", [None]),
        ("{0} <the fishing boats> {1}\n{wind}", "", [None]),
        ("{0}\nThe Fishing Boats: {1}\n{wind}", "", [None]),
        ("Margaret: {harbour}\n{wind}", '"Margaret"', ["Margaret"]),
        (
            "A: {0} ((the fishing boats)) {1} (door slams)\nB: {wind}",
            '"A", "B", "(door slams)"',
            ["A", "B"],
        ),
        ("Meeting of 3 May\n\nINT: {harbour}\nINT: {wind}", '"Meeting of 3 May", "INT"', ["INT"]),
        (
            "# Part 2: Rain\nAnn:\n{harbour}\n# Bob\nBob: {wind}\nBob:",
            '"# Part 2: Rain", "# Bob", "Ann", "Bob"',
            ["Ann", "Bob"],
        ),
        ("{harbour}\nINT: {wind}", '"INT"', ["unknown", "INT"]),
        ("INT: {harbour}\nEND OF PART 1\nINT: {wind}", '"END OF PART 1", "INT"', ["INT"]),
        (
            "INT: {harbour}\nINT: {wind}\n\nEnded\n \nBy a firm",
            '"Ended", "By a firm", "INT"',
            ["INT"],
        ),
        (
            "0:01\n{harbour}\nChapter 2: Rain\n0:07\n{wind}",
            '"Chapter 2: Rain", 2 time stamps',
            [None],
        ),
        ("Ann: {harbour}\nA Sudden Gust: {2}", '"Ann"', ["Ann"]),
    ],
)
def test_marks_are_speech_just_where_they_are_heard(
    aligner, clips, tmp_path, text, left_out, speakers
):
    record(tmp_path / "a.wav", clips, [(1, "harbour"), (7, "wind")])
    texts = {name: text for name, (_, text) in clips.items()}
    parts = [*texts["harbour"].split(" the fishing boats "), texts["wind"].split("gust ")[1]]
    utterance, alignment = listen(aligner, tmp_path, text.format(*parts, **texts))
    plain = aligner.align(tmp_path / "a.wav", f"{texts['harbour']} {texts['wind']}").words
    words = [word for word in alignment.words if word.word != "[door slams]"]
    assert [x.word.lower() for x in words] == [x.word.lower() for x in plain]
    assert [x.start for x in words] == pytest.approx([x.start for x in plain], abs=0.02)
    assert all(utterance.text[slice(*x.span)] == x.word for x in words)
    assert [x.index for x in alignment.words] == list(range(len(alignment.words)))
    assert list(dict.fromkeys(utterance.speaker_at(x.span[0]) for x in words)) == speakers
    assert utterance.left_out == left_out


def test_training_can_have_the_text_that_the_audio_settled(aligner, clips, tmp_path):
    record(tmp_path / "a.wav", clips, [(1, "harbour"), (7, "wind")])
    text = f"Meeting of 3 May\n\nINT: {clips['harbour'][1]}\nINT: {clips['wind'][1]}"
    (tmp_path / "a.txt").write_text(text)
    (guessed,) = read_corpus(tmp_path)
    assert guessed.utterances[0].text.split()[0] == "Meeting"
    assert settled(aligner, guessed).utterances[0].text.split()[0] == "The"


def subtitles(clips, starts):
    """Two minutes late, and for another frame rate."""
    file = pysubs2.SSAFile()
    for start, name in starts:
        times = (round(120_000 + 1043 * time) for time in (start, start + 4))
        file.append(pysubs2.SSAEvent(*times, clips[name][1]))
    return file.to_string("srt")


def starts_of_cues(utterance, alignment):
    starts = {word.span[0]: word.start for word in alignment.words if word.span}
    return [starts[cue.first] and round(starts[cue.first]) for cue in utterance.transcript.cues]


@pytest.mark.parametrize("meant", [6, 12])
def test_times_choose_between_two_takes(aligner, clips, tmp_path, meant):
    record(tmp_path / "a.wav", clips, [(1, "maps"), (6, "wind"), (12, "wind"), (17, "record")])
    text = subtitles(clips, [(1, "maps"), (meant, "wind"), (17, "record")])
    utterance, alignment = listen(aligner, tmp_path, text, "a.srt")
    assert starts_of_cues(utterance, alignment) == [1, meant, 17]
    assert {x.start // 6 * 6 for x in alignment.untranscribed} == {18 - meant}
    times = [time for phone in alignment.phones for time in (phone.start, phone.end)]
    assert times == sorted(times)


@pytest.mark.parametrize("said", [6, 12])
def test_times_choose_which_of_two_equal_lines_was_said(aligner, clips, tmp_path, said):
    record(tmp_path / "a.wav", clips, [(1, "maps"), (said, "wind"), (17, "record")])
    text = subtitles(clips, [(1, "maps"), (6, "wind"), (12, "wind"), (17, "record")])
    utterance, alignment = listen(aligner, tmp_path, text, "a.srt")
    middle = [start if start == said else None for start in (6, 12)]
    assert starts_of_cues(utterance, alignment) == [1, *middle, 17]
    assert not alignment.untranscribed


@pytest.mark.parametrize(("second", "gain"), [(1, 1), (7, 1), (7, 0.05)])
def test_each_speaker_is_found_on_their_own_channel(aligner, clips, tmp_path, second, gain):
    record(tmp_path / "a.wav", clips, [(1, "maps", 0.1, gain), (second, "wind", 1, 0.1 * gain)], 2)
    tiers = [
        ("Ann", [(0.5, 6, clips["maps"][1])]),
        ("Bob", [(second, second + 5, clips["wind"][1])]),
    ]
    (tmp_path / "a.TextGrid").write_text(short_textgrid(tiers, 13))
    (recording,) = read_corpus(tmp_path)
    found = find_channels(aligner, recording).utterances
    assert [(x.speaker, x.channel) for x in found] == [("Ann", 1), ("Bob", 0)]


@pytest.mark.parametrize(("gains", "untranscribed"), [((0.2, 1), False), ((1, 0.2), True)])
def test_only_ones_own_speech_is_untranscribed_on_ones_channel(
    aligner, clips, tmp_path, gains, untranscribed
):
    record(tmp_path / "a.wav", clips, [(1, "maps", 1, 0.2), (6, "wind", *gains)], 2)
    utterance = Utterance("a", tmp_path / "a.wav", clips["maps"][1], channel=0)
    audio = utterance.open_audio()
    first = aligner.align(audio, utterance.text)
    assert first.untranscribed
    assert bool(revise(aligner, utterance, audio, first)[1].untranscribed) == untranscribed


def test_letters_that_are_read_out_are_not_speakers(aligner, clips, tmp_path):
    record(tmp_path / "a.wav", clips, [(1, "wind"), (6, "wind")])
    line = clips["wind"][1].replace("A ", "A: ")
    utterance, _ = listen(aligner, tmp_path, f"{line}\n{line}")
    assert (utterance.text, utterance.left_out) == (f"{line}\n{line}", "")


def test_a_textgrid_shows_which_titles_were_not_said():
    transcript = parse_prose("never\nhello\nINT: yes")
    utterance = Utterance("a", None, "").with_transcript(transcript)
    read = [replace(x, confidence=None) if x.phones else x for x in evenly(utterance.text, 3)]
    assert without_unheard(utterance, read).text.split() == ["hello", "yes"]


def test_ordinary_transcripts_are_aligned_once(clips, tmp_path):
    record(tmp_path / "a.wav", clips, [(1, "maps")])
    (tmp_path / "a.txt").write_text(clips["maps"][1])
    (recording,) = read_corpus(tmp_path)
    assert find_channels(None, recording) is recording
    assert revise(None, recording.utterances[0], None, "result")[1] == "result"


def test_subtitles_in_and_out_from_the_command_line(cli, clips, tmp_path):
    record(tmp_path / "a.wav", clips, [(1, "maps"), (6, "wind")])
    text = subtitles(clips, [(1, "maps"), (6, "wind")]).replace("She", "ANN: She")
    (tmp_path / "late.srt").write_text(text)
    options = "--transcript", tmp_path / "late.srt", "-f", "srt", "-f", "detail", "-j", "1"
    assert cli("align", tmp_path / "a.wav", tmp_path / "out", *options).exit_code == 0
    cues = pysubs2.load(tmp_path / "out/a.srt")
    assert [x.start for x in cues] == pytest.approx([1100, 6100], abs=50)
    assert cues[0].text.startswith("ANN: She paid")
    (row,) = csv.DictReader((tmp_path / "out/report.csv").read_text().splitlines())
    assert (row["status"], row["notes"]) == ("ok", 'not aligned: "ANN"')
    detail = json.loads((tmp_path / "out/a.detail.json").read_text())
    assert [x["text"] for x in detail["sentences"]] == [clips["maps"][1], clips["wind"][1]]


def test_the_shared_transcripts_give_the_words_of_the_plain_one(aligner, shared):
    folder = shared / "data/cases/transcripts"
    found = {}
    for path in sorted(set(folder.iterdir()) - {folder / "talk.flac", folder / "fave_columns.txt"}):
        ((utterance,),) = (x.utterances for x in read_corpus(folder / "talk.flac", transcript=path))
        audio = utterance.open_audio()
        _, alignment = revise(aligner, utterance, audio, aligner.align(audio, utterance.text))
        assert (alignment.status == "ok") == (path.suffix != ".srt"), path.name
        found[path.name] = [x for x in alignment.phones if x.label != "spn"]
    for name, phones in found.items():
        starts = [phone.start for phone in found["plain.txt"]]
        assert [phone.start for phone in phones] == pytest.approx(starts, abs=0.03), name

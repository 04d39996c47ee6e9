"""`segment`, mostly on tones that stand for words, so that every time and level is known."""

import csv
import json
import random
import re
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
from planted import contents, word
from praatio.textgrid import IntervalTier, Textgrid

from aligncli.alignment import Alignment
from aligncli.cli import running
from aligncli.errors import InputError

RATE, WORD = 8000, 0.4
PAUSES = {"^": 0.6, ".": 0.6, ",": 0.3, "~": 3.0}
SENTENCE = "One two three four five six."


def spoken(text, background=None):
    """`<unk>` and `(breath)` are sounds, `(music)` fills a pause, and `never` is not said."""
    time, words, sounds = 0.5, [], []
    for match in re.finditer(r"<unk>|\(\w+\)|\w+|[.,~^]", text):
        name, span = match[0], match.span()
        if name in PAUSES:
            time += PAUSES[name]
        elif name == "never":
            words.append(word(name, span))
        else:
            length = {"(breath)": 0.1, "(music)": 1.5}.get(name, WORD)
            sounds.append((time, end := round(time + length, 4)))
            if name in ("<unk>", "(breath)"):
                words.append(word(name.replace("(breath)", "<noise>"), None, "spn", time, end))
            elif name != "(music)":
                confidence = 0.2 if name == "wrong" else 0.9
                phones = "A", time, "B", time + 0.1, end
                words.append(word(name, span, *phones, confidence=confidence))
            time = end
    samples = np.random.default_rng(0).normal(0, 1e-4, round((time + 0.5) * RATE))
    for start, end in sounds:
        at = np.arange(round(start * RATE), round(end * RATE))
        samples[at] += 0.3 * np.sin(at / 3)
    if background:
        samples += background(np.arange(len(samples)) / RATE)
    return words, samples


@pytest.fixture
def segment(cli, tmp_path, monkeypatch):
    """Writes each text's audio and transcript, cuts them, and reads the result."""
    planted = {}

    def align_batch(items):
        found = ((planted.get(" ".join(text.split())), audio) for audio, text, *_ in items)
        return [Alignment(x, audio.duration) if x else InputError("no match") for x, audio in found]

    aligner = SimpleNamespace(
        device=SimpleNamespace(type="cpu"), fingerprint="", align_batch=align_batch
    )
    monkeypatch.setattr(running, "load_aligner", lambda *options: aligner)

    def run(texts, *options, out=tmp_path / "out", background=None):
        for id, text in ({"a": texts} if isinstance(texts, str) else texts).items():
            words, samples = spoken(text, background)
            written = re.sub(r"<unk>|\(\w+\)|[~^]", lambda x: " " * len(x[0]), text)
            planted[" ".join(written.split())] = tuple(words)
            (path := tmp_path / "corpus" / f"{id}.wav").parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, samples, RATE)
            path.with_suffix(".txt").write_text(written)
        result = cli("segment", tmp_path / "corpus", out, "-j", 1, *options)
        clips = list(map(json.loads, (out / "durations.jsonl").read_text("utf-8").splitlines()))
        with (out / "dropped.csv").open(encoding="utf-8", newline="") as file:
            dropped = [(row["text"], row["cause"]) for row in csv.DictReader(file)]
        texts = [clip["text"] for clip in clips]
        return SimpleNamespace(result=result, clips=clips, texts=texts, dropped=dropped, out=out)

    return run


def test_a_clip_for_each_sentence_in_ljspeechs_layout(segment, tmp_path):
    texts = [SENTENCE, "“Seven, eight | nine ten eleven.”"]
    made = segment({"ann/a": " ".join(texts)})
    assert made.result.exit_code == 0 and "2 clips (0:00:05) with 11 of 11" in made.result.stderr
    texts[1] = texts[1].replace("| ", "")
    rows = [f"ann__a-000{at}|{text}|{text}" for at, text in enumerate(texts, 1)]
    assert (made.out / "metadata.csv").read_text("utf-8").splitlines() == rows and not made.dropped
    source = soundfile.read(tmp_path / "corpus/ann/a.wav", dtype="int16")[0]
    for clip in made.clips:
        samples, rate = soundfile.read(clip["audio_filepath"], dtype="int16")
        start = round(clip["source_start"] * RATE)
        assert rate == RATE and np.array_equal(samples, source[start : start + len(samples)])
        assert clip["speaker"] == "ann" and clip["phones"][0] == clip["phones"][-1] == "sil"
        assert clip["durations"][:2] == [5, 3]  # 0.15 and 0.1 s, in frames of 32 ms


def test_marks_of_emphasis_are_not_in_the_spoken_text(segment):
    (clip,) = segment(text := "One *two* three four five six.").clips
    assert (clip["text"], clip["normalized_text"]) == (text, SENTENCE)


@pytest.mark.parametrize(
    ("text", "clips"),
    [
        (f"Oh. {SENTENCE}", [f"Oh. {SENTENCE}"]),
        ("a b c d e, " * 4 + SENTENCE, ["a b c d e, " * 4 + SENTENCE]),
        ("a " * 20 + "b, " + "c " * 20 + "d.", ["a " * 20 + "b,", "c " * 20 + "d."]),
        (f"a b c d e f ~ {SENTENCE}", ["a b c d e f", SENTENCE]),
        ("a b c d e f ^ g h i j k l", ["a b c d e f", "g h i j k l"]),
        ("a b c d e f ^ g h i j k l.", ["a b c d e f g h i j k l."]),
        ("a b c, (breath), d e f.", ["a b c, , d e f."]),
    ],
)
def test_it_cuts_within_a_sentence_only_where_it_must(segment, text, clips):
    made = segment(text)
    assert (made.texts, made.dropped) == (clips, [])


@pytest.mark.parametrize(
    ("middle", "dropped"),
    [
        ("A b wrong d e f.", ("A b wrong d e f.", "low confidence in wrong")),
        ("A b <unk> d e f.", ("A b d e f.", "untranscribed speech")),
        ("A b never d e f.", ("A b never d e f.", "unspoken words")),
        ("~ Oh. ~", ("Oh.", "shorter than 2 s")),
        ("(music) ~", ("", "music or noise")),
        ("a " * 40 + "b.", ("a " * 40 + "b.", "no silence to cut in")),
    ],
)
def test_a_fault_costs_only_its_own_clip(segment, middle, dropped):
    made = segment(f"{SENTENCE} {middle} {SENTENCE}")
    [(text, cause)] = made.dropped
    assert made.texts == [SENTENCE] * 2 and text == dropped[0] and cause.startswith(dropped[1])


def hiss(times):
    return np.random.default_rng(1).normal(size=len(times))


def chords(times):
    notes = 220 * 2 ** (times // 0.7 % 5 / 12)
    return sum(np.sin(2 * np.pi * notes * k * times) for k in range(1, 9)) / 2 + hiss(times) / 50


@pytest.mark.parametrize(
    ("sound", "decibels", "clips"), [(hiss, 10, 2), (chords, 20, 0), (chords, 35, 2)]
)
def test_steady_noise_is_silence_however_loud_and_audible_music_is_not(
    segment, sound, decibels, clips
):
    gain = 0.21 * 10 ** (-decibels / 20)
    made = segment(f"{SENTENCE} {SENTENCE}", background=lambda times: gain * sound(times))
    assert made.texts == [SENTENCE] * clips


def test_an_edited_clip_is_never_listed_with_another_clips_text(segment):
    clip = segment(f"{SENTENCE} A b c d e f.").out / "wavs/a-0001.wav"
    clip.write_bytes(edited := clip.read_bytes() + b"\0\0")
    assert len(segment({}, "--hop-length", 100).clips) == 2
    made = segment(f"G h i j k l mm. {SENTENCE}")
    assert made.result.exit_code == 1 and "a-0001.wav has been edited" in made.result.stderr
    assert not made.clips and clip.read_bytes() == edited
    assert segment({}, "--overwrite").texts == ["G h i j k l mm.", SENTENCE]


def test_the_runs_language_is_in_the_manifest(segment):
    assert segment(SENTENCE, "--language", "fr").clips[0]["language"] == "fr"


@pytest.mark.parametrize(
    ("phones", "options", "said"),
    [
        ("F AO1 R T IY0 TH R IY1", [], "forty three"),
        ("f ɒ ɹ ɾ i θ ɹ iː", [], "forty three"),
        ("k a ʁ ɑ̃ t t ʁ w a", ["--language", "fr"], "quarante trois"),
        ("k a ʁ ɑ̃ t t ʁ w a", [], None),
    ],
)
def test_a_textgrids_numbers_are_spelt_as_its_phones_say_them(
    segment, tmp_path, phones, options, said
):
    segment(text := "A b 43 d e f.")
    words, labels = spoken(text)[0], phones.split()
    times = np.linspace(words[2].start, words[2].end, len(labels) + 1).tolist()
    timed = [x for pair in zip(labels, times, strict=False) for x in pair]
    words[2] = word("43", (4, 6), *timed, times[-1])
    made = segment({}, "--alignments", textgrid({"Ann": words}, tmp_path), *options)
    found = [clip["normalized_text"].replace("-", " ") for clip in made.clips]
    assert found == ([f"A b {said} d e f."] if said else [])
    assert made.dropped == ([] if said else [(text, "no spoken form for 43")])


def test_no_clip_has_two_speakers(segment, tmp_path):
    made = segment("A b cc. D e ff. G h i j k l.")
    assert made.texts == ["A b cc. D e ff.", "G h i j k l."]
    labels = list("abcdefghijkl")
    words = dict(zip(labels, spoken("A b cc. D e ff. G h i j k l.")[0], strict=True))
    tiers = {"Ann": labels[:3], "Bob": labels[3:]}
    (tmp_path / "corpus/a.txt").write_text("ANN: A b cc.\nBOB: D e ff. G h i j k l.\nANN: never")
    grid = textgrid({name: [words[x] for x in own] for name, own in tiers.items()}, tmp_path)
    made = segment({}, "--alignments", grid)
    assert [(x["speaker"], x["text"]) for x in made.clips] == [("BOB", "D e ff. G h i j k l.")]
    (tmp_path / "corpus/a.txt").unlink()
    tiers["Ann"] = ["k"]  # who now speaks over Bob
    textgrid({name: [words[x] for x in own] for name, own in tiers.items()}, tmp_path)
    made = segment({}, "--alignments", grid, "--min-seconds", 1)
    assert made.texts == ["D e ff"] and ("G h i j k l", "another speaker") in made.dropped


def textgrid(speakers, tmp_path):
    grid = Textgrid()
    for name, words in speakers.items():
        phones = [phone[1:3] + phone[:1] for x in words for phone in x.phones]
        grid.addTier(
            IntervalTier(f"{name} - words", [(x.start, x.end, x.word) for x in words], 0, 9)
        )
        grid.addTier(IntervalTier(f"{name} - phones", phones, 0, 9))
    (tmp_path / "grids").mkdir(exist_ok=True)
    grid.save(str(tmp_path / "grids/a.TextGrid"), "long_textgrid", True)
    return tmp_path / "grids"


@pytest.mark.parametrize("seed", range(10))
def test_clips_keep_their_limits_their_silence_and_their_frame_count(segment, seed):
    rng = random.Random(seed)
    parts = ["a"] * 20 + [",", ",", ".", ".", "~", "wrong", "<unk>", "(breath)", "(music)", "never"]
    text = " ".join(["a", *rng.choices(parts, k=120), "a."])
    rate, hop = rng.choice([(8000, 100), (22050, 256), (24000, 300)])
    options = ["--sample-rate", rate, "--hop-length", hop, "--min-seconds", 1, "--max-seconds", 5]
    made = segment(text, *options)
    said = " ".join(made.texts + [text for text, _ in made.dropped])
    assert said.count("a") == len(re.findall(r"\ba\b", text)) and made.clips
    for clip, following in zip(made.clips, [*made.clips[1:], {"source_start": 1e9}], strict=True):
        samples, found = soundfile.read(clip["audio_filepath"])
        assert found == rate and 1 <= len(samples) / rate <= 5.001
        assert sum(clip["durations"]) == len(samples) // hop + 1
        assert np.abs(np.r_[samples[:40], samples[-40:]]).max() < 0.01
        assert clip["source_start"] + clip["duration"] <= following["source_start"] + 1e-4
        assert not re.search("wrong|never", clip["text"]) and "spn" not in clip["phones"]


def test_it_resumes_shards_and_leaves_no_stale_clip(segment, tmp_path):
    texts = dict.fromkeys(("a", "b/c", "b__c", "d"), f"{SENTENCE} {SENTENCE}")
    for shard in ("1/2", "2/2"):
        made = segment(texts, "--shard", shard)
    assert len({clip["id"] for clip in made.clips}) == 8
    assert "4 already done" in segment({}).result.stderr
    (made.out / "wavs/d-0001.wav").unlink()
    segment({"a": SENTENCE})
    moved = contents(made.out.rename(tmp_path / "moved"))
    assert segment({}, out=tmp_path / "moved").clips[0]["audio_filepath"].count("moved") == 1
    assert contents(segment({}).out) == moved


def test_min_confidence_and_failures(segment, tmp_path):
    assert segment("A b wrong d e f.", "--min-confidence", 0.1).texts == ["A b wrong d e f."]
    assert segment(SENTENCE, "--min-confidence", 0.95).texts == []
    (tmp_path / "corpus/a.txt").write_text("other words")
    made = segment({})
    assert (made.result.exit_code, made.dropped) == (1, [("", "no match")])


def test_what_cannot_start_harms_nothing(cli, segment, tmp_path):
    corpus, out = tmp_path / "corpus", segment(SENTENCE).out
    (theirs := tmp_path / "theirs").mkdir()
    (theirs / "metadata.csv").write_text("LJ001|mine|mine")
    before = contents(tmp_path)
    for command in [
        ["align", corpus, out],
        ["segment", corpus, corpus],
        ["segment", corpus, theirs],
        ["segment", corpus, "-"],
        ["segment", corpus, tmp_path / "new", "--min-seconds", 20],
    ]:
        assert cli(*command).exit_code == 2
    assert contents(tmp_path) == before


def test_the_examples_joined_come_apart_again(cli, example, aligner, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "load_aligner", lambda *options: aligner)
    monkeypatch.setattr(aligner, "threads", aligner.threads)  # put back afterwards
    paths = sorted(example.glob("*.flac"))
    texts = [path.with_suffix(".txt").read_text("utf-8").strip() for path in paths]
    audio = np.concatenate([soundfile.read(path)[0] for path in paths])
    soundfile.write(tmp_path / "all.flac", audio, 16000)
    text = " ".join(texts).replace("sudden gust", "sudden [cough] gust")  # which nobody did
    cli("segment", tmp_path / "all.flac", tmp_path / "out", "--text", text, "-j", 1)
    rows = [x.split("|") for x in (tmp_path / "out/metadata.csv").read_text("utf-8").splitlines()]
    assert [row[1] for row in rows] == texts
    assert "paid forty three dollars for" in rows[1][2].replace("-", " ")
    assert cli("align", tmp_path / "out", tmp_path / "alone", "-j", 1).stderr.startswith("4 ok")

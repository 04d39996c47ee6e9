import json
import random

import numpy as np
import pytest
import torch
from planted import at_random, utterance, word

from aligncli.corpus import Failure
from aligncli.errors import InputError
from aligncli.outputs.durations import durations_line, output_lines
from aligncli.outputs.frames import Framing

CENTISECONDS = Framing(16000, 160, center=False)
HI, YOU = ("HH", 0.1, "AY1", 0.2, 0.4), ("Y", 0.6, "UW1", 0.7, 0.9)


def test_a_line_has_phones_pauses_and_word_spans():
    words = [word("Hi", (0, 2), *HI), word("to", (3, 5)), word("you", (6, 9), *YOU)]
    line = durations_line(utterance("Hi to you", words, 1, speaker="ann"), CENTISECONDS)
    assert line["phones"] == ["sil", "HH", "AY1", "sil", "Y", "UW1", "sil"]
    assert line["durations"] == [10, 10, 20, 20, 10, 20, 10]
    assert line["word_spans"] == [("Hi", 1, 3), ("to", 3, 3), ("you", 4, 6)]
    assert (line["speaker"], line["status"], "offset" in line) == ("ann", "doubtful", False)


@pytest.mark.parametrize(
    ("center", "edge", "first"),
    [(True, 0.099, 10), (True, 0.101, 11), (False, 0.104, 10), (False, 0.106, 11)],
)
def test_a_frame_goes_to_the_phone_that_holds_its_middle(center, edge, first):
    aligned = utterance("a", [word("a", (0, 1), "A", 0, "B", edge, 1)], 1)
    durations = durations_line(aligned, Framing(16000, 160, center))["durations"]
    assert durations == [first, 100 + center - first]


@pytest.mark.parametrize("seed", range(200))
def test_durations_sum_to_the_frame_count_and_follow_the_times(seed):
    aligned, rng = at_random(seed), random.Random(seed)
    rate, hop = rng.choice([(22050, 256), (24000, 300), (16000, 160), (44100, 512), (16000, 16)])
    center = rng.random() < 0.5
    frames = int(np.ceil(aligned.audio.length * rate / aligned.audio.rate)) // hop + center
    try:
        line = durations_line(aligned, Framing(rate, hop, center), times=True)
    except InputError:
        assert frames < len(durations_line(aligned, Framing(16000, 1))["phones"])
        return
    assert sum(line["durations"]) == frames and min(line["durations"]) >= 1
    assert len(line["durations"]) == len(line["phones"]) == len(line["phone_times"])
    short = sum(end - start < hop / rate for start, end in line["phone_times"])
    starts = np.cumsum([0, *line["durations"][:-1]]) - center / 2
    wanted = np.array(line["phone_times"])[:, 0] * rate / hop
    assert np.abs(starts - wanted).max() <= 0.56 + short + (short > 0)


@pytest.mark.parametrize("samples", [16000, 16161, 16347, 20480])
def test_the_count_is_that_of_a_spectrogram(samples):
    audio, window = utterance("", [], samples / 16000).audio, torch.ones(1024)
    for center, padding in [(True, 0), (False, 1024 - 256)]:  # HiFi-GAN pads for itself
        signal = torch.zeros(samples + padding)
        frames = torch.stft(signal, 1024, 256, window=window, center=center, return_complex=True)
        assert Framing(16000, 256, center).count(audio) == frames.shape[1]


def test_more_phones_than_frames_is_refused():
    with pytest.raises(InputError, match="lower --hop-length"):
        durations_line(utterance("Hi", [word("Hi", (0, 2), *HI)], 1), Framing(16000, 8000))


@pytest.mark.parametrize(
    ("tokens", "spans", "durations"),
    [
        ("_ HH AY1 , _ Y UW1 . _", [(1, 3), (5, 7)], [10, 10, 20, 20, 0, 10, 20, 10, 0]),
        ("HH AY1 _ , Y UW1", [(0, 2), (4, 6)], [20, 20, 0, 20, 10, 30]),
        ("HH AY1 ː _ ˈ Y UW1 . @sp", [(0, 2), (5, 7)], [20, 20, 0, 20, 0, 10, 20, 0, 10]),
        ("HH AY1 _ y o u", [(0, 2), (3, 6)], [20, 20, 20, 10, 10, 20]),
    ],
)
def test_each_token_gets_one_duration(tokens, spans, durations):
    tokens = tuple(token.replace("_", " ") for token in tokens.split())
    words = [word("hi", spans[0], *HI), word("you", spans[1], *YOU)]
    line = durations_line(utterance(tokens, words, 1), CENTISECONDS)
    assert (line["tokens"], line["durations"]) == (tokens, durations)


@pytest.mark.parametrize(
    ("tokens", "spans", "durations"),
    [
        ("h ˈ a ɪ ,   j ˈ u ː", [(0, 4), (6, 10)], [20, 0, 10, 10, 20, 0, 10, 0, 20, 10]),
        (
            "^ _ h _ a _ ɪ _ , _   _ j _ u _ $",
            [(2, 7), (12, 15)],
            [10, 0, 10, 0, 10, 0, 10, 0, 20, 0, 0, 0, 10, 0, 20, 10, 0],
        ),
        ("h ˈI   juː .", [(0, 2), (3, 4)], [20, 20, 20, 30, 10]),
    ],
)
def test_ipa_characters_share_their_phone_and_blanks_get_only_pauses(tokens, spans, durations):
    tokens = tuple(token or " " for token in tokens.replace("   ", "  ").split(" "))
    words = [word("hi", spans[0], *HI), word("you", spans[1], *YOU)]
    assert durations_line(utterance(tokens, words, 1), CENTISECONDS)["durations"] == durations


def test_nemos_count_is_centred_frames_less_the_last():
    aligned = utterance("Hi", [word("Hi", (0, 2), *HI)], 1)
    assert durations_line(aligned, Framing(16000, 160, True, True))["durations"] == [10, 10, 20, 60]


def test_tokens_with_no_pause_or_no_speech_get_nothing():
    words = [word("a", (1, 2), "A", 0, 0.5), word("b", (3, 4)), word("c", (5, 6), "C", 0.5, 1)]
    line = durations_line(utterance(tuple(" A B,C."), words, 1), Framing(16000, 160))
    assert line["durations"] == [0, 50, 0, 0, 0, 51, 0]


def test_standard_output_gives_a_segment_its_times_in_the_file():
    segment = utterance("Hi", [word("Hi", (0, 2), *HI)], 1, offset=60.0, duration=1.0)
    text = output_lines([segment, Failure("b\u2028", "no audio")], CENTISECONDS)
    good, bad = map(json.loads, text.splitlines())
    assert (good["offset"], good["duration"], good["durations"]) == (60, 1, [10, 10, 20, 60])
    assert good["words"] == [
        {"word": "Hi", "start": 60.1, "end": 60.4, "distance": 1.5, "confidence": 0.9}
    ]
    assert good["phone_times"][:2] == [[60, 60.1], [60.1, 60.2]]
    assert bad == {"id": "b\u2028", "status": "failed", "cause": "no audio"}

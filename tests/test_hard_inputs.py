"""Inputs on which aligners tend to fail, taken all the way to their times."""

import numpy as np
import pytest
import soundfile
from saving import encode, lay_out, short_textgrid

from aligncli.corpus import Audio, read_corpus
from aligncli.errors import InputError
from aligncli.files import read_text


def edges(alignment):
    return np.array([(word.start, word.end) for word in alignment.words])


@pytest.fixture(scope="module")
def clean(aligner, example):
    audio, text = Audio.open(example / "harbour.flac"), read_text(example / "harbour.txt")
    return audio, text, edges(aligner.align(audio, text))


@pytest.mark.parametrize(
    ("rate", "subtype", "gains", "mean_error"),
    [
        (8000, "PCM_16", [1], 0.01),
        (48000, "PCM_24", [1], 0.002),
        (44100, "FLOAT", [1], 0.002),
        (16000, "PCM_16", [0, 1], 0.002),
        (16000, "PCM_16", [1, -1], 0.002),
        (48000, "aac", [1], 0.005),
    ],
)
def test_any_audio_gives_the_clean_times(
    aligner, clean, tmp_path, rate, subtype, gains, mean_error
):
    audio, text, expected = clean
    if subtype == "aac":
        path = encode(tmp_path / "x.m4a", audio.read(rate), rate, subtype)
    else:
        soundfile.write(
            path := tmp_path / "x.wav", np.outer(audio.read(rate), gains), rate, subtype
        )
    assert np.abs(edges(aligner.align(path, text)) - expected).mean() < mean_error


def test_two_microphones_and_one_transcript(aligner, clean):
    audio, text, expected = clean
    samples = np.kron(np.eye(2), audio.read(16000)).T
    alignment = aligner.align(samples, f"{text} {text}", 16000)
    both = np.concatenate([expected, expected + audio.duration])
    assert np.abs(edges(alignment) - both).mean() < 0.005


def test_two_speakers_at_once_on_their_own_channels(aligner, clean, example, tmp_path):
    audio, text, expected = clean
    other = np.resize(Audio.open(example / "wind.flac").read(audio.rate), audio.length)
    soundfile.write(tmp_path / "x.wav", np.stack([other, audio.read(audio.rate)], 1), audio.rate)
    tiers = [("ann", [(0, 1, "wind")]), ("bob", [(0, audio.duration, text)])]
    (recording,) = read_corpus(lay_out(tmp_path, {"x.TextGrid": short_textgrid(tiers, 60)}))
    bob = recording.utterances[1]
    assert np.abs(edges(aligner.align(bob.open_audio(), bob.text)) - expected).max() < 0.002


def test_a_file_that_holds_a_single_word(aligner, clean):
    audio, text, expected = clean
    at = np.diff(expected).argmax()
    start, end = np.round(expected[at] * 16000).astype(int)
    samples = np.pad(audio.read(16000)[start:end], 3200)
    found = edges(aligner.align(samples, aligner.lexicon.words(text)[at].spelling, 16000))
    np.testing.assert_allclose(found, [[0.2, 0.2 + (end - start) / 16000]], atol=0.03)


def test_words_in_another_script_are_noise_and_a_file_of_them_fails(aligner, clean):
    audio, text, expected = clean
    at = np.diff(expected).argmax()
    start, end = aligner.lexicon.words(text)[at].span
    word = aligner.align(audio, f"{text[:start]}гавань{text[end:]}").words[at]
    assert (word.word, word.guessed, [p.label for p in word.phones]) == ("гавань", True, ["spn"])
    np.testing.assert_allclose([word.start, word.end], expected[at], atol=0.1)
    with pytest.raises(InputError, match="--dictionary|train"):
        aligner.align(audio, "тихая гавань")


def said(word):
    return " ".join(phone.label.rstrip("012") for phone in word.phones)


def test_the_audio_picks_the_reading(aligner, example):
    text = read_text(example / "maps.txt").replace("three", "III")
    words = aligner.align(example / "maps.flac", text).words
    assert words[2].word == "$43"
    assert said(words[2]) in [f"F AO R T IY TH R IY D {vowel} L ER Z" for vowel in ("AA", "AO")]
    assert (words[4].word, said(words[4])) == ("III", "TH R IY")


def test_the_audio_picks_the_variant(aligner, example):
    words = aligner.align(example / "record.flac", read_text(example / "record.txt")).words
    verb, noun = (said(word) for word in words if word.word == "record")
    assert verb.endswith("K AO R D")
    assert noun == "R EH K ER D"

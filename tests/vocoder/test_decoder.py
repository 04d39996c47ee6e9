import numpy as np
import pytest
import torch

from aligncli.corpus import Audio
from aligncli.errors import InputError
from aligncli.text import ARPABET
from aligncli.vocoder.decoder import BUNDLED_DECODER, Decoder
from aligncli.vocoder.mel import MelTransform
from aligncli.vocoder.pitch import PitchTracker, hertz
from aligncli.vocoder.resynthesis import Resynthesiser
from aligncli.vocoder.track import PHONES, STRESSES, Track
from aligncli.vocoder.voice import measure_voices

TRANSFORM = MelTransform()
SAW_US = [(0.3, 0.45, "S"), (0.45, 0.7, "AO1"), (0.7, 0.85, "AH1"), (0.85, 1.0, "S")]


@pytest.fixture(scope="module", params=["bundled", "griffin-lim"])
def resynthesiser(request):
    return Resynthesiser.load(request.param)


def hum(frequency, start=0.3, end=1.0, seconds=1.3):
    """A sawtooth whose loudness wavers, in a quiet room."""
    time = np.arange(round(seconds * TRANSFORM.rate)) / TRANSFORM.rate
    level = 0.1 * np.exp(1.5 * np.sin(20 * time)) * (start <= time) * (time < end)
    return level * (time * frequency % 1 - 0.5) + np.random.default_rng(0).normal(
        0, 1e-4, len(time)
    )


def said(resynthesiser, samples, *speakers):
    blocks = resynthesiser.speak(Audio.from_samples(samples, TRANSFORM.rate), speakers)
    return torch.cat(list(TRANSFORM.stream(block[:, 0] for block in blocks)))


def median_pitch(mel):
    return float(hertz(PitchTracker(TRANSFORM)(mel)[:, 0].median()))


def test_a_track_covers_every_frame():
    intervals = [(0, 0.1, "sil"), (0.1, 0.204, "hh"), (0.204, 0.204, "AY1"), (0.5, 9, "spn")]
    track = Track.of(intervals, 80, 100)
    assert [PHONES[phone] for phone in track.phones] == ["", "HH", "AY", "", "spn"]
    assert track.ends.tolist() == [10, 20, 20, 50, 80]
    assert track.phone_indices(19, 21).tolist() == [1, 3]


@pytest.mark.parametrize(
    ("labels", "spoken"),
    [
        ("SH AH IY1 AX Q", "SH AH IY1 AH0 T"),
        ("y uw dx ix", "Y UW D IH0"),
        ("ʃ ˈaː ʁ ə ɔʏ t͡s", "SH AA1 R AH0 AO IH0 T S"),
        ("t͡ɕʰ a˧˥ ŋ j y", "CH AA NG Y UW"),
        ("S @ N", "SH AH0 NG"),
        ("д а", "D AA"),
    ],
)
def test_any_phone_is_spoken_as_its_nearest_in_english(labels, spoken):
    intervals = [(at, at + 1, label) for at, label in enumerate(labels.split())]
    track = Track.of(intervals, 10 * len(intervals), 10)
    names = (PHONES[x] + STRESSES[y] for x, y in zip(track.phones, track.stresses, strict=True))
    assert " ".join(names) == spoken
    assert set(track.ends.tolist()) >= {10 * end for _, end, _ in intervals}


@pytest.mark.parametrize("mark", ["ь", "ъ", "'", "\N{DEVANAGARI SIGN VIRAMA}", "ー", "˥"])
def test_a_letter_with_no_sound_prolongs_whatever_came_before(mark):
    track = Track.of([(0, 1, mark), (1, 2, "н"), (2, 3, mark), (4, 5, mark), (5, 6, "д")], 6, 1)
    assert [PHONES[phone] for phone in track.phones] == ["", "N", "", "D"]
    assert track.ends.tolist() == [1, 3, 5, 6]


def test_a_label_that_is_no_phone_is_named():
    with pytest.raises(InputError, match="'##' at 0.10 s"):
        Track.of([(0.1, 0.2, "##")], 30, 100)


def test_chunked_equals_unchunked():
    random, decoder = np.random.default_rng(0), Decoder.load(BUNDLED_DECODER)
    times = np.cumsum(random.choice([0.001, 0.03, 0.08, 0.4], 200, p=[0.2, 0.6, 0.18, 0.02]))
    labels = random.choice([*ARPABET, "", "spn"], 199)
    track = Track.of(zip(times, times[1:], labels, strict=False), 700, 100)
    mel = torch.from_numpy(random.normal(-5, 2, (700, TRANSFORM.bands))).float()
    (voice,) = measure_voices([mel], [track], decoder.tracker)
    whole, chunked = (torch.cat(list(decoder.stream(track, voice, n))) for n in (700, 61))
    assert whole.shape == mel.shape
    torch.testing.assert_close(chunked, whole, atol=1e-3, rtol=0)


def test_the_phones_decide_what_is_heard_and_when(resynthesiser):
    mel = said(resynthesiser, hum(120), SAW_US)
    hiss = mel[:, 64:].mean(1) - mel[:, 5:30].mean(1)
    assert min(hiss[34:42].min(), hiss[89:96].min()) > hiss[50:80].max() + 1
    loudness = mel.logsumexp(1)
    assert loudness[33:95].min() > max(loudness[:22].max(), loudness[115:].max()) + 1


def test_when_things_happen_in_the_recording_cannot_be_heard(resynthesiser):
    samples = hum(120) * np.linspace(0.2, 2, 20800)
    forwards, backwards = (said(resynthesiser, x, SAW_US) for x in (samples, samples[::-1].copy()))
    # Over 50 ms and 5 bands, since the two need not have their glottal pulses at the same instants.
    difference = torch.nn.functional.avg_pool2d((forwards - backwards)[None, 30:100], 5)
    assert difference.abs().mean() < 0.05


def test_each_speaker_keeps_their_own_pitch(resynthesiser):
    later = [(start + 1.3, end + 1.3, phone) for start, end, phone in SAW_US]
    mel = said(resynthesiser, np.concatenate([hum(110), hum(220)]), SAW_US, later)
    assert median_pitch(mel[50:80]) == pytest.approx(110, rel=0.2)
    assert median_pitch(mel[180:210]) == pytest.approx(220, rel=0.2)


def test_untranscribed_sound_is_a_hiss_and_no_phones_are_silence(resynthesiser):
    mel = said(resynthesiser, hum(120, end=1.3), [(0.3, 0.7, "AA1"), (0.7, 1.3, "spn")], [])
    assert PitchTracker(TRANSFORM)(mel[80:125])[:, 1].mean() < 0.3
    assert mel[80:125].mean() > mel[:20].mean() + 2
    assert said(resynthesiser, hum(120), []).max() < -6

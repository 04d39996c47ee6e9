"""The Python API with the bundled model, on the synthetic example."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from aligncli import Aligner, InputError, SetupError
from aligncli.corpus import Audio
from aligncli.outputs.report import guesses
from aligncli.training.music import synthesise_music

RATE = 16000
NAMES = ["harbour", "record", "maps", "wind"]


@pytest.fixture(scope="module")
def said(example):
    """Each example's samples and text."""
    return {
        name: (
            Audio.open(example / f"{name}.flac").read(RATE),
            (example / f"{name}.txt").read_text(),
        )
        for name in NAMES
    }


def quiet(seconds):
    return np.random.default_rng(0).normal(0, 1e-4, round(seconds * RATE)).astype(np.float32)


def joined(said, names):
    return np.concatenate([said[name][0] for name in names])


def text_of(said, names):
    return " ".join(said[name][1] for name in names)


def times(words, offset=0.0):
    return [time + offset for word in words for time in (word.start, word.end)]


def written(alignment):
    return [word for word in alignment.words if word.index is not None]


def test_a_batch_gives_what_each_gives_alone(aligner, said):
    pairs = [(Audio.from_samples(samples, RATE), text) for samples, text in said.values()]
    results = aligner.align_batch([*pairs, (pairs[0][0], "..."), *pairs[::-1]])
    assert isinstance(results.pop(4), InputError)
    for pair, result in zip(pairs + pairs[::-1], results, strict=True):
        alone = aligner.align(*pair)
        assert result.status == "ok"
        assert [p.label for p in result.phones] == [p.label for p in alone.phones]
        assert times(result.phones) == pytest.approx(times(alone.phones), abs=0.001)


@pytest.mark.parametrize("options", [{"distance": "cosine"}, {"prior_weight": 0.1}])
def test_other_scores_find_nearly_the_same_times(aligner, said, options):
    other = Aligner.load(device="cpu", **options)
    found, usual = (a.align(*said["harbour"], RATE).words for a in (other, aligner))
    assert np.abs(np.subtract(times(found), times(usual))).mean() < 0.005
    assert other.fingerprint != aligner.fingerprint


def test_a_heavy_prior_draws_the_phones_to_an_even_pace(aligner, said):
    def unevenness(chosen):
        result = chosen.align(*said["wind"], RATE)
        middles = [(p.start + p.end) / 2 for p in result.phones]
        return np.abs(middles - np.linspace(0, result.duration, len(middles) + 2)[1:-1]).mean()

    heavy = Aligner.load(device="cpu", prior_weight=100, exact=True)
    assert unevenness(heavy) < 0.75 * unevenness(aligner)


def test_the_audio_picks_a_heteronym_unless_the_first_is_asked_for(aligner, said):
    def readings(chosen):
        words = chosen.align(*said["record"], RATE).words
        return [[p.label for p in word.phones] for word in words if word.word == "record"]

    verb, noun = readings(aligner)
    assert "AO1" in verb and "EH1" in noun
    verb, noun = readings(Aligner.load(device="cpu", variants="first"))
    assert verb == noun


def test_a_wrong_word_keeps_its_place_and_is_distrusted(aligner, said):
    samples, text = said["wind"]
    right = aligner.align(samples, text, RATE).words
    wrong = aligner.align(samples, text.replace("papers", "monkey"), RATE)
    assert [word.word for word in written(wrong) if word.confidence < 0.5] == ["monkey"]
    assert right[6].start < written(wrong)[7].start < written(wrong)[7].end < right[8].end
    assert times(wrong.words[:6]) == pytest.approx(times(right[:6]), abs=0.002)
    assert wrong.status == "doubtful"


def test_a_missing_word_is_untranscribed(aligner, said):
    samples, text = said["wind"]
    (kitchen,) = (w for w in aligner.align(samples, text, RATE).words if w.word == "kitchen")
    (gap,) = aligner.align(samples, text.replace("kitchen", ""), RATE).untranscribed
    assert (
        gap.phones[0].label == "spn"
        and kitchen.start - 0.1 < gap.start < gap.end < kitchen.end + 0.1
    )
    assert gap.end - gap.start > 0.6 * (kitchen.end - kitchen.start)


def test_an_unspoken_passage_gets_no_times(aligner, said):
    samples = joined(said, ["wind", "record"])
    result = aligner.align(samples, text_of(said, ["wind", "harbour", "record"]), RATE)
    assert [word.index for word in result.unspoken] == list(range(12, 27))
    assert not result.untranscribed and {word.confidence for word in result.unspoken} == {0}


@pytest.mark.parametrize("tag", ["", "[door slams]"])
def test_a_loud_noise_is_spn_and_stretches_no_word(aligner, said, tag):
    (first, before), (second, after) = said["wind"], said["record"]
    bang = quiet(0.6) / 1e-4 * first.std()
    result = aligner.align(
        np.r_[first, quiet(0.3), bang, quiet(0.3), second], f"{before} {tag} {after}", RATE
    )
    (noise,) = (word for word in result.words if word.phones[0].label == "spn")
    start = len(first) / RATE + 0.3
    assert (noise.start, noise.end) == pytest.approx((start, start + 0.6), abs=0.15)
    assert result.words[11].end < len(first) / RATE
    assert noise.word == (tag or "<noise>") and result.status == "ok" and not result.untranscribed


def test_a_tag_names_only_two_seconds_of_speech(aligner, said):
    result = aligner.align(joined(said, NAMES[:3]), f"{said['harbour'][1]} [cough]", RATE)
    assert 1.9 < written(result)[-1].end - written(result)[-1].start < 2.6
    assert result.status == "doubtful" and sum(w.end - w.start for w in result.untranscribed) > 4


@pytest.mark.parametrize("at", range(0, 13, 2))
def test_a_tag_moves_no_word(aligner, said, at):
    samples, words = np.r_[quiet(2), said["wind"][0], quiet(2)], said["wind"][1].split()
    plain = aligner.align(samples, " ".join(words), RATE)
    tagged = aligner.align(samples, " ".join([*words[:at], "[cough]", *words[at:]]), RATE)
    assert times(word for word in tagged.words if word.index != at) == times(plain.words)
    assert tagged.status == "ok"


def test_missing_text_does_not_improve_the_distance(aligner, said):
    samples = joined(said, NAMES)
    whole, part = (aligner.align(samples, text_of(said, x), RATE) for x in (NAMES, NAMES[:1]))
    assert part.distance == pytest.approx(whole.distance, rel=0.2) and part.confidence < 0.5


def test_an_aligner_can_be_pickled(aligner, said):
    copy = pickle.loads(pickle.dumps(aligner))
    assert copy.align(*said["wind"], RATE) == aligner.align(*said["wind"], RATE)
    assert copy.fingerprint == aligner.fingerprint


def test_a_single_word_is_aligned_like_any_other(aligner, said):
    samples, text = said["maps"]
    last = aligner.align(samples, text, RATE).words[-1]
    start = round(last.start * RATE)
    (word,) = aligner.align(np.r_[quiet(0.2), samples[start:]], "coast", RATE).words
    shift = start / RATE - 0.2
    assert [p.end + shift for p in word.phones] == pytest.approx(
        [p.end for p in last.phones], abs=0.025
    )


@pytest.mark.parametrize(
    "audio, text, cause",
    [
        ("wind", "She paid for three old maps of the northern coast", "does not match the audio"),
        ("wind", "a sudden gust " * 40, "does not match the audio"),
        ("wind", " ... ", "no words"),
        ("wind", "Съешь же ещё этих мягких булок", "--language"),
        ("wind", "Nous avons mangé des pommes dans le jardin derrière la maison", "--language"),
        (np.zeros(RATE), "hello there", "does not match the audio"),
        (np.ones(50), "[noise]", "too long for its audio"),
    ],
)
def test_what_cannot_be_aligned_fails_with_its_cause(aligner, said, audio, text, cause):
    with pytest.raises(InputError, match=cause):
        aligner.align(said[audio][0] if isinstance(audio, str) else audio, text, RATE)


@pytest.mark.parametrize("option", ["distance", "device", "variants", "model"])
def test_a_wrong_option_is_refused(option):
    with pytest.raises(SetupError, match="other"):
        Aligner.load(**{option: "other"})


def test_times_are_in_order_and_inside_the_audio_for_any_text(aligner, said):
    rng = np.random.default_rng(0)
    pool = [*text_of(said, NAMES).split(), "[laugh]", "мир", "1990", "a"]
    aligned = 0
    for _ in range(150):
        samples, text = said[rng.choice(NAMES)]
        samples, words = samples[rng.integers(RATE) : -rng.integers(1, RATE)], text.split()
        for _ in range(rng.integers(4)):
            at = rng.integers(len(words) + 1)
            words[at : at + rng.integers(4)] = rng.choice(pool, rng.integers(4))
        (result,) = aligner.align_batch([(Audio.from_samples(samples, RATE), " ".join(words))])
        if not isinstance(result, InputError):
            aligned += 1
            edges = [0, *times(result.phones), len(samples) / RATE]
            assert edges == sorted(edges) and all(p.start < p.end for p in result.phones)
            assert [w.index for w in written(result)] == list(range(len(written(result))))
            assert all(0 <= word.confidence <= 1 for word in result.words)
    assert aligned > 100


def test_attention_follows_the_alignment(aligner, said):
    phones = aligner.align(*said["wind"], RATE).phones
    attention = aligner.attention(
        Audio.from_samples(said["wind"][0], RATE), [p.label for p in phones]
    )
    peaks = attention[[int((p.start + p.end) * 50) for p in phones]].argmax(1)
    names = np.array([phone.label.rstrip("012") for phone in phones])
    assert np.mean(names[peaks] == names) > 0.8 and attention[5:15].max() < 0.2


def test_attention_has_the_prior_only_if_the_search_had(aligner, said):
    audio, labels = Audio.from_samples(said["wind"][0], RATE), ["S", "AH1", "S"]
    plain = aligner.attention(audio, labels)
    assert np.array_equal(plain[:, 0], plain[:, 2])
    first, _, last = (
        Aligner.load(device="cpu", prior_weight=1).attention(audio, labels)[:100].sum(0)
    )
    assert first > 2 * last


def tune(seconds, seed=100):
    music = synthesise_music(seconds, RATE, np.random.default_rng(seed))
    return music / music.std()


@pytest.mark.parametrize("lead", [8, 50])  # within one block, and beyond it
@pytest.mark.parametrize("sound, gain", [(tune, 1), (lambda seconds: quiet(seconds) / 1e-4, 0.03)])
def test_no_word_strays_into_music_or_an_empty_room(aligner, said, sound, gain, lead):
    samples, text = said["wind"]
    background = sound(2 * lead) * gain * samples.std()
    result = aligner.align(np.insert(background, lead * RATE, samples), text, RATE)
    wanted = times(aligner.align(samples, text, RATE).words, lead)
    assert times(written(result)) == pytest.approx(wanted, abs=0.06)
    assert result.status == "ok" and not result.untranscribed


def test_a_last_phone_that_noise_hides_keeps_a_likely_length(aligner, said):
    samples, text = said["harbour"]
    last = aligner.align(samples, text, RATE).phones[-1]
    cut = np.r_[samples[: round(last.start * RATE)], np.zeros(RATE, np.float32)]
    hidden = aligner.align(cut + quiet(len(cut) / RATE) * 100, text, RATE).phones[-1]
    assert hidden.label == last.label and hidden.start == pytest.approx(last.start, abs=0.04)
    assert 0.064 < hidden.end - hidden.start < 0.25


def test_a_take_with_no_speech_is_hardly_ever_ok(aligner):
    takes = [quiet(2), quiet(2) * 1000, *(tune(2, seed) for seed in range(100, 106))]
    words = "a", "the", "yes", "hello", "no more"
    results = aligner.align_batch((Audio.from_samples(x, RATE), w) for x in takes for w in words)
    assert np.mean([getattr(result, "status", "") == "ok" for result in results]) <= 0.025


def test_a_drawn_out_vowel_keeps_its_word(aligner, said):
    samples, text = said["wind"]
    plain = aligner.align(samples, text, RATE).words
    vowel = plain[2].phones[1]
    middle, length = round((vowel.start + vowel.end) / 2 * RATE), 640
    grain = samples[middle - length // 2 : middle + length // 2]
    period = 80 + np.correlate(grain, grain, "full")[length + 79 : length + 250].argmax()
    held = np.tile(samples[middle : middle + period], 2 * RATE // period)
    result = aligner.align(np.insert(samples, middle, held), text, RATE)
    wanted = plain[2].start, plain[2].end + len(held) / RATE
    assert times(result.words[2:3]) == pytest.approx(wanted, abs=0.03)


def test_a_name_that_is_pronounced_wrongly_takes_its_time(aligner, said):
    samples, text = said["harbour"]
    words, right = text.split(), aligner.align(samples, text, RATE).words
    words[3:7] = "Siobhan", "Niamh", "Mkhitaryan", "Szczesnyk"
    result = aligner.align(samples, " ".join(words), RATE)
    name = written(result)[3:7]
    assert not result.unspoken and min(word.confidence for word in name) < 0.5
    assert (name[0].start, name[-1].end) == pytest.approx((right[3].start, right[6].end), abs=0.15)
    assert "mkhitaryan" in "".join(guesses(result))


def test_a_poor_reading_of_the_right_text_is_doubtful_and_not_rejected(said, tmp_path):
    """A dictionary with every third phone wrong stands for a reader who has them wrong."""
    samples, text = said["wind"]
    entries = {
        word.spelling: [
            phone if at % 3 != 1 else "S" if phone[-1].isdigit() else "OY1"
            for at, phone in enumerate(word.pronunciations[0])
        ]
        for word in Aligner.load(device="cpu").lexicon.words(text)
    }
    (tmp_path / "poor.dict").write_text("".join(f"{w} {' '.join(x)}\n" for w, x in entries.items()))
    result = Aligner.load(device="cpu", dictionary=tmp_path / "poor.dict").align(
        samples, text, RATE
    )
    assert not result.unspoken and np.mean([word.doubtful for word in written(result)]) >= 0.5


@pytest.mark.parametrize("pages", [1, 100])
def test_a_sentence_is_found_in_far_more_text(aligner, said, pages):
    pool = [word for word in text_of(said, ["record", "maps", "wind"]).split() if word.isalpha()]
    page = " ".join(np.random.default_rng(0).choice(pool, 80 * pages))
    samples, text = said["harbour"]
    result = aligner.align(samples, f"{page}. {text} {page}", RATE)
    spoken = [word for word in written(result) if word.phones]
    assert [word.index - 80 * pages for word in spoken] == list(range(15))
    assert times(spoken) == pytest.approx(times(aligner.align(samples, text, RATE).words), abs=0.02)


def test_a_clip_cut_tightly_round_a_short_word_aligns(aligner, said):
    for samples, text in said.values():
        for word in aligner.align(samples, text, RATE).words:
            if len(word.phones) <= 3 and sum(p.label[-1].isdigit() for p in word.phones) == 1:
                clip = samples[round(word.start * RATE) : round(word.end * RATE)]
                (found,) = written(aligner.align(clip, word.word, RATE))
                (vowel,) = (p for p in word.phones if p.label[-1].isdigit())
                assert found.start < (vowel.start + vowel.end) / 2 - word.start < found.end


@pytest.mark.parametrize("repeats", [1, 20])
def test_exact_times_every_word_and_rejects_nothing(said, repeats):
    samples, text = joined(said, ["wind"] * repeats), text_of(said, ["harbour"] * repeats)
    result = Aligner.load(device="cpu", exact=True).align(samples, text, RATE)
    assert not result.unspoken and not result.untranscribed
    assert np.mean([word.doubtful for word in written(result)]) > 0.7


def test_exact_refuses_only_what_nobody_could_say_in_the_time(said):
    with pytest.raises(InputError, match="too long for its audio"):
        Aligner.load(device="cpu", exact=True).align(said["wind"][0], "a sudden gust " * 40, RATE)


def test_labels_may_be_ipa_and_a_batch_may_mix_languages(aligner, said):
    samples, text = said["wind"]
    usual = aligner.align(samples, text, RATE)
    ipa = Aligner.load(device="cpu", phones="ipa").align(samples, text, RATE)
    assert times(ipa.phones) == times(usual.phones) and ipa.words[2].phones[1].label == "ʌ"
    audio = Audio.from_samples(samples, RATE)
    written_in_ipa = "ə sʌdn̩ ɡʌsːt əv wɪnd bluː ðə pʰe͡ɛpɚz ɔf ðə kɪtʃən te͡ɛbəl"
    english, other = aligner.align_batch([(audio, text), (audio, written_in_ipa, "ipa")])
    assert [p.label for p in other.words[7].phones] == ["pʰ", "e͡ɛ", "p", "ɚ", "z"]
    assert np.abs(np.subtract(times(other.words), times(english.words))).mean() < 0.01


def test_aligning_does_not_import_librosa(example):
    code = (
        "import sys, aligncli; aligncli.Aligner.load().align(sys.argv[1], 'a sudden gust of wind');"
        "sys.exit('librosa' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, example / "wind.flac"]).returncode == 0


class TestLongRecordings:
    ORDER = [NAMES[n] for n in np.random.default_rng(0).integers(4, size=36)]

    @pytest.mark.parametrize("threads", [1, 3])
    def test_they_agree_with_their_sentences(self, said, threads):
        aligner = Aligner.load(device="cpu", threads=threads)
        result = aligner.align(joined(said, self.ORDER), text_of(said, self.ORDER), RATE)
        alone = {name: aligner.align(*said[name], RATE).words for name in NAMES}
        offsets = np.cumsum([0, *(len(said[name][0]) for name in self.ORDER)]) / RATE
        wanted = [
            t for name, at in zip(self.ORDER, offsets, strict=False) for t in times(alone[name], at)
        ]
        errors = np.abs(np.subtract(times(result.words), wanted))
        assert result.status == "ok" and errors.mean() < 0.004 and errors.max() < 0.1

    @pytest.mark.parametrize("repeats", [5, 30])  # within one search, and beyond it
    def test_one_sentence_is_found_among_minutes_of_other_speech(self, aligner, said, repeats):
        others = joined(said, ["harbour", "record", "maps"] * repeats)
        result = aligner.align(np.r_[others, said["wind"][0], others], said["wind"][1], RATE)
        wanted = times(aligner.align(*said["wind"], RATE).words, len(others) / RATE)
        assert times(written(result)) == pytest.approx(wanted, abs=0.05)
        assert sum(w.end - w.start for w in result.untranscribed) > 1.6 * len(others) / RATE

    @pytest.mark.parametrize("seed", range(3))
    def test_a_sentence_said_many_times_running_keeps_its_count(self, aligner, said, seed):
        rng = np.random.default_rng(seed)
        order = [name for name in NAMES for _ in range(8)]
        takes = [said[name][0] for name in order]
        takes = [take + rng.normal(0, 0.03 * rng.random(), len(take)) for take in takes]
        result = aligner.align(np.concatenate(takes), text_of(said, order), RATE)
        assert not result.unspoken
        ends = np.cumsum([len(take) for take in takes]) / RATE
        found = np.searchsorted(ends, [(w.start + w.end) / 2 for w in written(result)])
        assert np.bincount(found).tolist() == [len(said[name][1].split()) for name in order]

    def test_a_passage_read_twice_and_a_page_never_read_do_local_damage(self, aligner, said):
        read = ["harbour", "maps", "wind"] * 5
        page = "nobody ever uttered such nonsense " * 200
        samples = joined(said, read + ["record"] * 2 + read)
        text = f"{text_of(said, read)} {said['record'][1]} {page} {text_of(said, read)}"
        result = aligner.align(np.r_[samples, quiet(90)], text, RATE)
        assert {word.word for word in result.unspoken} == set(page.split())
        assert len(result.unspoken) > 995
        untranscribed = sum(word.end - word.start for word in result.untranscribed)
        assert untranscribed == pytest.approx(3.4, abs=1)

    def test_a_foreign_transcript_fails(self, aligner, said):
        with pytest.raises(InputError, match="does not match"):
            aligner.align(
                joined(said, ["harbour", "maps"] * 12), text_of(said, ["wind", "record"] * 12), RATE
            )
